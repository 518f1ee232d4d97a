#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>

namespace spool::os {

struct ThreadOptions {
  /// In bytes. 0 is the system's default, and a size below the system's minimum is raised to that.
  std::size_t stack_size = 0;
  /// Whether the thread blocks asynchronous signals. If not, it has the mask that the program gave
  /// its maker. A child that it forks has that mask in either case.
  bool block_signals = true;
};

/// A named thread. If it is not joined, it is detached.
class Thread {
 public:
  Thread() noexcept = default;
  /// The system keeps the first 15 bytes of the name. Throws std::system_error.
  Thread(const std::string& name, std::function<void()> body, const ThreadOptions& options = {});
  Thread(Thread&& other) noexcept : handle_(std::exchange(other.handle_, 0)) {}
  Thread& operator=(Thread&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Thread();

  explicit operator bool() const noexcept { return handle_ != 0; }
  /// Does nothing if there is no thread.
  void join() noexcept;

 private:
  std::uintptr_t handle_ = 0;
};

/// The calling thread's id, as top and gdb show it.
int thread_id() noexcept;
/// The name of one of this process's threads, or empty.
std::string thread_name(int id);
/// The CPU time that a thread of this process has used, in nanoseconds. Negative if unknown.
std::int64_t thread_cpu_time(int id) noexcept;

/// One pointer for each thread, with a function that gets it when that thread ends. The function
/// runs after the thread's thread_local objects have been destroyed. Unlike their destructors, it
/// is not run by exit(), so static destructors can still use what it would release. On Windows
/// it runs before the thread_local destructors, which hold the loader lock.
class ThreadSlot {
 public:
  /// Throws std::system_error.
  explicit ThreadSlot(void (*on_thread_exit)(void* value));
  ThreadSlot(const ThreadSlot&) = delete;
  ThreadSlot& operator=(const ThreadSlot&) = delete;
  /// The function is not called for threads that end later.
  ~ThreadSlot();

  void* get() const noexcept;
  /// The function is not called for null. False if there was no memory.
  bool set(void* value) const noexcept;

 private:
  std::uintptr_t key_ = 0;
};

/// Lets another thread have this CPU.
void yield() noexcept;

/// Tells the processor that this is a spin loop.
inline void relax() noexcept {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("isb");
#endif
}

}  // namespace spool::os
