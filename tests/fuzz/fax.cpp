// Any bytes as fax data. The first two choose the width and the alignment, and the size the rest.

#include "worker/images/parse/fax.hpp"

#include <array>
#include <functional>
#include <string>

#include "fuzzing.hpp"

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t max_size, unsigned seed) {
  static const std::array samples{std::string("\x45\0\x30\xF6\xB1\xFF", 6),
                                  std::string("\x45\x80\x30\xE0\xE0\xE0", 6)};
  return spool::fuzz::mutate(samples, data, size, max_size, seed);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using spool::fuzz::require;
  if (size < 2) return 0;
  const int columns = 1 + data[0] + data[1] % 128 * 256;
  spool::worker::images::FaxDecoder decoder(
      {data + 2, size - 2},
      {static_cast<int>(size % 3) - 1, columns, data[1] >= 128, size % 2 != 0});
  for (std::size_t rows = 1; decoder.next_row(); ++rows) {
    require(rows <= 8 * size, "each row takes a bit");
    const auto changes = decoder.changes();
    require(std::ranges::adjacent_find(changes, std::greater_equal()) == changes.end(),
            "changes ascend");
    require(changes.empty() || (changes.front() >= 0 && changes.back() < columns),
            "changes lie in the row");
  }
  return 0;
}
