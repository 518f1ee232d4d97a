#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

// Text as spool treats it everywhere: UTF-8, whatever the user's locale.

namespace spool::base {

struct Character {
  std::size_t size = 0;  ///< In bytes; 0 if they are not UTF-8.
  char32_t code = 0;
};

constexpr bool starts_character(char byte) noexcept { return (byte & 0xC0) != 0x80; }

constexpr std::ptrdiff_t count_characters(std::string_view text) noexcept {
  return std::ranges::count_if(text, starts_character);
}

/// Decodes the start of a text that is not empty.
constexpr Character first_character(std::string_view text) noexcept {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {1, lead};
  const std::size_t size = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < size) return {};
  char32_t code = lead & (0x7FU >> size);
  for (const char byte : text.substr(1, size - 1)) {
    if (starts_character(byte)) return {};
    code = code << 6 | (static_cast<unsigned char>(byte) & 0x3FU);
  }
  const bool overlong = (size == 3 && code < 0x800) || (size == 4 && code < 0x10000);
  if (overlong || (code >= 0xD800 && code <= 0xDFFF) || code > 0x10FFFF) return {};
  return {size, code};
}

constexpr bool valid_utf8(std::string_view text) noexcept {
  while (!text.empty()) {
    const std::size_t size = first_character(text).size;
    if (size == 0) return false;
    text.remove_prefix(size);
  }
  return true;
}

/// Without the spaces and tabs at its ends.
inline std::string_view trim(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t");
  if (first == std::string_view::npos) return text.substr(text.size());
  return text.substr(first, text.find_last_not_of(" \t") + 1 - first);
}

/// Changes only the letters of ASCII.
inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

}  // namespace spool::base
