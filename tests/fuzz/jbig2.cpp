// Any bytes as JBIG2 data. The sizes that are asked for are those in the page's header.

#include "worker/images/parse/jbig2.hpp"

#include <array>
#include <functional>
#include <string>

#include "fuzzing.hpp"

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t max_size, unsigned seed) {
  using namespace std::string_literals;
  const auto sample = [](char flags) {
    const std::string sides = "\0\0\0\x46\0\0\0\3"s + std::string(8, '\0');
    return "\0\0\0\0\x30\0\1\0\0\0\x13"s + sides + "\0\0\0\0\0\0\1\x26\0\1\0\0\0\x3C"s + sides +
           '\0' + flags + "\x03\xFF\xFD\xFF\x02\xFE\xFE\xFE" + std::string(32, '\xAB') + "\xFF\xAC";
  };
  static const std::array samples{sample(0), sample(8)};
  return spool::fuzz::mutate(samples, data, size, max_size, seed);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using spool::fuzz::require;
  if (size < 19 || data[14] == 0 || data[18] == 0) return 0;
  const int width = data[14];
  auto image = spool::worker::images::Jbig2Image::decode({data, size}, width, data[18], [] {});
  for (std::size_t row = 0; image && row < data[18]; ++row) {
    const auto changes = image->changes(row);
    require(std::ranges::adjacent_find(changes, std::greater_equal()) == changes.end(),
            "changes ascend");
    require(changes.empty() || (changes.front() >= 0 && changes.back() < width),
            "changes lie in the row");
  }
  return 0;
}
