#include "core/support.hpp"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>

#ifdef SPOOL_TEST_SANITIZED
#include <sanitizer/allocator_interface.h>
#endif

namespace spool::test {
namespace {

bool is_asleep_or_gone(int id) {
  const std::string state = thread_status(id, "State");
  return state.empty() || state.starts_with('S');
}

std::string describe(const std::optional<Cancellation>& cancellation) {
  if (!cancellation) return "none";
  const std::string reason(to_string(cancellation->reason));
  return cancellation->message.empty() ? reason : reason + ": " + cancellation->message;
}

/// Changes whenever a thread of spool is scheduled. Empty if one is running now.
std::optional<std::string> context_switches() {
  // The test's own threads, and a sanitizer's, keep the program's name.
  const std::string program = thread_status(getpid(), "Name");
  std::string counts;
  for (const int id : thread_ids()) {
    if (id == thread_id() || thread_status(id, "Name") == program) continue;
    if (!is_asleep_or_gone(id)) return std::nullopt;
    counts += thread_status(id, "voluntary_ctxt_switches") + ' ' +
              thread_status(id, "nonvoluntary_ctxt_switches") + ' ';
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
  const std::scoped_lock lock(mutex_);
  open_ = true;
  opened_.notify_all();
}

void Gate::pass() {
  std::unique_lock lock(mutex_);
  ++arrivals_;
  opened_.wait(lock, [this] { return open_; });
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

Pipe::Pipe() {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0) os::throw_errno("pipe2");
  reader.reset(ends[0]);
  writer.reset(ends[1]);
}

void Pipe::write_byte() const {
  if (write(writer.get(), "x", 1) != 1) os::throw_errno("write");
}

bool is_readable(int fd) {
  pollfd request{.fd = fd, .events = POLLIN, .revents = 0};
  return poll(&request, 1, 0) == 1 && (request.revents & POLLIN) != 0;
}

int thread_id() { return gettid(); }

std::vector<int> thread_ids() {
  std::vector<int> ids;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/task")) {
    ids.push_back(std::stoi(entry.path().filename()));
  }
  return ids;
}

std::string thread_status(int id, const std::string& field) {
  std::ifstream file("/proc/self/task/" + std::to_string(id) + "/status");
  const std::string label = field + ":\t";
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(label)) return line.substr(label.size());
  }
  return {};
}

int threads_named(const std::string& prefix) {
  int count = 0;
  for (const int id : thread_ids()) count += thread_status(id, "Name").starts_with(prefix) ? 1 : 0;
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

void while_refusing(const std::vector<unsigned>& calls, unsigned error,
                    const std::function<void()>& body) {
  std::vector<sock_filter> steps{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
  for (const unsigned call : calls) {
    steps.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1));
    steps.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error));
  }
  steps.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  const sock_fprog filter{.len = static_cast<unsigned short>(steps.size()), .filter = steps.data()};
  Thread([&] {
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0) {
      GTEST_SKIP() << "This system allows no seccomp filter";
    }
    body();
  }).join();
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

int exit_status_of(int child) {
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

std::int64_t heap_in_use() {
#ifdef SPOOL_TEST_SANITIZED
  return static_cast<std::int64_t>(__sanitizer_get_current_allocated_bytes());
#else
  const auto heap = mallinfo2();
  return static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
#endif
}

}  // namespace spool::test
