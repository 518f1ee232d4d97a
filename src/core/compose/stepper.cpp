// What a composed task's body can ask of its driver.

#include <spool/detail/stepper.hpp>

#include "core/compose/driver.hpp"
#include "core/compose/source_wait.hpp"
#include "core/compose/strand_state.hpp"
#include "core/executor/stall.hpp"
#include "core/executor/task_control.hpp"
#include "core/task/wait_graph.hpp"

namespace spool::detail {

void Stepper::await_task(const TaskHandle& task, bool shielded) {
  Driver& driver = Driver::of(*this);
  TaskBase& source = TaskAccess::checked(task);
  Canceller canceller;
  bool pending = false;
  if (!shielded && cancellation_of(driver.task) != nullptr &&
      source.phase.state() != TaskState::succeeded)
    driver.note_await_after_cancel();
  {
    WaitGraph graph;
    graph.refuse_cycle(driver, source);
    driver.awaited_.link = &source;
    driver.awaited_.upstream = false;
    driver.add_holds(1);
    pending = graph.add(driver.awaited_, source);
    driver.shielded_ = shielded;
    driver.suspended_ = true;
    const Cancellation* cancellation = cancellation_of(driver.task);
    if (cancellation != nullptr && !shielded)
      driver.cancel_sources(graph, *cancellation, canceller);
  }
  if (!canceller.empty()) canceller.run();
  if (!pending && !driver.await_upstream(driver.awaited_)) driver.drop_hold();
}

void Driver::note_await_after_cancel() noexcept {
  constexpr int too_many = 1000;  // Awaits. More than a clean-up makes.
  if (awaits_after_cancel_ == too_many || ++awaits_after_cancel_ < too_many) return;
  report_stall(
      home_->options(),
      {.task = name_of(task),
       .message = describe_task(name_of(task)) + " was cancelled, and has begun " +
                  std::to_string(too_many) +
                  " awaits since; if a loop in it catches std::exception, let Cancelled through"});
}

void Stepper::suspend() noexcept { Driver::of(*this).suspended_ = true; }

StepHold::StepHold(Stepper& stepper, bool& released) noexcept
    : task_(Driver::of(stepper).task), released_(&released) {
  Driver::of(stepper).add_holds(1);
}

StepHold::~StepHold() {
  if (!task_) return;
  *released_ = true;
  Driver::of(*task_.get()->stepper()).drop_hold();
}

void Driver::await_source(WaitSource source, const Deadline& deadline) {
  if (!source_wait_) {
    auto made = std::make_unique<SourceWait>(*this);
    const WaitGraph graph;
    source_wait_ = std::move(made);
  }
  if (const Cancellation* cancellation = cancellation_of(task)) {
    note_await_after_cancel();
    throw Cancelled(*cancellation);
  }
  SourceWait& wait = *source_wait_;
  wait.result.reset();
  wait.chain = nullptr;
  if (source.is_descriptor || !deadline.is_never()) Reactor::get();  // It may throw.
  add_holds(1);
  try {
    Wakeups wakeups;
    wait.attach(std::move(source), deadline, wakeups);
  } catch (...) {
    // If cancellation has won meanwhile, its thread drops the hold, and the coroutine hears of
    // that.
    if (wait.try_disarm()) {
      wait.detach();
      drop_hold();
      throw;
    }
  }
  suspended_ = true;
  awaits_source_ = true;
  awaits_signal.store(deadline.is_never() && !watches_task_, std::memory_order_relaxed);
  awaits_time.store(!deadline.is_never(), std::memory_order_relaxed);
  bool interrupted = false;
  {
    const WaitGraph graph;  // See on_cancel().
    interrupted = cancellation_of(task) != nullptr && wait.try_disarm();
  }
  if (interrupted) drop_hold();
}

void Stepper::await_source(const Event& event, Timeout timeout) {
  Driver::of(*this).await_source(WaitSource::of(event), Deadline(timeout));
}

void Stepper::await_source(const Semaphore& semaphore, Timeout timeout) {
  Driver::of(*this).await_source(WaitSource::of(semaphore), Deadline(timeout));
}

void Stepper::await_source(const CancelToken& token, Timeout timeout) {
  Driver::of(*this).await_source(WaitSource::of(token), Deadline(timeout));
}

void Stepper::await_source(const TaskHandle& task, Timeout timeout) {
  Driver::of(*this).await_end_of(TaskAccess::checked(task), Deadline(timeout));
}

void Driver::await_end_of(TaskBase& awaited, const Deadline& deadline) {
  WaitSource source{.signal = settled_signal(awaited, TaskLife::Watcher::wait)};
  if (deadline.is_never() && cancellation_of(task) == nullptr) {
    WaitGraph graph;
    graph.refuse_cycle(*this, awaited);
    watches_task_ = graph.add(awaited_, awaited, true);
    shielded_ = true;
  }
  try {
    await_source(std::move(source), deadline);
  } catch (...) {
    stop_watching_task();
    if (source_wait_ && cancellation_of(task) != nullptr) source_wait_->left = TaskPin(awaited);
    throw;
  }
  source_wait_->chain = &awaited;
  source_wait_->chain_deadline = deadline;
}

bool Driver::await_earlier_link() noexcept {
  SourceWait& wait = *source_wait_;
  TaskBase* const chain = wait.chain;
  if (chain == nullptr || wait.result != WaitResult::signalled || lost_place_) return false;
  TaskDriver* const ended = TaskDriver::of(*chain);
  TaskBase* const link = ended != nullptr ? ended->earlier_link(true) : nullptr;
  if (link == nullptr) return false;
  finish_source_wait(true);
  try {
    await_end_of(*link, Deadline(wait.chain_deadline));
    wait.chain = chain;
    return true;
  } catch (...) {
    // The link waits for this task, or this task has been cancelled.
    wait.result =
        cancellation_of(task) == nullptr ? std::optional(WaitResult::signalled) : std::nullopt;
    return false;
  }
}

void Stepper::await_source(SystemSource source, Timeout timeout) {
  Driver::of(*this).await_source(WaitSource::of(source), Deadline(timeout));
}

void Driver::stop_watching_task() noexcept {
  if (!std::exchange(watches_task_, false)) return;
  WaitGraph graph;
  graph.remove(awaited_);
}

std::optional<WaitResult> Driver::finish_source_wait(bool consume) noexcept {
  awaits_source_ = false;
  awaits_signal.store(false, std::memory_order_relaxed);
  awaits_time.store(false, std::memory_order_relaxed);
  stop_watching_task();
  const WaitSource source = source_wait_->detach();
  if (!source_wait_->result && source_wait_->chain != nullptr)
    source_wait_->left = TaskPin(*source_wait_->chain);
  if (!consume && source_wait_->result == WaitResult::signalled) {
    if (const Ref<Consumable> taken = source.consumable()) taken->give_back();
  }
  return source_wait_->result;
}

// Had the task another handle, it would be someone else's, and unlikely to use this frame.
void Driver::report_task_left_running() noexcept {
  const TaskPin left = std::move(source_wait_->left);
  if (!left || is_promise(*left.get())) return;
  if (left.get()->phase.has_ended() || left.get()->life.handles() > 0) return;
  report_stall(
      home_->options(),
      {.task = name_of(*left.get()),
       .message = describe_task(name_of(task)) + " was cancelled in until(), and has left " +
                  describe_task(name_of(*left.get())) +
                  " unfinished, with no handle; if that uses the coroutine's variables, await it "
                  "with co_await or shield(), which wait for it"});
}

WaitResult Stepper::source_result() {
  Driver& driver = Driver::of(*this);
  const std::optional<WaitResult> result = driver.finish_source_wait(!driver.lost_place_);
  check_place();
  if (!result) throw Cancelled(*cancellation_of(driver.task));
  return *result;
}

void Stepper::move_to(const Place& place) {
  Driver& driver = Driver::of(*this);
  if (place.strand && place.strand != driver.place_.strand) {
    const WaitGraph graph;
    graph.refuse_strand(driver, place.strand.get());
    driver.needed_strand = place.strand.get();
  }
  driver.suspended_ = true;
  if (driver.set_place(place)) return;
  TaskAccess::share<TaskHandle>(driver.task)
      .cancel(CancelReason::shutdown, "the executor to resume on has been shut down");
  driver.lost_place_ = true;
  driver.set_place({});
  const WaitGraph graph;
  driver.needed_strand = nullptr;
}

void Stepper::run_next_step_inline() {
  Driver& driver = Driver::of(*this);
  driver.runs_inline_ = true;
  driver.set_place({});
}

bool Stepper::leave_for_reply(const TaskHandle& source) {
  Driver& driver = Driver::of(*this);
  const TaskBase& ended = *TaskAccess::task(source);
  if (!driver.runs_inline_ || !ended.is(TaskBase::has_reply) || ended.replied.load()) return false;
  if (driver.home().slots() == 0) {
    Place with_workers;
    with_workers.executor = ExecutorCore::of(ended);
    driver.set_place(with_workers);
  }
  driver.runs_inline_ = false;
  driver.suspended_ = true;
  return true;
}

void Stepper::check_place() {
  Driver& driver = Driver::of(*this);
  if (std::exchange(driver.lost_place_, false)) throw Cancelled(*cancellation_of(driver.task));
}

bool Stepper::forward_failure(const TaskHandle& source) {
  Driver& driver = Driver::of(*this);
  const TaskBase& ended = *TaskAccess::task(source);
  const TaskState outcome = ended.phase.state();
  if (outcome == TaskState::succeeded) return false;
  std::exception_ptr error = extras_if_any(ended)->error.observe();
  if (!error) error = std::make_exception_ptr(Cancelled(why_cancelled(ended)));
  StoredError& own = extras_of(driver.task).error;
  outcome == TaskState::failed ? store_failure(driver.task, own, std::move(error))
                               : own.set_cancellation(std::move(error));
  driver.outcome_ = outcome;
  return true;
}

CancelToken Stepper::token() { return Driver::of(*this).task.token(); }

}  // namespace spool::detail
