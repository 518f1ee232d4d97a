#include <algorithm>

#include <gtest/gtest.h>

#include "support/files.hpp"
#include "support/pdf_builder.hpp"
#include "support/pdfs.hpp"
#include "worker/replies.hpp"

namespace spool::test {
namespace {

using namespace protocol;

class WorkerDrawing : public testing::Test {
 protected:
  Pixels draw(PageRequest request) {
    if (!request.dpi) request.dpi = 72;
    return draw_pixels(worker, {.request = request});
  }

  void expect_tiles_equal_whole(Page request) {
    constexpr int side = 250;
    const Pixels whole = draw_pixels(worker, request);
    std::string joined(whole.bytes.size(), '?');
    for (int y = 0; y < whole.height; y += side) {
      for (int x = 0; x < whole.width; x += side) {
        request.request.region = {x, y, side, side};
        const Pixels tile = draw_pixels(worker, request);
        const auto stride = static_cast<std::size_t>(tile.width) * 4;
        for (int row = 0; row < tile.height; ++row) {
          joined.replace(static_cast<std::size_t>((y + row) * whole.width + x) * 4, stride,
                         tile.bytes, static_cast<std::size_t>(row) * stride, stride);
        }
      }
    }
    EXPECT_TRUE(joined == whole.bytes) << request.index << " " << request.request.rotate;
  }

