#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace spool::test {

/// An image file, as its format's own library reads it.
struct Picture {
  int width = 0;
  int height = 0;
  /// 0xRRGGBBAA, top row first.
  std::vector<std::uint32_t> pixels{};
  /// 0 if the file does not say.
  double dpi = 0;
  bool group4 = false;

  std::uint32_t at(int x, int y) const;
};

/// The pages of a file, in the format that its extension names. Throws if it is not whole.
std::vector<Picture> read_pictures(const std::filesystem::path& file);

}  // namespace spool::test
