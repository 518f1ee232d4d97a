// Scrolls the example viewer through a long document while it exports, and reports for how long at
// a stretch the UI thread was held. Usage: bench_viewer [FILE.pdf]; by default it makes 3000 pages.

#include <QApplication>
#include <QScrollBar>
#include <QThread>
#include <QTimer>
#include <algorithm>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <vector>

#include <spool/adapters/qt.hpp>

#include "support/files.hpp"
#include "support/pdfs.hpp"
#include "window.hpp"

namespace {

constexpr int most_frames = 840;
constexpr double budget_ms = 16;

double milliseconds(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) / 1e6;
}

/// All that the loop does between two looks at the user's input, in milliseconds.
struct Turn {
  double wall = 0;
  double cpu = 0;
  double runnable = 0;  // Ready to run, but the kernel gave the CPU to another thread.
  int frame = 0;
};

class TimedApplication : public QApplication {
 public:
  using QApplication::QApplication;

  bool notify(QObject* receiver, QEvent* event) override {
    if (QThread::currentThread() != thread() || inside_) {
      return QApplication::notify(receiver, event);
    }
    inside_ = true;
    add_clocks(-1);
    const bool handled = QApplication::notify(receiver, event);
    add_clocks(1);
    inside_ = false;
    return handled;
  }

  Turn turn(int frame = 0) {
    turn_ = {.frame = frame};
    processEvents(QEventLoop::WaitForMoreEvents);
    return turn_;
  }

 private:
  void add_clocks(double sign) {
    long long running = 0;
    long long waiting = 0;
    scheduler_.seekg(0) >> running >> waiting;
    turn_.runnable += sign * static_cast<double>(waiting) / 1e6;
    turn_.cpu += sign * milliseconds(CLOCK_THREAD_CPUTIME_ID);
    turn_.wall += sign * milliseconds(CLOCK_MONOTONIC);
  }

  std::ifstream scheduler_{"/proc/thread-self/schedstat"};
  Turn turn_;
  bool inside_ = false;
};

/// Leaves the longest turn last.
void report(const char* name, std::vector<Turn>& turns, double Turn::*time) {
  std::sort(turns.begin(), turns.end(), [&](auto& a, auto& b) { return a.*time < b.*time; });
  std::printf("%-28s median %5.2f   99%% %5.2f   longest %5.2f ms\n", name,
              turns[turns.size() / 2].*time, turns[turns.size() * 99 / 100].*time,
              turns.back().*time);
}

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

  // By turns a second of reading, at 40 pixels a frame, and one of dragging the scroll bar over a
  // fifth of the document. From the end it starts again.
  int frame = 0;
  int read = 0;
  int sharp = 0;
  QScrollBar& bar = *window.pages->verticalScrollBar();
  QTimer scroller;
  scroller.setTimerType(Qt::PreciseTimer);
  scroller.callOnTimeout([&] {
    const bool reading = frame++ / 60 % 2 == 0;
    read += reading ? 1 : 0;
    sharp += reading && window.pages->complete() ? 1 : 0;
    bar.setValue((bar.value() + (reading ? 40 : bar.maximum() / 300)) % (bar.maximum() + 1));
  });
  scroller.start(16);

  std::vector<Turn> turns;
  do {
    turns.push_back(application.turn(frame));
  } while (frame < most_frames && window.progress->isVisible());

  std::printf("%d frames and %zu turns of the loop, while the export wrote %d pages\n", frame,
              turns.size(), window.progress->value());
  std::printf("frames of reading with every page drawn: %d of %d\n", sharp, read);
  report("UI thread on the CPU", turns, &Turn::cpu);
  report("UI thread held, by the clock", turns, &Turn::wall);
  const Turn& longest = turns.back();
  std::printf("the longest, at frame %d: %.2f ms on the CPU, %.2f waiting for one\n", longest.frame,
              longest.cpu, longest.runnable);
  pool.shutdown(spool::Pending::cancel);
  return longest.wall < budget_ms ? 0 : 1;
}
