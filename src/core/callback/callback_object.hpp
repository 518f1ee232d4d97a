#pragma once

#include <atomic>
#include <cstdint>
#include <list>

#include <spool/environment.hpp>

#include "core/dispatch/blocker.hpp"
#include "core/executor/executor_core.hpp"
#include "core/group/group_state.hpp"

namespace spool::detail {

/// Why one queued callback of a Wait will run.
struct Firing {
  WaitResult result = WaitResult::signalled;
  Ref<Consumable> signal;  // Consumed, if the result is `signalled`.
};
/// A list, so that one can be made ahead and spliced in under a lock.
using Firings = std::list<Firing>;

/// The queued and running callbacks of one Wait, Timer or Work.
///
/// However many runs are queued, it is in the run queue at most once and goes to the back after
/// each, so objects take turns and queueing cannot fail. It holds a reference to itself until it
/// retires, which it does when it is closed and its last callback has returned.
class CallbackObject : public GroupMember, public Runnable {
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
  virtual bool is_armed() const noexcept { return false; }
  void wait_callbacks(Pending pending);
  /// What a handle's close() and its destructor do.
  void close_by_handle() noexcept;
  void close_and_wait() noexcept;
  /// It does not retire while it is pinned.
  void pin(bool pinned) noexcept;

 protected:
  enum class Overlap { allowed, never };
  CallbackObject(const Environment& environment, Overlap overlap);

  /// With no lock held.
  virtual void call(WaitResult result) = 0;
  virtual void destroy_function() noexcept = 0;

  ExecutorCore& core() const noexcept { return *core_; }
  /// Once true it stays true. Under the executor's lock it does not change.
  bool inert() const noexcept { return closed_.load() || core_->closed(); }
  bool has_queued() const noexcept SPOOL_REQUIRES(executor_lock) { return queued_ > 0; }
  /// Callbacks are numbered from 0 as they are queued. This is the one that started last.
  std::uint32_t last_started() const noexcept SPOOL_REQUIRES(executor_lock) {
    return last_started_;
  }
  /// For one that is not inert. `firing` holds one for a Wait, and is otherwise null.
  void queue_one(Wakeups& wakeups, Firings* firing = nullptr) noexcept
      SPOOL_REQUIRES(executor_lock);

 private:
  /// Running callbacks, as one kind of waiter counts them. Retiring counts as one.
  struct Running {
    int count = 0;
    int waiting_inside = 0;   // Those that are themselves in await_callbacks.
    std::uint32_t lulls = 0;  // How often none was left, queued or running. Wraps.
  };
  enum class Waiter { wait_callbacks, destructor, group };

  /// What its frames are about. See group_of().
  GroupMember* as_subject() noexcept { return this; }
  const GroupMember* as_subject() const noexcept { return this; }
  static GroupCancelHandler handler_of(const Environment& environment);
  void begin(const Environment& environment, GroupCancelHandler on_cancel) noexcept;

  // For the group.
  bool is_task() const noexcept final { return false; }
  bool has_finished() const noexcept final { return closed_by_handle_.load(); }
  bool is_calling() const noexcept final;
  void cancel(Canceller& canceller) noexcept final;
  void close(Pending pending) noexcept final;
  void await(Blocker& blocker) final { await_callbacks(blocker, Waiter::group); }

  // For the executor.
  void run(Worker& worker, Section& section) noexcept final SPOOL_REQUIRES(executor_lock);
  Callback<> on_cancelling(Section& section) final SPOOL_REQUIRES(executor_lock);
  void disassociate() noexcept final;

  std::uint32_t oldest_queued() const noexcept SPOOL_REQUIRES(executor_lock) {
    return issued_ - static_cast<std::uint32_t>(queued_);
  }
  void schedule(Wakeups& wakeups) noexcept SPOOL_REQUIRES(executor_lock);
  void drop_queued(Firings& dropped, Section& section) noexcept SPOOL_REQUIRES(executor_lock);
  void drop_queued() noexcept;
  void finish_close(Firings& dropped) noexcept;
  void retire_if_done(Section& section) noexcept SPOOL_REQUIRES(executor_lock);
  void retire_if_done() noexcept;
  void note_progress(Section& section) noexcept SPOOL_REQUIRES(executor_lock);
  void await_callbacks(Blocker& blocker, Waiter waiter);

  const Ref<ExecutorCore> core_;
  const Overlap overlap_;
  // Both are written under the lock.
  std::atomic<bool> closed_{false};
  std::atomic<bool> closed_by_handle_{false};  // Before its last callback had returned.

  bool retired_ SPOOL_GUARDED_BY(executor_lock) = false;
  bool pinned_ SPOOL_GUARDED_BY(executor_lock) = false;
  int queued_ SPOOL_GUARDED_BY(executor_lock) = 0;
  int startable_ SPOOL_GUARDED_BY(executor_lock) = 0;  // Its part of the executor's count.
  Running running_ SPOOL_GUARDED_BY(executor_lock);
  Running associated_ SPOOL_GUARDED_BY(executor_lock);        // Less the disassociated ones.
  std::uint32_t issued_ SPOOL_GUARDED_BY(executor_lock) = 0;  // Numbers the callbacks. Wraps.
  std::uint32_t last_started_ SPOOL_GUARDED_BY(executor_lock) = 0;
  Firings firings_ SPOOL_GUARDED_BY(executor_lock);
  WaitList waiters_;
};

}  // namespace spool::detail
