// Another language's run-time library, with a queue of its own on the thread that gets the replies.

#include <atomic>
#include <utility>

#include <spool/detail/wait_hook.hpp>

#include "model/support.hpp"
#include "os/futex.hpp"

namespace spool::model {
namespace {

/// Each body puts one entry in the host's queue and wakes nobody. Its reply must find that served.
struct Host {
  void serve() { served = queued.load(); }
  void submit(Executor& pool, Dispatch dispatch) {
    pool.submit([this] { return ++queued; },
                [this](Task<int>& task) {
                  SPOOL_CHECK(task.get() <= served);
                  ++replies;
                },
                {.dispatch = dispatch});
  }

  std::atomic<int> queued{0};
  int served = 0;
  int replies = 0;
};

SPOOL_SCENARIO(a_wait_serves_the_hosts_queue_before_each_reply, .seeds = 5'000) {
  Host host;
  detail::set_wait_hook([&](detail::WaitStage /*stage*/) { host.serve(); });
  Executor pool(pool_options());
  for (int i = 0; i < 2; ++i) host.submit(pool, maybe() ? Dispatch::queued : Dispatch::synchronize);
  pool.wait_idle();
  detail::set_wait_hook(nullptr);
  SPOOL_CHECK(host.replies == 2);
}

SPOOL_SCENARIO(a_loop_that_marks_and_then_pumps_hears_of_every_reply, .seeds = 5'000) {
  Host host;
  os::Futex announced{0};
  const Dispatcher here = Dispatcher::current();
  here.on_ready([&] {
    announced.store(1);
    os::futex_wake(&announced);
  });
  Executor pool(pool_options());
  for (int i = 0; i < 2; ++i) host.submit(pool, maybe() ? Dispatch::queued : Dispatch::synchronize);
  for (std::uint64_t noted = 0; host.replies < 2;) {
    while (noted == 0 && announced.exchange(0) == 0) os::futex_wait(announced, 0);
    host.serve();
    detail::pump_marked(std::exchange(noted, detail::mark_mail()));
  }
  here.on_ready(nullptr);
}

}  // namespace
}  // namespace spool::model
