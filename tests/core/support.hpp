#pragma once

// Tools that put threads in a known order. None of them uses a wait of spool, which would pump
// replies or bring in a spare thread.

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include <gtest/gtest.h>
#include <spool/spool.hpp>

#include "os/fd.hpp"
#include "os/futex.hpp"
#include "os/poller.hpp"
#include "os/thread.hpp"

namespace spool::test {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using WallClock = std::chrono::system_clock;
using Count = std::atomic<int>;

inline constexpr auto nothing = [] {};
inline constexpr auto ignore_reply = [](auto&) {};

/// Polls until the condition holds. A minute without it is a hang, and aborts the test.
void await(const std::function<bool()>& condition, const std::string& what = "a condition");
void await(const Count& count, int at_least);

class Gate {
 public:
  void open();
  /// Blocks until open.
  void pass();
  void await_arrivals(int count = 1) const { await(arrivals_, count); }

 private:
  os::Futex open_{0};
  Count arrivals_{0};
};

/// Keeps an executor's workers busy, by default all of them, until it is released or destroyed.
class Hold {
 public:
  explicit Hold(Executor& pool) : Hold(pool, pool.workers()) {}
  Hold(Executor& pool, int workers);
  ~Hold() { release(); }
  void release() { gate_->open(); }

 private:
  std::shared_ptr<Gate> gate_ = std::make_shared<Gate>();
};

/// A thread that is joined on destruction.
class Thread {
 public:
  explicit Thread(std::function<void()> body);
  ~Thread() {
    if (thread_.joinable()) join();
  }
  /// Returns once it is asleep or has finished.
  void await_blocked() const;
  void join() { thread_.join(); }

 private:
  Count id_{0};
  std::thread thread_;  // libc++ 19 has no jthread.
};

/// Runs `action` on a new thread, once the calling thread has gone to sleep.
[[nodiscard]] Thread once_blocked(std::function<void()> action);

/// What happened, in order, as words with spaces between. Any thread may add to it.
class Log {
 public:
  void add(const std::string& word);
  /// A body, reply or callback that adds the word.
  auto note(std::string word) {
    return [this, word = std::move(word)](auto&&...) { add(word); };
  }
  /// A Wait's callback that adds its result.
  auto results() {
    return [this](WaitResult result) { add(std::string(to_string(result))); };
  }
  std::string text() const;
  /// The text, once it has that many words.
  std::string await_words(int count) const;

 private:
  mutable std::mutex mutex_;
  std::string text_;
  Count words_{0};
};

/// A body, reply or callback that counts its calls.
inline auto counting(Count& count) {
  return [&count](auto&&...) { ++count; };
}

/// A capture that runs `action` when its last copy is destroyed.
std::shared_ptr<void> on_destruction(std::function<void()> action);

/// The message of the Error that `action` throws; empty if it returns.
template <class Error>
std::string message_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}
std::string message_of(const std::exception_ptr& error);
testing::AssertionResult mentions(const std::string& text, const std::vector<std::string>& parts);

/// Why cancellation was asked for, as "reason" or "reason: message"; "none" if it was not.
std::string why(const CancelToken& token);
std::string why(const detail::TaskHandle& task);

/// Sends the messages of homeless exceptions to a log, while it lives.
class ErrorsTo {
 public:
  explicit ErrorsTo(Log& log);
  ~ErrorsTo() { set_error_handler(previous_); }

 private:
  ErrorHandler previous_;
};

/// Takes all of a semaphore's count, and says what it was.
int drain(const Semaphore& semaphore);

/// Returns once timers and descriptors have been served `delay` from now, and the executor is idle.
/// Whatever was wrongly going to call back by then has done so.
void settle(Executor& pool, std::chrono::milliseconds delay = 10ms);

/// On Windows, whether a handle is signalled.
bool is_readable(int fd);
/// What a foreign loop watches: the descriptor, or the value of the handle.
int descriptor_of(const Dispatcher& dispatcher);

int thread_id();
/// How many threads have a name that starts so.
int threads_named(const std::string& prefix);
/// Returns once no thread of spool has run, or been woken, for a whole `span`.
void await_stillness(std::chrono::milliseconds span = 100ms);

/// Expects `body` to return normally in a new process, where spool has started nothing yet.
void in_fresh_process(const std::function<void()>& body);

// Each system has its own version of these, in its folder.

/// The system ids of this process's threads.
std::vector<int> thread_ids();
void name_this_thread(const std::string& name);
/// Whether a thread has a name of its own, as spool's do.
bool is_named(int id);
bool is_asleep_or_gone(int id);
/// Changes whenever the thread goes to sleep.
std::string sleeps_of(int id);
/// The size of the calling thread's stack.
std::size_t stack_size();
/// How many descriptors or handles are open.
std::int64_t descriptors_in_use();
/// The bytes of heap in use.
std::int64_t heap_in_use();

#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
#define SPOOL_TEST_SANITIZED 1
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer) || __has_feature(address_sanitizer)
#define SPOOL_TEST_SANITIZED 1
#endif
#endif

/// A count for a long loop: a tenth of it under a sanitizer or Wine, which are that much slower.
constexpr int many(int count) {
#if defined(SPOOL_TEST_SANITIZED) || defined(_WIN32)
  return count / 10;
#else
  return count;
#endif
}

}  // namespace spool::test
