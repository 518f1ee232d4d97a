#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <type_traits>
#include <utility>  // Asio 1.22 uses std::exchange without including it.

#include <asio/execution.hpp>
#include <asio/io_context.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <asio/post.hpp>
#include <asio/system_executor.hpp>

#include <spool/detail/compose/follow_up.hpp>
#include <spool/detail/loop_descriptor.hpp>
#include <spool/executor.hpp>

namespace spool {
namespace detail {

/// Holds the handlers of async_wait for a context, which destroys them with its own.
class AsioWaits final : public asio::execution_context::service {
 public:
  static inline asio::execution_context::id id;
  explicit AsioWaits(asio::execution_context& context) : service(context) {}

  /// Returns a function that calls `complete`, unless the context has been shut down by then.
  Callback<> hold(Callback<> complete) {
    const std::lock_guard lock(held_->mutex);
    const std::uint64_t key = held_->next_key++;
    held_->functions.emplace(key, std::move(complete));
    return [held = held_, key] {
      const std::lock_guard keeps_context(held->mutex);
      if (auto found = held->functions.extract(key)) found.mapped()();
    };
  }

 private:
  struct Held {
    std::recursive_mutex mutex;  // A handler's destructor may begin another wait.
    std::map<std::uint64_t, Callback<>> functions;
    std::uint64_t next_key = 0;
  };

  void shutdown() override {
    std::map<std::uint64_t, Callback<>> dropped;
    const std::lock_guard lock(held_->mutex);
    dropped.swap(held_->functions);
  }

  const std::shared_ptr<Held> held_ = std::make_shared<Held>();
};

}  // namespace detail

/// An Executor as Asio sees one, for asio::post, bind_executor, make_strand and co_spawn. It is
/// copyable, and may outlive the Executor. Asio cannot take a refusal, so its functions need no
/// room in the queue, and run during shutdown(Pending::run). After that they are destroyed unrun.
class AsioExecutor {
 public:
  explicit AsioExecutor(Executor& executor) : executor_(detail::Place(executor).executor) {}
  // Moving copies, since Asio uses an executor after it has moved from it.
  AsioExecutor(const AsioExecutor&) noexcept = default;
  AsioExecutor& operator=(const AsioExecutor&) noexcept = default;

  template <class F>
  void execute(F function) const {
    detail::post_follow_up(executor_,
                           [call = std::move(function)]() mutable { std::move(call)(); });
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
  detail::Ref<detail::ExecutorCore> executor_;
};

/// Asio's coroutines await only Asio's operations, so this is one: `co_await async_wait(task,
/// asio::use_awaitable)`. It completes, as void(), once the task and all of its chain have ended.
/// Then call task.get(). If the handler's context is destroyed first, so is the handler.
template <class CompletionToken>
auto async_wait(const detail::TaskHandle& task, CompletionToken&& token) {
  const auto initiate = [](auto handler, const detail::TaskHandle& awaited) {
    auto executor = asio::prefer(asio::get_associated_executor(handler),
                                 asio::execution::outstanding_work.tracked);
    if constexpr (std::is_same_v<decltype(executor), asio::system_executor>) {
      detail::call_after(
          awaited, [awaited, handler = std::move(handler)]() mutable { std::move(handler)(); });
    } else {
      asio::execution_context& context = asio::query(executor, asio::execution::context);
      auto complete = asio::use_service<detail::AsioWaits>(context).hold(
          [executor, handler = std::move(handler)]() mutable {
            asio::post(executor, std::move(handler));
          });
      detail::call_after(awaited,
                         [awaited, complete = std::move(complete)]() mutable { complete(); });
    }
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
