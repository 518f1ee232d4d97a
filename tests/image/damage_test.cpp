#include "image/damage/codecs.hpp"

#include <cstdio>  // jpeglib.h needs it first.

#include <gtest/gtest.h>
#include <jpeglib.h>

#include <cstdlib>
#include <random>
#include <vector>

#include "image/damage/inflate.hpp"
#include "image/damage/jpeg.hpp"
#include "image/encoder.hpp"

namespace spool::image {
namespace {

using FileBytes = std::vector<std::uint8_t>;
constexpr std::size_t side = 24;

FileBytes small_jpeg() {
  FileBytes pixels(side * side * Bitmap::pixel_size, 0x80);
  const Buffer file = encode({pixels.data(), side, side}, {{Format::jpeg}});
  return {file.bytes().begin(), file.bytes().end()};
}

TEST(ImageDamage, EveryCutThroughAJpegsPixelsIsSuspect) {
  FileBytes file = small_jpeg();
  EXPECT_FALSE(is_suspect_jpeg(file, side));
  EXPECT_TRUE(is_suspect_jpeg(file, side + 17));
  for (int cut = 0; cut < 8; ++cut) {
    file.pop_back();
    EXPECT_TRUE(is_suspect_jpeg(file, side)) << cut;
  }
}

// The vectors have their exact sizes, so that AddressSanitizer sees a stray access.
TEST(ImageDamage, MendingChangesAtMostTheHeightOfAnyBytes) {
  const FileBytes sound = small_jpeg();
  std::minstd_rand random(1);
  for (int round = 0; round < 3000; ++round) {
    FileBytes file(sound.begin(), sound.end() - static_cast<long>(random() % sound.size()));
    for (int change = 0; change < round % 8; ++change) {
      file[random() % file.size()] = random() % 2 == 0 ? 0xFF : static_cast<std::uint8_t>(random());
    }
    FileBytes mended = file;
    mend_jpeg_height(mended, side);
    int changed = 0;
    for (std::size_t at = 0; at < file.size(); ++at) changed += file[at] != mended[at] ? 1 : 0;
    ASSERT_LE(changed, round % 8 == 0 ? 0 : 2) << round;
    ASSERT_EQ(inflate(file, nullptr, SIZE_MAX), Inflation::broken) << round;
    ASSERT_TRUE(is_damaged_jpeg(file) || round % 8 != 0 || file.size() + 2 >= sound.size())
        << round;
  }
}

TEST(ImageDamage, ZlibDataNeedsItsLastBlockAndNoWrongChecksum) {
  // A header, a last block that stores three bytes, and their checksum.
  FileBytes data{0x78, 0x01, 0x01, 0x03, 0x00, 0xFC, 0xFF, 'a', 'b', 'c', 0x02, 0x4D, 0x01, 0x27};
  EXPECT_EQ(inflate(data, nullptr, 3), Inflation::whole);
  EXPECT_EQ(inflate(data, nullptr, 2), Inflation::too_long);
  data[8] = 'x';
  EXPECT_EQ(inflate(data, nullptr, 3), Inflation::wrong_checksum);
  data.resize(10);
  EXPECT_EQ(inflate(data, nullptr, 3), Inflation::whole);
  while (!data.empty()) {
    data.pop_back();
    EXPECT_EQ(inflate(data, nullptr, 3), Inflation::broken) << data.size();
  }
}

FileBytes jpeg_of_noise(J_COLOR_SPACE space, int components, std::minstd_rand& random) {
  jpeg_compress_struct codec{};
  jpeg_error_mgr errors{};
  codec.err = jpeg_std_error(&errors);
  jpeg_create_compress(&codec);
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&codec, &bytes, &size);
  codec.image_width = codec.image_height = 256;
  codec.input_components = components;
  codec.in_color_space = components == 4 ? JCS_CMYK : JCS_RGB;
  jpeg_set_defaults(&codec);
  jpeg_set_colorspace(&codec, space);
  jpeg_start_compress(&codec, TRUE);
  for (FileBytes row(std::size_t{4} * codec.image_width);
       codec.next_scanline < codec.image_height;) {
    for (std::uint8_t& byte : row) byte = static_cast<std::uint8_t>(random());
    JSAMPROW start = row.data();
    jpeg_write_scanlines(&codec, &start, 1);
  }
  jpeg_finish_compress(&codec);
  jpeg_destroy_compress(&codec);
  FileBytes file(bytes, bytes + size);
  std::free(bytes);
  return file;
}

TEST(ImageDamage, AHoleOrNoiseInAJpegOfAnyColoursIsFound) {
  std::minstd_rand random(1);
  for (const J_COLOR_SPACE space : {JCS_YCbCr, JCS_RGB, JCS_CMYK, JCS_YCCK}) {
    const FileBytes sound =
        jpeg_of_noise(space, space == JCS_CMYK || space == JCS_YCCK ? 4 : 3, random);
    EXPECT_FALSE(is_damaged_jpeg(sound)) << space;
    EXPECT_FALSE(is_damaged_jpeg(std::span(sound).first(sound.size() - 2))) << space;
    for (const bool noise : {false, true}) {
      FileBytes file = sound;
      for (std::size_t at = 9000; at < 13000; ++at) {
        file.at(at) = noise ? static_cast<std::uint8_t>(random()) : 0;
      }
      EXPECT_TRUE(is_damaged_jpeg(file)) << space << ' ' << noise;
    }
  }
}

TEST(ImageDamage, Jbig2NeedsWholeSegmentsWithoutStrayMarkers) {
  FileBytes region{0, 0, 0, 1, 38, 0, 1, 0, 0, 0, 100};
  region.resize(region.size() + 100, 0x10);
  region[90] = 0xFF;
  EXPECT_FALSE(is_damaged_jbig2(region));
  EXPECT_TRUE(is_damaged_jbig2(std::span(region).first(100)));
  region[91] = 0x90;
  EXPECT_TRUE(is_damaged_jbig2(region));
}

TEST(ImageDamage, AJpeg2000FileNeedsWholeTilesWithoutStrayMarkers) {
  // The start, a size segment with no fields, a tile of 18 bytes and the end.
  const FileBytes sound{0xFF, 0x4F, 0xFF, 0x51, 0, 2,    0xFF, 0x90, 0,    10, 0, 0,    0,
                        0,    0,    18,   0,    1, 0xFF, 0x93, 0xFF, 0x7F, 3,  4, 0xFF, 0xD9};
  EXPECT_FALSE(is_damaged_jpeg_2000(sound));
  for (long size = 0; size < 24; ++size) {
    EXPECT_TRUE(is_damaged_jpeg_2000(FileBytes(sound.begin(), sound.begin() + size))) << size;
  }
  FileBytes noisy = sound;
  noisy[21] = 0xA0;
  EXPECT_TRUE(is_damaged_jpeg_2000(noisy));
}

}  // namespace
}  // namespace spool::image
