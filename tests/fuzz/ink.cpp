// Any bytes as a page's ink. The first three choose the width, the height, alpha and the format.

#include "protocol/ink.hpp"

#include <array>
#include <string>
#include <vector>

#include "fuzzing.hpp"

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t max_size, unsigned seed) {
  // Two rows of 50 pixels: paper and grey, then rgb and bgra.
  static const std::array samples{std::string("\x31\x10\0\0\1\2\3", 7) + std::string(186, 'a'),
                                  std::string("\xFF\x07\0\xFC", 4)};
  return spool::fuzz::mutate(samples, data, size, max_size, seed);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace spool;
  if (size < 3) return 0;
  const std::size_t width = 1U + data[0] + data[1] % 16U * 256U;
  const std::size_t height = 1U + data[1] / 16U;
  const auto ink = protocol::Ink::check(std::as_bytes(std::span(data + 3, size - 3)), width, height,
                                        data[2] >= 128);
  if (!ink) return 0;
  const auto format = static_cast<pdf::PixelFormat>(data[2] % 4);
  const std::size_t stride = width * bytes_per_pixel(format);
  const auto expanded = [&](std::uint8_t before, protocol::SpanWriter writer) {
    std::vector<std::uint8_t> out(stride * height, before);
    ink->expand(out.data(), static_cast<std::ptrdiff_t>(stride), format, writer);
    return out;
  };
  const auto wanted = expanded(0, protocol::span_writers().back());
  for (const protocol::SpanWriter writer : protocol::span_writers()) {
    fuzz::require(expanded(1, writer) == wanted, "every byte is written, alike on every processor");
  }
  return 0;
}
