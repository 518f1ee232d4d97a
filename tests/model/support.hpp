#pragma once

// What the scenarios of the whole executor share.

#include <chrono>
#include <functional>
#include <optional>

#include <spool/spool.hpp>

#include "model/model.hpp"

namespace spool::model {

using namespace std::chrono_literals;

/// Options whose error handlers fail the schedule. A stall is no fault, since time may jump.
ExecutorOptions pool_options(std::optional<int> capacity = {}, int workers = one_of(1, 2));

inline Dispatch any_dispatch() {
  return one_of(Dispatch::queued, Dispatch::synchronize, Dispatch::worker);
}
inline Pending any_pending() { return one_of(Pending::run, Pending::cancel); }
inline Priority any_priority() { return one_of(Priority::low, Priority::normal, Priority::high); }
/// From no time at all to longer than the rest of a scenario takes.
inline std::chrono::nanoseconds a_moment() { return one_of(0us, 10us, 40us, 150us, 2000us); }

/// A thread whose destructor runs the calling thread's replies until it has ended. A plain join
/// would not do if the other thread waits for replies that come to this one.
class PumpedThread {
 public:
  explicit PumpedThread(std::function<void()> body);
  ~PumpedThread();

 private:
  bool done_ = false;
  Thread thread_;
};

/// Submits one task, and checks all that is promised of every task: the body runs at most once and
/// is destroyed before the task ends, the reply runs once and in the right place, and each sees
/// what was written before it. Declare it before the executor. Its destructor checks that the task
/// ended.
class Probe {
 public:
  enum class Call { submit, try_submit, submit_blocking };

  Probe() = default;
  Probe(const Probe&) = delete;
  Probe& operator=(const Probe&) = delete;
  ~Probe();

  /// False if the executor refused it. Options about a reply count only where they apply.
  bool submit(Executor& pool, TaskOptions options = {}, Call call = Call::submit);
  /// Checks that the task has ended, with an outcome that fits what its body did.
  void check_ended() const { check_ended(task); }

  // Set these before submitting.
  std::function<void(const CancelToken&)> body;
  std::function<void()> reply;
  bool has_reply = true;
  /// For a reply whose thread may end first.
  bool reply_may_be_dropped = false;

  Task<int> task;
  Count bodies_run;
  Count replies_run;

 private:
  int run_body(const CancelToken& token);
  void run_reply(const Task<int>& ended);
  void check_ended(const Task<int>& ended) const;

  Count live_bodies_;
  Count live_replies_;
  // These are plain, so that the checker finds a race if spool does not order their uses.
  std::optional<Dispatcher> reply_thread_;
  bool replies_on_worker_ = false;
  std::optional<TaskState> outcome_of_body_;
};

/// Fails the schedule unless nothing is queued, running or undelivered.
void check_idle(const Executor& pool);

}  // namespace spool::model
