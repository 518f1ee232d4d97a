#include "os/thread.hpp"

#include <unistd.h>

#include <csignal>
#include <fstream>
#include <system_error>
#include <utility>

namespace spool::os {
namespace {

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

 private:
  sigset_t before_{};
};

}  // namespace

Thread::Thread(const std::string& name, std::function<void()> body) {
  const std::string short_name = name.substr(0, 15);
  try {
    const SignalsBlocked blocked;
    thread_ = std::thread([short_name, body = std::move(body)] {
      pthread_setname_np(pthread_self(), short_name.c_str());
      body();
    });
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(), "spool: cannot start thread '" + name + "'");
  }
  // Both sides set it, so that neither can see the thread without its name.
  pthread_setname_np(thread_.native_handle(), short_name.c_str());
}

Thread::~Thread() {
  if (thread_.joinable()) thread_.detach();
}

void Thread::join() noexcept {
  if (thread_.joinable()) thread_.join();
}

int thread_id() noexcept { return ::gettid(); }

std::string thread_name(int id) {
  std::string name;
  std::ifstream file("/proc/self/task/" + std::to_string(id) + "/comm");
  std::getline(file, name);
  return name;
}

ThreadExitHook::ThreadExitHook(void (*hook)(void*)) {
  if (const int error = pthread_key_create(&key_, hook)) {
    throw std::system_error(error, std::generic_category(), "spool: pthread_key_create");
  }
}

void ThreadExitHook::request(void* argument) const noexcept { pthread_setspecific(key_, argument); }

void on_fork_in_child(void (*hook)()) noexcept { pthread_atfork(nullptr, nullptr, hook); }

}  // namespace spool::os
