// Random images in random places. SPOOL_TEST_PLACEMENTS sets their number.

#include <gtest/gtest.h>

#include <array>
#include <cstdlib>

#include "support/files.hpp"
#include "support/pdf_builder.hpp"
#include "worker/images/comparison.hpp"
#include "worker/images/kernels.hpp"
#include "worker/images/pictures.hpp"

namespace spool::test {
namespace {

class RandomPage {
 public:
  explicit RandomPage(unsigned seed) : random_(seed) {}

  View view() {
    constexpr std::array resolutions{72.0, 72.0, 18.0, 36.0, 96.0, 150.0, 203.0};
    return {{.dpi = resolutions[static_cast<std::size_t>(below(resolutions.size()))],
             .quarter_turns = static_cast<std::uint8_t>(below(4))},
            below(8) == 0};
  }

  std::string pdf() {
    PdfBuilder pdf;
    const bool stencil = below(6) == 0;
    TestImage image =
        stencil ? as_stencil(make_bits()) : make_image(pdf.add_stream(odd_profile(), "/N 3"));
    if (below(3) == 0) image.keys += "/Interpolate true";
    if (!stencil && below(4) == 0) {
      const bool soft = below(3) != 0;
      TestImage mask = soft ? make_soft_mask() : as_stencil(make_bits());
      if (below(2) == 0) mask.keys += "/Interpolate true";
      image.keys += (soft ? "/SMask " : "/Mask ") + pdf.add_stream(mask.data, mask.keys);
    }
    std::string resources = "/XObject<</X " + pdf.add_stream(image.data, image.keys) + ">>";
    std::string content = "q " + clip() + place() + "/X Do Q ";
    for (int forms = below(5) - 2; forms > 0; --forms) {
      const std::string form = pdf.add_form(mark().append(content).append(mark()), resources);
      resources = "/XObject<</X " + form + ">>";
      content =
          "q " + clip() +
          numbers({between(.8, 1.2), 0, 0, between(.8, 1.2), between(-4, 4), between(-4, 4)}) +
          "cm /X Do Q ";
    }
    std::string keys = "/Rotate " + std::to_string(90 * below(4));
    if (below(4) == 0)
      keys += "/CropBox[" + numbers({between(0, 9), between(0, 9), 999, 999}) + "]";
    pdf.add_page({mark() + content + (below(4) == 0 ? "/Half gs " : "") + mark(), width_, height_,
                  keys, resources + "/ExtGState<</Half<</ca .5>>>>"});
    return pdf.bytes();
  }

 private:
  int below(std::size_t end) { return static_cast<int>(random_() % end); }

