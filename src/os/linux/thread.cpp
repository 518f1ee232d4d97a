#include "os/thread.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <csignal>
#include <ctime>
#include <fstream>
#include <memory>
#include <system_error>

#include "os/lifetime.hpp"

namespace spool::os {
namespace {

/// On a thread whose signals we block: the mask that it would have had otherwise.
thread_local const sigset_t* programs_mask = nullptr;

void restore_programs_mask() noexcept {
  if (const sigset_t* mask = std::exchange(programs_mask, nullptr)) {
    pthread_sigmask(SIG_SETMASK, mask, nullptr);
  }
}

[[maybe_unused]] const bool restores_in_children = (on_fork_in_child(restore_programs_mask), true);

/// A new thread inherits its maker's mask, so this leaves it no moment in which to take a signal.
class SignalsBlocked {
 public:
  SignalsBlocked() noexcept {
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT}) {
      sigdelset(&blocked, fault);
    }
    pthread_sigmask(SIG_SETMASK, &blocked, &before_);
  }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

  const sigset_t& before() const noexcept { return before_; }

 private:
  sigset_t before_{};
};

struct ThreadStart {
  std::string name;
  std::function<void()> body;
  sigset_t mask;
  bool block_signals;
};

void* run_thread(void* argument) noexcept {
  const std::unique_ptr<ThreadStart> start(static_cast<ThreadStart*>(argument));
  pthread_setname_np(pthread_self(), start->name.c_str());
  programs_mask = &start->mask;
  if (!start->block_signals) restore_programs_mask();
  start->body();
  programs_mask = nullptr;
  return nullptr;
}

int create_thread(pthread_t& thread, std::size_t stack_size, ThreadStart* start) noexcept {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  const auto least = static_cast<std::size_t>(PTHREAD_STACK_MIN);
  int error =
      stack_size == 0 ? 0 : pthread_attr_setstacksize(&attributes, std::max(stack_size, least));
  if (error == 0) error = pthread_create(&thread, &attributes, run_thread, start);
  pthread_attr_destroy(&attributes);
  return error;
}

// pthread_create gives EAGAIN for both causes, so this tries whether a stack would fit.
const char* explain_shortage(std::size_t stack_size) noexcept {
  if (pthread_attr_t defaults; stack_size == 0 && pthread_getattr_default_np(&defaults) == 0) {
    pthread_attr_getstacksize(&defaults, &stack_size);
    pthread_attr_destroy(&defaults);
  }
  const std::size_t size = stack_size + static_cast<std::size_t>(::getpagesize());
  void* stack = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (stack == MAP_FAILED) return " (no memory for its stack; see ulimit -v and ulimit -s)";
  ::munmap(stack, size);
  return " (ulimit -u or the container allows no more processes and threads)";
}

}  // namespace

Thread::Thread(const std::string& name, std::function<void()> body, const ThreadOptions& options) {
  const std::string short_name = name.substr(0, 15);
  const SignalsBlocked blocked;
  auto* start = new ThreadStart{short_name, std::move(body),
                                programs_mask != nullptr ? *programs_mask : blocked.before(),
                                options.block_signals};
  pthread_t thread{};
  if (const int error = create_thread(thread, options.stack_size, start)) {
    delete start;
    throw std::system_error(error, std::generic_category(),
                            "spool: cannot start thread '" + name + "'" +
                                (error == EAGAIN ? explain_shortage(options.stack_size) : ""));
  }
  handle_ = thread;
  // Both sides set it, so that neither can see the thread without its name.
  pthread_setname_np(thread, short_name.c_str());
}

Thread::~Thread() {
  if (handle_ != 0) pthread_detach(handle_);
}

void Thread::join() noexcept {
  if (handle_ != 0) pthread_join(std::exchange(handle_, 0), nullptr);
}

// glibc has had gettid() only since 2.30.
int thread_id() noexcept { return static_cast<int>(::syscall(SYS_gettid)); }

std::string thread_name(int id) {
  std::string name;
  std::ifstream file("/proc/self/task/" + std::to_string(id) + "/comm");
  std::getline(file, name);
  return name;
}

std::int64_t thread_cpu_time(int id) noexcept {
  // The kernel's name for a thread's clock. pthread_getcpuclockid makes the same of a pthread_t.
  const auto clock = static_cast<clockid_t>(~static_cast<unsigned>(id) << 3U | 6U);
  timespec time{};
  if (clock_gettime(clock, &time) != 0) return -1;
  return std::int64_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
}

ThreadSlot::ThreadSlot(void (*on_thread_exit)(void*)) {
  pthread_key_t key{};
  if (const int error = pthread_key_create(&key, on_thread_exit)) {
    throw std::system_error(error, std::generic_category(), "spool: pthread_key_create");
  }
  key_ = key;
}

ThreadSlot::~ThreadSlot() { pthread_key_delete(static_cast<pthread_key_t>(key_)); }

void* ThreadSlot::get() const noexcept {
  return pthread_getspecific(static_cast<pthread_key_t>(key_));
}

bool ThreadSlot::set(void* value) const noexcept {
  return pthread_setspecific(static_cast<pthread_key_t>(key_), value) == 0;
}

void yield() noexcept { ::sched_yield(); }

}  // namespace spool::os
