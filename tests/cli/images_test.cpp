// Formats, sizes and appearance.

#include <algorithm>
#include <array>
#include <cstdlib>

#include "cli/picture.hpp"
#include "cli/shell.hpp"

namespace spool::test {
namespace {

using testing::AnyOf;
using testing::Each;
using testing::ElementsAre;
using testing::Not;

constexpr std::uint32_t red = 0xFF0000FF;
constexpr std::uint32_t green = 0x00FF00FF;
constexpr std::uint32_t blue = 0x0000FFFF;
constexpr std::uint32_t white = 0xFFFFFFFF;
constexpr std::uint32_t black = 0x000000FF;

MATCHER_P(IsNear, colour, "") {
  for (int shift = 0; shift < 32; shift += 8) {
    if (std::abs(static_cast<int>(arg >> shift & 0xFF) - static_cast<int>(colour >> shift & 0xFF)) >
        8)
      return false;
  }
  return true;
}

MATCHER(IsGrey, "") { return arg >> 24 == (arg >> 16 & 0xFF) && arg >> 24 == (arg >> 8 & 0xFF); }

std::vector<std::uint32_t> quarters(const Picture& picture) {
  const int x = picture.width / 4;
  const int y = picture.height / 4;
  return {picture.at(x, y), picture.at(3 * x, y), picture.at(x, 3 * y), picture.at(3 * x, 3 * y)};
}

std::string size_text(const Picture& picture) {
  return std::to_string(picture.width) + 'x' + std::to_string(picture.height);
}

class Images : public CommandTest {
 protected:
  /// Renders a PDF of one page into a folder, and reads the file that must then be there.
  Picture draw(const std::string& pdf, const std::string& flags,
               const std::string& extension = "png") const {
    put("a.pdf", pdf);
    succeed("rm -rf out; spool render a.pdf -o out " + flags);
    return pictures("out/a-1." + extension).at(0);
  }

  std::vector<Picture> pictures(const std::string& name) const {
    return read_pictures(folder / name);
  }
  std::uintmax_t bytes(const std::string& name) const { return file_size(folder / name); }

