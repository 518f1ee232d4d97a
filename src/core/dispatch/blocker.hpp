#pragma once

#include <algorithm>
#include <atomic>
#include <memory>
#include <optional>

#include <spool/blocking_scope.hpp>

#include "core/dispatch/frame.hpp"
#include "core/dispatch/stall_watch.hpp"
#include "core/dispatch/thread_state.hpp"
#include "core/reactor/timers.hpp"
#include "core/sync/signal.hpp"
#include "core/sync/spin.hpp"
#include "core/time/clock.hpp"

namespace spool::detail {

/// The one way in which spool blocks a user's thread. While it waits it runs the thread's
/// steps, its synchronized replies and the selected queued ones, and on a worker it brings in a
/// spare.
///
/// Inside a reply or a NoRepliesScope it defers replies: it runs none. It frees the workers that
/// are held for this thread instead, since what it waits for may need one of them. A pump, which
/// selects all replies because the user asked for them, never defers. Steps are deferred
/// only in a NoRepliesScope, where a StepSource may still run some.
class Blocker {
 public:
  /// A thread's place in a queue for something scarce, such as a semaphore's count. The thread
  /// gives it up before it runs replies. A reply may need that same thing, and would never get it
  /// if it went to the wait further down the stack.
  class QueuePosition {
   public:
    QueuePosition(const QueuePosition&) = delete;
    QueuePosition& operator=(const QueuePosition&) = delete;
    /// Leaves the queue, and passes on whatever it was given. False if it need not.
    virtual bool step_aside() noexcept = 0;

   protected:
    explicit QueuePosition(Blocker& blocker) noexcept : blocker_(blocker) {
      blocker_.position_ = this;
    }
    ~QueuePosition() { blocker_.position_ = nullptr; }
    Blocker& blocker_;
  };

  /// Chooses the steps to run in a NoRepliesScope.
  class StepSource {
   public:
    StepSource(const StepSource&) = delete;
    StepSource& operator=(const StepSource&) = delete;
    /// True if it has run any.
    virtual bool run_steps() noexcept = 0;

   protected:
    explicit StepSource(Blocker& blocker) noexcept : blocker_(blocker) { blocker_.steps_ = this; }
    ~StepSource() { blocker_.steps_ = nullptr; }
    Blocker& blocker_;
  };

  /// Says, for a scope, what the wait is for, to the stall watch and the trace.
  class Awaiting {
   public:
    Awaiting(Blocker& blocker, Awaited awaited) noexcept : watch_(blocker.watch_) {
      watch_.set_awaited(awaited);
    }
    Awaiting(const Awaiting&) = delete;
    Awaiting& operator=(const Awaiting&) = delete;
    ~Awaiting() { watch_.set_awaited({}); }

   private:
    StallWatch& watch_;
  };

  explicit Blocker(BlockingCall call = {}, Selection selection = {});
  Blocker(const Blocker&) = delete;
  Blocker& operator=(const Blocker&) = delete;
  ~Blocker() {
    if (hook_) (*hook_)(WaitStage::ends);
    if (loss_.has_happened()) report_loss();
  }

  bool defers_replies() const noexcept { return defers_replies_; }
  ThreadState& thread() const noexcept { return thread_; }
  /// How many replies it has run, and how many it has run or skipped.
  const Mailbox::Round& served() const noexcept { return served_; }
  /// For a worker that is to stay counted as busy.
  void bring_no_spare() noexcept { wants_spare_ = false; }
  /// For a worker that is about to run a job, and then go on waiting.
  void take_slot_back() noexcept { blocked_.reset(); }
  /// See StallWatch::begin_round().
  void begin_round() noexcept { watch_.begin_round(); }
  /// For a wait that is not about to end: the next sleep begins at once.
  void skip_spin() noexcept { skips_spin_ = true; }

  /// Whoever makes `ready()` true must then notify this thread's parker. False at the deadline, or
  /// at `pause_at` on the monotonic clock.
  template <class Ready>
  bool until(Ready ready, const Deadline& deadline = {}, Time pause_at = os::never) {
    const Time limit = std::min(deadline.monotonic_limit(), pause_at);
    std::optional<WallAlarm> alarm;
    while (!ready()) {
      const bool served = serve() || (thread_.wait_hook && serve_hook());
      // A reply may have taken our notice in a wait of its own, so look again before sleeping.
      if (served && ready()) break;
      if (deadline.has_passed() || (alarm && alarm->has_rung())) return false;
      if (pause_at != os::never && now() >= pause_at) return false;
      if (served) continue;
      if (deadline.clock() == Clock::wall && !alarm) alarm.emplace(thread_.parker, deadline);
      sleep(limit, !deadline.is_never());
    }
    return true;
  }

  /// Waits for a signal and consumes it. It holds a reference, since a reply may drop the caller's.
  /// False as for until(), or once `give_up` is set.
  bool take(Ref<Signal> signal, const Deadline& deadline = {}, Time pause_at = os::never,
            const std::atomic<bool>* give_up = nullptr);

  /// For the end of a wait for many tasks: runs what they have posted here, unless the process is
  /// exiting and what that uses may be gone. True if it has run anything.
  /// Inside a reply, see Mailbox::run_mail_of().
  bool serve_sent(bool is_group = false) noexcept;

  /// Polls for something that gives no notice, in place of the first spin of a wait to follow.
  template <class Ready>
  bool spin(Ready ready, const Deadline& deadline) {
    const Mailbox& mailbox = thread_.mailbox;
    skips_spin_ =
        !spin_until([&] { return ready() || mailbox.has_urgent(); }, deadline.monotonic_limit());
    return ready();
  }

 private:
  class SignalWaiter;

  /// Wakes a thread at a time on the wall clock.
  class WallAlarm final : Timed {
   public:
    WallAlarm(Parker& parker, const Deadline& deadline);
    WallAlarm(const WallAlarm&) = delete;
    WallAlarm& operator=(const WallAlarm&) = delete;
    ~WallAlarm() { timers_.remove(*this); }
    /// Stays true even if the clock is then set back.
    bool has_rung() const noexcept { return rung_.load(); }

   private:
    Time expire(Wakeups& wakeups) noexcept override;
    Parker& parker_;
    Timers& timers_;
    std::atomic<bool> rung_{false};
  };

  /// Spins, then sleeps, until a notice or a time. It may return early.
  void sleep(Time limit, bool timed) noexcept;
  /// Runs the replies that this wait may run. True if its condition must be looked at again.
  bool serve() noexcept;
  /// The same for the thread's WaitHook.
  bool serve_hook() noexcept;
  /// Calls the hook if mail has come, and leaves later mail out of the next round. So what a body
  /// put in the hook's own queue runs before its reply. True if it called the hook.
  bool tell_hook_of_mail() noexcept;
  void call_hook() noexcept;
  void report_loss() const noexcept;

  ThreadState& thread_;
  Selection selection_;
  Mailbox::Round served_;
  QueuePosition* position_ = nullptr;
  StepSource* steps_ = nullptr;
  StallWatch watch_;
  const GroupLoss loss_;
  const bool defers_replies_;
  bool wants_spare_ = true;
  bool skips_spin_ = false;
  std::optional<BlockingScope> blocked_;
  std::shared_ptr<const WaitHook> hook_;  // Set once it has been told that this wait begins.
};

}  // namespace spool::detail
