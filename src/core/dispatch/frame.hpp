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
    callback,    ///< A callback, or its destruction. With a core, the subject is a GroupMember.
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
  bool lent = false;                   ///< It is of another thread, which is blocked for this one.
  /// A cancelling close of its group has ended without it.
  mutable bool outlives_group = false;

 private:
  static inline thread_local const Frame* innermost_ = nullptr;
};

/// Around a wait. Tells whether something that ran inside it has closed the waiter's group, and so
/// may have freed what the waiter uses.
class GroupLoss {
 public:
  bool has_happened() const noexcept { return !was_lost_ && frame_->outlives_group; }

 private:
  const Frame* const frame_ = Frame::innermost();
  const bool was_lost_ = frame_ == nullptr || frame_->outlives_group;
};

}  // namespace spool::detail
