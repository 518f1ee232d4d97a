#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include <spool/spool.h>

#include <gmock/gmock.h>

#define EXPECT_OK(call) EXPECT_EQ((call), SPOOL_OK) << spool_last_message()
#define ASSERT_OK(call) ASSERT_EQ((call), SPOOL_OK) << spool_last_message()

namespace spool::test {

template <class Options>
Options sized() {
  Options options{};
  options.size = sizeof options;
  return options;
}

inline testing::AssertionResult message_has(const std::string& part) {
  const std::string message = spool_last_message();
  return testing::AssertionResult(message.find(part) != std::string::npos) << message;
}

/// A user pointer that counts what is done with it.
struct Probe {
  static void call(void* user) {
    auto& probe = *static_cast<Probe*>(user);
    EXPECT_EQ(probe.destroyed, 0);
    ++probe.calls;
  }
  static spool_status body(void* user, spool_run* /*run*/) {
    call(user);
    return SPOOL_OK;
  }
  static void reply(void* user, spool_task* /*task*/) { call(user); }
  static void destroy(void* user) { ++static_cast<Probe*>(user)->destroyed; }

  spool_task_options as_reply() {
    auto options = sized<spool_task_options>();
    options.reply = reply;
    options.reply_user = this;
    options.reply_destroy = destroy;
    return options;
  }

  std::atomic<int> calls{0};
  std::atomic<int> destroyed{0};
};

/// Not std::atomic's wait, which in GCC 12's library for Windows can miss a wake-up.
class Flag {
 public:
  void raise() {
    const std::scoped_lock lock(mutex_);
    raised_ = true;
    changed_.notify_all();
  }
  void wait() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return raised_; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool raised_ = false;
};

/// Frees the handles that a test gives it, the last first. `pool` has one worker, and room for two.
class CApi : public testing::Test {
 protected:
  void SetUp() override {
    auto options = sized<spool_executor_options>();
    options.workers = 1;
    options.queue_capacity = 2;
    ASSERT_OK(spool_executor_new(&options, &pool));
    own(pool, spool_executor_free);
  }
  void TearDown() override {
    while (!frees_.empty()) {
      frees_.back()();
      frees_.pop_back();
    }
  }

  template <class Handle>
  Handle* own(Handle* handle, void (*free)(Handle*)) {
    frees_.emplace_back([=] { free(handle); });
    return handle;
  }

  spool_task* submit(std::function<spool_status(spool_run*)> body,
                     const spool_task_options* options = nullptr) {
    using Body = decltype(body);
    spool_task* task = nullptr;
    EXPECT_OK(spool_executor_submit(
        pool, [](void* user, spool_run* run) { return (*static_cast<Body*>(user))(run); },
        new Body(std::move(body)), [](void* user) { delete static_cast<Body*>(user); }, options,
        &task));
    return own(task, spool_task_unref);
  }

  spool_event* event() {
    spool_event* made = nullptr;
    EXPECT_OK(spool_event_new(SPOOL_RESET_AUTOMATIC, &made));
    return own(made, spool_event_free);
  }

  std::pair<spool_cancel_source*, spool_token*> source(spool_duration timeout = SPOOL_FOREVER,
                                                       spool_token* parent = nullptr) {
    spool_cancel_source* made = nullptr;
    spool_token* token = nullptr;
    EXPECT_OK(spool_cancel_source_new(&parent, parent != nullptr ? 1 : 0, timeout, &made));
    EXPECT_OK(spool_cancel_source_token(made, &token));
    return {own(made, spool_cancel_source_free), own(token, spool_token_free)};
  }

  /// Occupies the worker, in a wait that spool cannot see, until open_gate.
  void close_gate() {
    spool_event* const started = event();
    submit([this, started](spool_run*) {
      spool_event_set(started);
      open_.wait();
      return SPOOL_OK;
    });
    EXPECT_OK(spool_event_wait(started, SPOOL_FOREVER));
  }
  void open_gate() { open_.raise(); }
  void settle() { EXPECT_OK(spool_executor_wait_idle(pool, SPOOL_FOREVER)); }

  spool_executor* pool = nullptr;

 private:
  std::vector<std::function<void()>> frees_;
  Flag open_;
};

}  // namespace spool::test
