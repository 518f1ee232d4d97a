#pragma once

#include <spool/detail/task_phase.hpp>

#include "core/base/list.hpp"
#include "core/sync/lock.hpp"
#include "core/sync/parker.hpp"

namespace spool::detail {

/// Holds an executor's lock. Each time that it lets go, it wakes the threads that were notified.
///
/// Its members are unchecked because they take the real lock in the name of `executor_lock`.
class SPOOL_SCOPED_CAPABILITY Section : public Wakeups {
 public:
  explicit Section(Lock& lock) noexcept SPOOL_ACQUIRE(executor_lock) SPOOL_UNCHECKED_LOCKING
      : lock_(lock) {
    lock_.lock();
  }
  ~Section() SPOOL_RELEASE() SPOOL_UNCHECKED_LOCKING { lock_.unlock(); }

  /// Calls `action` with the lock released.
  template <class Action>
  void outside(Action&& action) noexcept SPOOL_UNCHECKED_LOCKING {
    lock_.unlock();
    flush();
    action();
    lock_.lock();
  }

 private:
  Lock& lock_;
};

/// Threads that want to hear when something under an executor's lock changes.
class WaitList {
 public:
  /// Keeps a thread in the list for a scope. Made and destroyed without the lock.
  class Entry : public Link {
   public:
    Entry(WaitList& list, Lock& lock, Parker& parker) noexcept
        : list_(list), lock_(lock), parker_(parker) {
      join();
    }
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    ~Entry() { leave(); }

   private:
    friend WaitList;
    void join() noexcept {
      const Section section(lock_);
      list_.entries_.push_back(*this);
    }
    void leave() noexcept {
      const Section section(lock_);
      list_.entries_.remove(*this);
    }

    WaitList& list_;
    Lock& lock_;
    Parker& parker_;
  };

  bool empty() const noexcept SPOOL_REQUIRES(executor_lock) { return entries_.empty(); }
  void notify(Wakeups& wakeups) const noexcept SPOOL_REQUIRES(executor_lock) {
    for (Entry& entry : entries_) entry.parker_.notify(wakeups);
  }

 private:
  List<Entry> entries_ SPOOL_GUARDED_BY(executor_lock);
};

}  // namespace spool::detail
