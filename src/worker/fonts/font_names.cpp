#include "worker/fonts/font_names.hpp"

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <string>

#include "base/text.hpp"

namespace spool::worker {
namespace {

using NameParts = std::initializer_list<std::string_view>;

bool is_capital_byte(char c) { return c >= 'A' && c <= 'Z'; }
bool is_small_byte(char c) { return c >= 'a' && c <= 'z'; }
bool is_digit_byte(char c) { return c >= '0' && c <= '9'; }

std::string_view without_subset_tags(std::string_view name) {
  constexpr std::size_t letters = 6;
  while (name.size() > letters + 1 && name[letters] == '+' &&
         std::ranges::all_of(name.substr(0, letters), is_capital_byte)) {
    name.remove_prefix(letters + 1);
  }
  return name;
}

// In small letters, with a space around each word: " minion pro bold it " for MinionPro-BoldIt.
std::string words_of_name(std::string_view name) {
  std::string words = " ";
  char before = 0;
  for (const char c : name) {
    const bool is_letter = is_capital_byte(c) || is_small_byte(c);
    const bool starts_word =
        is_digit_byte(c) ? !is_digit_byte(before) && !words.ends_with(" W")
                         : is_digit_byte(before) || (is_capital_byte(c) && is_small_byte(before));
    if (starts_word) words += ' ';
    words += is_letter || is_digit_byte(c) ? c : ' ';
    before = c;
  }
  return base::lower_case(words + ' ');
}

bool has_any_part(std::string_view words, NameParts parts) {
  return std::ranges::any_of(parts, [&](auto part) { return words.find(part) != words.npos; });
}

// TeX's names are a family, a shape and a size, as in CMBX12 and SFTI1000. This is the shape.
std::string_view tex_shape(std::string_view words) {
  const std::size_t end = words.find(' ', 1);
  if (end == words.npos || end + 1 == words.size() || !is_digit_byte(words[end + 1])) return {};
  const std::string_view first = words.substr(1, end - 1);
  constexpr std::size_t longest = 8;  // CMBXSLTT
  for (const std::string_view family : {"cm", "sf", "ec", "tc", "cs", "pl", "vn"}) {
    if (first.size() <= longest && first.starts_with(family)) return first.substr(family.size());
  }
  return {};
}

bool is_one_of(std::string_view shape, NameParts shapes) {
  return std::ranges::find(shapes, shape) != shapes.end();
}

}  // namespace

layout::Font font_named(std::string_view name) {
  name = without_subset_tags(name);
  const std::string words = words_of_name(name);
  const std::string_view shape = tex_shape(words);
  layout::Font font{.name = std::string(name)};
  if (!base::valid_utf8(name)) {
    std::u32string latin;
    for (const char c : name) latin += static_cast<unsigned char>(c);
    font.name = layout::to_utf8(latin);
  }
  // The short forms stand for a style only after the family's name.
  const std::string_view style = std::string_view(words).substr(words.find(' ', 1) % words.size());
  font.bold = has_any_part(words, {"bold", "black ", "heavy", " demi ", "fett", "negr"}) ||
              has_any_part(style, {" b ", " bi ", " bd ", " blk ", " hv ", " sb ", " tb ", " tbi ",
                                   " medi ", " w6 ", " w7 ", " w8 ", " w9 "}) ||
              is_one_of(shape, {"b", "bx", "bxti", "bxsl", "bi", "bl", "bsy", "mib", "ssbx", "ssdc",
                                "sx", "so", "rb", "xc"});
  font.italic = has_any_part(words, {"italic", "oblique", "kursiv", "slant", " ital "}) ||
                has_any_part(style, {" i ", " bi ", " it ", " obl ", " ti ", " tbi "}) ||
                is_one_of(shape, {"ti", "sl", "mi", "mib", "bxti", "bxsl", "bi", "bl", "ssi", "si",
                                  "so", "itt", "sltt", "it", "st"});
  font.monospaced =
      has_any_part(words, {"mono ", " mon l ", "courier", "consol", "menlo", "monaco", " code ",
                           "typewriter", "letter gothic", "txtt", "xtt ", " fixed "}) ||
      is_one_of(shape, {"tt", "itt", "sltt", "tex", "it", "st"});
  return font;
}

bool is_code_name(std::string_view name) {
  constexpr std::size_t shortest_word = 4;
  name = without_subset_tags(name);
  const std::string words = words_of_name(name);
  return (name.size() < shortest_word || std::ranges::any_of(name, is_digit_byte)) &&
         tex_shape(words).empty() &&
         !has_any_part(words, {"regular", "roman", "book", "light", "italic"});
}

}  // namespace spool::worker
