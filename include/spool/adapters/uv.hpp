#pragma once

#ifdef _WIN32
#error "On Windows, use spool::Dispatcher::on_ready with uv_async_send"
#endif

#include <uv.h>

#include <memory>
#include <system_error>
#include <utility>

#include <spool/detail/loop_descriptor.hpp>

namespace spool {

/// Until it is closed, a libuv loop runs this thread's replies, and stays alive for them. Only this
/// thread may run the loop. Replies that are left stay queued.
class UvAdapter {
 public:
  /// Throws std::system_error.
  explicit UvAdapter(uv_loop_t* loop = uv_default_loop()) {
    auto watcher = std::make_unique<Watcher>();
    if (const int error = uv_poll_init(loop, &watcher->poll, watcher->replies.fd()); error != 0) {
      throw std::system_error(-error, std::generic_category(), "spool: cannot watch for replies");
    }
    watcher_ = watcher.release();
    watcher_->poll.data = watcher_;
    // It fails only for a descriptor that the loop already watches, and ours is new.
    uv_poll_start(&watcher_->poll, UV_READABLE, [](uv_poll_t* poll, int, int) noexcept {
      static_cast<Watcher*>(poll->data)->replies.pump();
    });
  }
  UvAdapter(const UvAdapter&) = delete;
  UvAdapter& operator=(const UvAdapter&) = delete;
  ~UvAdapter() { close(); }

  /// Lets uv_run return. A reply may call it, or destroy the adapter. As with any handle, the loop
  /// must run once more before uv_loop_close. Call it before closing handles through uv_walk.
  void close() noexcept {
    if (watcher_ == nullptr) return;
    auto* const handle = reinterpret_cast<uv_handle_t*>(&std::exchange(watcher_, nullptr)->poll);
    // After someone else's uv_close we cannot tell when the loop is done with it, so it is left.
    if (uv_is_closing(handle) != 0) return;
    uv_close(handle, [](uv_handle_t* closed) { delete static_cast<Watcher*>(closed->data); });
  }

 private:
  // On the heap, since the loop uses it until the close callback.
  struct Watcher {
    detail::LoopDescriptor replies;
    uv_poll_t poll{};
  };
  Watcher* watcher_ = nullptr;
};

}  // namespace spool
