#include "image/encoder.hpp"

#include <gtest/gtest.h>
#include <tiff.h>

#include <cstdlib>
#include <random>
#include <string>

#include "image/decoders.hpp"
#include "image/row_kernels.hpp"
#include "protocol/tiff_joiner.hpp"

namespace spool::image::test {
namespace {

using Bytes = std::vector<std::uint8_t>;

// Three smooth ramps, so that lossy formats come close and each PNG filter wins somewhere.
struct Picture {
  Picture(std::size_t width, std::size_t height, bool alpha = false)
      : width(width), height(height), alpha(alpha) {
    for (std::size_t y = 0; y < height; ++y) {
      for (std::size_t x = 0; x < width; ++x) {
        for (const std::size_t value :
             {255 * x / width, 255 * y / height, 255 - 200 * x / width, 1 + (x + y) % 255}) {
          bgra.push_back(static_cast<std::uint8_t>(value));
        }
      }
    }
  }

  Picture& add_noise() {
    std::minstd_rand random(1);
    for (std::uint8_t& byte : bgra) byte = static_cast<std::uint8_t>(random() >> 8);
    return *this;
  }

  Bytes encoded(const Encoding& encoding, Colour colour = Colour::full) const {
    Bytes copy = bgra;
    const Buffer file = encode({copy.data(), width, height, alpha}, {encoding, colour, 300});
    EXPECT_TRUE(!leaves_white(encoding) || copy == Bytes(copy.size(), 0xFF));
    return {file.bytes().begin(), file.bytes().end()};
  }

  Bytes rgba(Colour colour = Colour::full) const {
    Bytes out(bgra.size());
    for (std::size_t at = 0; at < bgra.size(); at += 4) {
      std::uint8_t gray = luma(&bgra[at]);
      if (colour == Colour::mono) gray = gray < 128 ? 0 : 255;
      for (std::size_t i = 0; i < 3; ++i) {
        out[at + i] = colour == Colour::full ? bgra[at + 2 - i] : gray;
      }
      out[at + 3] = alpha ? bgra[at + 3] : 255;
    }
    return out;
  }

