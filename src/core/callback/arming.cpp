#include "core/callback/arming.hpp"

#include <array>
#include <system_error>

#include <spool/when.hpp>

#include "core/base/access.hpp"
#include "core/executor/task_control.hpp"
#include "core/task/task_driver.hpp"

namespace spool::detail {

WaitSource WaitSource::of(const Event& event) {
  return {.signal = Ref<Signal>::share(&use(Access::state(event)))};
}

WaitSource WaitSource::of(const Semaphore& semaphore) {
  return {.signal = Ref<Signal>::share(&use(Access::state(semaphore)))};
}

WaitSource WaitSource::of(const CancelToken& token) {
  const auto& state = Access::state(token);
  return {.signal = state ? use(state).signal() : Ref<Signal>(), .token = token};
}

WaitSource WaitSource::of(const TaskHandle& task) {
  WaitSource source;
  TaskBase* watched = &TaskAccess::checked(task);
  TaskDriver* const driver = TaskDriver::of(*watched);
  if (driver != nullptr && driver->has_source() &&
      (!watched->life.settled() || driver->earlier_link(false) != nullptr)) {
    const std::array inputs{&task};
    source.join.reset(new TaskHandle((new AnyNode)->start(start_join, Join::any, inputs)));
    watched = TaskAccess::task(*source.join);
  }
  source.signal = settled_signal(*watched, TaskLife::Watcher::wait);
  return source;
}

void WaitSource::CancelAndDelete::operator()(TaskHandle* task) const noexcept {
  task->cancel();
  delete task;
}

#ifdef _WIN32

WaitSource WaitSource::of(SystemSource source) {
  const bool is_handle = source.kind == SystemSource::Kind::handle;
  if (!is_handle && source.kind != SystemSource::Kind::process_exit) {
    throw std::system_error(std::make_error_code(std::errc::not_supported),
                            "spool: Windows cannot watch a descriptor; wait for a handle, such as "
                            "the event of an overlapped read or of WSAEventSelect");
  }
  return {.object = Ref<KernelObject>::make(is_handle ? os::duplicate_waitable(source.id)
                                                      : os::watch_process(source.id))};
}

Ref<Consumable> WaitSource::consumable() const noexcept {
  return object ? Ref<Consumable>::share(object.get()) : Ref<Consumable>::share(signal.get());
}

// The system takes the signal before we know whether it has won, so a loser gives it back.
void Arming::watch_object(Wakeups& wakeups) {
  const auto offer = [this](Wakeups& woken) {
    if (!fire(WaitResult::signalled, woken)) source_.object->give_back();
  };
  const int handle = source_.object->handle.get();
  if (os::take_signal(handle)) return offer(wakeups);
  object_wait_.emplace(handle, [offer] {
    Wakeups woken;
    offer(woken);
  });
}

#else

WaitSource WaitSource::of(SystemSource source) {
  if (source.kind == SystemSource::Kind::handle) {
    throw std::system_error(std::make_error_code(std::errc::not_supported),
                            "spool: only Windows has handles to wait for");
  }
  const bool writing = source.kind == SystemSource::Kind::writable;
  WaitSource watched{
      .fd = source.id, .wanted = {.read = !writing, .write = writing}, .is_descriptor = true};
  if (source.kind == SystemSource::Kind::process_exit) {
    watched.process = os::watch_process(source.id);
    watched.fd = watched.process.get();
  }
  return watched;
}

Ref<Consumable> WaitSource::consumable() const noexcept {
  return Ref<Consumable>::share(signal.get());
}

#endif

void Arming::attach(WaitSource source, const Deadline& deadline, Wakeups& wakeups) {
  SPOOL_ASSERT(!is_armed() && !has_timer_ && !source_.signal && !source_.is_descriptor);
  source_ = std::move(source);
  const bool timed = !deadline.is_never() && !deadline.had_passed_when_made();
  if (timed || source_.is_descriptor) reactor_ = &Reactor::get();
  armed_.store(true);

  if (source_.signal) source_.signal->watch(*this, wakeups);
  if (source_.is_descriptor) {
    // The reactor might not report a ready descriptor before a short time-out.
    if (!deadline.is_never() && os::is_ready(source_.fd, source_.wanted)) {
      fire(WaitResult::signalled, wakeups);
    } else {
      reactor_->watch(*this, source_.fd, source_.wanted);
    }
  }
#ifdef _WIN32
  if (source_.object) watch_object(wakeups);
#endif
  has_timer_ = timed && is_armed();
  if (has_timer_) reactor_->timers().add(*this, deadline);
  if (deadline.had_passed_when_made()) fire(WaitResult::timed_out, wakeups);
}

WaitSource Arming::detach() noexcept {
  SPOOL_ASSERT(!is_armed());
  if (source_.signal) source_.signal->unwatch(*this);
  if (source_.is_descriptor && reactor_ != nullptr) reactor_->unwatch(*this);
#ifdef _WIN32
  object_wait_.reset();
#endif
  if (std::exchange(has_timer_, false)) reactor_->timers().remove(*this);
  return std::exchange(source_, {});
}

}  // namespace spool::detail
