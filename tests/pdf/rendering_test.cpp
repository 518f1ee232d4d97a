#include <algorithm>
#include <cmath>
#include <thread>

#include "pdf/fixtures.hpp"

namespace spool::pdf {
namespace {

using Rendering = WithRenderer;

constexpr std::uint32_t white = 0xFFFFFFFF;
constexpr std::uint32_t black = 0xFF000000;
constexpr std::uint32_t red = 0xFFFF0000;
constexpr std::uint32_t green = 0xFF00FF00;
constexpr std::uint32_t blue = 0xFF0000FF;

std::pair<int, int> size_of(const Image& image) { return {image.width(), image.height()}; }

/// The pixels that are not white, in an area.
std::vector<std::uint32_t> ink(const Image& image, Region area) {
  std::vector<std::uint32_t> found;
  for (int y = area.y; y < area.y + area.height; ++y) {
    for (int x = area.x; x < area.x + area.width; ++x) {
      if (pixel(image, x, y) != white) found.push_back(pixel(image, x, y));
    }
  }
  return found;
}

TEST_F(Rendering, LetterHasItsExactSize) {
  const Document document = open(pdfs::numbered(1));
  EXPECT_EQ(size_of(render(document, 0, {})), std::pair(1275, 1650));
  EXPECT_EQ(size_of(render(document, 0, {.dpi = 300})), std::pair(2550, 3300));
  EXPECT_EQ(size_of(render(document, 0, {.dpi = 36.5})), std::pair(311, 402));
  EXPECT_EQ(size_of(render(document, 0, {.width = 306})), std::pair(306, 396));
  EXPECT_EQ(size_of(render(document, 0, {.width = 1000, .height = 198})), std::pair(153, 198));
  const Image shrunk = render(document, 0, {.max_side = 396});
  EXPECT_EQ(size_of(shrunk), std::pair(306, 396));
  EXPECT_DOUBLE_EQ(shrunk.dpi(), 36);
}

TEST_F(Rendering, OnePageHasAllThatTheShortCallsGive) {
  const Document document = open(pdfs::numbered(2));
  const Page page =
      renderer->page(document, 1, {.dpi = 72, .parts = Part::words | Part::links}).take();
  EXPECT_TRUE(
      std::ranges::equal(page.bytes(), renderer->render(document, 1, {.dpi = 72}).take().bytes()));
  const PageText text = renderer->text(document, 1, {.words = true}).take();
  EXPECT_EQ(page.text(), "Page 2");
  EXPECT_EQ(page.words(), text.words());
  EXPECT_EQ(page.facts(), text.facts());
  EXPECT_EQ(page.content().size, document.page_size(1));
  EXPECT_EQ(field_to_json(page, "links"), "[]");
  EXPECT_EQ(field_to_json(page, "needs_ocr"), "false");
  EXPECT_EQ(field_to_json(text, "links"), std::nullopt);

  const Page bare =
      renderer->page(document, 1, {.image = false}, {.priority = Priority::high}).take();
  EXPECT_EQ(bare.content(), (PageContent{.size = {612, 792}}));
  EXPECT_EQ(bare.data(), nullptr);
  EXPECT_THROW(renderer->encode(document, 0, {.transparent = true}, {.format = Format::jpeg}),
               OptionError);
}

TEST_F(Rendering, PixelsGoStraightIntoABottomUpBitmap) {
  const Document document = open(pdfs::quadrants());
  const Page page = renderer->page(document, 0, {.width = 101}).take();
  const std::ptrdiff_t stride = page.stride() + 8;
  std::vector<std::uint8_t> bitmap(static_cast<std::size_t>(stride * page.height()), 7);
  std::uint8_t* const top_row = bitmap.data() + (page.height() - 1) * stride;
  page.copy_pixels(top_row, -stride);
  for (std::ptrdiff_t y = 0; y < page.height(); ++y) {
    const std::uint8_t* const row = top_row - y * stride;
    ASSERT_TRUE(std::equal(row, row + page.stride(), page.data() + y * page.stride()));
    ASSERT_EQ(std::count(row + page.stride(), row + stride, 7), 8);
  }
  page.copy_pixels(bitmap.data(), 303, PixelFormat::rgb);
  EXPECT_EQ(std::vector(bitmap.data() + 330, bitmap.data() + 333),
            (std::vector<std::uint8_t>{255, 0, 0}));

  const auto copy_of = [&](const PageRequest& request, PixelFormat format) {
    renderer->page(document, 0, request).take().copy_pixels(bitmap.data(), stride, format);
  };
  EXPECT_THROW(page.copy_pixels(top_row, 1 - page.stride()), std::invalid_argument);
  EXPECT_THROW(page.copy_pixels(nullptr, stride), std::invalid_argument);
  EXPECT_THROW(Page().copy_pixels(top_row, stride), std::invalid_argument);
  EXPECT_THROW(copy_of({.width = 9, .format = Format::png}, PixelFormat::bgra),
               std::invalid_argument);
  EXPECT_THROW(copy_of({.width = 9, .transparent = true}, PixelFormat::rgb), std::invalid_argument);
}

TEST_F(Rendering, ThreadsThatRaceForThePixelsGetTheSameOnes) {
  const Image image = render(open(pdfs::quadrants()));
  std::vector<std::pair<const std::uint8_t*, std::uint32_t>> seen(4);
  std::vector<std::thread> threads;
  threads.reserve(seen.size());
  for (auto& one : seen) threads.emplace_back([&] { one = {image.data(), pixel(image, 10, 700)}; });
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(seen, std::vector(4, std::pair(image.data(), blue)));
}

TEST_F(Rendering, CopiesAreAlikeBeforeWhileAndAfterThePixelsAreMade) {
  const Document document = open(pdfs::quadrants());
  for (const auto format :
       {PixelFormat::bgra, PixelFormat::rgba, PixelFormat::rgb, PixelFormat::gray}) {
    const Page page = renderer->page(document, 0, {.width = 301}).take();
    const auto copy = [&] {
      std::vector<std::uint8_t> bitmap(static_cast<std::size_t>(page.stride() * page.height()));
      page.copy_pixels(bitmap.data(), page.stride(), format);
      return bitmap;
    };
    const auto before = copy();
    std::thread expander([&] { EXPECT_NE(page.data(), nullptr); });
    for (int round = 0; round < 8; ++round) EXPECT_TRUE(copy() == before);
    expander.join();
    EXPECT_TRUE(copy() == before);
  }
}

TEST_F(Rendering, NoPageShowsWhatItsWorkerDrewBefore) {
  const Document loud = open(pdfs::quadrants());
  const Document blank = open(pdfs::text({""}));
  for (const PageRequest& before : {PageRequest{.width = 300},
                                    {.width = 30},
                                    {.width = 300, .transparent = true},
                                    {.width = 300, .format = Format::png}}) {
    for (const int width : {40, 200, 400}) {
      renderer->page(loud, 0, before).get();
      const Page page = renderer->page(blank, 0, {.width = width}).take();
      EXPECT_EQ(std::ranges::count(page.bytes(), std::byte{0xFF}), std::ssize(page.bytes()));
    }
  }
}

TEST_F(Rendering, PixelsAreBgrxAndTurnClockwise) {
  const Document document = open(pdfs::quadrants());
  const Image image = render(document);
  EXPECT_EQ(image.stride(), 612 * 4);
  EXPECT_EQ(pixel(image, 10, 10), red);
  EXPECT_EQ(pixel(image, 600, 10), green);
  EXPECT_EQ(pixel(image, 10, 780), blue);
  EXPECT_EQ(pixel(image, 600, 780), white);
  EXPECT_EQ(pixel(render(document, 0, {.dpi = 9, .rotate = 90}), 1, 1), blue);
  EXPECT_EQ(pixel(render(document, 0, {.dpi = 9, .rotate = -90}), 1, 1), green);
  EXPECT_EQ(pixel(render(document, 0, {.dpi = 9, .mono = true}), 1, 1), black);
  const std::uint32_t grey = pixel(render(document, 0, {.dpi = 9, .gray = true}), 1, 1);
  EXPECT_EQ(grey, black | (grey & 0xFFU) * 0x010101U);
  EXPECT_NE(grey, black);
}

TEST_F(Rendering, ARegionIsClippedToThePage) {
  const Document document = open(pdfs::quadrants());
  const Image corner = render(document, 0, {.dpi = 72, .region = {512, 0, 256, 256}});
  EXPECT_EQ(size_of(corner), std::pair(100, 256));
  EXPECT_EQ(pixel(corner, 0, 0), green);
  EXPECT_EQ(error_of(renderer->render(document, 0, {.dpi = 72, .region = {612, 0, 1, 1}})).code(),
            ErrorCode::page_out_of_range);
}

TEST_F(Rendering, PaperIsWhiteUnlessAskedOtherwise) {
  const Document document = open(pdfs::transparency());
  EXPECT_EQ(pixel(render(document), 5, 5), white);
  EXPECT_FALSE(render(document).has_alpha());
  const Image clear = render(document, 0, {.dpi = 72, .transparent = true});
  EXPECT_TRUE(clear.has_alpha());
  EXPECT_EQ(pixel(clear, 5, 5) >> 24U, 0U);
}

TEST_F(Rendering, ThePageIsItsCropBoxUnlessAskedOtherwise) {
  const Document document = open(pdfs::crop_box());
  EXPECT_EQ(document.page_size(0), (PageSize{328, 380}));
  EXPECT_EQ(size_of(render(document)), std::pair(328, 380));
  const Image whole = render(document, 0, {.dpi = 72, .box = Box::media});
  EXPECT_EQ(size_of(whole), std::pair(595, 842));
  EXPECT_EQ(pixel(whole, 5, 5), red);
}

TEST_F(Rendering, FormValuesShowWithNoTint) {
  for (const bool need_appearances : {false, true}) {
    const Document document = open(pdfs::form(need_appearances));
    EXPECT_GT(ink(render(document), {72, 60, 150, 40}).size(), 100U);
    EXPECT_TRUE(ink(render(document), {250, 62, 100, 36}).empty());
    const Image bare = render(document, 0, {.dpi = 72, .annotations = false});
    EXPECT_TRUE(ink(bare, {72, 60, 150, 40}).empty());
  }
}

TEST_F(Rendering, VeryLongPagesLoseNothing) {
  const Image tall = render(open(pdfs::tall()));
  const Image wide = render(open(pdfs::wide()));
  for (const int mark : pdfs::triangle_marks) {
    EXPECT_EQ(pixel(tall, 20, mark), black) << mark;
    EXPECT_EQ(pixel(wide, mark, 20), black) << mark;
  }
}

TEST_F(Rendering, TextWithNoFontIsDrawnOrWarnedOf) {
  const Image image = render(open(pdfs::cjk_not_embedded()));
  const bool drawn = !ink(image, {60, 40, 200, 70}).empty();
  EXPECT_EQ(image.warnings(), drawn ? std::vector<Warning>() : std::vector{Warning::missing_font});
}

TEST_F(Rendering, EncodesEachFormatWithTextIfAsked) {
  const Document document = open(pdfs::text({"one", "two\nlines"}));
  for (const auto& [format, magic] : std::map<Format, std::string>{{Format::png, "\x89PNG"},
                                                                   {Format::jpeg, "\xFF\xD8"},
                                                                   {Format::webp, "RIFF"},
                                                                   {Format::tiff, "II*"},
                                                                   {Format::ppm, "P6"}}) {
    const EncodedImage file =
        renderer->encode(document, 1, {.dpi = 18}, {.format = format, .text = true}).get();
    EXPECT_EQ(std::string(reinterpret_cast<const char*>(file.bytes().data()), magic.size()), magic);
    EXPECT_EQ(file.width(), 153);
    EXPECT_EQ(file.text(), "two\nlines");
  }
  EXPECT_EQ(renderer->encode_blocking(document, 0).get().text(), "");
  EXPECT_EQ(renderer->try_text(document, 0).value().get().text(), "one");
}

TEST_F(Rendering, AMissingPageFailsItsTask) {
  const Document document = open(pdfs::numbered(2), {.name = "two.pdf"});
  EXPECT_STREQ(error_of(renderer->render(document, 2)).what(),
               "two.pdf: page 3: the document has 2 pages");
  EXPECT_EQ(error_of(renderer->text(document, -1)).code(), ErrorCode::page_out_of_range);
}

TEST_F(Rendering, OptionsThatMakeNoSenseThrowFromTheCall) {
  const Document document = open(pdfs::numbered(1));
  for (const RenderOptions& options : std::vector<RenderOptions>{{.dpi = 0},
                                                                 {.dpi = std::nan("")},
                                                                 {.width = -1},
                                                                 {.region = {-1, 0, 5, 5}},
                                                                 {.region = {5, 5, 0, 0}},
                                                                 {.rotate = 45}}) {
    EXPECT_THROW(renderer->render(document, 0, options), std::invalid_argument);
  }
  EXPECT_THROW(renderer->encode(document, 0, {}, {.quality = 101}), std::invalid_argument);
  for (const RendererOptions& options : std::vector<RendererOptions>{{.workers = -1},
                                                                     {.timeout = -1s},
                                                                     {.max_memory = -1},
                                                                     {.font_dirs = {""}},
                                                                     {.nice = 20}}) {
    EXPECT_THROW(Renderer(pool, options), std::invalid_argument);
  }
  EXPECT_EQ(pool.stats().failed, 0);
}

TEST_F(Rendering, PagesComeBackToTheirOwnTasksWithAnyNumberOfWorkers) {
  for (const int workers : {1, 4}) {
    start({.workers = workers});
    const Document document = open(pdfs::grey_steps());
    std::vector<Task<Image>> pages;
    pages.reserve(12);
    for (int page = 0; page < 12; ++page)
      pages.push_back(renderer->render(document, page, {.dpi = 20}));
    std::uint32_t level = 0;
    for (const Task<Image>& page : pages) EXPECT_EQ(pixel(page.get(), 5, 5) & 0xFFU, level += 20);
  }
}

TEST_F(Rendering, ThreadsThatShareARendererGetThePixelsOfASerialRun) {
  std::vector<std::filesystem::path> files;
  std::vector<Image> serial;
  for (int i = 0; i < 8; ++i) {
    const std::string name = std::to_string(i);
    const std::string bytes = pdfs::text({"File " + name});
    files.push_back(scratch.write(name, bytes));
    serial.push_back(render(open(bytes)));
  }
  start({.workers = 3});
  std::vector<std::jthread> threads;
  threads.reserve(files.size());
  for (std::size_t i = 0; i < files.size(); ++i) {
    threads.emplace_back([&, i] {
      for (int round = 0; round < 4; ++round) {
        EXPECT_TRUE(same_pixels(render(renderer->open(files[i]).get()), serial[i]));
      }
    });
  }
}

// The parent refuses replies that disagree with what it knows, so real files must never do so.
TEST_F(Rendering, EveryRealPageIsAcceptedInAnyOrder) {
  const std::filesystem::path folder = SPOOL_CORPUS_DIR "/features";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << "no corpus at " << folder;
  start({.workers = 2});
  int rendered = 0;
  for (const std::string& name : test::list_files(folder)) {
    if (!name.ends_with(".pdf") || name.starts_with("enc-")) continue;
    const Document document = renderer->open(folder / name).get();
    for (int page = document.page_count() - 1; page >= 0; --page, ++rendered) {
      renderer->render(document, page, {.max_side = 64},
                       [](Task<Image>& task) { EXPECT_NO_THROW(task.get()); });
    }
  }
  pool.wait_idle();
  EXPECT_GT(rendered, 0);
}

}  // namespace
}  // namespace spool::pdf
