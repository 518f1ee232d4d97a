#include "worker/text/unmapped.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "worker/fonts/glyph_names.hpp"

namespace spool::worker {
namespace {

using layout::Kind;
using layout::kind_of;

constexpr float touching_gap = 0.1F;  // In ems. The letters of a word are no further apart.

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

// Likewise for the letters of Latin-1, where TeX's Cork encoding has them too.
std::optional<bool> could_be_accented(char32_t c, Height height, float capital) {
  constexpr std::u32string_view others = U"ÆÐ×ØÞßæð÷øýþÿ";
  if (c < U'À' || c > U'ÿ' || others.find(c) != others.npos) return std::nullopt;
  const float above = height.above / capital;
  const bool descends = height.below > 0.14F * capital;
  if (c == U'ç' || c == U'Ç') return descends && (above > 0.83F) == (c == U'Ç');
  return !descends && (c < U'à' ? above > 1.15F : above > 0.85F && above < 1.2F);
}

// TeX's two encodings have ff, fi, fl, ffi and ffl from 11 and from 27. Its Greek letters and
// foreign ones at those codes are lower, deeper, narrower or wider.
std::u32string_view tex_ligature(const layout::Glyph& glyph, float capital) {
  constexpr std::array<std::u32string_view, 5> ligatures{U"ff", U"fi", U"fl", U"ffi", U"ffl"};
  const char32_t code = glyph.text[0];
  const char32_t index = code - (code < 27 ? 11 : 27);
  if (index >= ligatures.size() || could_be(U'h', height_of(glyph), capital) != true) return {};
  const float width = glyph.advance / glyph.size / capital;  // In heights of a capital.
  const bool fits = index < 3 ? width > 0.7F && width < 1.1F : width > 1.1F && width < 1.5F;
  return fits ? ligatures[index] : U"";
}

// Many fonts with no map simply use ASCII or Latin-1, as those of TeX and of plotting libraries do.
// Then the glyphs have the heights of those characters, which they do not with another numbering.
class Numbering {
 public:
  void add(char32_t code, const layout::Glyph& glyph) {
    if (!glyphs_.contains(code)) glyphs_.emplace(code, height_of(glyph));
  }

  void judge(const PageFont& font) {
    for (const auto& [code, height] : glyphs_) {
      if (code < 0x7F && is_alphanumeric(kind_of(code)))
        capital_ = std::max(capital_, height.above);
    }
    const auto [ascii, not_ascii] = count_fits(could_be);
    const auto [accented, not_accented] = count_fits(could_be_accented);
    const std::size_t in_latin1 = 10 * not_accented <= accented ? accented : 0;
    // Few Type 3 fonts have a map, so that its lack says little.
    const std::size_t enough = font.type3 ? 1 : 5;
    const std::size_t fit = ascii + in_latin1;
    // One tall glyph at an accented letter's code proves nothing.
    constexpr std::size_t enough_accented = 5;
    ascii_ = (ascii >= enough || in_latin1 >= enough_accented) && 10 * not_ascii <= fit &&
             3 * fit >= 2 * glyphs_.size();
    latin1_ = in_latin1 > 0;
    ligatures_ = font.type3 && ascii >= 5;
  }

  /// Empty if the code cannot be trusted.
  std::u32string read(char32_t code, const layout::Glyph& glyph) const {
    if (!ascii_) return {};
    if (code < U' ') return std::u32string(ligatures_ ? tex_ligature(glyph, capital_) : U"");
    // Past ASCII, such fonts differ. Only one with wide codes can be numbered as Unicode is.
    const bool known = code <= U'z' || glyphs_.rbegin()->first > 0xFF ||
                       (latin1_ && could_be_accented(code, glyphs_.at(code), capital_) == true);
    return known ? std::u32string(1, code) : U"";
  }

