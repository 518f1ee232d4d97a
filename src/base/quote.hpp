#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/text.hpp"

// A user's text in a message. It can be of any length, and a message may be repeated for each page.

namespace spool::base {

/// At most `most` bytes, which must be 3 or more. Longer text has "..." in place of its middle,
/// since both ends of a path matter. No UTF-8 character is split.
inline std::string shortened(std::string_view text, std::size_t most = 200) {
  if (text.size() <= most) return std::string(text);
  constexpr std::string_view gap = "...";
  std::size_t head = (most - gap.size()) / 2;
  std::size_t tail = text.size() - head;
  while (head > 0 && !starts_character(text[head])) --head;
  while (tail < text.size() && !starts_character(text[tail])) ++tail;
  return std::string(text.substr(0, head)).append(gap).append(text.substr(tail));
}

inline std::string in_quotes(std::string_view text) {
  return std::string("'").append(shortened(text)).append("'");
}

}  // namespace spool::base
