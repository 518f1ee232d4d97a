#include "os/lifetime.hpp"

#include <pthread.h>
#include <unwind.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>

namespace spool::os {
namespace {

std::atomic<void (*)()> unload_hook{nullptr};
bool unloading = false;
thread_local bool known_to_be_exiting = false;

// The loader runs atexit handlers at unloading too.
void note_exit() { known_to_be_exiting = !unloading; }

_Unwind_Reason_Code look_for_exit(_Unwind_Context* frame, void* found) {
  if (_Unwind_GetRegionStart(frame) != reinterpret_cast<std::uintptr_t>(&std::exit)) {
    return _URC_NO_REASON;
  }
  *static_cast<bool*>(found) = true;
  return _URC_END_OF_STACK;
}

std::atomic<void (*)()> exit_hook{nullptr};

// The loader calls the two functions below both at exit and at unloading. Between them it may run
// the library's static destructors, through start-up code that no stack walk can cross.
[[gnu::destructor]] void before_static_destructors() {
  unloading = !is_exiting();
  known_to_be_exiting = !unloading;
  if (const auto hook = exit_hook.load(); hook != nullptr && !unloading) hook();
}

[[gnu::destructor(101)]] void after_static_destructors() {
  if (const auto hook = unload_hook.load(); hook != nullptr && unloading) hook();
}

}  // namespace

void on_fork_in_child(void (*hook)()) noexcept { pthread_atfork(nullptr, nullptr, hook); }

// An atexit handler cannot tell us: it runs after the destructors of objects that were made later.
bool is_exiting() noexcept {
  bool found = known_to_be_exiting;
  if (!found) _Unwind_Backtrace(look_for_exit, &found);
  return found;
}

void on_exit(void (*hook)()) noexcept { exit_hook.store(hook); }

void on_unload(void (*hook)()) noexcept {
  // To take exit for unloading would be grave, so this does not rest on the stack walk alone.
  if (unload_hook.exchange(hook) == nullptr) std::atexit(note_exit);
}

}  // namespace spool::os
