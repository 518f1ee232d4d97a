#include "core/callback/callback_object.hpp"

#include <spool/detail/no_replies_scope.hpp>

#include "core/access.hpp"
#include "core/dispatch/frame.hpp"
#include "core/process/per_process.hpp"
#include "core/process/report.hpp"

namespace spool::detail {

void give_back(Firings& firings) noexcept {
  for (const Firing& firing : firings) {
    if (firing.signal && firing.result == WaitResult::signalled) firing.signal->give_back();
  }
  firings.clear();
}

CallbackObject::CallbackObject(const Environment& environment, Overlap overlap)
    : Job(Kind::callback),
      core_(Ref<ExecutorCore>::share(&environment.executor.core())),
      overlap_(overlap) {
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
  if (firing != nullptr) firings_.splice(firings_.end(), *firing);
  ++queued_;
  ++issued_;
  ++core_->callbacks_;
  schedule(wakeups);
}

void CallbackObject::schedule(Wakeups& wakeups) noexcept {
  const int startable = overlap_ == Overlap::allowed || queued_ == 0 ? queued_ : 1 - running_;
  core_->startable_ += startable - std::exchange(startable_, startable);
  if (startable > 0 && !core_->queue_.contains(*this)) core_->enqueue(*this, wakeups);
}

void CallbackObject::run(Worker& worker, Section& section) noexcept {
  ExecutorCore& core = *core_;  // The worker keeps it alive, but this object may retire.
  last_started_ = oldest_queued();
  --queued_;
  --core.callbacks_;
  ++running_;
  core.count_running(worker, +1);
  Firings firing;
  if (!firings_.empty()) firing.splice(firing.end(), firings_, firings_.begin());
  schedule(section);

  section.outside([&] {
    const WaitResult result = firing.empty() ? WaitResult::signalled : firing.front().result;
    firing.clear();
    const Frame frame(Frame::Kind::callback, this, &core);
    try {
      call(result);
    } catch (...) {
      report_error(std::current_exception(), "the callback of a Wait, Timer or Work",
                   core.options().on_error);
    }
  });

  if (core.cancelling_ && queued_ > 0) section.outside([this] { drop_queued(); });
  --running_;
  schedule(section);
  note_progress(section);
  retire_if_done(section);
  core.count_running(worker, -1);
  core.notify_progress(section);
}

void CallbackObject::drop_queued(Firings& dropped, Section& section) noexcept {
  if (queued_ == 0) return;
  if (core_->queue_.contains(*this)) core_->queue_.remove(*this);
  dropped.splice(dropped.end(), firings_);
  core_->callbacks_ -= std::exchange(queued_, 0);
  core_->startable_ -= std::exchange(startable_, 0);
  core_->notify_room(section);
  note_progress(section);
  core_->notify_progress(section);
}

void CallbackObject::drop_queued() noexcept {
  Firings dropped;
  {
    Section section(executor_lock());
    drop_queued(dropped, section);
  }
  give_back(dropped);
  retire_if_done();
}

void CallbackObject::note_progress(Section& section) noexcept {
  if (queued_ == 0 && running_ == 0) ++lulls_;
  audience_.notify(section);
}

void CallbackObject::close(Pending pending) noexcept {
  Firings dropped;
  {
    Section section(executor_lock());
    closed_.store(true);
    if (pending == Pending::cancel) drop_queued(dropped, section);
  }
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
  Section section(executor_lock());
  retire_if_done(section);
}

// The caller holds a reference to this object or to its executor.
void CallbackObject::retire_if_done(Section& section) noexcept {
  if (!closed_.load() || queued_ > 0 || running_ > 0 || pinned_) return;
  if (std::exchange(retired_, true)) return;
  ++running_;
  section.outside([this] {
    const Frame frame(Frame::Kind::callback, this);
    destroy_function();
    leave_group();
  });
  --running_;
  note_progress(section);
  section.outside([this] { release(); });
}

void CallbackObject::pin(bool pinned) noexcept {
  const NoRepliesScope no_replies;
  Section section(executor_lock());
  pinned_ = pinned;
  retire_if_done(section);
}

bool CallbackObject::is_calling() const noexcept { return Frame::count(this) > 0; }

void CallbackObject::wait_callbacks(Pending pending) {
  if (pending == Pending::cancel) drop_queued();
  Blocker blocker;
  await_callbacks(blocker, false);
}

void CallbackObject::close_and_wait() noexcept {
  const NoRepliesScope no_replies;
  closed_by_handle_.store(true);
  close(Pending::cancel);
  Blocker blocker;
  await_callbacks(blocker, true);
}

void CallbackObject::await_callbacks(Blocker& blocker, bool even_those_waiting) {
  const int own = Frame::count(this);
  std::uint32_t lulls_before = 0;
  std::uint32_t issued_before = 0;
  {
    Section section(executor_lock());
    // Behind the caller's own callback, no other could start.
    if (queued_ + running_ == own || (own > 0 && overlap_ == Overlap::never)) return;
    lulls_before = lulls_;
    issued_before = issued_;
    waiting_inside_ += own;
    if (own > 0) audience_.notify(section);
  }
  const Audience::Seat seat(audience_, executor_lock(), blocker.thread().parker);
  blocker.until([&] {
    const Section section(executor_lock());
    // Two callbacks that each wait for all the others must not wait for each other.
    const int excused = own == 0 || even_those_waiting ? own : waiting_inside_;
    // A wait or timer that keeps coming back has no lull, but its callbacks end in order.
    const std::uint32_t oldest = running_ > 0 ? last_started_ : oldest_queued();
    const bool overtaken = overlap_ == Overlap::never
                               ? static_cast<int>(oldest - issued_before) >= 0
                               : lulls_ != lulls_before;
    const bool done = (queued_ == 0 && running_ == excused) || (overtaken && !closed_.load());
    if (done) waiting_inside_ -= own;
    return done;
  });
}

void CallbackHandle::wait_callbacks(Pending pending) const {
  if (const auto object = object_) use(object).wait_callbacks(pending);
}

void CallbackHandle::close() const {
  if (const auto object = object_) {
    use(object).closed_by_handle_.store(true);
    object->close(Pending::cancel);
  }
}

CallbackHandle& CallbackHandle::operator=(CallbackHandle&& other) noexcept {
  if (this == &other) return *this;
  // The callback's captures may own this handle, so destroying them is the last step.
  const auto old = object_;
  const bool live = old && !old->inherited();
  if (live) old->pin(true);
  destroy_object();
  object_ = std::move(other.object_);
  if (live) old->pin(false);
  return *this;
}

// The handle stays whole meanwhile, since a running callback may still use it.
void CallbackHandle::destroy_object() const noexcept {
  if (object_) object_->inherited() ? keep_forever(object_.get()) : object_->close_and_wait();
}

}  // namespace spool::detail
