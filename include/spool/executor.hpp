#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>

#include <spool/detail/admission.hpp>
#include <spool/detail/callback.hpp>
#include <spool/detail/compose/bulk_node.hpp>
#include <spool/detail/compose/continuation.hpp>
#include <spool/detail/compose/coroutine_node.hpp>
#include <spool/detail/task_node.hpp>
#include <spool/environment.hpp>
#include <spool/errors.hpp>
#include <spool/executor_options.hpp>
#include <spool/task.hpp>
#include <spool/task_options.hpp>

namespace spool {

/// One consistent reading of an executor's counts.
struct ExecutorStats {
  /// Tasks and callbacks that wait for a worker.
  int queued = 0;
  /// Those that have one, blocked or held for a `synchronize` reply included.
  int running = 0;
  /// Workers in a wait or a BlockingScope.
  int blocked = 0;
  int replies_pending = 0;
  /// Totals of submitted and posted tasks, since the executor was made.
  std::int64_t rejected = 0;
  std::int64_t succeeded = 0;
  std::int64_t failed = 0;
  std::int64_t cancelled = 0;
};

/// A pool of worker threads. Any thread may call it, its own tasks and replies too: no user code
/// runs under its locks.
///
/// A body is T(), T(CancelToken) or T(std::stop_token), and may be move-only. A reply is invocable
/// with Task<T>&. An accepted task ends exactly once, with its body already destroyed, and its
/// reply then runs exactly once, whatever the ending. A refused task never calls back.
class Executor {
 public:
  Executor() : Executor(ExecutorOptions{}) {}
  /// Replies come to the calling thread unless a task says otherwise. Throws std::invalid_argument,
  /// or std::system_error if the workers cannot start.
  explicit Executor(ExecutorOptions options);
  Executor(const volatile Executor&) = delete;  // volatile, or Executor({}) would be ambiguous.
  Executor& operator=(const Executor&) = delete;
  /// shutdown(Pending::run). On one of its own workers it only refuses new tasks, and the workers
  /// finish what is left and exit. In its reply on another thread, it waits for the other tasks.
  ~Executor();

  /// Made on first use, with the default options, and never destroyed.
  static Executor& shared();

  /// Throws QueueFull or ShutDown.
  template <detail::Body F>
  Task<detail::ResultOf<F>> submit(F&& body, const TaskOptions& options = TaskOptions(),
                                   detail::NotInAwaitIf<F> = {}) {
    return accept_now(std::forward<F>(body), detail::NoReply{}, options);
  }
  template <detail::Body F, detail::ReplyTo<F> R>
  Task<detail::ResultOf<F>> submit(F&& body, R&& reply, const TaskOptions& options = TaskOptions(),
                                   detail::NotInAwaitIf<F, R> = {}) {
    return accept_now(std::forward<F>(body), std::forward<R>(reply), options);
  }

  /// Empty when full or shut down, and then the body and the reply are left unmoved.
  template <detail::Body F>
  std::optional<Task<detail::ResultOf<F>>> try_submit(F&& body,
                                                      const TaskOptions& options = TaskOptions(),
                                                      detail::NotInAwaitIf<F> = {}) {
    return accept(detail::Admission::or_refuse, std::forward<F>(body), detail::NoReply{}, options);
  }
  template <detail::Body F, detail::ReplyTo<F> R>
  std::optional<Task<detail::ResultOf<F>>> try_submit(F&& body, R&& reply,
                                                      const TaskOptions& options = TaskOptions(),
                                                      detail::NotInAwaitIf<F, R> = {}) {
    return accept(detail::Admission::or_refuse, std::forward<F>(body), std::forward<R>(reply),
                  options);
  }

  /// Waits for room, or until `options.token` is cancelled, which gives a cancelled task. Throws
  /// ShutDown, also if that happens while it waits. Those that wait get room one at a time, highest
  /// priority first. A task of this executor gets it even past the capacity, if every worker is
  /// blocked and no spare can be added.
  template <detail::Body F>
  Task<detail::ResultOf<F>> submit_blocking(F&& body, const TaskOptions& options = TaskOptions(),
                                            detail::NotInAwaitIf<F> = {}) {
    return *accept(detail::Admission::blocking, std::forward<F>(body), detail::NoReply{}, options);
  }
  template <detail::Body F, detail::ReplyTo<F> R>
  Task<detail::ResultOf<F>> submit_blocking(F&& body, R&& reply,
                                            const TaskOptions& options = TaskOptions(),
                                            detail::NotInAwaitIf<F, R> = {}) {
    return *accept(detail::Admission::blocking, std::forward<F>(body), std::forward<R>(reply),
                   options);
  }

