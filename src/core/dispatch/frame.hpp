#pragma once

#include <cstdint>

#include "core/sync/lock_order.hpp"

namespace spool::detail {

class ExecutorCore;

/// Marks a stretch of user code that the calling thread is inside. Waits read the stack of frames
/// to learn whether they may run replies, and whether they would be waiting for themselves.
class Frame {
 public:
  enum class Kind : std::uint8_t {
    task,        ///< A TaskBase's body, or the destruction of that or of its result.
    reply,       ///< A TaskBase's reply, or with no subject a posted function.
    callback,    ///< A CallbackObject's callback, or its destruction.
    leaving,     ///< The destruction of the result of a task that has a Membership.
    cancelling,  ///< A Canceller's callbacks.
    listener,    ///< A LoopAlerts' on_ready function.
  };

  /// `core` is the executor that cannot become idle during the frame.
  explicit Frame(Kind its_kind, void* its_subject = nullptr,
                 const ExecutorCore* its_core = nullptr) noexcept
      : kind(its_kind), subject(its_subject), core(its_core), outer(innermost_) {
    LockOrder::assert_none_held();
    innermost_ = this;
  }
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;
  ~Frame() { innermost_ = outer; }

  static const Frame* innermost() noexcept { return innermost_; }

  /// The first frame that matches, from `start` outwards.
  template <class Matches>
  static const Frame* find(Matches matches, const Frame* start = innermost()) noexcept {
    while (start != nullptr && !matches(*start)) start = start->outer;
    return start;
  }
  template <class Visit>
  static void for_each(Visit visit) {
    for (const Frame* frame = innermost_; frame != nullptr; frame = frame->outer) visit(*frame);
  }
  /// How many of this thread's frames are about `subject`.
  static int count(const void* subject) noexcept {
    int found = 0;
    for_each([&](const Frame& frame) { found += frame.subject == subject ? 1 : 0; });
    return found;
  }

  const Kind kind;
  void* const subject;
  const ExecutorCore* const core;
  const Frame* const outer;
  mutable bool disassociated = false;  ///< See this_callback::disassociate().

 private:
  static inline thread_local const Frame* innermost_ = nullptr;
};

}  // namespace spool::detail
