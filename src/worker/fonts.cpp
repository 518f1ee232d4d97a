#include "worker/fonts.hpp"

#include <set>
#include <utility>

namespace spool::worker {
namespace {

void collect_fonts(pdfium::Object* object, FontSet& fonts) {
  const int type = pdfium::FPDFPageObj_GetType(object);
  if (type == pdfium::object_text) {
    if (pdfium::FPDFTextObj_GetTextRenderMode(object) == pdfium::text_mode_invisible) return;
    fonts.insert(pdfium::FPDFTextObj_GetFont(object));
  } else if (type == pdfium::object_form) {
    // PDFium's parser bounds the depth.
    const int count = pdfium::FPDFFormObj_CountObjects(object);
    for (int i = 0; i < count; ++i) {
      collect_fonts(pdfium::FPDFFormObj_GetObject(object, static_cast<unsigned long>(i)), fonts);
    }
  }
}

// A Type 3 font draws with page operators: it is not embedded, and has no stand-in either.
bool has_font_program(pdfium::Font* font) {
  std::size_t size = 0;
  return pdfium::FPDFFont_GetFontData(font, nullptr, 0, &size) != 0 && size > 0;
}

bool is_blank(unsigned c) {
  return c <= 0x20 || (c >= 0x7F && c <= 0xA0) || c == 0xAD || (c >= 0x2000 && c <= 0x200F) ||
         (c >= 0x2028 && c <= 0x202F) || (c >= 0x205F && c <= 0x206F) || c == 0x3000 || c == 0xFEFF;
}

}  // namespace

std::vector<std::string> font_folders(const std::vector<std::string>& extra) {
  std::vector<std::string> folders{"/usr/share/fonts", "/usr/share/X11/fonts/Type1",
                                   "/usr/share/X11/fonts/TTF", "/usr/local/share/fonts"};
  folders.insert(folders.end(), extra.begin(), extra.end());
  return folders;
}

FontSet substituted_fonts(pdfium::Page* page) {
  FontSet fonts;
  const int count = pdfium::FPDFPage_CountObjects(page);
  for (int i = 0; i < count; ++i) collect_fonts(pdfium::FPDFPage_GetObject(page, i), fonts);
  std::erase_if(fonts, [](pdfium::Font* font) {
    return pdfium::FPDFFont_GetIsEmbedded(font) == 1 || !has_font_program(font);
  });
  return fonts;
}

bool loses_text(pdfium::TextPage* text, const FontSet& substituted) {
  std::set<std::pair<pdfium::Font*, unsigned>> tried;
  const int count = pdfium::FPDFText_CountChars(text);
  for (int index = 0; index < count; ++index) {
    const unsigned character = pdfium::FPDFText_GetUnicode(text, index);
    pdfium::Object* object = pdfium::FPDFText_GetTextObject(text, index);
    if (object == nullptr || is_blank(character)) continue;
    pdfium::Font* font = pdfium::FPDFTextObj_GetFont(object);
    if (!substituted.contains(font) ||
        pdfium::FPDFTextObj_GetTextRenderMode(object) == pdfium::text_mode_invisible ||
        !tried.emplace(font, character).second) {
      continue;
    }
    // With no known character, only the absent font could tell what the code stands for.
    if (pdfium::FPDFText_HasUnicodeMapError(text, index) == 1 ||
        pdfium::FPDFFont_GetGlyphPath(font, character, 1) == nullptr) {
      return true;
    }
  }
  return false;
}

}  // namespace spool::worker
