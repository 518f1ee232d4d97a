#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// What layout needs to know about characters, from utf8proc.

namespace spool::worker::layout {

inline constexpr char32_t replacement_character = 0xFFFD;
inline constexpr char32_t soft_hyphen = 0xAD;
inline constexpr char32_t negation_slash = 0x338;

enum class Kind : std::uint8_t {
  other,
  control,
  space,
  digit,
  mark,  ///< Combines with a letter, and takes no room of its own.
  // The rest are letters.
  lower,
  upper,
  caseless,
  right_to_left,
  wide,  ///< Chinese and Japanese, which have no spaces between words. Their punctuation too.
};

Kind kind_of(char32_t c);
constexpr bool is_letter(Kind kind) { return kind >= Kind::lower; }
constexpr bool is_alphanumeric(Kind kind) { return is_letter(kind) || kind == Kind::digit; }

constexpr bool is_hyphen(char32_t c) { return c == U'-' || c == soft_hyphen || c == U'\u2010'; }

/// A letter, or a mark on one.
inline bool is_part_of_word(char32_t c) {
  const Kind kind = kind_of(c);
  return is_letter(kind) || kind == Kind::mark;
}

char32_t lower_case(char32_t c);

/// The combining form of an accent that stands alone, such as U+0301 for U+00B4. Otherwise 0.
char32_t combining_form(char32_t accent);

/// Normalization form C.
std::u32string composed(std::u32string_view text);

/// Joins UTF-16 pairs, and replaces whatever else is no character by U+FFFD.
std::u32string whole_characters(std::u32string_view units);

/// Valid UTF-8, whatever it is given. The characters may be whole, or halves of UTF-16 pairs.
std::string to_utf8(std::u32string_view characters);

}  // namespace spool::worker::layout
