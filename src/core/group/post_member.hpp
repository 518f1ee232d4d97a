#pragma once

#include "core/dispatch/thread_state.hpp"
#include "core/group/group_state.hpp"
#include "core/sync/signal.hpp"

namespace spool::detail {

/// A function that a member has posted to a thread. A close on any other thread waits for it.
class PostMember final : public GroupMember {
 public:
  explicit PostMember(Ref<ThreadState> target) noexcept : target_(std::move(target)) {}

  /// On the target thread.
  void begin() noexcept { has_begun_ = true; }
  /// Once the function has been destroyed.
  void leave() noexcept;

 private:
  bool is_task() const noexcept override { return true; }
  bool has_finished() const noexcept override { return true; }
  bool is_calling() const noexcept override { return is_here() && has_begun_; }
  void cancel(Canceller& /*canceller*/) noexcept override {}
  void close(Pending /*pending*/) noexcept override {}
  void await(Blocker& blocker) override;

  bool is_here() const noexcept { return target_.get() == ThreadState::current_if_any(); }

  const Ref<ThreadState> target_;
  bool has_begun_ = false;
  Latch left_;
};

}  // namespace spool::detail
