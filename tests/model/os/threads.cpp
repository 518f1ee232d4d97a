// os/thread.hpp, os/futex.hpp and os/clock.hpp, on the checker's scheduler.

#include "model/checker/scheduler.hpp"
#include "model/checker/shadow.hpp"
#include "model/checker/trace.hpp"
#include "os/clock.hpp"
#include "os/futex.hpp"
#include "os/thread.hpp"

namespace spool::os {

namespace scheduler = model::scheduler;

Thread::Thread(const std::string& name, std::function<void()> body,
               const ThreadOptions& /*options*/)
    : handle_(scheduler::spawn(name, std::move(body))) {}

Thread::~Thread() { handle_ = 0; }

void Thread::join() noexcept {
  if (handle_ != 0) scheduler::join(static_cast<model::ThreadId>(std::exchange(handle_, 0)));
}

int thread_id() noexcept { return scheduler::current->id + 1; }

std::string thread_name(int id) {
  return scheduler::threads()[static_cast<std::size_t>(id - 1)].name.data();
}

std::int64_t thread_cpu_time(int /*id*/) noexcept { return -1; }

ThreadSlot::ThreadSlot(void (*on_thread_exit)(void*))
    : key_(std::bit_cast<std::uintptr_t>(on_thread_exit)) {}

ThreadSlot::~ThreadSlot() {
  for (model::ThreadRecord& thread : scheduler::threads()) {
    for (auto& local : thread.locals) {
      if (local.key == this) local.value = nullptr;
    }
  }
}

void* ThreadSlot::get() const noexcept { return scheduler::current->local(this).value; }

bool ThreadSlot::set(void* value) const noexcept {
  scheduler::current->local(this) = {this, value, std::bit_cast<void (*)(void*)>(key_)};
  return true;
}

void yield() noexcept { model::step(); }

// Neither futex call orders memory, since the contract promises none.
void futex_wait(const Futex& word, std::uint32_t expected, Time until) noexcept {
  model::step();
  model::shadow::access(&word, sizeof(word), model::shadow::Kind::atomic_read,
                        __builtin_return_address(0));
  model::trace::record("futex wait", &word, expected);
  if (word.load() == expected) scheduler::sleep(&word, until, scheduler::Spurious::possible);
}

void futex_wake(const Futex* word) noexcept {
  model::step();
  model::trace::record("futex wake", word);
  scheduler::wake_one(word);
}

// Reading the clock is slow here, so that a spin loop ends after a few turns. The wall clock shows
// the same time as the monotonic one.
Time read_clock(Clock /*clock*/) noexcept {
  model::step();
  scheduler::pass_time(4'000);
  return model::now().count();
}

}  // namespace spool::os
