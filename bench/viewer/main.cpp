// Scrolls the example viewer through a long document while it exports, and reports for how long at
// a stretch the UI thread was held. Usage: bench_viewer [FILE.pdf]; by default it makes 3000 pages.

#include <QApplication>
#include <QScrollBar>
#include <QThread>
#include <QTimer>
#include <algorithm>
#include <cstdio>
#include <ctime>
#include <vector>

#include <spool/adapters/qt.hpp>

#include "support/files.hpp"
#include "support/pdfs.hpp"
#include "window.hpp"

namespace {

constexpr int frames = 900;
constexpr double budget_ms = 16;

double milliseconds(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) / 1e6;
}

double report(const char* name, std::vector<double> times) {
  std::sort(times.begin(), times.end());
  std::printf("%-28s median %5.2f   99%% %5.2f   longest %5.2f ms\n", name, times[times.size() / 2],
              times[times.size() * 99 / 100], times.back());
  return times.back();
}

/// Adds up the time spent on events, by the clock and on the CPU.
class TimedApplication : public QApplication {
 public:
  using QApplication::QApplication;

  bool notify(QObject* receiver, QEvent* event) override {
    if (QThread::currentThread() != thread() || inside_) {
      return QApplication::notify(receiver, event);
    }
    inside_ = true;
    wall -= milliseconds(CLOCK_MONOTONIC);
    cpu -= milliseconds(CLOCK_THREAD_CPUTIME_ID);
    const bool handled = QApplication::notify(receiver, event);
    cpu += milliseconds(CLOCK_THREAD_CPUTIME_ID);
    wall += milliseconds(CLOCK_MONOTONIC);
    inside_ = false;
    return handled;
  }

  /// One turn of the loop: all that it does between two looks at the user's input.
  void turn() {
    wall = cpu = 0;
    processEvents(QEventLoop::WaitForMoreEvents);
  }

  double wall = 0;
  double cpu = 0;

 private:
  bool inside_ = false;
};

}  // namespace

int main(int argc, char** argv) {
  TimedApplication application(argc, argv);
  const spool::QtAdapter replies;
  const spool::test::ScratchDir folder;
  spool::Executor pool({.workers = 1});
  spool::pdf::Renderer renderer(pool, {.nice = 10});  // As in the viewer.
  Window window(renderer);
  window.show();
  window.open(argc > 1 ? argv[1] : folder.write("many.pdf", spool::test::pdfs::many(3000)));
  while (!window.pages->complete() && window.status->text().isEmpty()) application.turn();
  if (!window.pages->complete()) {
    std::fprintf(stderr, "%s\n", qPrintable(window.status->text()));
    return 2;
  }
  window.export_to(folder / "out");

  // By turns a second of reading, at 40 pixels a frame, and one of dragging the scroll bar.
  int frame = 0;
  int read = 0;
  int sharp = 0;
  int exporting = 0;
  QScrollBar& bar = *window.pages->verticalScrollBar();
  QTimer scroller;
  scroller.setTimerType(Qt::PreciseTimer);
  scroller.callOnTimeout([&] {
    const bool reading = frame++ / 60 % 2 == 0;
    read += reading ? 1 : 0;
    sharp += reading && window.pages->complete() ? 1 : 0;
    exporting += window.progress->isVisible() ? 1 : 0;
    bar.setValue(bar.value() + (reading ? 40 : bar.maximum() / (frames * 7 / 15)));
  });
  scroller.start(16);

  std::vector<double> wall;
  std::vector<double> cpu;
  while (frame < frames) {
    application.turn();
    wall.push_back(application.wall);
    cpu.push_back(application.cpu);
  }
  std::printf("%d frames, %d of them during the export, which wrote %d pages; %zu turns\n", frames,
              exporting, window.progress->value(), wall.size());
  std::printf("frames of reading with every page drawn: %d of %d\n", sharp, read);
  const double longest = report("UI thread held, by the clock", wall);
  report("of which on the CPU", cpu);
  pool.shutdown(spool::Pending::cancel);
  return longest < budget_ms ? 0 : 1;
}
