#include <QtConcurrent/QtConcurrentRun>
#include <QtCore/QCoreApplication>
#include <QtCore/QThreadPool>

#include "workloads.hpp"

namespace bench {
namespace {

QCoreApplication& qt_application() {
  static int argc = 1;
  static char name[] = "executor_bench";
  static char* argv[] = {name, nullptr};
  static auto* application = new QCoreApplication(argc, argv);
  return *application;
}

template <class T>
struct QtResult {
  T get() { return future.result(); }
  QFuture<T> future;
};

/// Its priorities are left out: queueing a million tasks behind held workers takes it 40 seconds.
class QtPool {
 public:
  explicit QtPool(int count) { pool_.setMaxThreadCount(count); }

  void post(auto task) { pool_.start(task); }
  auto submit(auto task) { return QtResult<decltype(task())>{QtConcurrent::run(&pool_, task)}; }
  void work_then_reply(auto work, auto reply) {
    pool_.start([this, work, reply] {
      work();
      QMetaObject::invokeMethod(&application_, reply, Qt::QueuedConnection);
    });
  }
  static void run_replies_until(const bool& done) {
    while (!done) QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
  }
  void finish() { pool_.waitForDone(); }

 private:
  QCoreApplication& application_ = qt_application();
  QThreadPool pool_;
};

const Cases qt_cases([] { add_pool_cases<QtPool>("Qt"); });

}  // namespace
}  // namespace bench
