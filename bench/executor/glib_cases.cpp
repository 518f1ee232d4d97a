#include <glib.h>

#include <functional>
#include <memory>

#include "workloads.hpp"

namespace bench {
namespace {

/// A GThreadPool has neither results nor replies.
class GlibPool {
 public:
  explicit GlibPool(int count) : pool_(g_thread_pool_new(call, this, count, TRUE, nullptr)) {}
  GlibPool(const GlibPool&) = delete;
  GlibPool& operator=(const GlibPool&) = delete;
  ~GlibPool() { g_thread_pool_free(pool_, FALSE, TRUE); }

  void post(auto task) {
    ++unfinished_;
    g_thread_pool_push(pool_, new std::function<void()>(task), nullptr);
  }
  // Its only wait also frees the pool, after which tasks can post no more.
  void finish() {
    if (--unfinished_ != 0) idle_.wait();
  }

 private:
  static void call(void* task, void* pool) {
    (*std::unique_ptr<std::function<void()>>(static_cast<std::function<void()>*>(task)))();
    auto& self = *static_cast<GlibPool*>(pool);
    if (--self.unfinished_ == 0) self.idle_.count_down();
  }

  std::atomic<int> unfinished_ = 1;
  std::latch idle_{1};
  GThreadPool* pool_;
};

const Cases glib_cases([] { add_pool_cases<GlibPool>("GLib"); });

}  // namespace
}  // namespace bench
