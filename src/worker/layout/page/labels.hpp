#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// What the words of a line tell: bullets, numbers, labels and punctuation.

namespace spool::worker::layout {

/// The bullet or number that may start a list item.
struct Marker {
  enum class Sort : char { none, bullet, dash, number, letter, roman };
  Sort sort = Sort::none;
  std::size_t length = 0;  ///< In characters. 0 for a bullet that is drawn.
  char32_t form = 0;       ///< The bullet, or the sign after the number.
  int value = 0;           ///< Of a number, a letter or a Roman numeral.

  explicit operator bool() const { return sort != Sort::none; }
};

/// The one that starts this line, which has a space between its words.
Marker marker_of(std::u32string_view line);

/// Such as "3.1", "B.2", "IV." or "Chapter 3".
struct SectionNumber {
  std::size_t length = 0;  ///< In characters, with the space after it.
  int depth = 0;           ///< 0 if there is none.
  bool named = false;      ///< By a word such as "Chapter".
};
SectionNumber section_number_of(std::u32string_view line);

/// The length of a label such as "Figure 3:" that starts a caption, or 0. "Table 2 shows" is none.
std::size_t caption_label_of(std::u32string_view line);
/// Such as "Source:", under a table.
bool starts_with_credit(std::u32string_view line);
/// Such as "Note:", with nothing after it.
bool is_admonition(std::u32string_view line);

/// Such as "12", "- iv -" or "Page 3 of 5".
bool is_page_number(std::u32string_view text);
/// Such as "7-12" or "B-3", where each chapter counts its pages anew.
bool is_page_of_chapter(std::u32string_view word);
/// Whether a number after it is a value, as after "Total:" or "Invoice no.".
bool asks_for_value(std::u32string_view text);
/// The values of its runs of digits. Long ones wrap around.
std::vector<std::uint32_t> numbers_in(std::u32string_view text);
bool has_dot_leader(std::u32string_view line);

/// Its letters, and maybe its digits, without case.
std::u32string key_of_text(std::u32string_view text, bool with_digits);

/// With a full stop or the like, which closing quotes and a footnote's mark may follow.
bool ends_sentence(std::u32string_view line);
bool ends_with_colon(std::u32string_view line);
bool starts_small(std::u32string_view line);

}  // namespace spool::worker::layout
