#include "core/support.hpp"

#include <cstdio>
#include <cstdlib>
#include <iostream>

namespace spool::test {
namespace {

std::string describe(const std::optional<Cancellation>& cancellation) {
  if (!cancellation) return "none";
  const std::string reason(to_string(cancellation->reason));
  return cancellation->message.empty() ? reason : reason + ": " + cancellation->message;
}

/// Changes whenever a thread of spool has run. Empty if one is running now.
std::optional<std::string> context_switches() {
  std::string counts;
  for (const int id : thread_ids()) {
    if (id == thread_id() || !is_named(id)) continue;
    if (!is_asleep_or_gone(id)) return std::nullopt;
    counts += sleeps_of(id) + ' ';
  }
  return counts;
}

}  // namespace

void await(const std::function<bool()>& condition, const std::string& what) {
  const auto limit = Clock::now() + 1min;
  for (auto pause = 20us; !condition(); pause = std::min(pause * 2, 2000us)) {
    if (Clock::now() > limit) {
      std::fprintf(stderr, "gave up waiting for %s\n", what.c_str());
      std::abort();  // Unwinding would only hang in an executor's destructor.
    }
    std::this_thread::sleep_for(pause);
  }
}

void await(const Count& count, int at_least) {
  await([&] { return count >= at_least; });
}

void Gate::open() {
  const os::Futex* address = &open_;  // The gate may be gone once it is open.
  open_ = 1;
  os::futex_wake(address);
}

void Gate::pass() {
  ++arrivals_;
  while (open_ == 0) os::futex_wait(open_, 0);
  os::futex_wake(&open_);  // Each wakes the next.
}

Hold::Hold(Executor& pool, int workers) {
  // One at a time, so that a small queue has room for each.
  for (int held = 1; held <= workers; ++held) {
    pool.post([gate = gate_] { gate->pass(); });
    gate_->await_arrivals(held);
  }
}

Thread::Thread(std::function<void()> body)
    : thread_([this, body = std::move(body)] {
        id_ = thread_id();
        body();
      }) {}

void Thread::await_blocked() const {
  await([this] { return id_ != 0 && is_asleep_or_gone(id_); });
}

Thread once_blocked(std::function<void()> action) {
  return Thread([id = thread_id(), action = std::move(action)] {
    await([id] { return is_asleep_or_gone(id); });
    action();
  });
}

void Log::add(const std::string& word) {
  const std::scoped_lock lock(mutex_);
  text_ += words_++ == 0 ? word : ' ' + word;
}

std::string Log::text() const {
  const std::scoped_lock lock(mutex_);
  return text_;
}

std::string Log::await_words(int count) const {
  await(words_, count);
  return text();
}

std::shared_ptr<void> on_destruction(std::function<void()> action) {
  return {nullptr, [action = std::move(action)](void*) { action(); }};
}

std::string message_of(const std::exception_ptr& error) {
  if (!error) return {};
  return message_of<std::exception>([&] { std::rethrow_exception(error); });
}

testing::AssertionResult mentions(const std::string& text, const std::vector<std::string>& parts) {
  for (const std::string& part : parts) {
    if (text.find(part) == std::string::npos) {
      return testing::AssertionFailure() << '"' << text << "\" lacks \"" << part << '"';
    }
  }
  return testing::AssertionSuccess();
}

std::string why(const CancelToken& token) { return describe(token.cancellation()); }
std::string why(const detail::TaskHandle& task) { return describe(task.snapshot().cancellation); }

ErrorsTo::ErrorsTo(Log& log)
    : previous_(set_error_handler(
          [&log](const std::exception_ptr& error) { log.add(message_of(error)); })) {}

int drain(const Semaphore& semaphore) {
  int count = 0;
  while (semaphore.try_acquire()) ++count;
  return count;
}

void settle(Executor& pool, std::chrono::milliseconds delay) {
  Count fired{0};
  Executor other({.workers = 1});
  const Timer timer(other, counting(fired));
  timer.arm(delay);
  await(fired, 1);
  pool.wait_idle();
}

bool is_readable(int fd) { return os::is_ready(fd, {.read = true}); }

int descriptor_of(const Dispatcher& dispatcher) {
  return os::has_handles ? handle(dispatcher.handle()).id : dispatcher.fd();
}

int thread_id() { return os::thread_id(); }

int threads_named(const std::string& prefix) {
  int count = 0;
  for (const int id : thread_ids()) count += os::thread_name(id).starts_with(prefix) ? 1 : 0;
  return count;
}

void await_stillness(std::chrono::milliseconds span) {
  await([span] {
    const auto before = context_switches();
    if (!before) return false;
    std::this_thread::sleep_for(span);
    return context_switches() == before;
  });
}

void in_fresh_process(const std::function<void()>& body) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [&] {
    body();
    // GoogleTest prints nothing in that process, but shows its stderr if it fails.
    const auto& result = *testing::UnitTest::GetInstance()->current_test_info()->result();
    for (int i = 0; i < result.total_part_count(); ++i) std::cerr << result.GetTestPartResult(i);
    std::exit(result.Failed() ? 1 : 0);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

}  // namespace spool::test
