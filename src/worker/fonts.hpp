#pragma once

#include <cstddef>
#include <string>
#include <unordered_map>
#include <vector>

#include "worker/pdfium.hpp"

namespace spool::worker {

/// The folders that PDFium searches by default, and then `extra`.
std::vector<std::string> font_folders(const std::vector<std::string>& extra);

/// The fonts of a page's visible text. The page owns them.
struct PageFonts {
  std::vector<pdfium::Font*> embedded{};
  std::vector<pdfium::Font*> substituted{};
};

PageFonts find_fonts(pdfium::Page* page);

/// Whether some text comes out blank or as the wrong letters, because the fonts that stand in for
/// `substituted` cannot show it. A stand-in that merely looks different does not count.
bool loses_text(pdfium::TextPage* text, const std::vector<pdfium::Font*>& substituted);

/// PDFium drops a font, with every glyph that it has drawn, when the last page that uses it
/// closes. This keeps a document's fonts from one page to the next.
class FontKeeper {
 public:
  void keep(pdfium::Document* document, const std::vector<pdfium::Font*>& fonts);
  void clear() noexcept { holders_.clear(); }

 private:
  std::unordered_map<pdfium::Font*, pdfium::Owned<pdfium::Object>> holders_;
};

}  // namespace spool::worker
