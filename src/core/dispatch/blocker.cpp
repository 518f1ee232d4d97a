#include "core/dispatch/blocker.hpp"

#include <spool/detail/no_replies_scope.hpp>

#include "core/dispatch/frame.hpp"
#include "core/reactor/reactor.hpp"
#include "core/task/reply.hpp"

namespace spool::detail {
namespace {

bool forbids_replies(const Frame& frame) noexcept { return frame.kind == Frame::Kind::reply; }

}  // namespace

/// A thread's place in a signal's line.
class Blocker::Place final : public Signal::Watcher {
 public:
  Place(Blocker& blocker, Signal& signal) noexcept : blocker_(blocker), signal_(signal) {
    blocker_.place_ = this;
  }
  Place(const Place&) = delete;
  Place& operator=(const Place&) = delete;
  ~Place() {
    blocker_.place_ = nullptr;
    if (leave()) signal_.give_back();  // The wait has thrown.
  }

  /// Joins the line if it is not in it.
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

  /// A count must not go to a wait that is buried under a reply: the reply may need that count, or
  /// wait for a task that does. True if it has left the line.
  bool step_aside() noexcept {
    if (!signal_.is_consumed()) return false;
    if (leave()) signal_.give_back();
    return true;
  }

 private:
  bool accept(Wakeups& wakeups) noexcept override {
    satisfied_.store(true, std::memory_order_release);
    blocker_.thread_.parker.notify(wakeups);
    return true;
  }

  Blocker& blocker_;
  Signal& signal_;
  bool joined_ = false;
  std::atomic<bool> satisfied_{false};
};

Blocker::Blocker(Selection selection)
    : thread_(ThreadState::current()),
      selection_(selection),
      muted_(!selection.all &&
             (NoRepliesScope::is_active() || Frame::find(forbids_replies) != nullptr)) {}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the copy keeps the signal alive
bool Blocker::take(Ref<Signal> signal, const Deadline& deadline, Time pause_at) {
  Place place(*this, *signal);
  until([&] { return place.satisfied(); }, deadline, pause_at);
  return place.leave();
}

bool Blocker::serve() noexcept {
  Frame::for_each([](const Frame& frame) {
    if (frame.kind == Frame::Kind::reply && frame.subject != nullptr) {
      release_worker(*static_cast<TaskBase*>(frame.subject));
    }
  });
  if (muted_) {
    thread_.mailbox.let_workers_go();
    return false;
  }
  if (!selection_.takes_queued() && !thread_.mailbox.has_synchronized()) return false;
  const bool stepped_aside = place_ != nullptr && place_->step_aside();
  const Mailbox::Round round = thread_.run_replies(selection_);
  served_.taken += round.taken;
  served_.ran += round.ran;
  return stepped_aside || round.taken > 0;
}

void Blocker::sleep(Time limit) noexcept {
  Parker& parker = thread_.parker;
  const bool noticed = std::exchange(has_spun_, false)
                           ? parker.has_notice()
                           : spin_until([&] { return parker.has_notice(); }, limit);
  if (!noticed && wants_spare_ && !blocked_) blocked_.emplace();
  parker.park(limit);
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
