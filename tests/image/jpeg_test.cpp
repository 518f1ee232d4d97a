// spool's own JPEG encoder, against libjpeg-turbo.

#include <cstdio>  // jpeglib.h needs it first.

#include <gtest/gtest.h>
#include <jpeglib.h>

#include <algorithm>
#include <random>
#include <vector>

#include "image/encoder.hpp"
#include "image/instruction_sets.hpp"
#include "image/jpeg/scan.hpp"

namespace spool::image {
namespace {

using Pixels = std::vector<std::uint32_t>;

std::vector<std::uint8_t> by_libjpeg(const Bitmap& bitmap, int quality, bool gray) {
  jpeg_compress_struct codec{};
  jpeg_error_mgr errors{};
  codec.err = jpeg_std_error(&errors);
  jpeg_create_compress(&codec);
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&codec, &bytes, &size);
  codec.image_width = static_cast<JDIMENSION>(bitmap.width);
  codec.image_height = static_cast<JDIMENSION>(bitmap.height);
  codec.input_components = 4;
  codec.in_color_space = JCS_EXT_BGRX;
  jpeg_set_defaults(&codec);
  if (gray) jpeg_set_colorspace(&codec, JCS_GRAYSCALE);
  jpeg_set_quality(&codec, quality, TRUE);
  codec.density_unit = 1;
  codec.X_density = codec.Y_density = 72;
  jpeg_start_compress(&codec, TRUE);
  for (std::size_t y = 0; y < bitmap.height; ++y) {
    JSAMPROW row = bitmap.row(y);
    jpeg_write_scanlines(&codec, &row, 1);
  }
  jpeg_finish_compress(&codec);
  jpeg_destroy_compress(&codec);
  std::vector<std::uint8_t> file(bytes, bytes + size);
  std::free(bytes);
  return file;
}

void expect_libjpegs_bytes(Pixels pixels, std::size_t width, int quality, bool gray) {
  const Bitmap bitmap{reinterpret_cast<std::uint8_t*>(pixels.data()), width, pixels.size() / width};
  const auto wanted = by_libjpeg(bitmap, quality, gray);
  const Encoding encoding{Format::jpeg, static_cast<std::uint8_t>(quality)};
  const Buffer file = encode(bitmap, {encoding, gray ? Colour::gray : Colour::full});
  EXPECT_TRUE(std::ranges::equal(file.bytes(), wanted))
      << width << " x " << bitmap.height << ", quality " << quality << ", grey " << gray;
  EXPECT_TRUE(leaves_white(encoding));
  EXPECT_TRUE(pixels == Pixels(pixels.size(), 0xFFFFFFFF));
}

// Paper with patches: flat, noisy, of the strongest contrasts, smooth, or nearly white.
Pixels patchwork(std::size_t width, std::size_t height, std::mt19937& random) {
  Pixels pixels(width * height, 0xFFFFFFFF);
  const auto any = [&] { return static_cast<std::uint32_t>(random()); };
  for (auto patches = any() % 6; patches > 0; --patches) {
    const bool whole = any() % 4 == 0;
    const std::size_t left = whole ? 0 : any() % width;
    const std::size_t top = whole ? 0 : any() % height;
    const std::size_t right = whole ? width : left + 1 + any() % (width - left);
    const std::size_t bottom = whole ? height : top + 1 + any() % (height - top);
    const std::uint32_t kind = any() % 7;
    const std::uint32_t colour = any();
    const bool grey = any() % 2 == 0;
    for (std::size_t y = top; y < bottom; ++y) {
      for (std::size_t x = left; x < right; ++x) {
        const std::uint32_t noise = any();
        const std::uint32_t choices[] = {colour,
                                         noise,
                                         (noise & 0x01010101U) * 255,
                                         static_cast<std::uint32_t>(colour + x * 0x010203 + y),
                                         (x + y) % 2 == 0 ? colour : ~colour,
                                         (x >> (colour % 5)) % 2 == 0 ? 0 : 0xFFFFFFFF,
                                         noise % 50 == 0 ? ~(1U << (noise >> 27U)) : 0xFFFFFFFF};
        pixels[y * width + x] = grey ? (choices[kind] & 0xFFU) * 0x01010101 : choices[kind];
      }
    }
  }
  return pixels;
}

// Or else the tests below would compare libjpeg with itself.
TEST(JpegBytes, AreOurOwnWithAvx2OrNeon) {
#ifdef __aarch64__
  EXPECT_NE(scan_writer(), nullptr);
#else
  EXPECT_EQ(scan_writer() != nullptr, has_avx2());
#endif
}

TEST(JpegBytes, EqualLibjpegsAtEveryEdge) {
  std::mt19937 random(1);
  for (std::size_t width = 1; width <= 33; ++width) {
    for (std::size_t height = 1; height <= 33; ++height) {
      Pixels noise(width * height);
      std::ranges::generate(noise, std::ref(random));
      for (const bool gray : {false, true}) expect_libjpegs_bytes(noise, width, 90, gray);
    }
  }
}

TEST(JpegBytes, EqualLibjpegsAtEveryQuality) {
  std::mt19937 random(2);
  for (int round = 0; round < 1500; ++round) {
    const std::size_t width = 1 + random() % 100;
    expect_libjpegs_bytes(patchwork(width, 1 + random() % 70, random), width, 1 + round % 100,
                          random() % 3 == 0);
  }
}

TEST(JpegBytes, EqualLibjpegsForEachFlatGrey) {
  Pixels steps(std::size_t{256} * 8 * 8);
  for (std::size_t at = 0; at < steps.size(); ++at) {
    steps[at] = static_cast<std::uint32_t>(at / 8 % 256) * 0x01010101;
  }
  for (int quality = 1; quality <= 100; ++quality) {
    expect_libjpegs_bytes(steps, steps.size() / 8, quality, quality % 2 == 0);
  }
}

}  // namespace
}  // namespace spool::image
