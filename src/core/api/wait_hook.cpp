#include <memory>

#include <spool/detail/wait_hook.hpp>
#include <spool/errors.hpp>

#include "core/base/access.hpp"
#include "core/cancel/canceller.hpp"
#include "core/dispatch/frame.hpp"
#include "core/dispatch/thread_state.hpp"

namespace spool::detail {

void set_wait_hook(WaitHook hook) {
  auto held = hook ? std::make_shared<const WaitHook>(std::move(hook)) : nullptr;
  ThreadState::current().wait_hook.swap(held);
}

void wake_wait_hook(const Dispatcher& dispatcher) {
  ThreadState& thread = use(Access::state(dispatcher));
  thread.wait_hook_woken.store(true);
  Wakeups wakeups;
  thread.parker.notify(wakeups);
}

std::uint64_t mark_mail() { return ThreadState::current().mark_mail(); }

void pump_marked(std::uint64_t mark) {
  Selection marked{.all = true, .before = mark};
  ThreadState::current().run_replies(marked);
}

const Frame* current_frames() noexcept { return Frame::innermost(); }

namespace {

/// True if the innermost of the frames has come to outlive its group.
bool call_in_frames(const Frame* frames, const std::function<void()>& function) {
  // The subjects of the other kinds are objects that only their own thread may touch.
  const auto is_lent = [](const Frame& frame) {
    return frame.kind == Frame::Kind::task || frame.kind == Frame::Kind::reply ||
           frame.kind == Frame::Kind::callback || frame.kind == Frame::Kind::leaving;
  };
  const Frame* const lent = Frame::find(is_lent, frames);
  if (lent == nullptr) {
    function();
    return false;
  }
  bool outlives_group = false;
  call_in_frames(lent->outer, [&] {
    Frame copy(lent->kind, lent->subject, lent->core);
    copy.disassociated = lent->disassociated;
    copy.lent = true;
    function();
    outlives_group = copy.outlives_group;
  });
  return outlives_group;
}

}  // namespace

void call_on_behalf(const Frame* frames, const std::function<void()>& function) {
  if (call_in_frames(frames, function)) {
    throw Cancelled(cancelled_now(CancelReason::group, "it was closed during the call"));
  }
}

}  // namespace spool::detail
