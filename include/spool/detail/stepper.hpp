#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>

#include <spool/detail/ref.hpp>
#include <spool/detail/task_node.hpp>
#include <spool/task_options.hpp>
#include <spool/wait.hpp>

// A composed task is one whose body runs in steps, and holds no thread between them: a
// continuation, a join, a coroutine, a strand's task, a bulk or a promise.

namespace spool {

class Strand;

namespace detail {

class StrandState;

/// Where a step runs. It converts from an Executor, a Strand or a Dispatcher. An empty one stands
/// for the task's own executor.
class Place {
 public:
  Place() noexcept = default;
  Place(const Executor& its_executor);
  Place(const Strand& its_strand);
  Place(const Dispatcher& dispatcher);

  Ref<ExecutorCore> executor;  ///< A strand's too.
  Ref<StrandState> strand;
  Ref<ThreadState> thread;
};

/// What the body of a composed task can ask for. If a step suspends, the body is called again
/// later. Otherwise its return ends the task.
class Stepper {
 public:
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;
  virtual ~Stepper() = default;

  /// Suspends until a task and all of its chain have ended, and passes cancellation on to it unless
  /// it is shielded. Throws DeadlockError.
  void await_task(const TaskHandle& task, bool shielded);
  /// Suspends until the source is signalled, the time is up or this task is cancelled.
  void await_source(const Event& event, Timeout timeout);
  void await_source(const Semaphore& semaphore, Timeout timeout);
  void await_source(const CancelToken& token, Timeout timeout);
  void await_source(const TaskHandle& task, Timeout timeout);
  void await_source(SystemSource source, Timeout timeout);
  /// Suspends until no StepHold is left.
  void suspend() noexcept;
  /// After await_source(). Throws Cancelled.
  WaitResult source_result();
  /// Suspends, and runs the following steps in that place.
  void move_to(const Place& place);
  /// Lets the following step, which must be short, run on whichever thread makes it ready.
  void run_next_step_inline();
  /// For an inline step that is to take() a result that cannot be copied. If that would wait for
  /// the source's reply, it suspends, so that a worker repeats the step, and returns true.
  bool leave_for_reply(const TaskHandle& source);
  /// After a suspension: throws Cancelled if the place has gone.
  void check_place();

  /// If an ended task has failed or been cancelled, makes this task end likewise and returns true.
  bool forward_failure(const TaskHandle& source);
  /// For a join: the first input to fail, or for when_any to end. Past the last if there is none.
  std::size_t deciding_input() const noexcept;
  CancelToken token();

 protected:
  Stepper() noexcept = default;
};

/// Made in a step, it keeps the next one from running. Any thread may destroy it.
class StepHold {
 public:
  /// It sets `released` just before it lets go.
  StepHold(Stepper& stepper, bool& released) noexcept;
  StepHold(StepHold&&) noexcept = default;
  ~StepHold();

 private:
  TaskPin task_;
  bool* released_;
};

/// A continuation that is cancelled ends before its source does. This gives the nearest such
/// earlier link of an ended task that has not ended itself, or null.
TaskBase* unfinished_link(const TaskBase& ended) noexcept;

inline bool chain_has_ended(const TaskBase& task) noexcept {
  return task.life.settled() && (!task.is(TaskBase::composed) || unfinished_link(task) == nullptr);
}

/// A composed task that has yet to be started.
struct Unstarted {
  TaskBase& task;
  std::unique_ptr<Stepper>& stepper;
};

// Each of these starts a composed task. If one throws, it has deleted the task.

/// Its first step is queued at once, and is charged to the executor's capacity.
void start_steps(Unstarted unstarted, const Place& place, const TaskOptions& options);
/// From a step of `parent`, whose place, priority and reply_while it gets. It needs no room.
void start_beside(Unstarted unstarted, Stepper& parent);
/// Its first step runs when `source` has ended.
void start_continuation(Unstarted unstarted, const TaskHandle& source, bool only_after_success,
                        const Place& place, const TaskOptions& options);
/// The step of `all` and `any` must be short, since it runs on the thread that makes it ready.
enum class Join { all, any, all_then_worker };
void start_join(Unstarted unstarted, Join join, std::span<const TaskHandle* const> inputs);
/// Calls the body for the indices from `begin`, and returns the first that it did not call.
using BulkRange = std::size_t (*)(TaskBase& task, std::size_t begin, std::size_t end,
                                  const std::atomic<bool>& stop);
void start_bulk(Unstarted unstarted, const Executor& executor, std::size_t count, BulkRange range,
                const TaskOptions& options);
void start_promise(Unstarted unstarted, const Executor& executor, const TaskOptions& options);

template <class T, class Reply = NoReply>
class ComposedNode : public TaskWithReply<T, Reply> {
 public:
  ComposedNode() noexcept : TaskWithReply<T, Reply>(std::in_place, NoReply{}) {}
  template <class R>
  ComposedNode(std::in_place_t, R&& reply)
      : TaskWithReply<T, Reply>(std::in_place, std::forward<R>(reply)) {}

  /// Calls one of the functions above on this new node, and returns its first handle.
  template <class Start, class... Args>
  Task<T> start(Start start_function, Args&&... args) {
    start_function(Unstarted{*this, stepper_}, std::forward<Args>(args)...);
    return TaskAccess::adopt<Task<T>>(*this);
  }

  Stepper* stepper() const noexcept final { return stepper_.get(); }

 protected:
  template <class F>
  void set_result_from(F&& compute) {
    if constexpr (std::is_void_v<T>) {
      compute();
    } else {
      this->result.emplace(compute());
    }
  }

 private:
  std::unique_ptr<Stepper> stepper_;
};

}  // namespace detail
}  // namespace spool
