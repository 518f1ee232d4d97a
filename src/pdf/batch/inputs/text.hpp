#pragma once

// Small helpers for text that people type.

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>

namespace spool::pdf::batch {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

inline bool all_digits(std::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), is_digit);
}

inline std::span<const std::byte> bytes_of(std::string_view text) {
  return std::as_bytes(std::span(text));
}

}  // namespace spool::pdf::batch
