// A PDF viewer whose UI thread never waits for a page. Usage: spool-viewer [FILE.pdf]

#include <QApplication>

#include <spool/adapters/qt.hpp>

#include "window.hpp"

int main(int argc, char** argv) {
  const QApplication application(argc, argv);
  const spool::QtAdapter replies;
  spool::Executor pool({.workers = 1});  // For the export. Pages need none of its threads.
  spool::pdf::Renderer renderer(pool, {.nice = 10});  // The UI thread goes before the workers.
  {
    Window window(renderer);
    if (argc > 1) window.open(argv[1]);
    window.show();
    QApplication::exec();
  }
  pool.wait_idle();  // The window has cancelled its export, which uses the renderer until it ends.
}
