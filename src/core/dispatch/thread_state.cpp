#include "core/dispatch/thread_state.hpp"

#include "core/base/per_process.hpp"

namespace spool::detail {
namespace {
thread_local ThreadState* this_thread_state = nullptr;
}

/// The states of the threads that have not ended.
struct ThreadState::Registry {
  /// The library is being unloaded, so no thread will use its state again or be able to end it.
  ~Registry() {
    while (ThreadState* state = pop()) state->end();
  }
  ThreadState* pop() noexcept {
    const ScopedLock held(lock);
    return states.pop_front();
  }
  static Registry& get() { return per_process<Registry, UnloadStage::thread_states>(); }

  const os::ThreadSlot exit_hook{on_thread_exit};
  Lock lock;
  List<ThreadState> states SPOOL_GUARDED_BY(lock);
};

ThreadState* ThreadState::current_if_any() noexcept {
  ThreadState* state = this_thread_state;
  return state != nullptr && !state->inherited() ? state : nullptr;
}

ThreadState& ThreadState::current() {
  if (ThreadState* state = current_if_any()) [[likely]] {
    return *state;
  }
  Registry& registry = Registry::get();
  this_thread_state = new ThreadState;
  registry.exit_hook.set(this_thread_state);
  const ScopedLock lock(registry.lock);
  registry.states.push_back(*this_thread_state);
  return *this_thread_state;
}

Mailbox::Round ThreadState::run_replies(Selection& selection) noexcept {
  alerts.before_round();
  const Mailbox::Round round = mailbox.run(selection);
  if (selection.all || round.taken > 0) alerts.after_round();
  return round;
}

bool ThreadState::run_step_of(const void* task) noexcept {
  alerts.before_round();
  if (!mailbox.run_step_of(task)) return false;
  alerts.after_round();
  return true;
}

bool ThreadState::run_mail_of(const void* owner, bool is_group) noexcept {
  alerts.before_round();
  if (!mailbox.run_mail_of(owner, is_group)) return false;
  alerts.after_round();
  return true;
}

void ThreadState::on_thread_exit(void* state) noexcept {
  auto& ending = *static_cast<ThreadState*>(state);
  if (ending.inherited()) return;
  {
    Registry& registry = Registry::get();
    const ScopedLock lock(registry.lock);
    if (!registry.states.remove_if_present(ending)) return;
  }
  ending.end();
}

void ThreadState::end() noexcept {
  mailbox.close();
  alerts.set_listener(nullptr);
  alerts.after_round();
  wait_hook.reset();
  if (this_thread_state == this) this_thread_state = nullptr;
  release();
}

std::string describe_thread(int id) {
  return "thread '" + os::thread_name(id) + "' (" + std::to_string(id) + ")";
}

}  // namespace spool::detail