  /// The cheapest way to run something: no handle and no reply. What it throws goes to the error
  /// handler, and only shutdown cancels its token. Throws QueueFull or ShutDown.
  template <detail::Body F>
  void post(F&& body, PostOptions options = {}) {
    enqueue(detail::to_post(std::forward<F>(body), [this] { return shutdown_token(); }),
            options.priority);
  }

  /// Runs a Coroutine<T> as a task, or a function that returns one, which then lives until the end.
  /// It takes room in the queue only until it starts. Throws QueueFull or ShutDown.
  template <class C>
  Task<detail::SpawnResult<C>> spawn(C&& coroutine, const TaskOptions& options = TaskOptions(),
                                     detail::NotInAwaitIf<C> = {}) {
    return detail::spawn(*this, std::forward<C>(coroutine), detail::NoReply{}, options);
  }
  template <class C, detail::CallableWith<Task<detail::SpawnResult<C>>&> R>
  Task<detail::SpawnResult<C>> spawn(C&& coroutine, R&& reply,
                                     const TaskOptions& options = TaskOptions(),
                                     detail::NotInAwaitIf<C, R> = {}) {
    return detail::spawn(*this, std::forward<C>(coroutine), std::forward<R>(reply), options);
  }

  /// One task that calls `body` for each index below `count`, on all the workers at once. An
  /// exception or a cancel stops it between calls, and further exceptions go to `on_unobserved`. A
  /// CancelToken or std::stop_token may follow the index. Throws QueueFull or ShutDown.
  template <detail::BulkBody F>
  Task<void> bulk(std::size_t count, F&& body, const TaskOptions& options = TaskOptions(),
                  detail::NotInAwaitIf<F> = {}) {
    using Node = detail::BulkNode<std::decay_t<F>>;
    return (new Node(std::in_place, std::forward<F>(body)))
        ->start(detail::start_bulk, *this, count, Node::run_range, options);
  }

  /// Blocks until nothing is queued or running and every reply has run, and runs those that belong
  /// to this thread. Armed waits, timers and open promises do not count. False on time-out. Throws
  /// DeadlockError from a task, callback or reply of this executor.
  bool wait_idle(Timeout timeout = Timeout::never());

  /// Refuses new tasks, disarms the waits and timers, waits as wait_idle does, and joins the
  /// workers. Pending::cancel first ends the waiting tasks and cancels the running ones' tokens,
  /// with CancelReason::shutdown. Open promises are cancelled once nothing else can run. It may be
  /// called again. Throws DeadlockError as wait_idle does.
  void shutdown(Pending pending = Pending::run);

  ExecutorStats stats() const;
  /// How many tasks it runs at once, blocked ones aside.
  int workers() const noexcept;

  operator Environment() const { return {.executor = *this}; }

 private:
  friend struct detail::Access;

  template <class F, class R>
  static detail::TaskBase& make(F&& body, R&& reply) {
    return *new detail::TaskNode<std::decay_t<F>, std::decay_t<R>>(std::forward<F>(body),
                                                                   std::forward<R>(reply));
  }

  template <class F, class R>
  std::optional<Task<detail::ResultOf<F>>> accept(detail::Admission admission, F&& body, R&& reply,
                                                  const TaskOptions& options) {
    detail::Reservation reservation(*core_, admission, options);
    if (!reservation) return std::nullopt;
    detail::TaskBase& task = make(std::forward<F>(body), std::forward<R>(reply));
    reservation.fill(task, options);
    return detail::TaskAccess::adopt<Task<detail::ResultOf<F>>>(task);
  }

  // Most tasks need no room reserved, and so take the lock once.
  template <class F, class R>
  Task<detail::ResultOf<F>> accept_now(F&& body, R&& reply, const TaskOptions& options) {
    if (bounded_ || !detail::is_plain(options)) {
      return *accept(detail::Admission::or_throw, std::forward<F>(body), std::forward<R>(reply),
                     options);
    }
    detail::TaskBase& task = make(std::forward<F>(body), std::forward<R>(reply));
    enqueue(task, options.priority);
    return detail::TaskAccess::adopt<Task<detail::ResultOf<F>>>(task);
  }

  /// If this throws, it has deleted the task.
  void enqueue(detail::TaskBase& task, Priority priority);
  void enqueue(detail::Callback<>&& body, Priority priority);
  CancelToken shutdown_token() const;

  bool bounded_;
  detail::ExecutorCore* core_;  // One reference.
};

}  // namespace spool
