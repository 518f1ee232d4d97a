#include "core/dispatch/blocker.hpp"

#include <string>

#include <spool/detail/no_replies_scope.hpp>
#include <spool/detail/task_base.hpp>

#include "core/dispatch/frame.hpp"
#include "core/reactor/reactor.hpp"
#include "core/report/report.hpp"
#include "core/trace/trace.hpp"
#include "os/lifetime.hpp"

namespace spool::detail {
namespace {

bool is_reply(const Frame& frame) noexcept { return frame.kind == Frame::Kind::reply; }

}  // namespace

/// A thread in a signal's wait list.
class Blocker::SignalWaiter final : Signal::Watcher, QueuePosition {
 public:
  SignalWaiter(Blocker& blocker, Signal& signal) noexcept
      : QueuePosition(blocker), signal_(signal) {}
  SignalWaiter(const SignalWaiter&) = delete;
  SignalWaiter& operator=(const SignalWaiter&) = delete;
  ~SignalWaiter() {
    if (leave()) signal_.give_back();  // The wait has thrown.
  }

  /// Joins the list if it is not in it.
  bool satisfied() noexcept {
    if (Wakeups wakeups; !std::exchange(joined_, true)) signal_.watch(*this, wakeups);
    return satisfied_.load(std::memory_order_acquire);
  }

  /// Whether it has the signal, which may have come since the time-out.
  bool leave() noexcept {
    if (!std::exchange(joined_, false)) return false;
    signal_.unwatch(*this);
    return satisfied_.exchange(false, std::memory_order_relaxed);
  }

 private:
  bool step_aside() noexcept override {
    if (!signal_.is_consumed()) return false;
    if (leave()) signal_.give_back();
    return true;
  }

  bool accept(Wakeups& wakeups) noexcept override {
    satisfied_.store(true, std::memory_order_release);
    blocker_.thread_.parker.notify(wakeups);
    return true;
  }

  Signal& signal_;
  bool joined_ = false;
  std::atomic<bool> satisfied_{false};
};

Blocker::Blocker(BlockingCall call, Selection selection)
    : thread_(ThreadState::current()),
      selection_(selection),
      watch_(call),
      defers_replies_(!selection.all &&
                      (NoRepliesScope::is_active() || Frame::find(is_reply) != nullptr)) {}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the copy keeps the signal alive
bool Blocker::take(Ref<Signal> signal, const Deadline& deadline, Time pause_at,
                   const std::atomic<bool>* give_up) {
  // A wait that selects queued replies would step aside at every turn, and so never sleep.
  SPOOL_ASSERT(!signal->is_consumed() || !selection_.takes_queued());
  SignalWaiter waiter(*this, *signal);
  until([&] { return waiter.satisfied() || (give_up != nullptr && give_up->load()); }, deadline,
        pause_at);
  return waiter.leave();
}

bool Blocker::serve() noexcept {
  Frame::for_each([](const Frame& frame) {
    if (is_reply(frame) && frame.subject != nullptr) {
      static_cast<TaskBase*>(frame.subject)->release_sender();
    }
  });
  if (defers_replies_) {
    thread_.mailbox.release_senders();
    if (!thread_.mailbox.has_steps()) return false;
    if (NoRepliesScope::is_active()) return steps_ != nullptr && steps_->run_steps();
  } else if (!selection_.takes_queued() && !thread_.mailbox.has_urgent()) {
    return false;
  }
  selection_.steps_only = defers_replies_;
  const bool stepped_aside = position_ != nullptr && position_->step_aside();
  const bool told_hook = tell_hook_of_mail();
  const char* const outer = thread_.serving_in;
  if (!selection_.all) thread_.serving_in = watch_.call.name;
  const Mailbox::Round round = thread_.run_replies(selection_);
  thread_.serving_in = outer;
  served_.taken += round.taken;
  served_.ran += round.ran;
  return stepped_aside || told_hook || round.taken > 0;
}

bool Blocker::serve_sent(bool is_group) noexcept {
  if (!thread_.mailbox.has_mail()) return false;
  if (!defers_replies_) return thread_.mailbox.has_sent() && !os::is_exiting() && serve();
  if (NoRepliesScope::is_active() || os::is_exiting()) return false;
  // What a body put in the hook's queue comes before its reply.
  if (thread_.wait_hook) call_hook();
  return thread_.run_mail_of(selection_.owner, is_group);
}

bool Blocker::serve_hook() noexcept {
  if (!thread_.wait_hook_woken.exchange(false) && hook_) return false;
  if (position_ != nullptr) position_->step_aside();
  call_hook();
  return true;
}

bool Blocker::tell_hook_of_mail() noexcept {
  const std::uint64_t mark = thread_.wait_hook ? thread_.mark_mail() : Selection().before;
  if (std::exchange(selection_.before, mark) == mark || mark == 0 || !thread_.wait_hook) {
    return false;
  }
  call_hook();
  return true;
}

void Blocker::call_hook() noexcept {
  const WaitStage stage = hook_ ? WaitStage::woken : WaitStage::begins;
  if (!hook_) hook_ = thread_.wait_hook;
  (*hook_)(stage);
}

void Blocker::report_loss() const noexcept {
  const BlockingCall& call = watch_.call;
  if (call.closes || call.expects_loss) return;
  print_line(std::string("spool: a group was closed inside ") + call.name +
             " that one of its members has called, and that member goes on; it must not use what "
             "was freed");
}

void Blocker::sleep(Time limit, bool timed) noexcept {
  const bool traced = tracing();
  if (traced) trace_sleep(watch_.awaited().task);
  Parker& parker = thread_.parker;
  const bool noticed = std::exchange(skips_spin_, false)
                           ? parker.has_notice()
                           : spin_until([&] { return parker.has_notice(); }, limit);
  if (!noticed && wants_spare_ && !blocked_) blocked_.emplace();
  if (const std::optional<Time> next_look = noticed ? os::never : watch_.look(thread_, timed)) {
    thread_.asleep_in.store(watch_.call.name, std::memory_order_relaxed);
    parker.park_serving_messages(std::min(limit, *next_look), [this] {
      if (position_ != nullptr) position_->step_aside();
    });
    thread_.asleep_in.store(nullptr, std::memory_order_relaxed);
  }
  if (traced) trace_waking();
}

Blocker::WallAlarm::WallAlarm(Parker& parker, const Deadline& deadline)
    : parker_(parker), timers_(Reactor::get().timers()) {
  timers_.add(*this, deadline);
}

Time Blocker::WallAlarm::expire(Wakeups& wakeups) noexcept {
  rung_.store(true);
  parker_.notify(wakeups);
  return 0;
}

}  // namespace spool::detail
