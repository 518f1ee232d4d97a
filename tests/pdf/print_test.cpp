// Printing in bands.

#include <set>

#include "pdf/fixtures.hpp"

namespace spool::pdf {
namespace {

// White paper, on which it puts bands as GDI would.
struct Sheet {
  int width = 0;
  int height = 0;
  std::vector<std::uint32_t> pixels = std::vector(std::size_t(width * height), 0xFFFFFFFF);
  std::set<int> depths{};
  std::size_t bytes = 0;

  std::uint32_t& at(int x, int y) {
    return pixels.at(std::size_t(y) * std::size_t(width) + std::size_t(x));
  }
  void operator()(const Band& band) {
    const int stride = (band.place.width * band.bits + 31) / 32 * 4;
    ASSERT_EQ(band.rows.size(), std::size_t(stride * band.place.height));
    depths.insert(band.bits);
    bytes += band.rows.size() + 4 * band.palette.size();
    for (int y = 0; y < band.place.height; ++y) {
      for (int x = 0; x < band.place.width; ++x) {
        const std::uint8_t* const from = band.rows.data() +
                                         std::ptrdiff_t{band.place.height - 1 - y} * stride +
                                         x * band.bits / 8;
        const std::uint32_t colour =
            band.bits == 24
                ? std::uint32_t(from[0] | from[1] << 8 | from[2] << 16)
                : band.palette.at(std::size_t(*from >> (8 - band.bits - x * band.bits % 8) &
                                              ((1 << band.bits) - 1)));
        at(band.place.x + x, band.place.y + y) = 0xFF000000 | colour;
      }
    }
  }
};

using Printing = WithRenderer;

TEST_F(Printing, BandsGiveExactlyThePictureInTheFewestBits) {
  // Stripes of 2, 16, 256 and 257 colours, with white between them.
  std::string content;
  int y = 10;
  for (const int colours : {2, 16, 256, 257}) {
    for (int x = 0; x < colours + 3; ++x) {
      const int colour = x % colours;
      content += std::to_string(colour % 16 / 16.0) + " " + std::to_string((colour >> 4) / 17.0) +
                 " 0 rg " + std::to_string(x + 7) + " " + std::to_string(y) + " 1 70 re f ";
    }
    y += 80;
  }
  const Image page =
      render(open(test::make_pdf({{.content = content, .width = 300, .height = 350}})));
  Sheet sheet{300, 350};
  cut_into_bands(page, std::ref(sheet));
  EXPECT_EQ(std::memcmp(sheet.pixels.data(), page.data(), page.bytes().size()), 0);
  EXPECT_EQ(sheet.depths, (std::set{1, 4, 8, 24}));
  EXPECT_EQ(sheet.bytes, 70 * (4 + 12 + 260 + 780) + 2 * 4 * (2 + 16 + 256));

  cut_into_bands(render(open(test::make_pdf({{}}))), [](const Band&) { FAIL(); });
}

TEST_F(Printing, APageIsCentredOrShrunkAlsoWherePixelsAreNotSquare) {
  const Document document = open(pdfs::quadrants());
  Sheet large{1300, 900};
  print_in_bands(*renderer, document, 0, {1300, 900, 144, 72}, {}, std::ref(large));
  EXPECT_EQ(large.at(38, 54), 0xFFFF0000);
  EXPECT_EQ(large.at(37, 54) & large.at(38, 53), 0xFFFFFFFF);
  EXPECT_EQ(large.at(1261, 449), 0xFF00FF00);
  EXPECT_EQ(large.at(649, 845), 0xFF0000FF);

  Sheet narrow{396, 400};
  print_in_bands(*renderer, document, 0, {396, 400, 72, 72}, {.rotate = 90}, std::ref(narrow));
  EXPECT_EQ(narrow.at(0, 47), 0xFF0000FF);
  EXPECT_EQ(narrow.at(395, 352), 0xFF00FF00);
  EXPECT_THROW(print_in_bands(*renderer, document, 0, {9, 9}, {.dpi = 9}, {}), OptionError);
}

TEST_F(Printing, GivesThePagesWarnings) {
  const auto warnings_of = [&](const std::string& pdf) {
    return print_in_bands(*renderer, open(pdf), 0, {99, 99}, {}, [](const Band&) {});
  };
  EXPECT_TRUE(warnings_of(pdfs::quadrants()).empty());
  test::PdfBuilder pdf;
  const std::string image = pdf.add_stream(
      "no JPEG",
      "/Subtype/Image/Width 9/Height 9/BitsPerComponent 8/ColorSpace/DeviceGray/Filter/DCTDecode");
  pdf.add_page({.content = "99 0 0 99 0 0 cm /I Do", .resources = "/XObject<</I " + image + ">>"});
  EXPECT_EQ(warnings_of(pdf.bytes()),
            (std::vector{Warning::broken_image, Warning::damaged_content}));
}

TEST_F(Printing, ThePartsOfALargePageJoinUpThoughTheVariableChanges) {
  Document document = open(test::make_pdf({{.content = "100 0 1 792 re f"}}));
  int next_row = 0;
  print_in_bands(*renderer, document, 0, {3060, 3960, 360, 360}, {}, [&](const Band& band) {
    EXPECT_EQ(band.place, (Region{500, next_row, 5, band.place.height}));
    next_row += band.place.height;
    document = {};
  });
  EXPECT_EQ(next_row, 3960);
}

}  // namespace
}  // namespace spool::pdf
