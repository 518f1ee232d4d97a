#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <utility>

#include <spool/event.hpp>

#include "base/mutex.hpp"

namespace spool::pdf::batch {

/// Carries inputs from the threads that add them to whichever thread runs the batch. It never
/// blocks that one.
template <class T, class Mutex = base::Mutex>
class InputQueue {
 public:
  /// `changed` is set whenever take() or ended() may have a new answer.
  explicit InputQueue(const Event& changed) : changed_(changed) {}

  /// False if it is closed. After stop() the input is dropped.
  [[nodiscard]] bool add(T input) {
    {
      const base::ScopedLock lock(mutex_);
      if (stopped_) return true;
      if (closed_) return false;
      inputs_.push_back(std::move(input));
      has_room_.reset();
    }
    changed_.set();
    return true;
  }

  void close() {
    {
      const base::ScopedLock lock(mutex_);
      if (std::exchange(closed_, true)) return;
      has_room_.set();
    }
    changed_.set();
  }

  /// Says that nobody will take any more. A feeder may not know that yet, so add() stays quiet.
  void stop() {
    std::deque<T> dropped;  // Outlives the lock, as an input may be a whole file.
    const base::ScopedLock lock(mutex_);
    stopped_ = stopped_ || !closed_ || !inputs_.empty();
    dropped.swap(inputs_);
    has_room_.set();
  }

  /// After an add(), blocks until take() has found it empty. False if it takes no more.
  bool wait_for_room() {
    has_room_.wait();
    const base::ScopedLock lock(mutex_);
    return !closed_ && !stopped_;
  }

  std::optional<T> take() {
    const base::ScopedLock lock(mutex_);
    if (inputs_.empty()) {
      has_room_.set();
      return std::nullopt;
    }
    std::optional<T> input = std::move(inputs_.front());
    inputs_.pop_front();
    return input;
  }

  std::size_t size() const {
    const base::ScopedLock lock(mutex_);
    return inputs_.size();
  }
  bool closed() const {
    const base::ScopedLock lock(mutex_);
    return closed_;
  }
  /// Every input has been taken. It is never true once one may have been dropped.
  bool ended() const {
    const base::ScopedLock lock(mutex_);
    return closed_ && inputs_.empty() && !stopped_;
  }

 private:
  const Event changed_;
  mutable Mutex mutex_;
  // Changed only under the lock, which is safe as events run no user code.
  const Event has_room_{Event::Reset::manual, true};
  std::deque<T> inputs_ SPOOL_GUARDED_BY(mutex_);
  bool closed_ SPOOL_GUARDED_BY(mutex_) = false;
  bool stopped_ SPOOL_GUARDED_BY(mutex_) = false;
};

}  // namespace spool::pdf::batch
