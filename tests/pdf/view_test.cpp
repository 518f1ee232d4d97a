// pdf::View, without a window.

#include <cmath>
#include <functional>
#include <memory>

#include "pdf/fixtures.hpp"

namespace spool::pdf {
namespace {

class ViewOfPages : public WithRenderer {
 protected:
  static constexpr int width = 640;
  static constexpr int height = 400;

  // At 72 dpi with a gap of 10, a letter page starts at (14, 5).
  void show(const std::string& pdf) {
    start({.workers = 1, .timeout = 0s});
    view = std::make_unique<View>(
        *renderer,
        ViewOptions{.on_change = [this] { on_change(); },
                    .on_link = [this](const std::string& uri) { opened.push_back(uri); },
                    .on_copy = [this](const std::string& text,
                                      const std::string& error) { copied = text + error; }});
    view->resize(width, height, 72);
    view->set_document(open(pdf));
  }
  static void run_until(const std::function<bool()>& done) {
    while (!done()) Dispatcher::current().pump(1h);
  }
  void settle() {
    run_until([&] { return view->state().complete && !view->state().searching; });
  }
  std::vector<std::uint32_t> picture() const {
    std::vector<std::uint32_t> pixels(std::size_t{width} * height);
    view->paint(reinterpret_cast<std::uint8_t*>(pixels.data()), std::ptrdiff_t{width} * 4,
                0x123456);
    return pixels;
  }
  std::uint32_t colour(std::size_t x, std::size_t y) const { return picture()[y * width + x]; }
  std::string copy() {
    copied.reset();
    view->copy();
    run_until([&] { return copied.has_value(); });
    return copied.value_or("");
  }
  void click(double x, double y) {
    view->press(x, y);
    view->release(x + 1, y);
    Dispatcher::current().pump();
  }
  void TearDown() override {
    view.reset();
    WithRenderer::TearDown();
  }

