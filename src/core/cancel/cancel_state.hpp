#pragma once

#include <forward_list>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include <spool/cancel.hpp>
#include <spool/task.hpp>

#include "core/reactor/timers.hpp"
#include "core/sync/signal.hpp"

namespace spool::detail {

class Canceller;
class ThreadState;

/// A registered callback. The registration owns one reference, and the list that it is in another.
class CancelCallback final : public Counted, public Link {
 public:
  CancelCallback(Ref<CancelState> watched, Callback<> callback) noexcept
      : state(std::move(watched)), function(std::move(callback)) {}

  /// Calls the function, reports what it throws, and destroys it.
  void run() noexcept;

  const Ref<CancelState> state;
  Callback<> function;
  const ThreadState* runner = nullptr;  // Set once, under the state's lock.
  int runner_id = 0;                    ///< Of that thread, which may end.
  Latch returned;
};

/// What a source and its tokens share. Only a Canceller cancels it.
class CancelState final : public Counted, Timed {
 public:
  /// Follows the parents and the time-out. If one of them has come, it is cancelled already.
  static Ref<CancelState> linked(std::span<const CancelToken> parents, Timeout timeout);
#ifdef __cpp_lib_jthread
  static Ref<CancelState> following(const std::stop_token& stop);
  std::stop_token stop_token();
#endif

  bool cancelled() const noexcept { return flag_.is_open(); }
  /// Only once cancelled. It never changes again.
  const Cancellation& cancellation() const noexcept { return cancellation_; }
  Ref<Signal> signal() { return flag_.signal(); }

  /// False, with nothing done, if it is cancelled already.
  [[nodiscard]] bool add_callback(CancelCallback& callback) noexcept;
  /// Returns the thread that took the callback to run it, or null if none did or will.
  const ThreadState* remove_callback(CancelCallback& callback) noexcept;

  /// The task to withdraw from its queue on cancellation. Nothing happens if that is past.
  void set_task(const TaskHandle& task) noexcept;
  /// Stops following the parents and the deadline, and gives up the task. Any thread may call it,
  /// any number of times.
  TaskPin detach() noexcept;

 private:
  friend class Canceller;

  struct ParentLink : Link {
    Ref<CancelState> parent;
    CancelState* child = nullptr;
  };
  struct StopBridge {
    Callback<> request_stop;  // Empty if this follows the stop token, and once it has been called.
#ifdef __cpp_lib_jthread
    std::stop_token token;
    std::optional<std::stop_callback<std::function<void()>>> callback;
#endif
  };

  enum class Cancel {
    too_late,  ///< It is cancelled or dying.
    done,      ///< It has no child, callback or task, and can get none now. dispose() unlinks it.
    begun      ///< The caller has got a reference, with which to do the rest.
  };
  /// Sets the flag.
  Cancel try_cancel(const Cancellation& cancellation, const TaskHandle* task,
                    Wakeups& wakeups) noexcept;
  /// False if there was none left.
  bool run_one_callback() noexcept;
  void follow(ParentLink& link, Canceller& canceller) noexcept;
  void unlink() noexcept;

  Time expire(Wakeups& wakeups) noexcept override;
  // Unchecked, since no other thread can reach a state that has no references.
  void dispose() noexcept override SPOOL_UNCHECKED_LOCKING;

  // Fixed before another thread can see this state.
  Timers* timers_ = nullptr;
  std::forward_list<ParentLink> parents_;  // Each is in its parent's children_, under that lock.

  Lock lock_{LockRank::cancel_state};
  Latch flag_;                 // Opened under the lock.
  Cancellation cancellation_;  // Written once, under the lock, before the flag opens.
  List<CancelCallback> callbacks_ SPOOL_GUARDED_BY(lock_);
  List<ParentLink> children_ SPOOL_GUARDED_BY(lock_);
  TaskPin task_ SPOOL_GUARDED_BY(lock_);
  std::unique_ptr<StopBridge> stop_ SPOOL_GUARDED_BY(lock_);

  CancelState* next_ = nullptr;  // In the winning Canceller's list, and later in dispose()'s.
};

}  // namespace spool::detail