  // Often a whole number, since rounding is most delicate there.
  double between(double low, double high) {
    const double value = low + (high - low) * below(100'000) / 100'000;
    return below(3) == 0 ? std::round(value) : value;
  }

  static std::string numbers(std::initializer_list<double> values) {
    std::string text;
    for (const double value : values) text += std::to_string(value) + ' ';
    return text;
  }

  int side() {
    const int length = 1 + below(below(3) == 0 ? 24 : 300);
    return below(3) == 0 ? (length + 15) / 16 * 16 : below(4) == 0 ? (length + 7) / 8 * 8 : length;
  }

  TestImage inverted_or_not(TestImage image) {
    if (below(3) == 0) image.keys += "/Decode[1 0]";
    return image;
  }

  TestImage make_flate(int bits, const std::string& space = "/DeviceGray") {
    const int width = side();
    const int height = side();
    return (below(2) == 0 ? filtered_image : flate_image)(width, height, bits,
                                                          "/ColorSpace" + space, random_);
  }

  TestImage make_bits() {
    const int width = side();
    const int height = side();
    const int kind = below(4);
    if (kind == 0) return inverted_or_not(make_flate(1));
    if (kind == 1) return inverted_or_not(jbig2_image(width, height, below(2) == 0, random_));
    const FaxStyle style{kind == 2 ? -1 : below(2), below(2) == 0, below(4) == 0 ? below(9) : 0};
    std::string keys = below(2) == 0 ? "/BlackIs1 true" : "";
    if (below(2) == 0) keys += "/EndOfLine true";
    if (style.k >= 0 && style.fill_bits && below(2) == 0) keys += "/EncodedByteAlign true";
    const TestImage fax =
        fax_image(below(6) == 0 ? 20 * width : width, height, keys, random_, style);
    return inverted_or_not(below(6) == 0 ? wrapped(fax) : fax);
  }

  TestImage make_jpeg(int channels) {
    const int width = side();
    const int height = side();
    const int across = 1 + below(2);
    const TestImage jpeg = jpeg_image(
        width, height, {channels, across, across == 2 ? 1 + below(2) : 1, below(4) == 0, below(2)},
        random_);
    return below(4) == 0 ? wrapped(jpeg) : jpeg;
  }

  // It replaces an earlier one.
  std::string other_space() {
    if (below(3) == 0) return "/ColorSpace[/CalGray<</WhitePoint[1 1 1]/Gamma 2>>]";
    const int colours = below(2) == 0 ? 256 : 1 + below(16);
    std::string space = "/ColorSpace[/Indexed/DeviceRGB " + std::to_string(colours - 1) + "<";
    for (int digit = 0; digit < 6 * colours; ++digit) space += "0123456789ABCDEF"[below(16)];
    return space + ">]";
  }

  TestImage make_image(const std::string& profile) {
    const int kind = below(12);
    if (kind == 0) return make_flate(24, "/DeviceRGB");
    if (kind == 1) return make_flate(24, "[/ICCBased " + profile + "]");
    if (kind < 5) return make_jpeg(3);
    TestImage image = kind < 9
                          ? make_bits()
                          : inverted_or_not(kind < 11 ? make_flate(8 >> below(3)) : make_jpeg(1));
    if (below(3) == 0) image.keys += other_space();
    return image;
  }

  TestImage make_soft_mask() {
    const int kind = below(8);
    if (kind == 0)
      return {image_keys(2, 1) + "/ColorSpace/DeviceGray/BitsPerComponent 8", "\xFF\xFF"};
    if (kind < 4) return make_bits();
    return inverted_or_not(kind < 7 ? make_flate(8 >> below(3)) : make_jpeg(1));
  }

  std::string mark() {
    if (below(2) == 0) return {};
    return numbers({between(0, 1), between(0, 1), .5}) + "rg " +
           show_text("Mg", below(40), below(40));
  }

  std::string clip() {
    if (below(3) != 0) return {};
    return numbers({between(-5, 15), between(-5, 15), between(20, 90), between(20, 90)}) +
           "re W n ";
  }

  std::string place() {
    const bool fills = below(4) == 0;
    const double zoom = below(8) == 0 ? 6 : 1;
    double width = fills ? width_ : zoom * between(12, 120);
    double height = fills ? height_ : zoom * between(12, 120);
    double x = fills ? 0 : between(20, 30) - width * between(.2, .4);
    double y = fills ? 0 : between(20, 30) - height * between(.2, .4);
    if (below(3) == 0) x += std::exchange(width, -width);
    if (below(3) == 0) y += std::exchange(height, -height);
    const auto slant = [&] { return below(6) == 0 ? between(-.3, .3) : 0; };
    if (below(3) == 0) return numbers({slant(), height, width, slant(), x, y}) + "cm ";
    return numbers({width, slant(), slant(), height, x, y}) + "cm ";
  }

  std::mt19937 random_;
  double width_ = between(40, 110);
  double height_ = between(40, 110);
};

TEST(LargeImages, HavePdfiumsPixelsInRandomPlaces) {
  if (worker::images::kernels() == nullptr) GTEST_SKIP() << "this processor has no vectors";
  const char* wanted = std::getenv("SPOOL_TEST_PLACEMENTS");
  const unsigned count = wanted != nullptr ? static_cast<unsigned>(std::stoul(wanted)) : 400;
  const ScratchDir folder;
  std::size_t taken = 0;
  unsigned seed = 0;
  for (; taken < count && seed < count + count / 4; ++seed) {
    RandomPage page(seed);
    Comparison file(folder.write("page.pdf", page.pdf()));
    const auto outcome = file.compare(0, page.view());
    EXPECT_TRUE(outcome.same) << "seed " << seed;
    taken += outcome.taken;
  }
  EXPECT_EQ(taken, count) << "too many were left to PDFium";
  std::printf("%zu of %u placements qualified\n", taken, seed);
}

}  // namespace
}  // namespace spool::test
