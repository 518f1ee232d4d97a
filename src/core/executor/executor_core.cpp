#include "core/executor/executor_core.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "core/base/per_process.hpp"
#include "core/dispatch/blocker.hpp"
#include "core/executor/ending.hpp"
#include "core/report/report.hpp"
#include "os/quotas.hpp"

namespace spool {

int usable_cpus() {
  const int affinity = os::affinity_cpus();
  return std::min(affinity, os::cgroup_cpu_limit().value_or(affinity));
}

namespace detail {
namespace {

/// The cores that exist. None is freed while the lock is held, which spares each task a reference
/// to its core: every submitter and worker would contend for that.
struct Cores {
  Lock lock;
  List<ExecutorCore> all SPOOL_GUARDED_BY(lock);
  std::uint64_t made SPOOL_GUARDED_BY(lock) = 0;
};

bool has_finished(const TaskBase& task) noexcept {
  return task.life.settled() && (!task.is(TaskBase::has_reply) || task.replied.load());
}

struct QuotaAtFirstUse {
  std::optional<int> cpus = os::cgroup_cpu_limit();
};

void require_not_negative(std::int64_t value, const char* option) {
  if (value >= 0) return;
  throw std::invalid_argument(std::string("spool: ExecutorOptions::") + option +
                              " cannot be negative, and is " + std::to_string(value));
}

}  // namespace

Ref<ExecutorCore> ExecutorCore::make(ExecutorOptions options) {
  require_not_negative(options.workers, "workers");
  require_not_negative(options.queue_capacity.value_or(0), "queue_capacity");
  require_not_negative(options.max_spares, "max_spares");
  require_not_negative(options.stall_after.count(), "stall_after");
  trace_if_asked();
  const int affinity = os::affinity_cpus();
  spinning_cpus.store(std::min(affinity, per_process<QuotaAtFirstUse>().cpus.value_or(affinity)));

  const int slots = options.workers > 0 ? options.workers : usable_cpus();
  return Ref<ExecutorCore>::make(std::move(options), slots);
}

void ExecutorCore::start_workers() {
  for (int count = 0; count < slots_; ++count) {
    Section section(lock);
    if (const auto error = workers.add(*this, section)) std::rethrow_exception(error);
  }
}

ExecutorCore::ExecutorCore(ExecutorOptions options, int slots)
    : options_(std::move(options)),
      on_unobserved_(options_.on_unobserved
                         ? std::make_shared<const ErrorHandler>(options_.on_unobserved)
                         : nullptr),
      slots_(slots),
      home_(Ref<ThreadState>::share(&ThreadState::current())),
      workers(slots, options_.max_spares) {
  auto& cores = per_process<Cores>();
  const ScopedLock held(cores.lock);
  serial_ = ++cores.made;
  cores.all.push_back(*this);
}

Ref<ExecutorCore> ExecutorCore::of(const TaskBase& task) noexcept {
  const ScopedLock no_deletion(per_process<Cores>().lock);
  return Ref<ExecutorCore>::adopt(!has_finished(task) && task.core->try_retain() ? task.core
                                                                                 : nullptr);
}

Ref<ExecutorCore> ExecutorCore::of_even_finished(const TaskBase& task) noexcept {
  auto& cores = per_process<Cores>();
  const ScopedLock no_deletion(cores.lock);
  ExecutorCore* core = task.core;
  if (has_finished(task)) {
    core = cores.all.back();
    while (core != nullptr && core->serial_ != task.stamp) core = List<ExecutorCore>::before(*core);
  }
  return Ref<ExecutorCore>::adopt(core != nullptr && core->try_retain() ? core : nullptr);
}

Ref<ExecutorCore> ExecutorCore::newest_made_on(const ThreadState& thread) noexcept {
  auto& cores = per_process<Cores>();
  const ScopedLock no_deletion(cores.lock);
  ExecutorCore* core = cores.all.back();
  for (; core != nullptr; core = List<ExecutorCore>::before(*core)) {
    if (&core->home() == &thread && core->slots_ > 0 && !core->closed() && core->try_retain())
      break;
  }
  return Ref<ExecutorCore>::adopt(core);
}

void ExecutorCore::dispose() noexcept {
  starvation.stop();
  {
    // From here on, of() sees that every task of ours has finished.
    auto& cores = per_process<Cores>();
    const ScopedLock held(cores.lock);
    cores.all.remove(*this);
  }
  delete this;
}

ThreadState* ExecutorCore::reply_thread_of(const TaskBase& task) const noexcept {
  const TaskExtras* options = options_of(task);
  return options != nullptr ? options->reply_thread.get() : home_.get();
}

ExecutorStats ExecutorCore::stats() {
  const Section section(lock);
  // Tasks were let in past the capacity only because a free worker is about to take them.
  const int beyond = counts.waiting - options_.queue_capacity.value_or(counts.waiting);
  const int promised = std::clamp(beyond, 0, slots_for_tasks());
  return {.queued = counts.waiting + counts.callbacks - promised,
          .running = counts.running + promised,
          .blocked = workers.blocked(),
          .replies_pending = replies_pending(),
          .rejected = counts.rejected,
          .succeeded = counts.succeeded,
          .failed = counts.failed,
          .cancelled = counts.cancelled};
}

int ExecutorCore::slots_for_tasks() const noexcept {
  return std::max(0, workers.free_slots() - counts.startable_callbacks);
}

// A task that a free worker is about to take is not waiting. Counting it would make what fits in a
// burst depend on how fast the workers wake.
bool ExecutorCore::has_room(bool remote) const noexcept {
  if (!options_.queue_capacity) return true;
  const int capacity = *options_.queue_capacity;
  const int taken = counts.waiting + counts.reserved;
  return remote ? taken < std::max(capacity, 1) : taken - slots_for_tasks() < capacity;
}

void ExecutorCore::grant_room(Section& section) noexcept {
  if (turn_ != nullptr) return;
  // No room can come if the tasks that fill the queue cannot run: every worker is blocked with no
  // spare left to add, or they are all behind blocked tasks of their strands. A worker that waits
  // for room is then let past the capacity, since it would otherwise wait for itself.
  const int local = counts.waiting - counts.remote_waiting;
  const bool stuck = local >= *options_.queue_capacity &&
                     (workers.all_blocked() || (local > 0 && workers.none_busy() && queue.empty()));
  Submitter* next =
      submitters_.pop({.local = has_room(false), .remote = has_room(true), .own_worker = stuck});
  if (next == nullptr) return;
  ++counts.reserved;
  next->granted = true;
  turn_ = &next->parker;
  next->parker.notify(section);
}

void ExecutorCore::refuse() const {
  const std::string executor = "spool: executor '" + options_.name + "' ";
  if (closed()) throw ShutDown(executor + "has been shut down");
  throw QueueFull(executor + "is full (queue_capacity " + std::to_string(*options_.queue_capacity) +
                  "); use try_submit or submit_blocking, or raise the capacity");
}

void ExecutorCore::post(Callback<>&& function, Lane lane) {
  {
    Section section(lock);
    if (admits_post()) [[likely]] {
      queue.push(std::move(function), lane);
      ++counts.waiting;
      return workers.wake_one(section);
    }
  }
  refuse();
}

void ExecutorCore::submit(TaskBase& task, Lane lane) {
  task.core = this;
  task.lane = lane;
  if (tracing()) trace_submit(&task, {});
  {
    Section section(lock);
    if (!closed() && task.phase.accept(false) == TaskPhase::Accept::enqueue) [[likely]] {
      ++counts.waiting;
      return enqueue(task, section);
    }
    ++counts.rejected;
  }
  refuse();
}

/// One call of submit_blocking that has found no room.
class ExecutorCore::BlockedSubmission final : Blocker::QueuePosition {
 public:
  BlockedSubmission(ExecutorCore& core, Blocker& blocker, Lane lane, bool remote) noexcept
      : QueuePosition(blocker),
        core_(core),
        submitter_(blocker.thread().parker, lane, remote, is_worker_of(core)) {}