  std::unique_ptr<View> view;
  std::function<void()> on_change = [] {};
  std::vector<std::string> opened;
  std::optional<std::string> copied;
};

TEST_F(ViewOfPages, KeepsTheOldPictureAndThePlaceUnderThePointerThroughAZoom) {
  show(pdfs::quadrants());
  EXPECT_EQ(colour(100, 100), 0xFFFFFFFF);
  settle();
  EXPECT_EQ(colour(13, 100), 0xFF123456);
  EXPECT_EQ(colour(14, 5), 0xFFFF0000);
  view->scroll_to(0, 201);
  view->set_zoom(40, 320, 200);  // The middle of the page.
  for (const bool complete : {false, true}) {
    EXPECT_EQ(view->state().complete, complete);
    EXPECT_EQ(colour(318, 198), 0xFFFF0000);
    EXPECT_EQ(colour(322, 198), 0xFF00FF00);
    EXPECT_EQ(colour(318, 202), 0xFF0000FF);
    // The whole page would be over a thousand tiles.
    EXPECT_LE(pool.stats().queued + pool.stats().running, 8);
    settle();
  }
}

TEST_F(ViewOfPages, FitsAgainAfterAResize) {
  show(test::make_pdf({{.width = 100, .height = 50}, {.width = 100, .height = 2000}}));
  view->set_fit(Fit::width);
  EXPECT_EQ(view->page_box(0), (Bounds{5, 5, 635, 320}));
  view->resize(420, 400, 144);
  EXPECT_EQ(view->page_box(0), (Bounds{10, 10, 410, 210}));
  view->go_to(1);
  view->set_fit(Fit::page);
  EXPECT_EQ(view->page_box(1).y1 - view->page_box(1).y0, 380);
  EXPECT_EQ(view->state().page, 1);
  EXPECT_THROW(view->set_zoom(std::nan("")), std::invalid_argument);
}

TEST_F(ViewOfPages, ShowsASlowPageInStagesAndCancelsItWhenItScrollsAway) {
  show(pdfs::slow_steps());
  settle();  // Its neighbour does not keep the first page waiting.
  view->go_to(1);
  run_until([&] { return colour(320, 200) != 0xFFFFFFFF; });
  EXPECT_FALSE(view->state().complete);
  view->scroll_to(0, 1'000'000);
  settle();  // The only worker would otherwise be busy for many minutes.
  EXPECT_GT(pool.stats().cancelled, 0);
}

TEST_F(ViewOfPages, ASlowNeighbourKeepsNeitherACopyNorASearchWaiting) {
  show(pdfs::slow_steps());
  view->scroll_to(0, 300);
  settle();
  EXPECT_EQ(pool.stats().queued + pool.stats().running, 1);
  view->press(20, 20);
  view->release(200, 200);
  EXPECT_EQ(copy(), "Page 1");
  view->find("page");
  run_until([&] { return view->state().matches > 0; });
}

TEST_F(ViewOfPages, APageAcrossALargeScreenIsOnePicture) {
  show(test::make_pdf({{}}));
  view->resize(2560, 1400, 96);
  view->set_fit(Fit::width);
  settle();
  const auto before = pool.stats().succeeded;
  view->set_zoom(view->state().zoom * 0.99);
  settle();
  EXPECT_EQ(pool.stats().succeeded - before, 1);
  view->resize(width, height, 96);  // Now it is in tiles.
  EXPECT_FALSE(view->state().complete);
  settle();
}

TEST_F(ViewOfPages, ANewSearchShowsNoOldMatchAndASelectedMatchOutlastsItsSearch) {
  show(pdfs::text({"one Two three"}));
  settle();
  const std::vector<std::uint32_t> plain = picture();
  view->find("one");
  settle();
  EXPECT_TRUE(picture() != plain);
  view->find("two");
  EXPECT_TRUE(picture() == plain);
  settle();
  view->select_match();
  view->find("");
  EXPECT_TRUE(view->state().has_selection);
  EXPECT_EQ(copy(), "Two");
}

TEST_F(ViewOfPages, CopiesThePagesAroundOneThatCannotBeRead) {
  std::string pdf = pdfs::text({"one", "two", "three"});
  const std::size_t second = pdf.find(" 0 R", pdf.find("/Kids")) + 5;
  pdf.replace(second, pdf.find(" 0 R", second) - second, "999");
  show(pdf);
  view->select_all();
  const std::string both = copy();
  EXPECT_TRUE(both.starts_with("one\nthree")) << both;
  EXPECT_NE(both.find("page 2 could not be read: "), both.npos) << both;
}

TEST_F(ViewOfPages, CopiesASelectionThatWasMadeBeforeItsTextCame) {
  show(pdfs::text({"one two", "three", "", "four five"}));
  view->press(14 + 118, 70);
  view->go_to(3);
  view->release(14 + 114, 70);
  EXPECT_EQ(copy(), "two\nthree\nfour");
  settle();
  view->press(14 + 135, 70, true);
  view->release(14 + 135, 70);
  EXPECT_EQ(copy(), "five");
  click(300, 300);
  EXPECT_FALSE(view->state().has_selection);
}

TEST_F(ViewOfPages, StepsThroughMatchesFromTheCurrentPageInBothDirections) {
  show(pdfs::text({"cat", "dog", "dog", "Cat and cat", "dog"}));
  view->go_to(1);
  view->find("cat");
  const auto expect_at = [&](int match, int page) {
    settle();
    EXPECT_EQ(view->state().match, match);
    EXPECT_EQ(view->state().page, page);
  };
  expect_at(1, 3);
  EXPECT_EQ(view->state().matches, 3);
  view->find_next();
  view->find_next();
  expect_at(0, 0);
  view->find_next(true);
  expect_at(2, 3);
  view->find("bird");
  view->find_next();
  expect_at(-1, 3);
  EXPECT_EQ(view->state().matches, 0);
}

TEST_F(ViewOfPages, OpensOnlyWebAndMailAddressesAndOnlyOnAClick) {
  std::string links;
  int bottom = 742;
  for (const std::string uri :
       {"file:///a", "javascript:b", "HTTP://c/\"d e", "mailto:f", "g.exe"}) {
    links += "<</Subtype/Link/Rect[0 " + std::to_string(bottom) + " 600 " +
             std::to_string(bottom + 50) + "]/A<</S/URI/URI(" + uri + ")>>>>";
    bottom -= 50;
  }
  show(test::make_pdf({{.keys = "/Annots[" + links + "]"}}));
  settle();
  EXPECT_EQ(view->hit(100, 30), Hit::nothing);
  EXPECT_EQ(view->hit(100, 130), Hit::link);
  view->press(100, 130);
  view->release(200, 130);
  for (int y = 30; y < 250; y += 50) click(100, y);
  view->open_address("file:///h");
  view->open_address("https://i j");
  Dispatcher::current().pump();
  EXPECT_EQ(opened, (std::vector<std::string>{"HTTP://c/%22d%20e", "mailto:f", "https://i%20j"}));
}

TEST_F(ViewOfPages, WaitsForRoomInAFullQueue) {
  Executor bounded({.workers = 1, .queue_capacity = 1});
  Renderer own(bounded, {.workers = 1, .timeout = 0s});
  const Document document = own.open(Source::bytes(pdfs::numbered(5))).get();
  View crowded(own);
  crowded.resize(width, height, 72);
  crowded.set_zoom(0.05);  // All of its pages are in view.
  crowded.set_document(document);
  crowded.find("page");
  run_until([&] { return crowded.state().complete && !crowded.state().searching; });
  EXPECT_EQ(crowded.state().matches, 5);
  ASSERT_EQ(crowded.shown_pages().size(), 5U);
  for (const ShownPage& shown : crowded.shown_pages()) EXPECT_EQ(shown.error, "");
}

TEST_F(ViewOfPages, SaysWhyPagesAreMissingAndMayBeDestroyedByItsCallback) {
  show(pdfs::numbered(50));
  pool.shutdown(Pending::cancel);
  view->go_to(20);
  view->find("page");
  view->select_all();
  settle();
  EXPECT_NE(view->shown_pages().at(0).error, "");
  EXPECT_EQ(view->state().unsearched, 50);
  EXPECT_EQ(copy(), "page 1 and 49 more could not be read: " + view->shown_pages().at(0).error);
  on_change = [this] { view.reset(); };
  view->copy();
  view->go_to(30);
  run_until([&] { return view == nullptr; });
}

}  // namespace
}  // namespace spool::pdf
