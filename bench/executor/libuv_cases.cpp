#include <uv.h>

#include <cstdlib>
#include <memory>

#include "workloads.hpp"

namespace bench {
namespace {

class UvPool {
 public:
  // There is one pool in a process, which reads its size on first use.
  explicit UvPool(int count) { setenv("UV_THREADPOOL_SIZE", std::to_string(count).c_str(), 1); }

  void post(auto task) {
    work_then_reply(task, [] {});
  }
  template <class Work, class Reply>
  void work_then_reply(Work work, Reply reply) {
    struct Request : uv_work_t {
      Request(Work its_work, Reply its_reply) : work(its_work), reply(its_reply) {}
      Work work;
      Reply reply;
    };
    uv_queue_work(
        loop_, new Request(work, reply),
        [](uv_work_t* request) { static_cast<Request*>(request)->work(); },
        [](uv_work_t* request, int) {
          std::unique_ptr<Request>(static_cast<Request*>(request))->reply();
        });
  }
  void run_replies_until(const bool& done) {
    while (!done) uv_run(loop_, UV_RUN_ONCE);
  }
  void finish() { uv_run(loop_, UV_RUN_DEFAULT); }

 private:
  uv_loop_t* loop_ = uv_default_loop();
};

/// libuv's timers belong to one thread, count in milliseconds, and start from a cached time.
void uv_deadlines(Run& run) {
  uv_loop_t* loop = uv_default_loop();
  std::vector<uv_timer_t> timers(deadline_count);
  for (uv_timer_t& timer : timers) uv_timer_init(loop, &timer);
  run.time(deadline_count, [&] {
    for (uv_timer_t& timer : timers) {
      uv_timer_start(
          &timer, [](uv_timer_t*) {}, 3'600'000, 0);
    }
    for (uv_timer_t& timer : timers) uv_timer_stop(&timer);
  });
  for (uv_timer_t& timer : timers) uv_close(reinterpret_cast<uv_handle_t*>(&timer), nullptr);
  uv_run(loop, UV_RUN_DEFAULT);
}

const Cases uv_cases([] {
  add_pool_cases<UvPool>("libuv", false);
  add_case("deadlines", "libuv", uv_deadlines);
});

}  // namespace
}  // namespace bench
