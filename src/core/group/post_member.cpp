#include "core/group/post_member.hpp"

#include <memory>

#include "core/dispatch/blocker.hpp"
#include "os/lifetime.hpp"

namespace spool::detail {
namespace {

/// Every wait runs steps, and no step overtakes a post. So this gets a thread to run its posts even
/// if it is waiting for the one that closes their group.
class EmptyStep final : public Mail {
 public:
  EmptyStep() noexcept : Mail(Kind::step) {}

  bool deliver(const Mailbox& /*mailbox*/, bool /*run*/) noexcept override {
    delete this;
    return false;
  }
};

}  // namespace

void PostMember::leave() noexcept {
  leave_group();
  Wakeups wakeups;
  left_.open(wakeups);
}

// The close runs its own thread's posts last. At exit, no other thread may run any again.
void PostMember::await(Blocker& blocker) {
  if (is_here() || left_.is_open() || os::is_exiting()) return;
  EmptyStep& step = *std::make_unique<EmptyStep>().release();
  if (Wakeups wakeups; !target_->mailbox.push(step, wakeups)) step.deliver(target_->mailbox, false);
  if (target_->alerts.wanted()) target_->alerts.alert();
  const Blocker::Awaiting awaiting(blocker, {.thread_id = target_->id, .post = true});
  blocker.take(left_.signal());
}

}  // namespace spool::detail
