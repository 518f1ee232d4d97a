#include "worker/pdfium/fonts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <string_view>
#include <utility>

#include "os/self.hpp"
#include "worker/fonts/font_names.hpp"

namespace spool::worker {
namespace {

bool has_font_program(pdfium::Font* font) {
  std::size_t size = 0;
  return pdfium::FPDFFont_GetFontData(font, nullptr, 0, &size) != 0 && size > 0;
}

// A Type 3 font is not embedded, and has no stand-in either.
bool is_substituted(pdfium::Font* font) {
  return pdfium::FPDFFont_GetIsEmbedded(font) == 0 && has_font_program(font);
}

std::string name_of(pdfium::Font* font, decltype(pdfium::FPDFFont_GetFamilyName) read) {
  std::array<char, 128> name{};  // The longest that PDF allows.
  read(font, name.data(), name.size());
  return name.data();
}

// Only the name tells a font of signs: many fonts of letters are flagged as symbolic too.
constexpr std::array words_for_signs{"wingdings", "webdings",    "dingbat", "sorts",   "ornament",
                                     "marlett",   "mtextra",     "barcode", "code128", "code39",
                                     "3of9",      "fontawesome", "icons"};

// A font of signs has them at the codes of letters, so a stand-in shows those letters instead.
bool is_absent_symbol_font(pdfium::Font* font, const std::string& name) {
  const std::string stand_in = plain_font_name(name_of(font, pdfium::FPDFFont_GetFamilyName));
  return std::ranges::any_of(words_for_signs, [&](const char* word) {
    return name.find(word) != name.npos && stand_in.find(word) == stand_in.npos;
  });
}

// The name may have a subset's tag before it, and a style or an encoding after it.
bool is_name_of_symbol(std::string_view name) {
  name.remove_prefix(name.rfind('+') + 1);
  const std::string family = plain_font_name(name.substr(0, name.find_first_of(",-")));
  return family == "symbol" || family == "symbolmt" || family == "symbolps" ||
         family == "symbolstd" || family.starts_with("standardsym");
}

// In ems, the width of the letter's only stem, or 0. Control points stand in for curves.
float stem_width(pdfium::Font* font, char letter) {
  constexpr float height = 0.25F;  // In ems. Above the serifs, and below arms and dots.
  pdfium::GlyphPath* path = pdfium::FPDFFont_GetGlyphPath(font, static_cast<unsigned>(letter), 1);
  std::vector<float> crossings;
  pdfium::Point from;
  for (int at = 0, count = pdfium::FPDFGlyphPath_CountGlyphSegments(path); at < count; ++at) {
    const auto* segment = pdfium::FPDFGlyphPath_GetGlyphPathSegment(path, at);
    pdfium::Point to;
    pdfium::FPDFPathSegment_GetPoint(segment, &to.x, &to.y);
    if (pdfium::FPDFPathSegment_GetType(segment) != pdfium::segment_move &&
        (from.y < height) != (to.y < height)) {
      crossings.push_back(from.x + (to.x - from.x) * (height - from.y) / (to.y - from.y));
    }
    from = to;
  }
  return crossings.size() == 2 ? std::abs(crossings[0] - crossings[1]) : 0;
}

// The descriptor's /StemV is a guess in most files, so this measures.
bool has_thick_stems(pdfium::Font* font) {
  // In ems. Regular faces stay below 0.1 and 0.11, and bold ones are about half as thick again.
  constexpr float bold_stem = 0.11F;
  constexpr float bold_capital_stem = 0.125F;
  constexpr float no_stem = 0.3F;
  for (const char letter : std::string_view("ilrITL")) {
    const float width = stem_width(font, letter);
    if (width > 0 && width < no_stem) return width > (letter < 'a' ? bold_capital_stem : bold_stem);
  }
  return false;
}

// `family` is from the font's program.
layout::Font face_of(const PageFont& font, const std::string& family) {
  constexpr int fixed_pitch_flag = 1;
  constexpr int italic_flag = 1 << 6;
  constexpr int force_bold_flag = 1 << 18;
  const int flags = std::max(pdfium::FPDFFont_GetFlags(font.handle), 0);
  layout::Font face = font_named(font.name);
  const layout::Font inner = font_named(family);
  face.bold =
      face.bold || inner.bold || (flags & force_bold_flag) != 0 ||
      (!font.type3 && !font.stand_in && is_code_name(font.name) && has_thick_stems(font.handle));
  face.italic = face.italic || inner.italic || (flags & italic_flag) != 0;
  // Fonts for Chinese and Japanese, and those of OCR layers, have the flag too. They are symbolic.
  face.monospaced = face.monospaced || inner.monospaced ||
                    ((flags & fixed_pitch_flag) != 0 && !font.flagged_symbolic);
  return face;
}

struct Stroke {
  int mode = pdfium::text_mode_stroke;
  float width = 0.1F;  // Enough for PDFium, and too little to change what lies beside the text.
};

void set_stroke_and_measure(pdfium::Object* text, Stroke stroke) {
  pdfium::FPDFTextObj_SetTextRenderMode(text, stroke.mode);
  pdfium::FPDFPageObj_SetStrokeWidth(text, stroke.width);
  pdfium::FPDFPageObj_Transform(text, 1, 0, 0, 1, 0, 0);
}

bool is_blank(unsigned c) {
  return c <= 0x20 || (c >= 0x7F && c <= 0xA0) || c == 0xAD || (c >= 0x2000 && c <= 0x200F) ||
         (c >= 0x2028 && c <= 0x202F) || (c >= 0x205F && c <= 0x206F) || c == 0x3000 || c == 0xFEFF;
}

// It spares most letters the slow question for their outline. The box that PDFium makes up for a
// blank glyph has a corner at the origin, however the text is turned.
bool is_ascii_with_ink(pdfium::TextPage* text, int index, unsigned character) {
  constexpr double least_bearing = 0.02;  // Of the box's longer side.
  if (character > 0x7E) return false;
  double left = 0;
  double right = 0;
  double bottom = 0;
  double top = 0;
  double x = 0;
  double y = 0;
  pdfium::FPDFText_GetCharBox(text, index, &left, &right, &bottom, &top);
  pdfium::FPDFText_GetCharOrigin(text, index, &x, &y);
  const double from_corner = std::min(std::abs(x - left), std::abs(x - right)) +
                             std::min(std::abs(y - bottom), std::abs(y - top));
  const auto [shorter, longer] = std::minmax({right - left, top - bottom});
  return std::min(from_corner, shorter) > least_bearing * longer;
}

}  // namespace

PageFont describe_font(pdfium::Font* font) {
  constexpr int symbolic_flag = 4;
  PageFont found{.handle = font,
                 .name = name_of(font, pdfium::FPDFFont_GetBaseFontName),
                 .type3 = !has_font_program(font),
                 .stand_in = is_substituted(font),
                 .flagged_symbolic = (pdfium::FPDFFont_GetFlags(font) & symbolic_flag) != 0};
  // Some programs call every font F1, F2 and so on, but leave the name in the font program.
  const std::string family = found.stand_in ? "" : name_of(font, pdfium::FPDFFont_GetFamilyName);
  found.symbol = is_name_of_symbol(found.name) || is_name_of_symbol(family);
  const std::string names = plain_font_name(found.name + family);
  found.signs = std::ranges::any_of(
      words_for_signs, [&](const char* word) { return names.find(word) != names.npos; });
  found.faces.fill(face_of(found, family));
  found.faces[1].bold = found.faces[3].bold = true;
  found.faces[2].italic = found.faces[3].italic = true;
  return found;
}

std::vector<std::string> font_folders(const std::vector<std::string>& extra) {
  std::vector<std::string> folders = os::system_font_folders();
  folders.insert(folders.end(), extra.begin(), extra.end());
  return folders;
}

bool uses_a_stand_in(pdfium::Object* text) {
  return pdfium::FPDFTextObj_GetTextRenderMode(text) != pdfium::text_mode_invisible &&
         is_substituted(pdfium::FPDFTextObj_GetFont(text));
}

bool has_no_width(pdfium::Object* text) {
  pdfium::Rect bounds;
  pdfium::FPDFPageObj_GetBounds(text, &bounds.left, &bounds.bottom, &bounds.right, &bounds.top);
  return bounds.right - bounds.left < 0.01F;
}

// Text that has no width is stroked meanwhile, which gives it the width of the pen.
pdfium::Owned<pdfium::TextPage> list_characters(pdfium::Page* page,
                                                const std::vector<pdfium::Object*>& texts) {
  std::vector<std::pair<pdfium::Object*, Stroke>> outlined;
  for (pdfium::Object* text : texts) {
    if (!has_no_width(text)) continue;
    Stroke own{.mode = pdfium::FPDFTextObj_GetTextRenderMode(text)};
    pdfium::FPDFPageObj_GetStrokeWidth(text, &own.width);
    outlined.emplace_back(text, own);
    set_stroke_and_measure(text, {});
  }
  pdfium::Owned<pdfium::TextPage> characters(pdfium::FPDFText_LoadPage(page));
  for (const auto& [text, own] : outlined) set_stroke_and_measure(text, own);
  return characters;
}

std::vector<FontUse> survey_fonts(pdfium::Page* page, const std::vector<pdfium::Object*>& texts) {
  if (texts.empty()) return {};
  const auto characters = list_characters(page, texts);
  std::map<pdfium::Font*, FontUse> by_font;
  const int count = pdfium::FPDFText_CountChars(characters.get());
  pdfium::Object* last = nullptr;
  pdfium::Font* font = nullptr;  // Of `last`, if it has a stand-in.
  for (int index = 0; index < count; ++index) {
    const unsigned character = pdfium::FPDFText_GetUnicode(characters.get(), index);
    pdfium::Object* object = pdfium::FPDFText_GetTextObject(characters.get(), index);
    if (object == nullptr || is_blank(character)) continue;
    if (std::exchange(last, object) != object) {
      font = uses_a_stand_in(object) ? pdfium::FPDFTextObj_GetFont(object) : nullptr;
    }
    if (font == nullptr) continue;
    FontUse& use = by_font[font];
    if (!use.letters.insert(character).second) continue;
    if (pdfium::FPDFText_HasUnicodeMapError(characters.get(), index) == 1) {
      use.needs_the_font = true;
    } else if (!is_ascii_with_ink(characters.get(), index, character) &&
               pdfium::FPDFFont_GetGlyphPath(font, character, 1) == nullptr) {
      ++use.lost;
    }
  }
  std::vector<FontUse> uses;
  for (auto& [handle, use] : by_font) {
    use.name = plain_font_name(name_of(handle, pdfium::FPDFFont_GetBaseFontName));
    if (is_absent_symbol_font(handle, use.name)) use.needs_the_font = true;
    uses.push_back(std::move(use));
  }
  return uses;
}

}  // namespace spool::worker
