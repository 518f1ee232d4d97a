// A reply in libuv's loop.

#include <cstdio>

#include <spool/adapters/uv.hpp>
#include <spool/spool.hpp>

int main() {
  uv_loop_t* const loop = uv_default_loop();
  spool::UvAdapter replies(loop);

  spool::Executor pool;
  pool.submit([] { return 6 * 7; },
              [&replies](spool::Task<int>& task) {
                std::printf("The answer is %d\n", task.get());
                replies.close();
              });
  uv_run(loop, UV_RUN_DEFAULT);
  return uv_loop_close(loop);
}
