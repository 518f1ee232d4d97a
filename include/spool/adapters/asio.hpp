#pragma once

#include <memory>
#include <utility>  // Asio 1.22 uses std::exchange without including it.

#include <asio/dispatch.hpp>
#include <asio/execution.hpp>
#include <asio/io_context.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <asio/post.hpp>
#include <asio/system_executor.hpp>

#include <spool/detail/loop_descriptor.hpp>
#include <spool/executor.hpp>

namespace spool {

/// An Executor as Asio sees one, for asio::post, bind_executor, make_strand and co_spawn. It is
/// copyable, and must not outlive the Executor. Functions go to Executor::post, which may throw.
class AsioExecutor {
 public:
  explicit AsioExecutor(Executor& executor) noexcept : executor_(&executor) {}

  template <class F>
  void execute(F function) const {
    executor_->post([call = std::move(function)]() mutable { std::move(call)(); });
  }

  /// Where Asio keeps the services that its strands and timers need.
  static asio::execution_context& query(asio::execution::context_t /*property*/) noexcept {
    return asio::query(asio::system_executor(), asio::execution::context);
  }
  static constexpr auto query(asio::execution::blocking_t /*property*/) noexcept {
    return asio::execution::blocking.never;
  }

  friend bool operator==(const AsioExecutor&, const AsioExecutor&) noexcept = default;

 private:
  Executor* executor_;
};

/// Asio's coroutines await only Asio's operations, so this is one: `co_await async_wait(task,
/// asio::use_awaitable)`. It completes, as void(), once the task and all of its chain have ended.
/// Then call task.get().
template <class CompletionToken>
auto async_wait(const detail::TaskHandle& task, CompletionToken&& token) {
  const auto initiate = [](auto handler, const detail::TaskHandle& awaited) {
    auto executor = asio::prefer(asio::get_associated_executor(handler),
                                 asio::execution::outstanding_work.tracked);
    detail::call_after(awaited, [awaited, executor, handler = std::move(handler)]() mutable {
      asio::dispatch(executor, std::move(handler));
    });
  };
  return asio::async_initiate<CompletionToken, void()>(initiate, token, task);
}

#ifndef _WIN32  // There, use Dispatcher::on_ready with asio::post.

/// Until it is closed, an Asio io_context runs this thread's replies, and has work for them. Only
/// this thread may run the context. Either of the two may be destroyed first. Replies that are left
/// stay queued.
class AsioAdapter {
 public:
  /// Throws std::system_error.
  explicit AsioAdapter(asio::io_context& context) {
    const auto watcher = std::make_shared<Watcher>(context);
    watcher_ = watcher;
    watch(watcher);
  }
  AsioAdapter(const AsioAdapter&) = delete;
  AsioAdapter& operator=(const AsioAdapter&) = delete;
  ~AsioAdapter() { close(); }

  /// Lets run() return. A reply may call it, or destroy the adapter.
  void close() noexcept {
    if (const auto watcher = watcher_.lock()) watcher->stop();
  }

 private:
  struct Watcher {
    explicit Watcher(asio::io_context& context) : descriptor(context, replies.fd()) {}
    ~Watcher() { stop(); }
    // Cancels the wait, and leaves the closing to `replies`.
    void stop() { descriptor.release(); }

    detail::LoopDescriptor replies;
    asio::posix::stream_descriptor descriptor;
  };

  // The pending handler owns the watcher, which so goes with the context at the latest.
  static void watch(const std::shared_ptr<Watcher>& watcher) {
    watcher->descriptor.async_wait(asio::posix::descriptor_base::wait_read,
                                   [watcher](const asio::error_code& error) {
                                     if (error || !watcher->descriptor.is_open()) return;
                                     watch(watcher);  // First, for a reply that runs the context.
                                     watcher->replies.pump();
                                   });
  }

  std::weak_ptr<Watcher> watcher_;
};

#endif

}  // namespace spool

namespace asio {

/// Asio's own overloads need a copyable executor, or a class that is derived from its context.
template <class CompletionToken>
auto post(spool::Executor& executor, CompletionToken&& token) {
  return asio::post(spool::AsioExecutor(executor), std::forward<CompletionToken>(token));
}

}  // namespace asio
