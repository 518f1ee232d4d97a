#include "image/row_kernels.hpp"

#include <gtest/gtest.h>

#include <random>

namespace spool::image {
namespace {

using Row = std::vector<std::uint8_t>;

// Past the longest run that a kernel takes at once. The vectors have their exact sizes, so that
// AddressSanitizer sees a stray access.
constexpr std::size_t longest_row = 140;

Row random_row(std::size_t pixels) {
  std::minstd_rand random(static_cast<unsigned>(pixels + 1));
  Row row(4 * pixels);
  for (std::uint8_t& byte : row) byte = static_cast<std::uint8_t>(random() >> 8);
  return row;
}

TEST(RowKernels, AgreeWithPlainLoopsAtEveryLength) {
  for (const RowKernels& set : supported_kernels()) {
    for (std::size_t count = 0; count < longest_row; ++count) {
      const Row in = random_row(count);
      const Row reversed(in.rbegin(), in.rend());
      Row gray(count), rgb(3 * count), rgba(4 * count), difference(4 * count), opaque = in;
      set.to_gray(in.data(), count, gray.data());
      set.to_rgb(in.data(), count, rgb.data());
      set.to_rgba(in.data(), count, rgba.data());
      set.subtract(in.data(), reversed.data(), in.size(), difference.data());
      set.make_opaque(opaque.data(), count);
      Row white(4 * count, 0xFF);
      if (count > 0) white[count * 2] = white.back() = 0xFE;
      set.whiten(white.data(), count);
      ASSERT_EQ(white, Row(4 * count, 0xFF));
      for (std::size_t x = 0; x < count; ++x) {
        const std::uint8_t* pixel = &in[4 * x];
        ASSERT_EQ(gray[x], luma(pixel));
        ASSERT_NEAR(gray[x], 0.114 * pixel[0] + 0.587 * pixel[1] + 0.299 * pixel[2], 1);
        for (std::size_t i = 0; i < 4; ++i) {
          ASSERT_TRUE(i == 3 || rgb[3 * x + i] == pixel[2 - i]);
          ASSERT_EQ(rgba[4 * x + i], pixel[i == 3 ? 3 : 2 - i]);
          ASSERT_EQ(opaque[4 * x + i], i == 3 ? 255 : pixel[i]);
          ASSERT_EQ(difference[4 * x + i], (pixel[i] - reversed[4 * x + i]) & 0xFF);
        }
      }
    }
  }
}

TEST(RowKernels, KeepEveryGreyAndNoticeOneTintedSample) {
  Row row = random_row(256 + 3);
  for (std::size_t at = 0; at < row.size(); ++at) {
    if (at % 4 != 3) row[at] = static_cast<std::uint8_t>(at / 4);
  }
  for (const RowKernels& set : supported_kernels()) {
    Row gray(256);
    set.to_gray(row.data(), gray.size(), gray.data());
    for (std::size_t level = 0; level < gray.size(); ++level) ASSERT_EQ(gray[level], level);
    for (std::size_t at = 0; at < row.size(); ++at) {
      row[at] ^= 1U;
      ASSERT_EQ(set.all_gray(row.data(), row.size() / 4), at % 4 == 3) << at;
      row[at] ^= 1U;
    }
  }
}

}  // namespace
}  // namespace spool::image
