// A reply in Qt's event loop.

#include <QCoreApplication>
#include <cstdio>

#include <spool/adapters/qt.hpp>
#include <spool/spool.hpp>

int main(int argc, char** argv) {
  const QCoreApplication application(argc, argv);
  const spool::QtAdapter replies;

  spool::Executor pool;
  pool.submit([] { return 6 * 7; },
              [](spool::Task<int>& task) {
                std::printf("The answer is %d\n", task.get());
                QCoreApplication::quit();
              });
  return QCoreApplication::exec();
}