  /// Expects these pages of grey_steps(), in this order.
  static void expect_steps(const std::vector<Picture>& pages,
                           const std::vector<std::uint32_t>& numbers) {
    std::vector<std::uint32_t> found;
    found.reserve(pages.size());
    for (const Picture& page : pages) found.push_back(((page.at(1, 1) >> 24) + 10) / 20);
    EXPECT_EQ(found, numbers);
  }
};

TEST_F(Images, EachFormatIsReadBackByItsOwnLibraryWithItsDpi) {
  for (const auto& [format, extension] : std::map<std::string, std::string>{{"png", "png"},
                                                                            {"jpeg", "jpg"},
                                                                            {"JPG", "jpg"},
                                                                            {"webp", "webp"},
                                                                            {"tiff", "tiff"},
                                                                            {"tif", "tiff"},
                                                                            {"ppm", "ppm"}}) {
    SCOPED_TRACE(format);
    const Picture picture = draw(pdfs::quadrants(), "-r 36 -f " + format, extension);
    EXPECT_EQ(size_text(picture), "306x396");
    EXPECT_THAT(quarters(picture),
                ElementsAre(IsNear(red), IsNear(green), IsNear(blue), IsNear(white)));
    EXPECT_NEAR(picture.dpi, format == "webp" || format == "ppm" ? 0 : 36, 0.02);
  }
}

TEST_F(Images, GrayAndMonoWorkInEachFormat) {
  for (const std::string format : {"png", "jpg", "tiff", "ppm"}) {
    SCOPED_TRACE(format);
    const Picture grey =
        draw(pdfs::quadrants(), "-r 9 --gray -f " + format, format == "ppm" ? "pgm" : format);
    EXPECT_THAT(grey.pixels, Each(IsGrey()));
    EXPECT_THAT(quarters(grey)[1], Not(AnyOf(IsNear(black), IsNear(white))));
    const Picture mono =
        draw(pdfs::quadrants(), "-r 9 --mono -f " + format, format == "ppm" ? "pbm" : format);
    EXPECT_THAT(quarters(mono),
                ElementsAre(IsNear(black), IsNear(white), IsNear(black), IsNear(white)));
    EXPECT_EQ(mono.group4, format == "tiff");
  }
  EXPECT_THAT(draw(pdfs::drawing(), "-r 20 -f pbm", "pbm").pixels, Each(AnyOf(black, white)));
  EXPECT_THAT(draw(pdfs::quadrants(), "-r 9 -f pgm", "pgm").pixels, Each(IsGrey()));
}

TEST_F(Images, QualityAndCompressionTradeForSize) {
  put("a.pdf", pdfs::drawing());
  succeed(R"(for format in jpg webp; do
      spool render a.pdf -r 50 -o usual.$format; spool render a.pdf -r 50 -o poor.$format --quality 20
    done
    spool render a.pdf -r 50 -o fast.png; spool render a.pdf -r 50 -o small.png --compression small)");
  EXPECT_LT(bytes("poor.jpg"), bytes("usual.jpg"));
  EXPECT_LT(bytes("poor.webp"), bytes("usual.webp"));
  EXPECT_LT(bytes("small.png"), bytes("fast.png"));
  EXPECT_TRUE(pictures("small.png")[0].pixels == pictures("fast.png")[0].pixels);
}

TEST_F(Images, ASingleFileIsInTheFormatOfItsNameAndLeavesNothingElse) {
  put("in/a.pdf", pdfs::grey_steps());
  for (const std::string name : {"x.png", "x.jpg", "x.webp", "x.pgm"}) {
    EXPECT_THAT(succeed("spool render in -r 9 -p 5 --json -o new/" + name).fields({"output"}),
                ElementsAre("new/" + name));
    expect_steps(pictures("new/" + name), {5});
  }
  EXPECT_EQ(list_files(folder / "new").size(), 4U);
  put("in/b.pdf", pdfs::numbered(9));
  EXPECT_THAT(run("spool render in -r 9 -p 7 -o new/x.png"), Exits(1, "taken by an earlier input"));
  expect_steps(pictures("new/x.png"), {7});
}

TEST_F(Images, ATiffHoldsManyPagesInOrder) {
  put("in/a.pdf", pdfs::grey_steps());
  put("in/b.pdf", pdfs::grey_steps());
  succeed(R"(spool render in -r 9 -j 4 -p 1-3,last -o all.tiff
    spool render in -r 9 -p 2,4 -f tiff -o each --name '{stem}.{ext}'
    spool render in/a.pdf -r 9 -p even -f tiff -o - | cat >piped.tiff)");
  expect_steps(pictures("all.tiff"), {1, 2, 3, 12, 1, 2, 3, 12});
  expect_steps(pictures("each/b.tiff"), {2, 4});
  expect_steps(pictures("piped.tiff"), {2, 4, 6, 8, 10, 12});
}

TEST_F(Images, ATiffLosesOnlyItsBadPageAndIsNotMadeOfNone) {
  put("a.pdf", pdfs::giant_middle());
  EXPECT_THAT(run("spool render a.pdf -r 9 --max-pixels 1M -o a.tiff"), Exits(1, "page 2"));
  EXPECT_EQ(pictures("a.tiff").size(), 2U);
  EXPECT_THAT(run("spool render a.pdf -p 2 -o none.tiff"), Exits(1, "page 2"));
  EXPECT_THAT(files("."), ElementsAre("a.pdf", "a.tiff"));
}

TEST_F(Images, StandardOutputAndPipesGetPagesInOrder) {
  put("a.pdf", pdfs::grey_steps());
  succeed(R"(spool render a.pdf -r 9 -j 4 -f ppm -o - >all.ppm
    mkfifo pipe.png; cat pipe.png >piped.png & spool render a.pdf -r 9 -p 3 -o pipe.png; wait)");
  expect_steps(pictures("all.ppm"), {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12});
  expect_steps(pictures("piped.png"), {3});
}

TEST_F(Images, SizesFollowTheFlagsAndTheJsonSaysSo) {
  put("a.pdf", pdfs::numbered(1));
  for (const auto& [flags, expected] :
       std::map<std::string, std::string>{{"", "1275 1650 150"},
                                          {"--dpi 300", "2550 3300 300"},
                                          {"-r 4.5", "39 50 4.5"},
                                          {"--width 306", "306 396 36"},
                                          {"--height 99", "77 99 9"},
                                          {"--width 306 --height 99", "77 99 9"},
                                          {"--max-side 396", "306 396 36"},
                                          {"-r 9 --max-side 396", "77 99 9"},
                                          {"--width 99 --rotate 90", "99 77 9"}}) {
    const Outcome outcome = succeed("spool render a.pdf -o a.png --json " + flags);
    EXPECT_THAT(outcome.fields({"width", "height", "dpi"}), ElementsAre(expected)) << flags;
    EXPECT_GT(std::stod(outcome.fields({"ms"}).at(0)), 0);
    const JsonLine line = outcome.json().at(0);
    EXPECT_EQ(size_text(pictures("a.png")[0]), line.at("width") + 'x' + line.at("height"));
  }
}

TEST_F(Images, RotateTurnsClockwise) {
  EXPECT_THAT(quarters(draw(pdfs::quadrants(), "-r 9 --rotate 90")),
              ElementsAre(blue, red, white, green));
  EXPECT_THAT(quarters(draw(pdfs::quadrants(), "-r 9 --rotate -90")),
              ElementsAre(green, white, red, blue));
}

TEST_F(Images, ARegionIsCutFromThePage) {
  const Picture middle = draw(pdfs::quadrants(), "-r 72 --region 286,386,40,20");
  EXPECT_EQ(size_text(middle), "40x20");
  EXPECT_THAT(quarters(middle), ElementsAre(red, green, blue, white));
  EXPECT_EQ(size_text(draw(pdfs::quadrants(), "-r 72 --region 600,0,99,5")), "12x5");
  EXPECT_THAT(run("spool render a.pdf -r 72 --region 700,0,9,9"), Exits(1, "change --region"));
}

TEST_F(Images, TheCropBoxBoundsThePageUnlessTheMediaBoxIsAskedFor) {
  EXPECT_EQ(size_text(draw(pdfs::crop_box(), "-r 72")), "328x380");
  const Picture media = draw(pdfs::crop_box(), "-r 72 --box media");
  EXPECT_EQ(size_text(media), "595x842");
  EXPECT_EQ(media.at(1, 1), red);
}

TEST_F(Images, PaperIsWhiteUnlessAskedOtherwise) {
  EXPECT_THAT(draw(pdfs::transparency(), "-r 18 -f jpeg", "jpg").at(100, 100), IsNear(white));
  EXPECT_EQ(draw(pdfs::transparency(), "-r 18").at(100, 100), white);
  for (const std::string format : {"png", "webp", "tiff"}) {
    const Picture picture = draw(pdfs::transparency(), "-r 18 --transparent -f " + format, format);
    EXPECT_EQ(picture.at(100, 100) & 0xFF, 0U) << format;
    EXPECT_NEAR(picture.at(30, 30) & 0xFF, 128, 2) << format;
  }
}

TEST_F(Images, AnnotationsAndFormValuesShowWithNoTintUnlessLeftOut) {
  EXPECT_EQ(draw(pdfs::annotated(), "-r 18").at(30, 30), red);
  for (const std::string& pdf : {pdfs::form(false), pdfs::form(true)}) {
    const Picture picture = draw(pdf, "-r 36");
    EXPECT_THAT(picture.pixels, Not(Each(white)));
    EXPECT_EQ(picture.at(170, 40), white);  // In the field, past its value.
  }
  for (const std::string& pdf : {pdfs::annotated(), pdfs::form()}) {
    EXPECT_THAT(draw(pdf, "-r 18 --no-annotations").pixels, Each(white));
  }
}

TEST_F(Images, VeryLongPagesLoseNothing) {
  const Picture tall = draw(pdfs::tall(), "-r 72");
  const Picture wide = draw(pdfs::wide(), "-r 72");
  for (const int mark : pdfs::triangle_marks) {
    EXPECT_EQ(tall.at(20, mark), black) << mark;
    EXPECT_EQ(wide.at(mark, 20), black) << mark;
  }
}

TEST_F(Images, JapaneseTextFindsAnInstalledFont) {
  EXPECT_THAT(draw(pdfs::cjk_not_embedded(), "-r 36").pixels, Not(Each(white)));
  EXPECT_THAT(succeed("spool render a.pdf -o out -r 9 --json").fields({"warnings/0"}),
              ElementsAre(""));
}

TEST_F(Images, AFontFolderSuppliesAFontThatIsNotEmbedded) {
  // A copy of an installed font, under a name of the same length that nothing else has.
  std::string font = read_file("/usr/share/fonts/truetype/dejavu/DejaVuSerif-Bold.ttf");
  for (std::size_t at = 0; (at = font.find("DejaVu", at)) != std::string::npos;)
    font.replace(at, 6, "Unique");
  put("fonts/unique.ttf", font);
  const std::string pdf =
      make_pdf({{.content = "BT /U 90 Tf 72 600 Td (Hamburg) Tj ET",
                 .fonts = "/U<</Type/Font/Subtype/TrueType/BaseFont/UniqueSerifBold>>"}});
  EXPECT_FALSE(draw(pdf, "-r 18").pixels == draw(pdf, "-r 18 --font-dir fonts").pixels);
}

TEST_F(Images, TheSandboxChangesNoPixel) {
  const Picture usual = draw(pdfs::drawing(), "-r 20 --sandbox auto");
  EXPECT_TRUE(draw(pdfs::drawing(), "-r 20 --sandbox off").pixels == usual.pixels);
  const bool possible = succeed("spool --version").out.ends_with(", sandboxed\n");
  EXPECT_THAT(run("spool render a.pdf -r 9 --sandbox require"), Exits(possible ? 0 : 1));
}

TEST_F(Images, ShowBlocksFramesTheTextWhereverThePictureHasIt) {
  put("a.pdf", make_pdf({{.content = show_text("It is a line.", 200, 500), .keys = "/Rotate 90"}}));
  for (const std::string options : {"-r 72", "-r 100 --rotate 90", "-r 144 --crop 400,150,200,300",
                                    "-r 72 --region 450,150,100,250", "-r 72 --transparent"}) {
    succeed("spool render a.pdf -o plain.png " + options);
    succeed("spool render a.pdf -o shown.png --show-blocks " + options);
    const Picture plain = read_pictures(folder / "plain.png").at(0);
    const Picture shown = read_pictures(folder / "shown.png").at(0);
    // Left, top, and the negatives of right and bottom.
    std::array<int, 4> ink{9999, 9999, 0, 0};
    std::array<int, 4> changed = ink;
    for (int y = 0; y < plain.height; ++y) {
      for (int x = 0; x < plain.width; ++x) {
        const auto take_in = [&](std::array<int, 4>& box) {
          box = {std::min(box[0], x), std::min(box[1], y), std::min(box[2], -x),
                 std::min(box[3], -y)};
        };
        if (plain.at(x, y) != plain.at(0, 0)) take_in(ink);
        if (plain.at(x, y) != shown.at(x, y)) take_in(changed);
      }
    }
    for (std::size_t side = 0; side < ink.size(); ++side) {
      EXPECT_THAT(ink.at(side) - changed.at(side), testing::AllOf(testing::Gt(0), testing::Lt(40)))
          << options;
    }
  }
  EXPECT_THAT(succeed("spool render a.pdf -o out --show-blocks --json").fields({"output", "chars"}),
              ElementsAre("out/a-1.png"));
}

}  // namespace
}  // namespace spool::test
