#include "worker/text/unmapped.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <string_view>
#include <unordered_map>

namespace spool::worker {
namespace {

using layout::Kind;
using layout::kind_of;

// How far a glyph's ink reaches above and below its baseline, in ems.
struct Height {
  float above = 0;
  float below = 0;
};

Height height_of(const layout::Glyph& glyph) {
  const auto [top, bottom] = std::minmax({glyph.offset_of({glyph.ink.left, glyph.ink.top}).y,
                                          glyph.offset_of({glyph.ink.right, glyph.ink.bottom}).y});
  return {-top / glyph.size, bottom / glyph.size};
}

// Whether a glyph has the height of this character. Nothing for one that varies between typefaces.
std::optional<bool> could_be(char32_t c, Height height, float capital) {
  const auto among = [&](std::u32string_view set) { return set.find(c) != set.npos; };
  const float above = height.above / capital;
  const bool descends = height.below > 0.14F * capital;
  if (c == U' ') return above < 0.05F;
  if (among(U".,-")) return above < 0.55F;
  if (among(U"()[]")) return above > 0.8F && descends;
  if (among(U"acemnorsuvwxz")) return above > 0.45F && above < 0.83F && !descends;
  if (among(U"gpqy")) return above < 0.9F && descends;
  if (among(U"bdhikl0123456789ABCDEFGHIKLMNOPRSTUVWXYZ")) return above > 0.8F && !descends;
  if (among(U"fjtJQ")) return above > 0.6F;
  return std::nullopt;
}

// Many fonts with no map simply use ASCII, as those of TeX and of plotting libraries do. Then the
// glyphs have the heights of those characters, which they do not with any other numbering.
bool uses_ascii(pdfium::Font* font, const std::map<char32_t, Height>& glyphs) {
  float capital = 0.65F;
  for (const auto& [code, height] : glyphs) {
    if (code < 0x7F && is_alphanumeric(kind_of(code))) capital = std::max(capital, height.above);
  }
  std::size_t fit = 0;
  std::size_t misfit = 0;
  for (const auto& [code, height] : glyphs) {
    if (const auto fits = could_be(code, height, capital)) ++(*fits ? fit : misfit);
  }
  // PDFium ignores the glyph names of a Type 3 font, so its lack of a map says little.
  const std::size_t enough = is_type3(font) ? 1 : 5;
  return fit >= enough && 10 * misfit <= fit && 3 * fit >= 2 * glyphs.size();
}

void accept_ascii_codes(std::vector<PageGlyph>& glyphs) {
  std::unordered_map<pdfium::Font*, std::map<char32_t, Height>> fonts;
  for (const PageGlyph& each : glyphs) {
    if (each.unmapped) fonts[each.font].try_emplace(each.glyph.text[0], height_of(each.glyph));
  }
  std::erase_if(fonts, [](const auto& font) { return !uses_ascii(font.first, font.second); });
  for (PageGlyph& each : glyphs) {
    if (!each.unmapped || !fonts.contains(each.font)) continue;
    // Past ASCII, such fonts differ. Only one with wide codes can be numbered as Unicode is.
    const char32_t code = each.glyph.text[0];
    const bool unicode = fonts[each.font].rbegin()->first > 0xFF;
    each.unmapped = code < U' ' || (code > U'z' && !unicode);
  }
}

bool has_ink(const layout::Glyph& glyph) {
  return std::min(glyph.ink.width(), glyph.ink.height()) > 0.005F * glyph.size;
}

bool touch(const PageGlyph& a, const PageGlyph& b) {
  const layout::Point offset = a.glyph.offset_of(b.glyph.origin);
  return a.font == b.font && std::abs(offset.y) < 0.1F * a.glyph.size &&
         std::abs(offset.x) < a.glyph.advance + 0.1F * a.glyph.size;
}

}  // namespace

void replace_unmapped(std::vector<PageGlyph>& glyphs) {
  accept_ascii_codes(glyphs);
  for (PageGlyph& each : glyphs) {
    std::u32string& text = each.glyph.text;
    if (!each.unmapped && text.size() == 1 && text[0] >= U' ' && text[0] < 0x7F) continue;
    const auto is_space = [](char32_t c) { return kind_of(c) == Kind::space; };
    const bool blank = std::ranges::any_of(text, is_space);
    std::erase_if(text, [&](char32_t c) { return is_space(c) || kind_of(c) == Kind::control; });
    if (each.unmapped ? !has_ink(each.glyph) : text.empty() && (blank || !has_ink(each.glyph))) {
      text = U" ";
    } else if (each.unmapped || text.empty()) {
      text = layout::replacement_character;
    }
    each.unmapped = text[0] == layout::replacement_character;
  }
}

bool has_unmapped_letters(const std::vector<PageGlyph>& glyphs) {
  std::size_t unmapped = 0;
  std::size_t in_a_row = 0;
  for (std::size_t at = 0; at < glyphs.size(); ++at) {
    const PageGlyph& each = glyphs[at];
    unmapped += each.unmapped ? 1 : 0;
    if (at == 0 || !(each.unmapped || glyphs[at - 1].unmapped)) continue;
    const PageGlyph& before = glyphs[at - 1];
    const bool joined = touch(before, each);
    // The pieces of a long brace or arrow in a formula are flatter than letters.
    const Height height = height_of(each.glyph);
    const bool tall = height.above + height.below > 0.35F;
    in_a_row = joined && tall && each.unmapped && before.unmapped ? in_a_row + 1 : 0;
    if (in_a_row >= 2) return true;
    if (joined &&
        (is_letter(kind_of(before.glyph.text[0])) || is_letter(kind_of(each.glyph.text[0])))) {
      return true;
    }
  }
  return 4 * unmapped > glyphs.size();
}

}  // namespace spool::worker
