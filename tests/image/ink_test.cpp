#include "image/ink.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <random>
#include <vector>

#include "image/pack.hpp"
#include "protocol/ink.hpp"

namespace spool::image {
namespace {

using pdf::PixelFormat;
using protocol::Ink;
using protocol::RunKind;
using Octets = std::vector<std::uint8_t>;

// Stretches of paper, grey, colour and any bytes, some with one sample that is a little off.
Octets patchy_pixels(std::size_t count, bool alpha, std::mt19937& random) {
  Octets pixels;
  while (pixels.size() < 4 * count) {
    const auto kind = static_cast<RunKind>(random() % 4);
    const std::size_t length = 1 + random() % (random() % 8 == 0 ? 5000 : 150);
    for (std::size_t x = 0; x < length; ++x) {
      auto pixel = static_cast<std::uint32_t>(random());
      if (kind == RunKind::paper) pixel = alpha ? 0 : 0xFFFFFFFF;
      if (kind == RunKind::gray) pixel = (pixel & 0xFFU) * 0x010101 | 0xFF000000;
      if (kind == RunKind::rgb) pixel |= 0xFF000000;
      for (const unsigned shift : {0U, 8U, 16U, 24U}) {
        pixels.push_back(static_cast<std::uint8_t>(pixel >> shift));
      }
    }
    if (random() % 2 == 0) pixels[pixels.size() - 1 - random() % (4 * length)] ^= 1U;
  }
  return {pixels.begin(), pixels.begin() + static_cast<std::ptrdiff_t>(4 * count)};
}

std::vector<std::byte> stream_of(const PackedInk& packed) {
  std::vector<std::byte> stream(packed.spans.size() + packed.samples.size());
  auto* const out = reinterpret_cast<std::uint8_t*>(stream.data());
  std::ranges::copy(packed.samples, std::ranges::copy(packed.spans.bytes(), out).out);
  return stream;
}

constexpr std::uint8_t untouched = 0x5A;

// Bottom row first, with `gap` bytes between the rows and none after the last.
Octets bottom_up(const Bitmap& bitmap, PixelFormat format, std::size_t gap) {
  Octets out;
  for (std::size_t y = bitmap.height; y-- > 0;) {
    for (std::size_t x = 0; x < bitmap.width; ++x) {
      const std::uint8_t* const pixel = bitmap.row(y) + 4 * x;
      if (format == PixelFormat::gray) {
        out.push_back(luma(pixel));
        continue;
      }
      for (std::size_t i = 0; i < bytes_per_pixel(format); ++i) {
        out.push_back(pixel[format == PixelFormat::bgra || i == 3 ? i : 2 - i]);
      }
    }
    if (y > 0) out.resize(out.size() + gap, untouched);
  }
  return out;
}

TEST(Ink, GivesBackEveryPixelOnEveryInstructionSet) {
  std::mt19937 random(1);
  for (std::size_t round = 0; round < 240; ++round) {
    SCOPED_TRACE(round);
    const std::size_t width = round < 140 ? 1 + round : 2030 + random() % 2200;
    const std::size_t height = 1 + random() % 3;
    const auto colour = static_cast<Colour>(random() % 3);
    const bool alpha = colour != Colour::mono && random() % 2 == 0;
    const Octets drawn = patchy_pixels(width * height, alpha, random);

    std::vector<std::byte> stream;
    for (const RowKernels& set : supported_kernels()) {
      Octets canvas = drawn;
      const PackedInk packed = pack_ink({canvas.data(), width, height, alpha}, colour, set);
      ASSERT_TRUE(stream.empty() || stream == stream_of(packed));
      stream = stream_of(packed);
      ASSERT_TRUE(std::ranges::all_of(std::span(canvas).subspan(packed.samples.size()),
                                      [&](int byte) { return byte == (alpha ? 0 : 0xFF); }));
    }

    Octets finished = drawn;
    const Bitmap wanted{finished.data(), width, height, alpha};
    finish_pixels(wanted, colour);
    const Ink ink = Ink::check(stream, width, height, alpha).value();
    for (const auto format :
         {PixelFormat::bgra, PixelFormat::rgba, PixelFormat::rgb, PixelFormat::gray}) {
      const std::size_t gap = random() % 4;
      const Octets expected = bottom_up(wanted, format, gap);
      const std::size_t stride = width * bytes_per_pixel(format) + gap;
      for (const protocol::SpanWriter writer : protocol::span_writers()) {
        Octets out(expected.size(), untouched);
        ink.expand(&out[(height - 1) * stride], -static_cast<std::ptrdiff_t>(stride), format,
                   writer);
        ASSERT_TRUE(out == expected) << static_cast<int>(format);
      }
    }
    Octets top_down(finished.size(), untouched);
    ink.expand(top_down.data(), static_cast<std::ptrdiff_t>(wanted.stride()), PixelFormat::bgra);
    ASSERT_TRUE(top_down == finished);
  }
}

TEST(Ink, HasNoSamplesForPaperAndOneForGrey) {
  Octets canvas(800, 0xFF);  // Two rows, with a grey pixel in one and a yellow one in the other.
  std::memset(&canvas[160], 7, 3);
  canvas[796] = 0;
  const PackedInk packed = pack_ink({canvas.data(), 100, 2}, Colour::full);
  EXPECT_EQ(packed.spans.size(), 5U);
  EXPECT_EQ(packed.samples.size(), 32U + 3 * 4);
}

TEST(Ink, IsRefusedUnlessItGivesEachPixelOnce) {
  const auto fits = [](Octets stream, std::size_t samples) {
    stream.resize(stream.size() + samples);
    return Ink::check(std::as_bytes(std::span(stream)), 33, 2, false).has_value();
  };
  const std::uint8_t row = span_byte(RunKind::paper, 2);
  const std::uint8_t gray = span_byte(RunKind::gray, 1);
  const std::uint8_t rgb = span_byte(RunKind::rgb, 1);
  EXPECT_TRUE(fits({row, row}, 0));
  EXPECT_TRUE(fits({row, gray, rgb}, 32 + 3));
  EXPECT_FALSE(fits({row, gray, rgb}, 32 + 2));
  EXPECT_FALSE(fits({row, gray, rgb}, 32 + 4));
  EXPECT_FALSE(fits({}, 0));
  EXPECT_FALSE(fits({row}, 0));
  EXPECT_FALSE(fits({row, row, row}, 0));
  EXPECT_FALSE(fits({row, span_byte(RunKind::paper, 3)}, 0));
  EXPECT_FALSE(fits({span_byte(RunKind::paper, 1), row, row}, 0));
}

}  // namespace
}  // namespace spool::image
