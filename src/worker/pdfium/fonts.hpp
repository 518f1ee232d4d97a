#pragma once

#include <string>
#include <vector>

#include "worker/pdfium/calls.hpp"
#include "worker/pdfium/stand_ins.hpp"

namespace spool::worker {

/// The folders that PDFium searches by default, and then `extra`.
std::vector<std::string> font_folders(const std::vector<std::string>& extra);

/// Whether a text object is visible, and drawn with a stand-in for a font that is not embedded.
bool uses_a_stand_in(pdfium::Object* text);

/// PDFium lists no characters for such a text object. One with only missing glyphs is like that.
bool has_no_width(pdfium::Object* text);

/// What the page draws in each font that is not embedded. `texts` are all of its objects that use
/// a stand-in.
std::vector<FontUse> survey_fonts(pdfium::Page* page, const std::vector<pdfium::Object*>& texts);

}  // namespace spool::worker