  WorkerClient worker;
};

TEST_F(WorkerDrawing, TurnsClockwise) {
  worker.open(pdfs::quadrants());
  const std::uint32_t top_left[] = {Pixels::red, Pixels::blue, Pixels::white, Pixels::green};
  for (std::uint8_t turns = 0; turns < 4; ++turns) {
    const Pixels pixels = draw({.dpi = 9, .rotate = 90 * turns});
    EXPECT_EQ(pixels.width, turns % 2 == 0 ? 77 : 99);
    EXPECT_EQ(pixels.at(5, 5), top_left[turns]);
  }
}

TEST_F(WorkerDrawing, DrawsAJpeg2000ImageSmallerThanItsLevelsAllow) {
  PdfBuilder start;
  // It is black, and can be halved twice.
  const std::string image = start.add_stream(
      "ff4fff510029000000000100000001000000000000000000000001000000010000000000000000000001070101"
      "ff52000c00000001000204040001ff5c000a4040484850484850ff90000a00000000001d0001"
      "ff93df8050115054afff7fe989607f8080ffd9>",
      "/Subtype/Image/Width 256/Height 256/ColorSpace/DeviceGray/BitsPerComponent 8"
      "/Filter[/ASCIIHexDecode/JPXDecode]");
  const auto corner = [&](const std::string& content, double dpi) {
    PdfBuilder pdf = start;
    pdf.add_page({.content = content,
                  .resources = "/XObject<</I " + image + ">>/ExtGState<</M<</BM/Multiply>>>>"});
    worker.open(pdf.bytes());
    const Pixels pixels = draw({.dpi = dpi});
    EXPECT_TRUE(pixels.warnings == Warnings{});
    return pixels.at(2, pixels.height - 3);
  };
  for (const double dpi : {1, 3, 6, 12}) {
    EXPECT_EQ(corner("612 0 0 792 0 0 cm /I Do", dpi), Pixels::black) << dpi;
    EXPECT_EQ(corner("0 792 -612 0 612 0 cm /I Do", dpi), Pixels::black) << dpi;
  }
  EXPECT_EQ(corner("/M gs 20 0 0 20 0 0 cm /I Do", 72), Pixels::black);
}

TEST_F(WorkerDrawing, ConvertsToGreyAndMono) {
  worker.open(pdfs::quadrants());
  EXPECT_EQ(draw({.gray = true}).at(5, 5), 0xFF4D4D4D);
  const Pixels mono = draw({.mono = true});
  EXPECT_EQ(mono.at(5, 5), Pixels::black);
  EXPECT_EQ(mono.at(600, 5), Pixels::white);
}

TEST_F(WorkerDrawing, LeavesThePaperClearOnlyWhenAsked) {
  worker.open(pdfs::transparency());
  EXPECT_EQ(draw({}).at(5, 5), Pixels::white);
  const Pixels clear = draw({.transparent = true});
  EXPECT_EQ(clear.at(5, 5), 0);
  EXPECT_EQ(clear.at(100, 100) & 0xFFFFFFU, 0xFF0000);
  EXPECT_NEAR(clear.at(100, 100) >> 24U, 128, 1);
}

TEST_F(WorkerDrawing, LeavesNoTraceOfOnePageOnTheNext) {
  const std::string pdf = make_pdf({{.content = "0 0 1 rg 0 0 612 792 re f"}, {}});
  const auto blank_page = [&](double dpi) {
    return worker.page({.index = 1, .request = {.dpi = dpi, .format = Format::png}}).payload;
  };
  worker.open(pdf);
  const std::string blank = blank_page(30);
  for (const double dpi : {20, 40}) {
    for (const Format format : {Format::png, Format::jpeg}) {
      for (const bool transparent : {false, true}) {
        if (transparent && format == Format::jpeg) continue;  // validate() refuses it.
        worker.page({.request = {.dpi = dpi, .transparent = transparent, .format = format}});
        blank_page(10);
        EXPECT_TRUE(blank_page(30) == blank) << dpi << " " << transparent;
      }
    }
  }
}

TEST_F(WorkerDrawing, ShowsAnnotationsAndFieldsUnlessToldNotTo) {
  for (const std::string& pdf : {pdfs::annotated(), pdfs::form(false), pdfs::form(true)}) {
    worker.open(pdf);
    const Pixels pixels = draw({});
    EXPECT_FALSE(pixels.blank());
    EXPECT_EQ(pixels.at(360, 80), Pixels::white) << "a field is tinted";
    EXPECT_TRUE(draw({.no_annotations = true}).blank());
  }
}

TEST_F(WorkerDrawing, GoesBackAndForthBetweenTheBoxes) {
  worker.open(pdfs::crop_box());
  for (int round = 0; round < 2; ++round) {
    const Pixels media = draw({.box = Box::media});
    EXPECT_EQ(std::pair(media.width, media.height), std::pair(595, 842));
    EXPECT_EQ(media.at(5, 5), Pixels::red);
    const Pixels crop = draw({});
    EXPECT_EQ(std::pair(crop.width, crop.height), std::pair(328, 380));
    EXPECT_EQ(crop.at(0, 0), Pixels::blue);
  }
}

TEST_F(WorkerDrawing, ShadesTheWholeMediaBox) {
  worker.open(make_pdf(
      {{.content = "/S sh",
        .keys = "/CropBox[100 100 200 200]",
        .resources = "/Shading<</S<</ShadingType 2/ColorSpace/DeviceRGB/Coords[0 0 612 0]"
                     "/Function<</FunctionType 2/Domain[0 1]/N 1/C0[1 0 0]/C1[1 0 0]>>>>>>"}}));
  EXPECT_EQ(draw({.box = Box::media}).at(500, 50), Pixels::red);
}

TEST_F(WorkerDrawing, FindsNothingToDrawInACropBoxOffThePaper) {
  worker.open(make_pdf({{.keys = "/CropBox[700 800 900 900]"}}));
  EXPECT_EQ(draw({.box = Box::media}).width, 612);
  EXPECT_EQ(failure_of(worker.page({})), Code::damaged);
}

TEST_F(WorkerDrawing, MakesTilesThatEqualTheWholePage) {
  worker.open(pdfs::drawing());
  expect_tiles_equal_whole({.request = {.dpi = 100}});
  expect_tiles_equal_whole({.request = {.dpi = 100, .transparent = true}});
  worker.open(pdfs::form());
  expect_tiles_equal_whole({.request = {.dpi = 100}});
  EXPECT_FALSE(draw({.dpi = 720, .region = {720, 600, 400, 400}}).blank());
  worker.open_file(SPOOL_SOURCE_DIR "/examples/sample.pdf");
  expect_tiles_equal_whole({.index = 3, .request = {.dpi = 100}});
}

TEST_F(WorkerDrawing, MakesSuchTilesOfTurnedAndCroppedPages) {
  for (const char* degrees : {"0", "90", "180", "270"}) {
    worker.open(
        make_pdf({{.content = show_text("Tiles", 99, 180) + "20 30 m 400 370 l S",
                   .keys = std::string("/CropBox[10.3 20.7 401.1 380]/Rotate ") + degrees}}));
    for (std::uint8_t turns = 0; turns < 4; ++turns) {
      expect_tiles_equal_whole({.request = {.dpi = 100, .rotate = 90 * turns}});
    }
  }
}

TEST_F(WorkerDrawing, MakesATileOfAPageTooLargeToDrawWhole) {
  worker.open(pdfs::quadrants());
  const Pixels middle = draw({.dpi = 72'000, .region = {305'990, 395'990, 20, 20}});
  EXPECT_EQ(middle.at(9, 9), Pixels::red);
  EXPECT_EQ(middle.at(10, 9), Pixels::green);
  EXPECT_EQ(middle.at(9, 10), Pixels::blue);
}

TEST_F(WorkerDrawing, KeepsThePageLoadedFromTileToTile) {
  if (!limits_memory) GTEST_SKIP() << "a sanitizer holds on to freed memory";
  // A loaded page of this many objects shows in the memory that a later request reports.
  std::string paths;
  for (int i = 0; i < 150'000; ++i) paths += "9 9 m 11 9 l 10 11 l f\n";
  worker.open(make_pdf({{.content = paths}}));
  const auto resident = [&](const Page& request) {
    worker.page(request);
    return as<Failed>(worker.page({.index = 9})).usage.resident_bytes;
  };
  const std::uint64_t after_tile = resident({.request = {.region = {0, 0, 9, 9}}});
  EXPECT_GT(after_tile, resident({.request = {.dpi = 9}}) + (10 << 20));
}

TEST_F(WorkerDrawing, RefusesARegionOutsideThePage) {
  worker.open(pdfs::numbered(1));
  EXPECT_EQ(failure_of(worker.page({.request = {.region = {5000, 0, 9, 9}}})),
            Code::page_out_of_range);
}

TEST_F(WorkerDrawing, LosesNothingOnVeryLongPages) {
  worker.open(pdfs::tall());
  const Pixels tall = draw({});
  worker.open(pdfs::wide());
  const Pixels wide = draw({});
  for (const int mark : pdfs::triangle_marks) {
    EXPECT_EQ(tall.at(20, mark), Pixels::black) << mark;
    EXPECT_EQ(tall.at(20, mark + 15), Pixels::white) << mark;
    EXPECT_EQ(wide.at(mark, 20), Pixels::black) << mark;
    EXPECT_EQ(wide.at(mark + 15, 20), Pixels::white) << mark;
  }
}

TEST_F(WorkerDrawing, KeepsALongSlantStraightAcrossBands) {
  worker.open(make_pdf({{.content = "6 w 30000 5 m 55000 35 l S", .width = 70000, .height = 40}}));
  const Pixels pixels = draw({});
  for (int x = 30001; x < 55000; ++x) {
    ASSERT_EQ(pixels.at(x, 34 - (x - 30000) * 30 / 25000), Pixels::black) << x;
  }
}

TEST_F(WorkerDrawing, KeepsSlantsStraightThatSpanAVeryLongPage) {
  // A stroke, a curve, an edge that only filling closes, and a turned stroke in a form.
  for (const char* content :
       {"3 w 0 2 m 30000 18 l S", "3 w 0 2 m 7500 6 15000 10 30000 18 c S",
        "0 3.5 m 0 .5 l 30000 16.5 l 30000 19.5 l f", "0 1 -1 0 0 0 cm /Form Do"}) {
    PdfBuilder pdf;
    const std::string form =
        pdf.add_stream("3 w 2 0 m 18 -30000 l S", "/Subtype/Form/BBox[0 -30000 20 0]");
    pdf.add_page({content, 30000, 20, "", "/XObject<</Form " + form + ">>"});
    worker.open(pdf.bytes());
    for (const int degrees : {0, 90}) {
      const Pixels pixels = draw({.dpi = 144, .rotate = degrees});
      for (int along = 10; along < 60000; along += 50) {
        const auto at = [&](int up) {
          up += 4 + along * 32 / 60000;
          return degrees == 0 ? pixels.at(along, std::clamp(39 - up, 0, 39))
                              : pixels.at(std::clamp(up, 0, 39), along);
        };
        ASSERT_EQ(at(0), Pixels::black) << content << " " << along;
        ASSERT_EQ(at(along < 30000 ? 5 : -5), Pixels::white) << content << " " << along;
      }
    }
  }
}

TEST_F(WorkerDrawing, KeepsASlantInItsPlaceAndItsClipFromTileToTile) {
  worker.open(make_pdf({{.content = "0 0 301 792 re W n .1 w 0 642 m 600 792 l S"}}));
  for (const int x : {10'000, 30'000, 50'000}) {
    const Pixels tile = draw({.dpi = 7200, .region = {x, 15'000 - x / 4 - 20, 40, 40}});
    EXPECT_EQ(tile.at(0, 20), x < 30'100 ? Pixels::black : Pixels::white) << x;
    EXPECT_EQ(tile.at(0, 30), Pixels::white) << x;
  }
}

TEST_F(WorkerDrawing, KeepsASlantThatLeavesAWideRegionOfALongPage) {
  worker.open(make_pdf({{.content = "6 w 30000 5 m 55000 35 l S", .width = 70000, .height = 40}}));
  const Pixels pixels = draw({.dpi = 72, .region = {0, 0, 31000, 40}});
  EXPECT_EQ(pixels.at(30999, 33), Pixels::black);
}

}  // namespace
}  // namespace spool::test
