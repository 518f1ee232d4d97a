#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace spool::worker {

/// Valid UTF-8, whatever it is given. PDFium's characters may be whole, or halves of UTF-16 pairs.
std::string to_utf8(std::u32string_view characters);

/// Reads a string from a PDFium call that ends in a buffer and its size in bytes, and returns the
/// size that it needs. `call` is given those two arguments.
std::u16string read_utf16(const auto& call) {
  const unsigned long size = call(nullptr, 0);
  std::u16string units(size / sizeof(char16_t), u'\0');
  call(units.data(), size);
  units.resize(std::min(units.find(u'\0'), units.size()));
  return units;
}

}  // namespace spool::worker
