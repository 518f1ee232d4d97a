#include "worker/pdfium/fonts.hpp"

#include <set>
#include <utility>

namespace spool::worker {
namespace {

// A Type 3 font draws with page operators: it is not embedded, and has no stand-in either.
bool is_substituted(pdfium::Font* font) {
  std::size_t size = 0;
  return pdfium::FPDFFont_GetIsEmbedded(font) == 0 &&
         pdfium::FPDFFont_GetFontData(font, nullptr, 0, &size) != 0 && size > 0;
}

bool is_suspect(pdfium::Object* text) {
  return pdfium::FPDFTextObj_GetTextRenderMode(text) != pdfium::text_mode_invisible &&
         is_substituted(pdfium::FPDFTextObj_GetFont(text));
}

void collect_suspects(pdfium::Object* object, std::vector<pdfium::Object*>& suspects) {
  const int type = pdfium::FPDFPageObj_GetType(object);
  if (type == pdfium::object_text && is_suspect(object)) suspects.push_back(object);
  if (type != pdfium::object_form) return;
  // PDFium's parser bounds the depth.
  const int count = pdfium::FPDFFormObj_CountObjects(object);
  for (int i = 0; i < count; ++i) {
    collect_suspects(pdfium::FPDFFormObj_GetObject(object, static_cast<unsigned long>(i)),
                     suspects);
  }
}

void set_mode_and_measure(pdfium::Object* text, int mode) {
  pdfium::FPDFTextObj_SetTextRenderMode(text, mode);
  pdfium::FPDFPageObj_Transform(text, 1, 0, 0, 1, 0, 0);
}

// PDFium lists no characters for text that has no width, which is just what a lone missing glyph
// is. So for a moment such text is outlined, and has the width of the pen.
pdfium::Owned<pdfium::TextPage> list_characters(pdfium::Page* page,
                                                const std::vector<pdfium::Object*>& suspects) {
  std::vector<std::pair<pdfium::Object*, int>> outlined;
  for (pdfium::Object* text : suspects) {
    pdfium::Rect bounds;
    pdfium::FPDFPageObj_GetBounds(text, &bounds.left, &bounds.bottom, &bounds.right, &bounds.top);
    if (bounds.right - bounds.left >= 0.01F) continue;
    outlined.emplace_back(text, pdfium::FPDFTextObj_GetTextRenderMode(text));
    set_mode_and_measure(text, pdfium::text_mode_stroke);
  }
  pdfium::Owned<pdfium::TextPage> characters(pdfium::FPDFText_LoadPage(page));
  for (const auto& [text, mode] : outlined) set_mode_and_measure(text, mode);
  return characters;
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

bool loses_text(pdfium::Page* page) {
  std::vector<pdfium::Object*> suspects;
  const int objects = pdfium::FPDFPage_CountObjects(page);
  for (int i = 0; i < objects; ++i) collect_suspects(pdfium::FPDFPage_GetObject(page, i), suspects);
  if (suspects.empty()) return false;

  const auto text = list_characters(page, suspects);
  std::set<std::pair<pdfium::Font*, unsigned>> tried;
  const int count = pdfium::FPDFText_CountChars(text.get());
  for (int index = 0; index < count; ++index) {
    const unsigned character = pdfium::FPDFText_GetUnicode(text.get(), index);
    pdfium::Object* object = pdfium::FPDFText_GetTextObject(text.get(), index);
    if (object == nullptr || !is_suspect(object)) continue;
    pdfium::Font* font = pdfium::FPDFTextObj_GetFont(object);
    if (is_blank(character) || !tried.emplace(font, character).second) continue;
    // With no known character, only the absent font could tell what the code stands for.
    if (pdfium::FPDFText_HasUnicodeMapError(text.get(), index) == 1 ||
        pdfium::FPDFFont_GetGlyphPath(font, character, 1) == nullptr) {
      return true;
    }
  }
  return false;
}

}  // namespace spool::worker