 private:
  std::pair<std::size_t, std::size_t> count_fits(decltype(could_be) test) const {
    std::size_t fit = 0;
    std::size_t misfit = 0;
    for (const auto& [code, height] : glyphs_) {
      if (const auto fits = test(code, height, capital_)) ++(*fits ? fit : misfit);
    }
    return {fit, misfit};
  }

  std::map<char32_t, Height> glyphs_;
  float capital_ = 0.65F;  // In ems.
  bool ascii_ = false;
  bool latin1_ = false;
  bool ligatures_ = false;
};

// A TrueType font that is flagged as symbolic has its codes from U+F000, whatever it shows.
std::optional<char32_t> own_code_of(const PageGlyph& each) {
  const char32_t code = each.glyph.text[0];
  if (each.unmapped) return code;
  if (code >> 8U == 0xF0 && !each.font->signs && !each.font->stand_in) return code & 0xFFU;
  return std::nullopt;
}

void accept_ascii_codes(std::vector<PageGlyph>& glyphs) {
  std::unordered_map<const PageFont*, Numbering> fonts;
  for (const PageGlyph& each : glyphs) {
    if (const auto code = own_code_of(each)) fonts[each.font.get()].add(*code, each.glyph);
  }
  if (fonts.empty()) return;
  for (auto& [font, numbering] : fonts) numbering.judge(*font);
  for (PageGlyph& each : glyphs) {
    const auto code = own_code_of(each);
    std::u32string text = code ? fonts[each.font.get()].read(*code, each.glyph) : U"";
    if (text.empty()) continue;
    each.glyph.text = std::move(text);
    each.unmapped = false;
  }
}

// Whether `b` follows `a` on its line, after a gap of at most this many ems.
bool follows_within(const layout::Glyph& a, const layout::Glyph& b, float gap) {
  const layout::Point offset = a.offset_of(b.origin);
  return std::abs(offset.y) < 0.1F * a.size && std::abs(offset.x) < a.advance + gap * a.size;
}

// A private character says no more than U+FFFD, but is what a font of signs should give.
bool is_unknown(const PageGlyph& each) {
  return each.unmapped || (is_private_use(each.glyph.text[0]) && !each.font->signs);
}

// An unknown glyph may be a digit or a sign if it touches a number, and a unit or an operator if
// it follows one. One that stands before a number with a gap is a bullet.
bool may_change_a_number(const PageGlyph& before, const PageGlyph& after) {
  constexpr float word_gap = 0.45F;  // In ems.
  if (before.font->signs || after.font->signs) return false;
  if (kind_of(before.glyph.text.back()) == Kind::digit) {
    return follows_within(before.glyph, after.glyph, word_gap);
  }
  return kind_of(after.glyph.text[0]) == Kind::digit &&
         follows_within(before.glyph, after.glyph, touching_gap);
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
  const PageGlyph* last = nullptr;
  for (const PageGlyph& each : glyphs) {
    if (each.glyph.text[0] == U' ') continue;
    unmapped += each.unmapped ? 1 : 0;
    const PageGlyph* before = std::exchange(last, &each);
    if (before == nullptr || !(is_unknown(each) || is_unknown(*before))) continue;
    if (may_change_a_number(*before, each)) return true;
    const bool joined =
        before->font == each.font && follows_within(before->glyph, each.glyph, touching_gap);
    // The pieces of a long brace or arrow in a formula are flatter than letters.
    const Height height = height_of(each.glyph);
    const bool tall = height.above + height.below > 0.35F;
    if (!joined || !tall || !is_unknown(each) || !is_unknown(*before)) {
      in_a_row = 0;
    } else if (each.unmapped || each.glyph.text != before->glyph.text) {  // Not a row of stars.
      if (++in_a_row >= 2) return true;
    }
    if (joined &&
        (is_letter(kind_of(before->glyph.text[0])) || is_letter(kind_of(each.glyph.text[0])))) {
      return true;
    }
  }
  return 4 * unmapped > glyphs.size();
}

}  // namespace spool::worker
