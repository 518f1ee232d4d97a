#include "core/callback/callback_object.hpp"

#include <spool/detail/no_replies_scope.hpp>

#include "core/base/access.hpp"
#include "core/dispatch/frame.hpp"
#include "core/report/report.hpp"
#include "core/task/needed_steps.hpp"

namespace spool::detail {
namespace {

/// For callbacks that were dropped. Hold no lock.
void give_back(Firings& firings) noexcept {
  for (const Firing& firing : firings) {
    if (firing.signal && firing.result == WaitResult::signalled) firing.signal->give_back();
  }
  firings.clear();
}

}  // namespace

CallbackObject::CallbackObject(const Environment& environment, Overlap overlap)
    : core_(Ref<ExecutorCore>::share(&environment.executor.core())), overlap_(overlap) {
  lane = lane_for(environment.priority);
}

GroupCancelHandler CallbackObject::handler_of(const Environment& environment) {
  if (environment.group) Access::state(environment.group)->check();
  if (!environment.group || !environment.on_group_cancel) return nullptr;
  return std::make_shared<const std::function<void()>>(environment.on_group_cancel);
}

void CallbackObject::begin(const Environment& environment, GroupCancelHandler on_cancel) noexcept {
  retain();
  if (environment.group) Access::state(environment.group)->add(*this, std::move(on_cancel));
}

void CallbackObject::queue_one(Wakeups& wakeups, Firings* firing) noexcept {
  SPOOL_ASSERT(!inert() && !retired_);
  if (firing != nullptr) firings_.splice(firings_.end(), *firing);
  ++queued_;
  ++issued_;
  ++core_->counts.callbacks;
  schedule(wakeups);
}

void CallbackObject::schedule(Wakeups& wakeups) noexcept {
  const int startable = overlap_ == Overlap::allowed || queued_ == 0 ? queued_ : 1 - running_.count;
  SPOOL_ASSERT(startable >= 0);
  core_->counts.startable_callbacks += startable - startable_;
  startable_ = startable;
  if (startable > 0 && !core_->queue.contains(*this)) core_->enqueue(*this, wakeups);
}

void CallbackObject::run(Worker& worker, Section& section) noexcept {
  SPOOL_ASSERT(startable_ > 0);
  ExecutorCore& core = *core_;  // The worker keeps it alive, but this object may retire.
  last_started_ = oldest_queued();
  --queued_;
  --core.counts.callbacks;
  ++running_.count;
  ++associated_.count;
  worker.count_running(+1);
  Firings firing;
  if (!firings_.empty()) firing.splice(firing.end(), firings_, firings_.begin());
  schedule(section);

  bool disassociated = false;
  section.outside([&] {
    const WaitResult result = firing.empty() ? WaitResult::signalled : firing.front().result;
    firing.clear();
    const Frame frame(Frame::Kind::callback, as_subject(), &core);
    try {
      const TraceSlice slice("callback");
      const Worker::Call this_callback(worker, this);
      call(result);
    } catch (...) {
      report_error(std::current_exception(), "the callback of a Wait, Timer or Work",
                   core.options().on_error);
    }
    disassociated = frame.disassociated;
  });

  if (core.cancelling && queued_ > 0) section.outside([this] { drop_queued(); });
  --running_.count;
  if (!disassociated) --associated_.count;
  schedule(section);
  note_progress(section);
  retire_if_done(section);
  worker.count_running(-1);
  core.notify_progress(section);
}

void CallbackObject::disassociate() noexcept {
  Frame::innermost()->disassociated = true;
  Section section(core_->lock);
  --associated_.count;
  note_progress(section);
}

Callback<> CallbackObject::on_cancelling(Section& section) {
  Firings dropped;
  drop_queued(dropped, section);
  return [self = Ref<CallbackObject>::share(this), dropped = std::move(dropped)]() mutable {
    give_back(dropped);
    self->retire_if_done();
  };
}

void CallbackObject::drop_queued(Firings& dropped, Section& section) noexcept {
  if (queued_ == 0) return;
  if (core_->queue.contains(*this)) core_->queue.remove(*this);
  dropped.splice(dropped.end(), firings_);
  core_->counts.callbacks -= queued_;
  core_->counts.startable_callbacks -= startable_;
  queued_ = startable_ = 0;
  core_->offer_room(section);
  note_progress(section);
  core_->notify_progress(section);
}

void CallbackObject::drop_queued() noexcept {
  Firings dropped;
  {
    Section section(core_->lock);
    drop_queued(dropped, section);
  }
  give_back(dropped);
  retire_if_done();
}

void CallbackObject::note_progress(Section& section) noexcept {
  SPOOL_ASSERT(0 <= associated_.count && associated_.count <= running_.count);
  if (queued_ == 0 && running_.count == 0) ++running_.lulls;
  if (queued_ == 0 && associated_.count == 0) ++associated_.lulls;
  waiters_.notify(section);
}

void CallbackObject::close(Pending pending) noexcept {
  Firings dropped;
  {
    Section section(core_->lock);
    closed_.store(true);
    if (pending == Pending::cancel) drop_queued(dropped, section);
  }
  finish_close(dropped);
}

void CallbackObject::close_by_handle() noexcept {
  Firings dropped;
  {
    Section section(core_->lock);
    if (!retired_) closed_by_handle_.store(true);
    closed_.store(true);
    drop_queued(dropped, section);
  }
  finish_close(dropped);
}

void CallbackObject::finish_close(Firings& dropped) noexcept {
  disarm();
  give_back(dropped);
  retire_if_done();
}

void CallbackObject::cancel(Canceller& /*canceller*/) noexcept {
  disarm();
  drop_queued();
}

void CallbackObject::retire_if_done() noexcept {
  if (!closed_.load()) return;
  Section section(core_->lock);
  retire_if_done(section);
}

// The caller holds a reference to this object or to its executor.
void CallbackObject::retire_if_done(Section& section) noexcept {
  if (!closed_.load() || queued_ > 0 || running_.count > 0 || pinned_ || retired_) return;
  retired_ = true;
  running_.count = associated_.count = 1;
  section.outside([this] {
    const Frame frame(Frame::Kind::callback, as_subject());
    destroy_function();
    leave_group();
  });
  running_.count = associated_.count = 0;
  note_progress(section);
  section.outside([this] { release(); });
}

void CallbackObject::pin(bool pinned) noexcept {
  const NoRepliesScope no_replies;
  Section section(core_->lock);
  pinned_ = pinned;
  retire_if_done(section);
}

bool CallbackObject::is_calling() const noexcept { return Frame::count(as_subject()) > 0; }

void CallbackObject::wait_callbacks(Pending pending) {
  if (pending == Pending::cancel) drop_queued();
  Blocker blocker({.name = "wait_callbacks()"});
  await_callbacks(blocker, Waiter::wait_callbacks);
}

void CallbackObject::close_and_wait() noexcept {
  const NoRepliesScope no_replies;
  close_by_handle();
  Blocker blocker({.name = "the destructor of a callback object", .closes = true});
  await_callbacks(blocker, Waiter::destructor);
}

void CallbackObject::await_callbacks(Blocker& blocker, Waiter waiter) {
  // The callbacks that this thread is itself inside.
  const int inside = Frame::count(as_subject());
  int inside_associated = 0;
  Frame::for_each([&](const Frame& frame) {
    inside_associated += frame.subject == as_subject() && !frame.disassociated ? 1 : 0;
  });
  const bool counts_all = waiter == Waiter::group;
  const int own = counts_all ? inside : inside_associated;

  std::uint32_t lulls_before = 0;
  std::uint32_t issued_before = 0;
  {
    Section section(core_->lock);
    const Running& running = counts_all ? running_ : associated_;
    // Behind the caller's own callback, no other could start.
    if (queued_ + running.count == own || (inside > 0 && overlap_ == Overlap::never)) return;
    lulls_before = running.lulls;
    issued_before = issued_;
    running_.waiting_inside += inside;
    associated_.waiting_inside += inside_associated;
    if (inside > 0) waiters_.notify(section);
  }
  const WaitList::Entry entry(waiters_, core_->lock, blocker.thread().parker);
  const Blocker::Awaiting awaiting(blocker, {.executor = core_.get()});
  const NeededSteps steps(blocker, {.callback = as_subject()});
  blocker.until([&] {
    const Section section(core_->lock);
    const Running& running = counts_all ? running_ : associated_;
    // Two callbacks that each wait for all the others must not wait for each other.
    const int excused = own == 0 || waiter == Waiter::destructor ? own : running.waiting_inside;
    // A wait or timer that keeps coming back has no lull, but its callbacks end in order.
    const std::uint32_t oldest = running.count > 0 ? last_started_ : oldest_queued();
    const bool overtaken = overlap_ == Overlap::never
                               ? static_cast<int>(oldest - issued_before) >= 0
                               : running.lulls != lulls_before;
    if (!(queued_ == 0 && running.count == excused) && !(overtaken && !closed_.load()))
      return false;
    running_.waiting_inside -= inside;
    associated_.waiting_inside -= inside_associated;
    return true;
  });
}

}  // namespace spool::detail
