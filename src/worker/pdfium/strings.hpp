#pragma once

#include <algorithm>
#include <string>

#include "worker/layout/unicode.hpp"

namespace spool::worker {

using layout::to_utf8;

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
