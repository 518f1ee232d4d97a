#pragma once

#include <type_traits>
#include <utility>

#include <spool/detail/callback.hpp>
#include <spool/detail/compose/coroutine_node.hpp>
#include <spool/detail/stepper.hpp>
#include <spool/task.hpp>
#include <spool/task_options.hpp>

namespace spool {

/// Runs tasks on an executor in the order given, and never two at once, even while one is blocked.
/// Each sees what the earlier ones wrote. It holds no thread. A copyable handle that any thread may
/// use, and whose destruction neither waits nor cancels.
///
/// A priority does not reorder its tasks: the strand runs at the highest one among them. Waiting,
/// from one of its tasks, for a later one throws DeadlockError.
class Strand {
 public:
  explicit Strand(const Executor& executor);
  // Moving copies, so that a strand is never empty.
  Strand(const Strand&) noexcept = default;
  Strand& operator=(const Strand&) noexcept = default;

  /// As on an Executor, whose capacity it uses. Throws QueueFull or ShutDown.
  template <detail::Body F>
  Task<detail::ResultOf<F>> submit(F&& body, const TaskOptions& options = TaskOptions(),
                                   detail::NotInAwaitIf<F> = {}) const {
    return start(std::forward<F>(body), detail::NoReply{}, options);
  }
  template <detail::Body F, detail::ReplyTo<F> R>
  Task<detail::ResultOf<F>> submit(F&& body, R&& reply, const TaskOptions& options = TaskOptions(),
                                   detail::NotInAwaitIf<F, R> = {}) const {
    return start(std::forward<F>(body), std::forward<R>(reply), options);
  }

  /// Runs a coroutine's steps on the strand. Its other tasks may run while that is suspended.
  template <class C>
  Task<detail::SpawnResult<C>> spawn(C&& coroutine, const TaskOptions& options = TaskOptions(),
                                     detail::NotInAwaitIf<C> = {}) const {
    return detail::spawn(*this, std::forward<C>(coroutine), detail::NoReply{}, options);
  }
  template <class C, detail::CallableWith<Task<detail::SpawnResult<C>>&> R>
  Task<detail::SpawnResult<C>> spawn(C&& coroutine, R&& reply,
                                     const TaskOptions& options = TaskOptions(),
                                     detail::NotInAwaitIf<C, R> = {}) const {
    return detail::spawn(*this, std::forward<C>(coroutine), std::forward<R>(reply), options);
  }

  template <detail::Body F>
  void post(F&& body, PostOptions options = {}) const {
    enqueue(detail::to_post(std::forward<F>(body), [this] { return shutdown_token(); }),
            options.priority);
  }

  friend bool operator==(const Strand&, const Strand&) = default;

 private:
  friend struct detail::Access;

  template <class F, class R>
  Task<detail::ResultOf<F>> start(F&& body, R&& reply, const TaskOptions& options) const {
    using Node = detail::TaskNode<std::decay_t<F>, std::decay_t<R>, detail::ComposedNode>;
    const detail::Place place(*this);
    return (new Node(std::forward<F>(body), std::forward<R>(reply)))
        ->start(detail::start_steps, place, options);
  }

  void enqueue(detail::Callback<>&& body, Priority priority) const;
  CancelToken shutdown_token() const;

  detail::Ref<detail::StrandState> state_;
};

}  // namespace spool
