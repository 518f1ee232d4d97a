// A reply in GLib's main loop.

#include <cstdio>

#include <spool/adapters/glib.hpp>
#include <spool/spool.hpp>

int main() {
  GMainLoop* const loop = g_main_loop_new(nullptr, FALSE);
  const spool::GLibAdapter replies;

  spool::Executor pool;
  pool.submit([] { return 6 * 7; },
              [loop](spool::Task<int>& task) {
                std::printf("The answer is %d\n", task.get());
                g_main_loop_quit(loop);
              });
  g_main_loop_run(loop);
  g_main_loop_unref(loop);
}
