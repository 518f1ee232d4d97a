#pragma once

#include <pthread.h>

#include <functional>
#include <string>
#include <thread>

namespace spool::os {

/// A named thread that takes no asynchronous signal. If it is not joined, it is detached.
class Thread {
 public:
  Thread() noexcept = default;
  /// The system keeps the first 15 bytes of the name. Throws std::system_error.
  Thread(const std::string& name, std::function<void()> body);
  Thread(Thread&&) noexcept = default;
  Thread& operator=(Thread&& other) noexcept {
    thread_.swap(other.thread_);
    return *this;
  }
  ~Thread();

  /// Does nothing if there is no thread.
  void join() noexcept;

 private:
  std::thread thread_;
};

/// The calling thread's id, as top and gdb show it.
int thread_id() noexcept;
/// The name of one of this process's threads, or empty.
std::string thread_name(int id);

/// Calls a function when a thread that has asked for it ends, after its thread_local objects have
/// been destroyed. Unlike theirs, the call is not made by exit(), so static destructors can still
/// use what it would release.
class ThreadExitHook {
 public:
  explicit ThreadExitHook(void (*hook)(void* argument));
  /// For the calling thread. Null withdraws the request.
  void request(void* argument) const noexcept;

 private:
  pthread_key_t key_{};
};

/// Registers a function that runs in the child of every fork, before that returns.
void on_fork_in_child(void (*hook)()) noexcept;

/// Tells the processor that this is a spin loop.
inline void relax() noexcept {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("isb");
#endif
}

}  // namespace spool::os
