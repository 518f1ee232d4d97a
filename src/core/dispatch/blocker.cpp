#include "core/dispatch/blocker.hpp"

#include "core/dispatch/frame.hpp"
#include "core/reactor/reactor.hpp"
#include "core/task/reply.hpp"

namespace spool::detail {
namespace {

bool forbids_replies(const Frame& frame) noexcept {
  return frame.kind == Frame::Kind::reply || frame.kind == Frame::Kind::quiet;
}

/// A thread's place in a signal's line, for a scope.
class BlockedThread final : public Signal::Watcher {
 public:
  BlockedThread(Signal& signal, Parker& parker) noexcept : signal_(signal), parker_(parker) {
    Wakeups wakeups;
    signal_.watch(*this, wakeups);
  }
  BlockedThread(const BlockedThread&) = delete;
  BlockedThread& operator=(const BlockedThread&) = delete;
  /// Without leave(), the wait has thrown and has no use for the signal.
  ~BlockedThread() {
    if (!has_left_ && leave()) signal_.give_back();
  }

  bool satisfied() const noexcept { return satisfied_.load(std::memory_order_acquire); }
  /// Whether it has the signal, which may have come since the time-out.
  bool leave() noexcept {
    signal_.unwatch(*this);
    has_left_ = true;
    return satisfied();
  }

 private:
  bool accept(Wakeups& wakeups) noexcept override {
    satisfied_.store(true, std::memory_order_release);
    parker_.notify(wakeups);
    return true;
  }

  Signal& signal_;
  Parker& parker_;
  std::atomic<bool> satisfied_{false};
  bool has_left_ = false;
};

}  // namespace

Blocker::Blocker(Selection selection)
    : thread_(ThreadState::current()),
      selection_(selection),
      muted_(!selection.all && Frame::find(forbids_replies) != nullptr) {}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the copy keeps the signal alive
bool Blocker::take(Ref<Signal> signal, const Deadline& deadline, Time pause_at) {
  BlockedThread place(*signal, thread_.parker);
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
  const Mailbox::Round round = thread_.run_replies(selection_);
  served_.taken += round.taken;
  served_.ran += round.ran;
  return round.taken > 0;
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
