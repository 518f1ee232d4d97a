// A reply in Asio's io_context.

#include <cstdio>

#include <spool/adapters/asio.hpp>
#include <spool/spool.hpp>

int main() {
  asio::io_context context;
  spool::AsioAdapter replies(context);

  spool::Executor pool;
  pool.submit([] { return 6 * 7; },
              [&replies](spool::Task<int>& task) {
                std::printf("The answer is %d\n", task.get());
                replies.close();
              });
  context.run();
}
