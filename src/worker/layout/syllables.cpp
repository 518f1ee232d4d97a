#include "worker/layout/syllables.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <string_view>

namespace spool::worker::layout {
namespace {

using namespace std::string_view_literals;

// The vowel signs that stand wholly or partly on the left of their consonant, in order.
constexpr std::u32string_view left_vowels =
    U"\u093F\u094E"                              // Devanagari
    U"\u09BF\u09C7\u09C8\u0A3F\u0ABF"            // Bengali, Gurmukhi, Gujarati
    U"\u0B47\u0B48\u0BC6\u0BC7\u0BC8"            // Oriya, Tamil
    U"\u0D46\u0D47\u0D48\u0DD9\u0DDA\u0DDB"      // Malayalam, Sinhala
    U"\u1031\u1084\u17BE\u17C1\u17C2\u17C3"      // Burmese, Shan, Khmer
    U"\u1A19\u1A6E\u1A6F\u1A70\u1A71\u1A72"      // Buginese, Tai Tham
    U"\u1B3E\u1B3F\u1BA6\u1C27\u1C28\u1C29"      // Balinese, Sundanese, Lepcha
    U"\uA9BA\uA9BB\uAA2F\uAA30\uAAEB\uAAEE"      // Javanese, Cham, Meetei Mayek
    U"\U000110B1\U0001112C\U000111B4\U000112E1"  // Kaithi, Chakma, Sharada, Khudawadi
    U"\U00011347\U00011348\U00011436\U000114B1"  // Grantha, Newa, Tirhuta
    U"\U000114B9\U000115B0\U000115B8\U000116AE"  // Tirhuta, Siddham, Takri
    U"\U00011726\U0001182D";                     // Ahom, Dogra
static_assert(std::ranges::is_sorted(left_vowels));

// An R after a consonant is drawn before it in Malayalam, Burmese, Khmer, Tai Tham and Cham.
constexpr std::u32string_view left_medials[] = {U"\u0D4D\u0D30", U"\u103C", U"\u17D2\u179A",
                                                U"\u1A55", U"\uAA34"};
// An R before a consonant is drawn over the end of the syllable in these scripts.
constexpr std::u32string_view rephs[] = {U"\u0930\u094D", U"\u09B0\u09CD", U"\u09F0\u09CD",
                                         U"\u0AB0\u0ACD", U"\u0B30\u0B4D"};
constexpr std::u32string_view burmese_medials = U"\u103B\u103C\u103D\u103E\u105E\u105F\u1060\u1082";
constexpr char32_t sinhala_virama = 0xDCA;  // It joins only with a joiner after it.
constexpr char32_t joiner = 0x200D;
constexpr char32_t khmer_e = 0x17C1;
constexpr std::size_t longest_syllable = 12;  // In glyphs. It bounds the time.

const utf8proc_property_t& property_of(char32_t c) {
  return *utf8proc_get_property(static_cast<utf8proc_int32_t>(c));
}

// Unicode's combining classes.
constexpr int nukta_class = 7;
constexpr int virama_class = 9;

bool is_nukta(char32_t c) { return property_of(c).combining_class == nukta_class; }
bool is_virama(char32_t c) { return property_of(c).combining_class == virama_class; }
// Or a vowel that is a letter of its own.
bool is_consonant(char32_t c) { return property_of(c).category == UTF8PROC_CATEGORY_LO; }
bool is_medial(char32_t c) { return burmese_medials.find(c) != std::u32string_view::npos; }

bool is_left_vowel(const Glyph& glyph) {
  return std::ranges::binary_search(left_vowels, glyph.text[0]);
}

bool is_left_part(const Glyph& glyph) {
  return glyph.text[0] >= left_vowels[0] &&
         (is_left_vowel(glyph) || std::ranges::count(left_medials, glyph.text) > 0);
}

// The half form of R has the same text, but takes room.
bool is_reph(const Glyph& glyph) {
  return glyph.advance < word_gap * glyph.size && std::ranges::count(rephs, glyph.text) > 0;
}

bool touches(const Glyph& before, const Glyph& after) {
  constexpr float widest_gap = 0.5F;  // In ems. A mark's origin may lie well within its letter.
  const Point offset = before.offset_of(after.origin);
  return after.kind != Kind::space && before.kind != Kind::space &&
         std::abs(offset.y) < before.size && offset.x > -2 * before.size &&
         offset.x < before.advance + widest_gap * before.size;
}

// Typed after its consonant, and then set back to its place.
bool is_set_back(const Glyph& before, const Glyph& part) {
  return before.advance > 0 && is_consonant(before.text[0]) && touches(before, part) &&
         before.offset_of(part.origin).x < 0;
}

// A program that knows nothing of the script draws the signs as they are typed. Its signs end
// words, while those of other programs begin them.
bool are_drawn_as_typed(std::span<const Glyph> glyphs) {
  int lead = 0;
  for (std::size_t at = 0; at < glyphs.size(); ++at) {
    const Glyph& part = glyphs[at];
    if (!is_left_part(part)) continue;
    const auto takes_a_sign = [&](const Glyph& before) {
      const char32_t c = before.text.back();
      return touches(before, part) && (is_consonant(c) || is_nukta(c) || is_medial(c)) &&
             before.offset_of(part.origin).x < before.advance + word_gap * before.size;
    };
    const auto begins_a_syllable = [&](const Glyph& after) {
      return touches(part, after) && (is_consonant(after.text[0]) || is_left_part(after)) &&
             part.offset_of(after.origin).x < part.advance + word_gap * part.size;
    };
    if (at == 0 || !takes_a_sign(glyphs[at - 1])) --lead;
    if (at + 1 == glyphs.size() || !begins_a_syllable(glyphs[at + 1])) ++lead;
  }
  return lead > 0;
}

bool joins_the_next(std::u32string_view text) {
  return text.back() == joiner || (is_virama(text.back()) && text.back() != sinhala_virama);
}

bool extends_cluster(std::u32string_view cluster, const Glyph& next) {
  const char32_t c = next.text[0];
  if (is_left_part(next) || is_reph(next)) return false;
  return is_nukta(c) || is_virama(c) || is_medial(c) || c == joiner ||
         (is_consonant(c) && joins_the_next(cluster));
}

// The one character for a vowel's left part and its other part, or nothing.
std::u32string whole_vowel(std::u32string_view left, std::u32string_view other) {
  if (left.size() == 1 && left[0] == khmer_e) {  // Unicode does not decompose these.
    if (other == U"\u17B6"sv) return U"\u17C4";
    if (other == U"\u17B8"sv) return U"\u17BE";
    if (U"\u17BE\u17BF\u17C0\u17C4\u17C5"sv.find(other) != std::u32string_view::npos) {
      return std::u32string(other);
    }
  }
  std::u32string whole = composed(std::u32string(left).append(other));
  return whole.size() < left.size() + other.size() ? whole : U"";
}

// Leaves one glyph, the last, in the place of all.
void fuse(std::span<Glyph> parts, std::u32string text) {
  Glyph whole = parts.front();
  whole.text = std::move(text);
  whole.kind = Kind::caseless;
  for (Glyph& part : parts) {
    const float start = std::min(whole.offset_of(part.origin).x, 0.0F);
    whole.advance = std::max(whole.advance, whole.offset_of(part.end()).x) - start;
    whole.origin = whole.origin + whole.direction * start;
    whole.ink = united(whole.ink, part.ink);
    part.text.clear();
  }
  parts.back() = std::move(whole);
}

// Takes the glyphs from a left part on, and gives the number that it has fused.
std::size_t reorder_syllable(std::span<Glyph> glyphs) {
  std::u32string vowel;
  std::u32string medial;
  std::size_t count = 0;
  const auto goes_on = [&] {
    return count < glyphs.size() && (count == 0 || touches(glyphs[count - 1], glyphs[count]));
  };
  for (; goes_on() && is_left_part(glyphs[count]); ++count) {
    (is_left_vowel(glyphs[count]) ? vowel : medial) += glyphs[count].text;
  }
  if (!goes_on() || !is_consonant(glyphs[count].text[0])) return 0;
  std::u32string text = glyphs[count++].text;
  while (goes_on() && extends_cluster(text, glyphs[count])) text += glyphs[count++].text;

  // The medials of Burmese are typed in the order of their codes.
  const auto medials =
      std::find_if_not(text.rbegin(), text.rend(), is_medial).base() - text.begin();
  text += medial;
  if (!medial.empty() && is_medial(medial[0])) std::sort(text.begin() + medials, text.end());
  if (text.back() == sinhala_virama) {  // Here it is the top of the vowel.
    text.pop_back();
    vowel = composed(vowel + sinhala_virama);
  }
  if (goes_on() && !vowel.empty()) {
    if (std::u32string whole = whole_vowel(vowel, glyphs[count].text); !whole.empty()) {
      vowel = std::move(whole);
      ++count;
    }
  }
  fuse(glyphs.first(count), text + vowel);
  return count;
}

// Takes the glyphs up to a reph, and moves that before the consonants of the last syllable.
void reorder_reph(std::span<Glyph> glyphs) {
  std::size_t first = glyphs.size() - 1;
  bool has_consonant = false;
  for (; first > 0 && touches(glyphs[first - 1], glyphs[first]); --first) {
    const std::u32string& before = glyphs[first - 1].text;
    if (before.empty() ||
        (has_consonant && !joins_the_next(before) && !is_virama(glyphs[first].text[0]))) {
      break;
    }
    has_consonant = is_consonant(before[0]);
  }
  if (!has_consonant) return;
  std::u32string text = glyphs.back().text;
  for (std::size_t at = first; at + 1 < glyphs.size(); ++at) text += glyphs[at].text;
  fuse(glyphs.subspan(first), std::move(text));
}

}  // namespace

void order_syllables(std::vector<Glyph>& glyphs) {
  const std::span all(glyphs);
  const bool as_typed = are_drawn_as_typed(all);
  for (std::size_t at = 0; at < all.size(); ++at) {
    if (is_reph(all[at])) {
      reorder_reph(all.first(at + 1).last(std::min(at + 1, longest_syllable)));
    } else if (!is_left_part(all[at])) {
      continue;
    } else if (at > 0 && is_set_back(all[at - 1], all[at])) {
      fuse(all.subspan(at - 1, 2), all[at - 1].text + all[at].text);
    } else if (!as_typed) {
      const std::span rest = all.subspan(at, std::min(all.size() - at, longest_syllable));
      at += std::max(reorder_syllable(rest), std::size_t{1}) - 1;
    }
  }
  erase_cleared(glyphs);
}

}  // namespace spool::worker::layout