  /// Reserved::no if the executor is closed.
  Reserved wait(const CancelToken& token) {
    const CancelRegistration on_cancel = token.on_cancel([&parker = submitter_.parker] {
      Wakeups wakeups;
      parker.notify(wakeups);
    });
    blocker_.until([&] { return is_answered(token); });
    return answer_;
  }

 private:
  static bool is_worker_of(const ExecutorCore& core) noexcept {
    const Worker* worker = Worker::current();
    return worker != nullptr && &worker->core == &core;
  }

  bool is_answered(const CancelToken& token) noexcept {
    Section section(core_.lock);
    if (core_.closed() || token.cancelled()) {
      leave(section);
      // A cancelled task ends without entering the queue, and so needs no room.
      answer_ = core_.closed() ? Reserved::no : Reserved::yes;
      answer_ == Reserved::no ? ++core_.counts.rejected : ++core_.counts.reserved;
      return true;
    }
    if (!submitter_.granted && !core_.submitters_.contains(submitter_)) {
      // User code that runs between a grant and its use, such as a copy, may itself submit.
      if (core_.turn_ == &submitter_.parker) core_.turn_ = nullptr;
      core_.submitters_.push(submitter_);
      core_.grant_room(section);
    }
    if (!core_.submitters_.is_first(submitter_)) blocker_.skip_spin();
    return submitter_.granted;
  }

