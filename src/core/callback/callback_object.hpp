#pragma once

#include <atomic>
#include <cstdint>
#include <list>

#include <spool/environment.hpp>

#include "core/executor/executor_core.hpp"
#include "core/group/group_state.hpp"

namespace spool::detail {

/// Why one queued callback of a Wait will run.
struct Firing {
  WaitResult result = WaitResult::signalled;
  Ref<Signal> signal;  // Consumed, if the result is `signalled`.
};
/// A list, so that one can be made ahead and spliced in under a lock.
using Firings = std::list<Firing>;

/// For callbacks that were dropped. Hold no lock.
void give_back(Firings& firings) noexcept;

/// The queued and running callbacks of one Wait, Timer or Work. The executor's lock guards it.
///
/// However many runs are queued, it is in the run queue at most once and goes to the back after
/// each, so objects take turns and queueing cannot fail. It holds a reference to itself until it
/// retires, which it does when it is closed and its last callback has returned.
class CallbackObject : public GroupMember, public Job {
 public:
  /// Makes an object that derives from this, and puts it in the environment's group.
  template <class Object, class Function>
  static Ref<CallbackObject> create(const Environment& environment, Function function) {
    GroupCancelHandler on_cancel = handler_of(environment);
    auto object = Ref<CallbackObject>::adopt(new Object(environment, std::move(function)));
    object->begin(environment, std::move(on_cancel));
    return object;
  }

  /// True if this stopped an arming. When it returns, that arming can queue nothing more.
  virtual bool disarm() noexcept { return false; }
  void close(Pending pending) noexcept final;
  void wait_callbacks(Pending pending);
  /// What a handle's destructor does.
  void close_and_wait() noexcept;

  // For the executor.
  void run(Worker& worker, Section& section) noexcept;
  void drop_queued(Firings& dropped, Section& section) noexcept;
  void retire_if_done() noexcept;

 protected:
  enum class Overlap { allowed, never };
  CallbackObject(const Environment& environment, Overlap overlap);

  /// With no lock held.
  virtual void call(WaitResult result) = 0;
  virtual void destroy_function() noexcept = 0;

  Lock& executor_lock() const noexcept { return core_->lock_; }
  /// Once true it stays true. Under the executor's lock it does not change.
  bool inert() const noexcept { return closed_.load() || core_->closed(); }
  bool has_queued() const noexcept { return queued_ > 0; }
  /// Under the executor's lock, and not inert. `firing` holds one or, but for a Wait, none.
  void queue_one(Wakeups& wakeups, Firings* firing = nullptr) noexcept;

 private:
  static GroupCancelHandler handler_of(const Environment& environment);
  void begin(const Environment& environment, GroupCancelHandler on_cancel) noexcept;

  bool is_task() const noexcept final { return false; }
  bool has_finished() const noexcept final { return closed_by_handle_.load(); }
  bool is_calling() const noexcept final;
  void cancel(Canceller& canceller) noexcept final;
  void await(Blocker& blocker) final { await_callbacks(blocker, false); }

  std::uint32_t oldest_queued() const noexcept {
    return issued_ - static_cast<std::uint32_t>(queued_);
  }
  void schedule(Wakeups& wakeups) noexcept;
  void drop_queued() noexcept;
  void retire_if_done(Section& section) noexcept;
  /// It does not retire while it is pinned.
  void pin(bool pinned) noexcept;
  void note_progress(Section& section) noexcept;
  void await_callbacks(Blocker& blocker, bool even_those_waiting);

  const Ref<ExecutorCore> core_;
  const Overlap overlap_;
  std::atomic<bool> closed_{false};  // Written under the lock.
  std::atomic<bool> closed_by_handle_{false};
  bool retired_ = false;
  bool pinned_ = false;
  int queued_ = 0;
  int startable_ = 0;         // Its part of the executor's count.
  int running_ = 0;           // Retiring counts as one.
  int waiting_inside_ = 0;    // Those of running_ that are in await_callbacks.
  std::uint32_t issued_ = 0;  // Numbers the callbacks as they are queued. Wraps.
  std::uint32_t last_started_ = 0;
  std::uint32_t lulls_ = 0;  // Times when none was left. Wraps.
  Firings firings_;
  Audience audience_;

  friend class CallbackHandle;
};

}  // namespace spool::detail
