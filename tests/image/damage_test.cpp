#include "image/damage/codecs.hpp"

#include <gtest/gtest.h>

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

TEST(ImageDamage, AHoleOrNoiseInAJpegIsFound) {
  constexpr std::size_t large = 256;
  std::minstd_rand random(1);
  FileBytes pixels(large * large * Bitmap::pixel_size);
  for (std::uint8_t& byte : pixels) byte = static_cast<std::uint8_t>(random());
  const Buffer sound = encode({pixels.data(), large, large}, {{Format::jpeg}});
  EXPECT_FALSE(is_damaged_jpeg(sound.bytes()));
  for (const bool noise : {false, true}) {
    FileBytes file(sound.bytes().begin(), sound.bytes().end());
    for (std::size_t at = 9000; at < 13000; ++at) {
      file.at(at) = noise ? static_cast<std::uint8_t>(random()) : 0;
    }
    EXPECT_TRUE(is_damaged_jpeg(file)) << noise;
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
