#include "core/compose/driver.hpp"

#include <optional>
#include <vector>

#include "core/compose/dispatcher_step.hpp"
#include "core/compose/source_wait.hpp"
#include "core/compose/strand_state.hpp"
#include "core/executor/ending.hpp"
#include "core/executor/task_control.hpp"
#include "core/task/wait_graph.hpp"

namespace spool::detail {
namespace {

/// Inline steps can make each other ready. Beyond this depth they go through the queue instead.
constexpr int deepest_inline = 16;
thread_local int inline_depth = 0;

/// For an executor with no threads. The deepest call stands in for its queue.
void run_without_worker(Driver& driver) noexcept {
  static thread_local std::vector<TaskPin>* enclosing = nullptr;
  if (inline_depth >= deepest_inline && enclosing != nullptr) {
    enclosing->emplace_back(driver.task);
    return;
  }
  std::vector<TaskPin> ready;
  ready.emplace_back(driver.task);
  std::vector<TaskPin>* const outer = std::exchange(enclosing, &ready);
  ++inline_depth;
  while (!ready.empty()) {
    const TaskPin task = std::move(ready.back());
    ready.pop_back();
    Driver::of(*task.get()->stepper()).run_here();
  }
  --inline_depth;
  enclosing = outer;
}

}  // namespace

Driver::Driver(TaskBase& its_task, Role its_role, Ref<ExecutorCore> home, Place place,
               TaskBase* followed) noexcept
    : TaskDriver(its_task, its_role),
      home_(std::move(home)),
      place_(std::move(place)),
      first_strand_(place_.strand),
      followed_(followed) {
  SPOOL_ASSERT(!place_.executor || place_.executor == home_);
  awaited_.dependent = this;
  sources = {&awaited_, 1};
  needed_strand = place_.strand.get();
}

Driver::~Driver() {
  SPOOL_ASSERT(!visit_);
  release_upstream();
}

void Driver::accept(UnstartedGuard guard, Admission admission, const TaskOptions& options,
                    std::optional<Lane> lane) {
  task.traits |= TaskBase::composed;
  if (options.priority != Priority::normal) lane = lane_for(options.priority);
  if (admission == Admission::uncharged && is_plain(options)) {
    home_->check();
    task.lane = lane.value_or(0);
    home_->submit_uncharged(task, lane ? task : *followed_);
    return static_cast<void>(guard.release());
  }
  Reservation reservation(*home_, admission, options);
  reservation.set_lane(lane ? *lane : home_->lane_of(*followed_));
  reservation.fill(*guard.release(), options);
}

// Once the task is withdrawn, nothing holds the source.
void Driver::follow(TaskBase* source, bool only_after_success) noexcept {
  only_after_success_ = only_after_success;
  TaskState outcome{};
  {
    WaitGraph graph;
    if (role == Role::cleanup) awaited_.link = source;
    // The first hold passes to the dependency.
    if (detached_ || graph.add(awaited_, *source)) return;
    outcome = source->phase.state();
  }
  on_source_ended(awaited_, outcome, nullptr);
}

void Driver::on_source_ended(const Dependency& dependency, TaskState outcome,
                             const ExecutorCore* idle_on) noexcept {
  if (&dependency != &awaited_) return follow_earlier_links(dependency);
  if (await_upstream(awaited_)) return;
  // A skipped function needs neither its place nor a worker.
  if (only_after_success_ && outcome != TaskState::succeeded) runs_inline_ = true;
  drop_hold(idle_on);
}

// A `then` that has no `link` has yet to take its first step, and the dependency has its only hold.
bool Driver::queue_after(const Dependency& dependency, Wakeups& wakeups, bool wake) noexcept {
  if (role != Role::continuation || &dependency != &awaited_ || awaited_.link != nullptr ||
      place_.thread || awaited_.source->core != home_.get() || home_->slots() == 0) {
    return false;
  }
  enqueue(wakeups, wake);
  return true;
}

void Driver::drop_hold(const ExecutorCore* idle_on) noexcept {
  const std::size_t before = holds_.fetch_sub(1, std::memory_order_acq_rel);
  SPOOL_ASSERT(before > 0);
  if (before == 1) schedule(idle_on);
}

void Driver::schedule(const ExecutorCore* idle_on) noexcept {
  if (runs_inline_ && inline_depth < deepest_inline) {
    ++inline_depth;
    run_here();
    --inline_depth;
  } else if (place_.thread && !runs_inline_) {
    send_step(*this, *place_.thread);
  } else if (step_executor().slots() == 0) {
    run_without_worker(*this);
  } else {
    ExecutorCore& core = step_executor();
    Section section(core.lock);
    enqueue(section, idle_on != &core);
  }
}

void Driver::enqueue(Wakeups& wakeups, bool wake) noexcept {
  ExecutorCore& core = step_executor();
  StrandState* strand = runs_inline_ ? nullptr : place_.strand.get();
  if (&core == home_.get()) {
    if (task.phase.is_claimed()) return;
    queued = strand != nullptr ? Queued::on_strand : Queued::on_executor;
  }
  if (strand != nullptr) return strand->push(*this, task.lane, wakeups, wake);
  ++core.counts.steps;
  lane = task.lane;
  wake ? core.enqueue(*this, wakeups) : core.queue.push(*this);
  core.note_step(wakeups);
}

void Driver::dequeue() noexcept {
  if (queued == Queued::on_strand) {
    place_.strand->remove(*this);
  } else if (queued == Queued::on_executor) {
    home_->queue.remove(*this);
    --home_->counts.steps;
  }
  queued = Queued::no;
}

Driver::Begin Driver::begin(Section& section) noexcept {
  if (task.phase.is_claimed()) return Begin::too_late;
  if (task.phase.state() == TaskState::running) return Begin::run;
  const TaskExtras* options = options_of(task);
  // See outlasts_shutdown().
  const bool shut_down = home_->cancelling && role != Role::cleanup && role != Role::any;
  // A canceller sets flags before it withdraws tasks, and a step can get here in between.
  const bool cancelled = shut_down || cancellation_of(task) != nullptr ||
                         (options != nullptr && options->outer_token.cancelled());
  if (cancelled && can_be_withdrawn() && home_->claim(task, section)) return Begin::cancel;
  home_->start_elsewhere(task, section);
  return Begin::run;
}

Driver::Next Driver::step(Worker* worker) noexcept {
  holds_.store(1, std::memory_order_relaxed);
  suspended_ = false;
  only_after_success_ = false;
  if (followed_ != nullptr) keep_upstream();
  {
    const Frame frame(Frame::Kind::task, &task, home_.get());
    try {
      const TraceSlice slice = trace_slice("step", task);
      std::optional<Worker::Call> call;
      if (worker != nullptr) call.emplace(*worker);
      if (!awaits_source_ || !await_earlier_link()) run_guarded_body();
    } catch (...) {
      outcome_ = store_current_exception(task, extras_of(task).error);
      SPOOL_ASSERT(!suspended_);
    }
    if (!suspended_ && source_wait_) report_task_left_running();
  }
  if (suspended_) {
    return holds_.fetch_sub(1, std::memory_order_acq_rel) == 1 ? Next::ready : Next::waits;
  }
  if (visit_) set_place({});
  return Next::ended;
}

// An inline step runs none of the user's functions. A coroutine whose owner has gone is not resumed
// with an exception, since its handlers would use the owner too.
void Driver::run_guarded_body() {
  const TaskExtras* options = options_of(task);
  if (options == nullptr || !options->reply_while || !task.is(TaskBase::guarded) || runs_inline_) {
    return task.run_body();
  }
  const std::shared_ptr<const void> owner = options->reply_while->lock();
  if (owner.use_count() > 0) return task.run_body();
  if (awaits_source_) finish_source_wait(false);
  TaskAccess::share<TaskHandle>(task).cancel(CancelReason::user, "its reply_while owner has gone");
  outcome_ = TaskState::cancelled;
}

void Driver::run(Worker& worker, Section& section) noexcept {
  ExecutorCore& core = worker.core;
  const bool at_home = &core == home_.get();
  if (at_home) queued = Queued::no;
  const bool forwards = place_.thread && !runs_inline_;
  const Begin begun = at_home && !forwards ? begin(section) : Begin::run;
  SPOOL_ASSERT(begun != Begin::too_late);  // A claim takes the step out of the queue.

  // Once the step has been passed on, another thread may end the task and delete this.
  Next next = Next::waits;
  std::optional<Ending> ending;
  ++worker.running;
  const auto take_step = [&] {
    next = Next::waits;
    if (begun == Begin::cancel) return end_cancelled(task);
    const Next stepped = forwards ? Next::ready : step(&worker);
    if (stepped == Next::ready && (runs_inline_ || place_.thread || &step_executor() != &core)) {
      schedule(nullptr);
    } else if (stepped == Next::ended && !at_home) {
      end_here();
    } else {
      next = stepped;
    }
    if (next != Next::ended) return;
    const Frame frame(Frame::Kind::task, &task, &core);
    ending.emplace(task).prepare(outcome_);
  };
  do {
    section.outside(take_step);
  } while (next == Next::ready && !place_.strand && worker.would_take_step_again());
  --worker.running;
  --core.counts.steps;
  if (next == Next::ended) return end_on(worker, section, *ending);
  if (next == Next::ready) enqueue(section, !worker.is_between_jobs());
  core.notify_progress(section);
}

void Driver::end_on(Worker& worker, Section& section, Ending& ending) noexcept {
  home_->composed_tasks.remove(task);
  --home_->counts.running;
  ending.publish(section, worker.is_between_jobs() ? Ending::By::free_worker : Ending::By::other);
}

void Driver::run_here() noexcept {
  Begin begun = Begin::too_late;
  {
    Section section(home_->lock);
    begun = begin(section);
  }
  if (begun == Begin::cancel) end_cancelled(task);
  if (begun != Begin::run) return;
  const Next next = step(nullptr);
  if (next == Next::ready) schedule(nullptr);
  if (next == Next::ended) end_here();
}

void Driver::end_here() noexcept {
  const Ref<ExecutorCore> core = home_;  // The ending may delete this.
  {
    Section section(core->lock);
    const bool claimed = core->claim(task, section, true);
    SPOOL_ASSERT(claimed);
  }
  end_claimed(task, outcome_);
}

bool Driver::help(Worker& worker) noexcept {
  if (&worker.core != home_.get()) return false;
  Section section(home_->lock);
  if (queued == Queued::no || worker.running >= Worker::deepest) return false;
  if (queued == Queued::on_strand) return place_.strand->run_if_queued(worker, section);
  home_->queue.remove(*this);
  run(worker, section);
  return true;
}

bool Driver::claim() noexcept {
  Section section(home_->lock);
  if (!home_->claim(task, section)) return false;
  dequeue();
  return true;
}

void Driver::withdraw() noexcept {
  if (can_be_withdrawn() && task.phase.state() == TaskState::queued && claim()) end_cancelled(task);
}

void Driver::on_cancel(Canceller& canceller) noexcept {
  withdraw();
  if (task.phase.has_ended()) return;
  bool interrupted = false;
  {
    // A step that begins to await after this looks at the flag under the same lock.
    WaitGraph graph;
    if (cancels_sources()) cancel_sources(graph, *cancellation_of(task), canceller);
    interrupted = source_wait_ && source_wait_->try_disarm();
  }
  if (interrupted) drop_hold();
}

void Driver::cancel_sources(WaitGraph& graph, const Cancellation& cancellation,
                            Canceller& canceller) noexcept {
  for (const Dependency& dependency : sources) {
    // await_upstream() has cancelled an earlier link already, if it may be.
    if (dependency.source == nullptr || dependency.upstream) continue;
    cancel_awaited(graph, *dependency.source, cancellation, canceller);
  }
}

void Driver::on_withdrawn() noexcept {
  detach_sources();
  keep_upstream();
}

void Driver::detach_sources() noexcept {
  WaitGraph graph;
  detached_ = true;
  for (Dependency& dependency : sources) graph.remove(dependency);
}

void Driver::on_priority_changed() noexcept {
  Section section(home_->lock);
  if (queued == Queued::on_strand) place_.strand->raise_to(task.lane);
  if (queued != Queued::on_executor) return;
  home_->queue.remove(*this);
  lane = task.lane;
  home_->queue.push(*this);
}

bool Driver::set_place(const Place& place) noexcept {
  ExecutorCore* const old = place_.executor.get();
  ExecutorCore* const target = place.executor.get();
  if (target != old) {
    if (visit_) old->remove_visitor(*std::exchange(visit_, {}));
    if (target != nullptr && target != home_.get()) {
      auto visit = std::make_unique<Visitor>(Visitor{{}, &task});
      if (!target->add_visitor(*visit)) return false;
      visit_ = std::move(visit);
    }
  }
  if (place_.strand && !place.strand) {
    const WaitGraph graph;
    needed_strand = nullptr;
  }
  if (target != old || place.strand != place_.strand || place.thread != place_.thread)
    place_ = place;
  return true;
}

void Driver::lose_place(std::string_view why) noexcept {
  TaskAccess::share<TaskHandle>(task).cancel(CancelReason::shutdown, why);
  if (task.phase.state() != TaskState::running) return;  // It was withdrawn, or is about to be.
  lost_place_ = true;
  set_place({});
  schedule(nullptr);
}

}  // namespace spool::detail