  std::size_t width;
  std::size_t height;
  bool alpha;
  Bytes bgra;
};

double mean_error(const Bytes& a, const Bytes& b) {
  if (a.size() != b.size()) return 255;
  double sum = 0;
  for (std::size_t at = 0; at < a.size(); ++at) sum += std::abs(a[at] - b[at]);
  return sum / static_cast<double>(a.size());
}

struct Kind {
  Colour colour;
  bool alpha;
  int channels;
  int bits;
};
constexpr Kind lossless_kinds[] = {{Colour::full, false, 3, 8},
                                   {Colour::full, true, 4, 8},
                                   {Colour::gray, false, 1, 8},
                                   {Colour::gray, true, 2, 8},
                                   {Colour::mono, false, 1, 1}};

void expect_lossless(Format format, Decoded (*decode)(FileBytes)) {
  for (const Kind kind : lossless_kinds) {
    for (const auto& [width, height] : {std::pair{1U, 1U}, {13U, 7U}, {1030U, 90U}}) {
      const Picture picture(width, height, kind.alpha);
      for (const Compression compression : {Compression::fast, Compression::small}) {
        SCOPED_TRACE(testing::Message() << kind.channels << " x " << kind.bits << ", " << width);
        const Decoded read = decode(picture.encoded({format, 90, compression}, kind.colour));
        EXPECT_EQ(read.width, width);
        EXPECT_EQ(read.channels, kind.channels);
        EXPECT_EQ(read.bits, kind.bits);
        EXPECT_NEAR(read.dpi, 300, 0.02);
        EXPECT_TRUE(read.rgba == picture.rgba(kind.colour));
      }
    }
  }
}

TEST(Png, KeepsEveryKindOfPixel) { expect_lossless(Format::png, decode_png); }

TEST(Png, StoresAGreyPageInOneChannel) {
  Picture picture(100, 50);
  picture.bgra = picture.rgba(Colour::gray);
  Decoded read = decode_png(picture.encoded({Format::png}));
  EXPECT_EQ(read.channels, 1);
  EXPECT_TRUE(read.rgba == picture.rgba());

  picture.bgra[picture.bgra.size() - 2] ^= 1U;
  read = decode_png(picture.encoded({Format::png}));
  EXPECT_EQ(read.channels, 3);
  EXPECT_TRUE(read.rgba == picture.rgba());
}

TEST(Png, HoldsNoiseThatFillsSeveralChunks) {
  const Picture picture = Picture(800, 500).add_noise();
  EXPECT_TRUE(decode_png(picture.encoded({Format::png})).rgba == picture.rgba());
}

TEST(Png, HoldsRowsLongerThanABand) {
  const Picture picture(50000, 3);
  for (const Compression compression : {Compression::fast, Compression::small}) {
    EXPECT_TRUE(decode_png(picture.encoded({Format::png, 90, compression})).rgba == picture.rgba());
  }
}

TEST(Png, FiltersAPhotograph) {
  // Any level is as likely as any other, but each is within 2 of its neighbour.
  Picture picture = Picture(1000, 100).add_noise();
  for (std::size_t at = 4; at < picture.bgra.size(); ++at) {
    picture.bgra[at] = static_cast<std::uint8_t>(picture.bgra[at - 4] + picture.bgra[at] % 5 - 2);
  }
  const Bytes file = picture.encoded({Format::png});
  EXPECT_LT(file.size(), picture.bgra.size() / 2);
  EXPECT_TRUE(decode_png(file).rgba == picture.rgba());
}

TEST(Png, SmallIsSmaller) {
  const Picture picture(400, 300);
  EXPECT_LT(picture.encoded({Format::png, 90, Compression::small}).size() * 2,
            picture.encoded({Format::png}).size());
}

TEST(Tiff, KeepsEveryKindOfPixel) {
  expect_lossless(Format::tiff, [](FileBytes file) { return decode_tiff(file).at(0); });
}

TEST(Tiff, UsesGroup4ForMono) {
  EXPECT_EQ(decode_tiff(Picture(64, 64).encoded({Format::tiff}, Colour::mono))[0].tiff_compression,
            COMPRESSION_CCITTFAX4);
}

TEST(TiffJoiner, MakesOneFileOfUnlikePages) {
  const Picture pictures[] = {{33, 9}, {900, 420}, {7, 5, true}, {64, 64}};
  constexpr Colour colours[] = {Colour::gray, Colour::full, Colour::full, Colour::mono};
  protocol::TiffJoiner joiner;
  Bytes file;
  const auto append = [&](const std::vector<std::byte>& bytes) {
    for (const std::byte byte : bytes) file.push_back(static_cast<std::uint8_t>(byte));
  };
  for (std::size_t page = 0; page < 4; ++page) {
    const Bytes bytes = pictures[page].encoded({Format::tiff}, colours[page]);
    EXPECT_THROW(joiner.add(std::as_bytes(std::span(bytes).first(bytes.size() - 1))),
                 std::invalid_argument);
    append(joiner.add(std::as_bytes(std::span(bytes))));
  }
  append(joiner.finish());

  const std::vector<Decoded> pages = decode_tiff(file);
  ASSERT_EQ(pages.size(), 4);
  for (std::size_t page = 0; page < 4; ++page) {
    EXPECT_TRUE(pages[page].rgba == pictures[page].rgba(colours[page])) << page;
    EXPECT_EQ(pages[page].dpi, 300);
  }
}

TEST(Jpeg, ComesCloseAndRecordsTheDpi) {
  const Picture picture(201, 103);
  for (const Colour colour : {Colour::full, Colour::gray, Colour::mono}) {
    const Decoded read = decode_jpeg(picture.encoded({Format::jpeg}, colour));
    EXPECT_EQ(read.channels, colour == Colour::full ? 3 : 1);
    EXPECT_EQ(read.dpi, 300);
    EXPECT_LT(mean_error(read.rgba, picture.rgba(colour)), 1.5);
  }
}

TEST(Jpeg, SmallChangesTheSizeButNotThePixels) {
  const Picture picture = Picture(900, 700).add_noise();
  const Bytes fast = picture.encoded({Format::jpeg, 100});
  const Bytes small = picture.encoded({Format::jpeg, 100, Compression::small});
  EXPECT_LT(small.size(), fast.size());
  EXPECT_TRUE(decode_jpeg(small).rgba == decode_jpeg(fast).rgba);
}

TEST(Webp, ComesCloseAndKeepsAlpha) {
  for (const Kind kind : lossless_kinds) {
    const Picture picture(201, 103, kind.alpha);
    const Decoded read = decode_webp(picture.encoded({Format::webp}, kind.colour));
    EXPECT_EQ(read.channels, kind.alpha ? 4 : 3);
    EXPECT_LE(mean_error(read.rgba, picture.rgba(kind.colour)), kind.bits == 1 ? 0 : 1.5);
  }
}

TEST(LossyFormats, FollowTheQuality) {
  const Picture picture = Picture(64, 64).add_noise();
  for (const Format format : {Format::jpeg, Format::webp}) {
    EXPECT_LT(picture.encoded({format, 10}).size() * 2, picture.encoded({format, 95}).size());
  }
}

TEST(LossyFormats, TakeTheirLongestSideAndNoMore) {
  EXPECT_EQ(decode_jpeg(Picture(65500, 1).encoded({Format::jpeg})).width, 65500);
  EXPECT_THROW(Picture(65501, 1).encoded({Format::jpeg}), TooLarge);
  EXPECT_EQ(decode_webp(Picture(1, 16383).encoded({Format::webp})).height, 16383);
  EXPECT_THROW(Picture(1, 16384).encoded({Format::webp}), TooLarge);
}

TEST(Pnm, IsAHeaderAndPlainSamples) {
  Picture picture(2, 1);
  picture.bgra = {'a', 'b', 'c', 0, 200, 200, 200, 0};
  const auto text = [&](Colour colour) {
    const Bytes file = picture.encoded({Format::ppm}, colour);
    return std::string(file.begin(), file.end());
  };
  EXPECT_EQ(text(Colour::full), "P6\n2 1\n255\ncba\xC8\xC8\xC8");
  EXPECT_EQ(text(Colour::gray), "P5\n2 1\n255\nb\xC8");
  EXPECT_EQ(text(Colour::mono), "P4\n2 1\n\x80");
}

}  // namespace
}  // namespace spool::image::test
