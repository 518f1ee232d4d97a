#include "image/damage.hpp"

#include <gtest/gtest.h>

#include <random>
#include <vector>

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
    ASSERT_FALSE(inflates_whole(file)) << round;
  }
}

TEST(ImageDamage, ZlibDataNeedsItsLastBlockButNotItsChecksum) {
  // A header, and a last block that stores three bytes.
  FileBytes data{0x78, 0x01, 0x01, 0x03, 0x00, 0xFC, 0xFF, 'a', 'b', 'c'};
  EXPECT_TRUE(inflates_whole(data));
  while (!data.empty()) {
    data.pop_back();
    EXPECT_FALSE(inflates_whole(data)) << data.size();
  }
}

}  // namespace
}  // namespace spool::image
