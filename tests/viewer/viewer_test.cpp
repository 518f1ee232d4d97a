// Drives the example viewer's real window. It needs an X display: ctest starts Xvfb.

#include <QApplication>
#include <QScreen>
#include <QScrollBar>
#include <QTest>
#include <cstdlib>

#include <spool/adapters/qt.hpp>

#include <gtest/gtest.h>

#include "support/files.hpp"
#include "support/pdfs.hpp"
#include "window.hpp"

namespace spool::test {
namespace {

QApplication& application() {
  static int argc = 1;
  static char name[] = "viewer_test";
  static char* argv[] = {name, nullptr};
  static auto* const made = new QApplication(argc, argv);
  return *made;
}

class Viewer : public testing::Test {
 protected:
  Viewer() {
    window->show();
    EXPECT_TRUE(QTest::qWaitForWindowExposed(window.get(), 120'000));
  }
  ~Viewer() override {
    window.reset();
    pool.wait_idle();
  }

  template <class Condition>
  static void run_until(Condition condition) {
    while (!condition()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
  }
  void await_pages() {
    run_until([&] { return window->pages->complete(); });
  }
  void open(const std::string& pdf) {
    window->open(folder.write("in.pdf", pdf));
    await_pages();
  }
  QColor colour_at(int x, int y) const {
    return window->pages->viewport()->grab().toImage().pixelColor(x, y);
  }
  int middle() const { return window->pages->viewport()->width() / 2; }

  QApplication& running = application();
  QtAdapter replies;
  ScratchDir folder;
  Executor pool{{.workers = 1}};
  // With one worker and no time limit, a page that is not cancelled holds up all the others.
  pdf::Renderer renderer{pool, {.workers = 1, .timeout = std::chrono::seconds(0)}};
  std::unique_ptr<Window> window = std::make_unique<Window>(renderer);
};

TEST_F(Viewer, ShowsThePageAndRedrawsItAtANewZoom) {
  open(pdfs::quadrants());
  EXPECT_EQ(colour_at(middle() - 200, 300), Qt::red);
  EXPECT_EQ(colour_at(middle() + 200, 300), Qt::green);
  window->pages->set_zoom(0.5);
  EXPECT_FALSE(window->pages->complete());
  await_pages();
  EXPECT_EQ(colour_at(middle() - 100, 300), Qt::blue);
}

TEST_F(Viewer, AClickOnAThumbnailGoesToItsPage) {
  open(pdfs::grey_steps());
  QTest::mouseClick(window->thumbnails->viewport(), Qt::LeftButton, {}, {70, 440});
  EXPECT_EQ(window->pages->current_page(), 2);
  await_pages();
  EXPECT_EQ(colour_at(middle(), 300), QColor(60, 60, 60));
}

TEST_F(Viewer, PagesScrolledAwayAreCancelled) {
  open(pdfs::numbered(500));
  pool.wait_idle();
  const std::int64_t before = pool.stats().succeeded + pool.stats().cancelled;
  for (int page = 0; page < 500; page += 5) {
    window->pages->go_to(page);
    const ExecutorStats stats = pool.stats();
    ASSERT_LE(stats.queued + stats.running, 12) << "at page " << page;
  }
  await_pages();
  EXPECT_GT(pool.stats().succeeded + pool.stats().cancelled - before, 300);
  EXPECT_GT(pool.stats().cancelled, 0);
}

TEST_F(Viewer, PagesInViewOvertakeAnExportThatCanBeCancelled) {
  open(pdfs::numbered(3000));
  window->export_to(folder / "out");
  run_until([&] { return window->progress->value() > 0; });
  window->pages->go_to(2500);
  await_pages();
  ASSERT_TRUE(window->cancel->isVisible());
  QTest::mouseClick(window->cancel, Qt::LeftButton);
  run_until([&] { return !window->progress->isVisible(); });
  EXPECT_TRUE(window->status->text().endsWith("cancelled")) << window->status->text().toStdString();
  EXPECT_LT(list_files(folder / "out").size(), 2500);
}

TEST_F(Viewer, AnExportWritesEveryPage) {
  open(pdfs::numbered(3));
  window->export_to(folder / "out");
  run_until([&] { return !window->progress->isVisible(); });
  EXPECT_EQ(window->status->text().toStdString(), "Exported 3 pages");
  EXPECT_EQ(window->progress->value(), 3);
  EXPECT_EQ(read_file(folder / "out/in-3.png").substr(1, 3), "PNG");
}

TEST_F(Viewer, ABrokenFileGetsAMessageAndLeavesTheDocumentOpen) {
  open(pdfs::quadrants());
  window->open(folder.write("broken.pdf", pdfs::not_a_pdf()));
  run_until([&] { return window->status->text().contains("broken.pdf"); });
  EXPECT_EQ(colour_at(middle() - 200, 300), Qt::red);
}

TEST_F(Viewer, ClosingWithRepliesPendingAndAPageThatNeverEndsIsSafe) {
  open(pdfs::slow_steps());
  window->export_to(folder / "out");
  window->pages->set_zoom(2);
  window->pages->go_to(1);
  window->open(folder / "in.pdf");
  EXPECT_GT(pool.stats().replies_pending, 0);
  window.reset();
  QApplication::processEvents();
  EXPECT_TRUE(pool.wait_idle());
  EXPECT_GT(pool.stats().cancelled, 0);
}

// With SPOOL_SCREENSHOT set to a file's name, this takes the picture that the README shows.
TEST_F(Viewer, ShowsTheSampleOnTheScreen) {
  const char* const sample = SPOOL_SOURCE_DIR "/examples/sample.pdf";
  window->pages->set_zoom(0.75);
  window->open(sample);
  await_pages();
  window->pages->go_to(2);
  run_until([&] { return window->pages->complete() && window->thumbnails->complete(); });
  QApplication::processEvents();
  window->repaint();
  const QImage picture = window->screen()->grabWindow(window->winId()).toImage();

  const pdf::Image page = renderer.render(renderer.open(sample).get(), 2, {.dpi = 54}).get();
  const QImage expected(page.data(), page.width(), page.height(), page.stride(),
                        QImage::Format_RGB32);
  const QWidget& view = *window->pages->viewport();
  const QPoint corner = view.mapTo(window.get(), QPoint((view.width() - page.width()) / 2, 10));
  EXPECT_TRUE(picture.copy({corner, expected.size()}) == expected);
  if (const char* const file = std::getenv("SPOOL_SCREENSHOT")) {
    EXPECT_TRUE(picture.save(file));
  }
}

}  // namespace
}  // namespace spool::test