  bool step_aside() noexcept override {
    Section section(core_.lock);
    leave(section);
    return true;
  }

  void leave(Section& section) noexcept SPOOL_REQUIRES(executor_lock) {
    if (core_.submitters_.contains(submitter_)) core_.submitters_.remove(submitter_);
    if (!std::exchange(submitter_.granted, false)) return;
    core_.end_reservation(Reserved::in_turn);
    core_.offer_room(section);
    core_.notify_progress(section);
  }

  ExecutorCore& core_;
  Submitter submitter_;  // Under the executor's lock.
  Reserved answer_ = Reserved::in_turn;
};

Reserved ExecutorCore::reserve(Admission admission, Lane lane, bool remote,
                               const CancelToken& token) {
  if (admission == Admission::uncharged) {
    if (try_reserve_uncharged()) return Reserved::uncharged;
    refuse();
  }
  const bool blocking = admission == Admission::blocking;
  {
    const Section section(lock);
    if (!closed() && has_room(remote) && !(blocking && submitters_.has_any_above(lane))) {
      ++counts.reserved;
      return Reserved::yes;
    }
    if (!blocking) ++counts.rejected;
  }
  if (admission == Admission::or_refuse) return Reserved::no;
  if (blocking) {
    Blocker blocker({.name = "submit_blocking()"});
    const Reserved answer = BlockedSubmission(*this, blocker, lane, remote).wait(token);
    if (answer != Reserved::no) return answer;
  }
  refuse();
}

bool ExecutorCore::try_reserve_uncharged() noexcept {
  const Section section(lock);
  if (finished()) return false;
  ++counts.dormant;
  return true;
}

void ExecutorCore::end_reservation(Reserved reserved) noexcept {
  SPOOL_ASSERT(reserved != Reserved::no);
  --(reserved == Reserved::uncharged ? counts.dormant : counts.reserved);
  if (reserved == Reserved::in_turn) turn_ = nullptr;
}

void ExecutorCore::unreserve(Reserved reserved) noexcept {
  Section section(lock);
  end_reservation(reserved);
  offer_room(section);
  notify_progress(section);
}

bool ExecutorCore::accept(TaskBase& task, bool dormant, Section& section) noexcept {
  // A canceller that sets the flag after this looks for the task under the lock, and finds it.
  const bool composed = task.is(TaskBase::composed);
  const bool cancelled = (cancelling || cancellation_of(task) != nullptr) &&
                         (!composed || TaskDriver::of(task)->can_be_withdrawn());
  if (task.phase.accept(cancelled, dormant) == TaskPhase::Accept::end_as_cancelled) {
    ++counts.ending;
    return false;
  }
  ++(dormant ? counts.dormant : counts.waiting);
  if (composed) {
    if (composed_tasks.empty()) idle_waiters.notify(section);  // They watch the graph.
    composed_tasks.push_back(task);
  } else if (task.is(TaskBase::remote)) {
    ++counts.remote_waiting;
    remote_tasks.push_back(task);
  } else {
    enqueue(task, section);
  }
  note_rest(section);
  return true;
}

void ExecutorCore::submit_reserved(TaskBase& task, Reserved reserved) noexcept {
  if (tracing()) trace_submit(&task, name_of(task));
  {
    Section section(lock);
    end_reservation(reserved);
    const bool accepted = accept(task, reserved == Reserved::uncharged, section);
    offer_room(section);
    if (accepted) return;
  }
  end_cancelled(task);
}

void ExecutorCore::submit_uncharged(TaskBase& task, const TaskBase& model) {
  task.core = this;
  if (tracing()) trace_submit(&task, {});
  bool refused = false;
  {
    Section section(lock);
    task.lane = model.lane;
    refused = finished();
    if (!refused && accept(task, true, section)) return;
  }
  refused ? refuse() : end_cancelled(task);
}

bool ExecutorCore::add_visitor(Visitor& visitor) noexcept {
  Section section(lock);
  if (finished()) return false;
  if (visitors.empty()) idle_waiters.notify(section);
  visitors.push_back(visitor);
  ++counts.dormant;
  return true;
}

void ExecutorCore::remove_visitor(Visitor& visitor) noexcept {
  Section section(lock);
  visitors.remove(visitor);
  --counts.dormant;
  notify_progress(section);
}

void ExecutorCore::share_composed_tasks(std::vector<TaskHandle>& tasks) const {
  for (TaskBase& task : composed_tasks) tasks.push_back(TaskAccess::share<TaskHandle>(task));
  for (const Visitor& visitor : visitors) {
    tasks.push_back(TaskAccess::share<TaskHandle>(*visitor.task));
  }
}

bool ExecutorCore::move_to_lane(TaskBase& task, Lane lane) noexcept {
  std::shared_ptr<RemoteOwner> owner;
  {
    const Section section(lock);
    if (!task.phase.is_unstarted()) return false;
    if (task.is(TaskBase::remote)) owner = options_of(task)->remote_owner;
    if (task.is(TaskBase::remote) || task.is(TaskBase::composed)) {
      task.lane = lane;
    } else {
      queue.remove(task);
      task.lane = lane;
      queue.push(task);
    }
  }
  if (owner) owner->on_priority_changed();
  if (TaskDriver* driver = TaskDriver::of(task)) driver->on_priority_changed();
  return true;
}

Lane ExecutorCore::lane_of(const TaskBase& task) noexcept {
  const Section section(lock);
  return task.lane;
}

void ExecutorCore::stop_waiting(const TaskBase& task, Section& section) noexcept {
  --counts.waiting;
  if (task.is(TaskBase::remote)) --counts.remote_waiting;
  offer_room(section);
}

bool ExecutorCore::start_elsewhere(TaskBase& task, Section& section) noexcept {
  switch (task.phase.start()) {
    case TaskPhase::Start::too_late: return false;
    case TaskPhase::Start::was_running: return true;
    case TaskPhase::Start::was_waiting: stop_waiting(task, section); break;
    case TaskPhase::Start::was_dormant: --counts.dormant;
  }
  ++counts.running;
  return true;
}

bool ExecutorCore::claim(TaskBase& task, Section& section, bool even_if_running) noexcept {
  const bool remote = task.is(TaskBase::remote);
  switch (task.phase.claim(remote || even_if_running)) {
    case TaskPhase::Claim::refused: return false;
    case TaskPhase::Claim::was_running: --counts.running; break;
    case TaskPhase::Claim::was_waiting: stop_waiting(task, section); break;
    case TaskPhase::Claim::was_dormant: --counts.dormant;
  }
  if (remote || task.is(TaskBase::composed)) {
    (remote ? remote_tasks : composed_tasks).remove(task);
  } else {
    queue.remove(task);
  }
  ++counts.ending;
  return true;
}

void ExecutorCore::close(Section& section) noexcept {
  closed_.store(true);
  while (Submitter* submitter = submitters_.pop({.local = true, .remote = true})) {
    submitter->parker.notify(section);
  }
}

void ExecutorCore::notify_nearly_idle(Section& section) noexcept {
  idle_waiters.notify(section);
  if (finished()) workers.wake_all(section);
}

}  // namespace detail
}  // namespace spool
