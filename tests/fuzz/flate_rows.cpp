// Any bytes as an image in Flate. The first two choose the width and the size of a filtered pixel.

#include <array>
#include <string>
#include <vector>

#include "fuzzing.hpp"
#include "worker/images/parse/flate.hpp"

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t max_size, unsigned seed) {
  static const std::array samples{std::string("\0\2\x78\1\1\x08\0\xF7\xFF\4ghi\3jkl", 17)};
  return spool::fuzz::mutate(samples, data, size, max_size, seed);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using spool::worker::images::FlateRows;
  if (size < 2) return 0;
  const std::size_t row_size = std::size_t{3} * (1U + data[0]);
  FlateRows rows({data + 2, size - 2}, row_size, 1, std::array{0, 1, 3}[data[1] % 3U]);
  std::vector<std::uint8_t> copy;
  for (int left = 8; left > 0; --left) {
    const std::uint8_t* const row = rows.next();
    if (row == nullptr) return 0;
    copy.assign(row, row + row_size + FlateRows::slack);
  }
  static_cast<void>(rows.finish());
  return 0;
}
