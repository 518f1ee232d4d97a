#pragma once

#include <array>
#include <string>
#include <vector>

#include "worker/layout/glyphs.hpp"
#include "worker/pdfium/calls.hpp"
#include "worker/pdfium/stand_ins.hpp"

namespace spool::worker {

/// What is known about a font that a page uses.
struct PageFont {
  pdfium::Font* handle = nullptr;
  std::string name{};     ///< Its /BaseFont.
  bool type3 = false;     ///< It draws its glyphs with page operators, and has no font program.
  bool stand_in = false;  ///< It is not embedded, so another font gives its glyphs.
  bool flagged_symbolic =
      false;            ///< Its descriptor says so, as that of many fonts of letters does.
  bool symbol = false;  ///< It is Adobe's Symbol, or a copy with the same codes.
  bool signs = false;   ///< It has pictures or bars in place of letters, as Wingdings has.
  std::array<layout::Font, 4> faces{};  ///< See face().

  /// The font as it is, or as it looks where the page thickens or slants it.
  const layout::Font* face(bool thickened, bool slanted) const {
    return &faces[(thickened ? 1U : 0U) + (slanted ? 2U : 0U)];
  }
};

PageFont describe_font(pdfium::Font* font);

/// The folders that PDFium searches by default, and then `extra`.
std::vector<std::string> font_folders(const std::vector<std::string>& extra);

/// Whether a text object is visible, and drawn with a stand-in for a font that is not embedded.
bool uses_a_stand_in(pdfium::Object* text);

/// PDFium lists no characters for such a text object. One with only missing glyphs is like that.
bool has_no_width(pdfium::Object* text);

/// The page's characters, also those of the objects among `texts` that have no width. May be null.
pdfium::Owned<pdfium::TextPage> list_characters(pdfium::Page* page,
                                                const std::vector<pdfium::Object*>& texts);

/// What the page draws in each font that is not embedded. `texts` are all of its objects that use
/// a stand-in.
std::vector<FontUse> survey_fonts(pdfium::Page* page, const std::vector<pdfium::Object*>& texts);

}  // namespace spool::worker
