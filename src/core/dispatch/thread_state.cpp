#include "core/dispatch/thread_state.hpp"

#include "core/process/per_process.hpp"

namespace spool::detail {
namespace {
thread_local ThreadState* this_thread_state = nullptr;
}

ThreadState* ThreadState::current_if_any() noexcept {
  ThreadState* state = this_thread_state;
  return state != nullptr && !state->inherited() ? state : nullptr;
}

ThreadState& ThreadState::current() {
  if (ThreadState* state = current_if_any()) [[likely]] {
    return *state;
  }
  struct Hook : os::ThreadSlot {
    Hook() : ThreadSlot(on_thread_exit) {}
  };
  const Hook& hook = per_process<Hook>();
  if (this_thread_state != nullptr) keep_forever(this_thread_state);
  this_thread_state = new ThreadState;
  hook.set(this_thread_state);
  return *this_thread_state;
}

Mailbox::Round ThreadState::run_replies(Selection& selection) noexcept {
  alerts.before_round();
  const Mailbox::Round round = mailbox.run(selection);
  if (selection.all || round.taken > 0) alerts.after_round();
  return round;
}

void ThreadState::on_thread_exit(void* state) noexcept {
  auto& ending = *static_cast<ThreadState*>(state);
  if (ending.inherited()) return;
  ending.mailbox.close();
  ending.alerts.set_listener(nullptr);
  ending.alerts.after_round();
  this_thread_state = nullptr;
  ending.release();
}

std::string describe_thread(int id) {
  return "thread '" + os::thread_name(id) + "' (" + std::to_string(id) + ")";
}

}  // namespace spool::detail
