#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include <spool/detail/admission.hpp>

#include "core/callback/arming.hpp"
#include "core/executor/ending.hpp"
#include "core/executor/executor_core.hpp"
#include "core/task/task_driver.hpp"

namespace spool::detail {

/// A later link's hold on an earlier one. All such holds on a task share one pin, since many pins
/// would look like a handle, and keep the chain from cancelling it.
class UpstreamPin {
 public:
  UpstreamPin() noexcept = default;
  explicit UpstreamPin(TaskBase& task) noexcept;
  UpstreamPin(UpstreamPin&& other) noexcept : task_(std::exchange(other.task_, nullptr)) {}
  UpstreamPin& operator=(UpstreamPin other) noexcept {
    std::swap(task_, other.task_);
    return *this;
  }
  ~UpstreamPin();

  TaskBase* get() const noexcept { return task_; }
  /// Whether it holds a task that nothing else does.
  bool is_last() const noexcept;

 private:
  TaskBase* task_ = nullptr;
};

/// The one mechanism under then, finally, the joins, coroutines and strands: it runs a composed
/// task's steps, each in its place, once what the step before awaited has come.
///
/// `holds_` counts what the next step waits for: the step before it, each awaited task, an armed
/// source. Whoever drops the last hold owns the driver, and schedules that step. So steps never
/// overlap, each sees what came before, and no step is scheduled twice.
///
/// The task is counted in its home executor from acceptance to its end. So a step needs no room, is
/// never refused, and keeps the workers from exiting.
class Driver : public TaskDriver, public Runnable {
 public:
  /// `followed` is a continuation's source, which the task's body holds.
  Driver(TaskBase& its_task, Role its_role, Ref<ExecutorCore> home, Place place,
         TaskBase* followed = nullptr) noexcept;
  ~Driver() override;

  /// Gives a new task its driver, and has the executor accept it. The caller must then drop the
  /// first hold. `lane` counts if the options name no priority but the default. If it is empty,
  /// a continuation takes that of its source, which must have the same executor.
  template <class Made, class... Args>
  static Made& start(Unstarted unstarted, Admission admission, const TaskOptions& options,
                     std::optional<Lane> lane, Args&&... args) {
    UnstartedGuard guard(&unstarted.task);
    auto* driver = new Made(unstarted.task, std::forward<Args>(args)...);
    unstarted.stepper.reset(driver);
    driver->accept(std::move(guard), admission, options, lane);
    return *driver;
  }
  static Driver& of(Stepper& stepper) noexcept { return static_cast<Driver&>(stepper); }

  /// The caller holds a share of the task, or is its step.
  void drop_hold(const ExecutorCore* idle_on = nullptr) noexcept;
  /// For a continuation that has just been accepted.
  void follow(TaskBase* source, bool only_after_success) noexcept;
  /// Makes the caller the one to end a task that has not started.
  [[nodiscard]] bool claim() noexcept;

  /// Runs the next step on this thread, which need not be a worker.
  void run_here() noexcept;
  /// For the driver's owner, when the next step cannot run in its place. Cancels the task, which
  /// goes on at home if it has started.
  void lose_place(std::string_view why) noexcept;
  ExecutorCore& home() const noexcept { return *home_; }
  /// For the driver's owner.
  const Place& place() const noexcept { return place_; }
  /// The strand that the task was started on, if any.
  const Ref<StrandState>& first_strand() const noexcept { return first_strand_; }

  struct DeleteUnstarted {
    void operator()(TaskBase* task) const noexcept { task->destroy(); }
  };
  using UnstartedGuard = std::unique_ptr<TaskBase, DeleteUnstarted>;

 protected:
  enum class Begin { run, cancel, too_late };

  void on_cancel(Canceller& canceller) noexcept override;
  void on_source_ended(const Dependency& dependency, TaskState outcome,
                       const ExecutorCore* idle_on) noexcept override;
  void run(Worker& worker, Section& section) noexcept override SPOOL_REQUIRES(executor_lock);

  /// Under the home executor's lock, before any step. With `cancel` it has claimed the task.
  Begin begin(Section& section) noexcept SPOOL_REQUIRES(executor_lock);
  /// Under the lock of step_executor(). Unless `wake`, the caller is a worker that will look there.
  void enqueue(Wakeups& wakeups, bool wake) noexcept SPOOL_REQUIRES(executor_lock);
  /// Under the home executor's lock. Does nothing if the step is not queued there.
  void dequeue() noexcept SPOOL_REQUIRES(executor_lock);
  /// For a worker of the home executor that has run the last step. The task may then be gone.
  void end_on(Worker& worker, Section& section, Ending& ending) noexcept
      SPOOL_REQUIRES(executor_lock);

