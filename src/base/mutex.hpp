#pragma once

#include <mutex>

#include <spool/detail/annotations.hpp>

namespace spool::base {

/// A std::mutex that Clang's thread-safety analysis knows. The core has its own Lock.
class SPOOL_CAPABILITY Mutex {
 public:
  void lock() SPOOL_ACQUIRE() { mutex_.lock(); }
  void unlock() SPOOL_RELEASE() { mutex_.unlock(); }

 private:
  std::mutex mutex_;
};

/// A std::scoped_lock that the analysis knows.
template <class Lockable>
class SPOOL_SCOPED_CAPABILITY ScopedLock {
 public:
  explicit ScopedLock(Lockable& lockable) SPOOL_ACQUIRE(lockable) : lockable_(lockable) {
    lockable.lock();
  }
  ScopedLock(const ScopedLock&) = delete;
  ScopedLock& operator=(const ScopedLock&) = delete;
  ~ScopedLock() SPOOL_RELEASE() { lockable_.unlock(); }

 private:
  Lockable& lockable_;
};

}  // namespace spool::base
