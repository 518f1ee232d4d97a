#include "worker/fonts/glyph_names.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <iterator>

namespace spool::worker {
namespace {

#include "worker/fonts/glyph_tables.inc"

// Names that Computer Modern and the AMS fonts have and Adobe's list lacks, in the same form.
constexpr std::string_view tex_glyph_list =
    " Ifractur=2111 Rfractur=211C angbracketleft=27E8 angbracketright=27E9 arrowbothv=2195"
    " arrownortheast=2197 arrownorthwest=2196 arrowsoutheast=2198 arrowsouthwest=2199 bardbl=2225"
    " ceilingleft=2308 ceilingright=2309 check=2713 circlecopyrt=25EF circledivide=2298"
    " circledot=2299 circleminus=2296 contintegral=222E coproduct=2210 diamondmath=22C4"
    " epsilon1=03F5 flat=266D floorleft=230A floorright=230B follows=227B followsequal=2AB0"
    " greatermuch=226B greaterorequalslant=2A7E greaterorsimilar=2273 hat=02C6 latticetop=22A4"
    " lessmuch=226A lessorequalslant=2A7D lessorsimilar=2272 lscript=2113 natural=266E"
    " negationslash=0338 owner=220B pi1=03D6 planckover2pi1=210F precedesequal=2AAF prime=2032"
    " rho1=03F1 sharp=266F similarequal=2243 square=25A1 squaresolid=25A0 star=22C6 triangle=25B3"
    " turnstileleft=22A2 turnstileright=22A3 unionsq=2294 vector=20D7 visiblespace=2423 ";

// Empty unless these are whole groups of `width` digits, each of which is a character.
std::u32string hexadecimal_characters(std::string_view digits, std::size_t width) {
  std::u32string text;
  for (; digits.size() >= width; digits.remove_prefix(width)) {
    std::uint32_t code = 0;
    const char* end = digits.data() + width;
    if (std::from_chars(digits.data(), end, code, 16).ptr != end || code > 0x10FFFF ||
        (code >= 0xD800 && code <= 0xDFFF)) {
      return {};
    }
    text += static_cast<char32_t>(code);
  }
  return digits.empty() ? text : U"";
}

std::u32string find_in_list(std::string_view list, std::string_view name) {
  const std::string key = std::string(" ").append(name).append("=");
  const std::size_t at = list.find(key);
  if (at == list.npos) return {};
  list.remove_prefix(at + key.size());
  return hexadecimal_characters(list.substr(0, list.find(' ')), 4);
}

std::u32string listed_characters(std::string_view name) {
  const auto first_name = [](std::string_view row) { return row.substr(1, row.find('=') - 1); };
  const auto* after =
      std::partition_point(std::begin(adobe_glyph_list) + 1, std::end(adobe_glyph_list),
                           [&](const char* row) { return first_name(row) <= name; });
  const std::u32string text = find_in_list(*(after - 1), name);
  return text.empty() ? find_in_list(tex_glyph_list, name) : text;
}

std::u32string characters_of_component(std::string_view name) {
  if (std::u32string text = listed_characters(name); !text.empty()) return text;
  // TeX has its brackets, operators and accents in several sizes.
  for (const std::string_view size :
       {"big", "Big", "bigg", "Bigg", "text", "display", "wide", "wider", "widest"}) {
    if (name.ends_with(size)) return listed_characters(name.substr(0, name.size() - size.size()));
  }
  if (name.starts_with("uni")) return hexadecimal_characters(name.substr(3), 4);
  if (name.starts_with('u') && name.size() >= 5 && name.size() <= 7) {
    return hexadecimal_characters(name.substr(1), name.size() - 1);
  }
  return {};
}

// The Symbol font's codes from 0x20 and from 0xA0. It has nothing where these have U+FFFD.
constexpr std::u32string_view symbol_low =
    U" !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_"
    U"‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼";
constexpr std::u32string_view symbol_high =
    U"€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓"
    U"◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪\uFFFD⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭";
static_assert(symbol_low.size() == 0x7F - 0x20 && symbol_high.size() == 0xFF - 0xA0);

}  // namespace

std::u32string characters_named(std::string_view name) {
  constexpr std::size_t longest_name = 127;  // PDF's own limit.
  if (name.size() > longest_name) return {};
  name = name.substr(0, name.find('.'));
  std::u32string text;
  while (!name.empty()) {
    const std::string_view component = name.substr(0, name.find('_'));
    const std::u32string part = characters_of_component(component);
    if (part.empty()) return {};
    text += part;
    name.remove_prefix(std::min(component.size() + 1, name.size()));
  }
  return text;
}

char32_t sign_of_symbol_font(char32_t character) {
  // Maps often have these in place of the font's own signs, which look the same.
  constexpr std::u32string_view look_alikes = U"*-~\u00A0\u00AD\u00B5\u00B7";
  const auto among = [&](std::u32string_view set) { return set.find(character) != set.npos; };
  if (character >> 8U != 0xF0 && (character > 0xFF || among(symbol_high) || among(look_alikes))) {
    return character;
  }
  const char32_t code = character & 0xFFU;
  if (code - 0x20 < symbol_low.size()) return symbol_low[code - 0x20];
  return code - 0xA0 < symbol_high.size() ? symbol_high[code - 0xA0] : character;
}

char32_t ideograph_for(char32_t character) {
  const char32_t index = character - first_radical;
  return index < std::size(ideographs_of_radicals) ? ideographs_of_radicals[index] : character;
}

char32_t without_adobe_variant(char32_t character) {
  constexpr std::u32string_view from_f6d9 = U"©®™1";
  constexpr std::u32string_view from_f8e5 = U"‾⏐⎯®©™⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪⎮⎞⎟⎠⎤⎥⎦⎫⎬⎭";
  if (character - 0xF6D9 < from_f6d9.size()) return from_f6d9[character - 0xF6D9];
  if (character - 0xF8E5 < from_f8e5.size()) return from_f8e5[character - 0xF8E5];
  const bool variant =
      (character >= 0xF721 && character <= 0xF77A) || (character >= 0xF7A1 && character <= 0xF7FF);
  return variant ? character - 0xF700 : character;
}

}  // namespace spool::worker