  void add_holds(std::size_t count) noexcept { holds_.fetch_add(count, std::memory_order_relaxed); }
  /// Stops awaiting tasks, for good.
  void detach_sources() noexcept;
  /// The task of `dependency` has ended. If an earlier link of its chain has not, the dependency
  /// and its hold go on to that link, and this returns true.
  [[nodiscard]] bool await_upstream(Dependency& dependency) noexcept;
  /// Cancels the tasks that it still awaits.
  void cancel_sources(WaitGraph& graph, const Cancellation& cancellation,
                      Canceller& canceller) noexcept SPOOL_REQUIRES(graph_lock);
  /// For an await or a join that cancels this task. Adds the sources that the cancellation goes on
  /// to, and says whether the task is cancelled too.
  virtual bool pass_cancel_on(WaitGraph& graph, std::vector<TaskBase*>& next) noexcept
      SPOOL_REQUIRES(graph_lock);

  /// Why a finally or a when_any waits for the whole chain of a source, as an await does.
  enum class Unwinding : std::uint8_t { no, for_await, for_shutdown };
  Unwinding unwinding_ SPOOL_GUARDED_BY(graph_lock) = Unwinding::no;
  /// The next step is short, and runs on the thread that drops the last hold.
  bool runs_inline_ = false;
  bool detached_ SPOOL_GUARDED_BY(graph_lock) = false;

 private:
  friend class Stepper;
  friend class StepHold;
  friend TaskBase* unfinished_link(const TaskBase& ended) noexcept;
  class EarlierLinks;
  class SourceWait;
  enum class Next { ended, waits, ready };

  void accept(UnstartedGuard guard, Admission admission, const TaskOptions& options,
              std::optional<Lane> lane);
  bool queue_after(const Dependency& dependency, Wakeups& wakeups, bool wake) noexcept final
      SPOOL_REQUIRES(graph_lock, executor_lock);
  void withdraw() noexcept final;
  void cancel_upstream(const Cancellation& cancellation, Canceller& canceller) noexcept final
      SPOOL_REQUIRES(graph_lock);
  /// How an await or a join cancels a task.
  static void cancel_awaited(WaitGraph& graph, TaskBase& awaited, const Cancellation& cancellation,
                             Canceller& canceller) noexcept SPOOL_REQUIRES(graph_lock);
  /// Cancels unfinished_link(ended), if only its chain holds it.
  static void cancel_earlier_link(const TaskBase& ended, Canceller& canceller) noexcept;
  TaskBase* earlier_link(bool cancel) noexcept final;
  void leave_chain_behind() noexcept final;
  static void follow_earlier_links(const Dependency& links) noexcept;
  bool outlasts_shutdown() noexcept final SPOOL_REQUIRES(graph_lock);
  void on_priority_changed() noexcept final;
  void on_withdrawn() noexcept final;
  bool help(Worker& worker) noexcept final;

  ExecutorCore& step_executor() const noexcept {
    return place_.executor ? *place_.executor : *home_;
  }
  void schedule(const ExecutorCore* idle_on) noexcept;
  Next step(Worker* worker) noexcept;
  void run_guarded_body();
  void end_here() noexcept;
  /// False if the place's executor has finished. The caller has put its strand in `needed_strand`.
  bool set_place(const Place& place) noexcept;
  void await_source(WaitSource source, const Deadline& deadline);
  void await_end_of(TaskBase& awaited, const Deadline& deadline);
  /// Before the step that follows an until(task). True if it has gone on to an earlier link.
  bool await_earlier_link() noexcept;
  void stop_watching_task() noexcept;
  /// Reports a coroutine that seems to swallow its cancellation in a loop.
  void note_await_after_cancel() noexcept;
  /// After the last step, once the coroutine's variables are gone.
  void report_task_left_running() noexcept;
  /// Ends an await_source(). Unless `consume`, it gives back what the wait took.
  std::optional<WaitResult> finish_source_wait(bool consume) noexcept;
  /// Before a continuation's body can let go of its source.
  void keep_upstream() noexcept;
  /// Lets go of `upstream_`, and of a long row of those behind it, without recursion.
  void release_upstream() noexcept;
  bool cancels_sources() const noexcept SPOOL_REQUIRES(graph_lock) {
    return !shielded_ || role == Role::all;
  }

  // The driver's owner uses these: see `holds_`.
  bool suspended_ = false;
  bool lost_place_ = false;
  bool awaits_source_ = false;
  bool watches_task_ = false;  // `awaited_` is a passive dependency.
  bool only_after_success_ = false;
  TaskState outcome_ = TaskState::succeeded;
  int awaits_after_cancel_ = 0;

  bool shielded_ SPOOL_GUARDED_BY(graph_lock) = true;

  std::atomic<std::size_t> holds_{1};
  const Ref<ExecutorCore> home_;
  Place place_;
  const Ref<StrandState> first_strand_;
  Dependency awaited_;
  TaskBase* followed_;                        // Until keep_upstream().
  UpstreamPin upstream_;                      // See unfinished_link(). Fixed before the task ends.
  std::atomic<TaskBase*> shortcut_{nullptr};  // A link further up. All links up to it have ended.
  std::unique_ptr<Visitor> visit_;            // While the place is another executor.
  std::unique_ptr<SourceWait> source_wait_;   // Set once, under the graph's lock.
};

}  // namespace spool::detail
