#include "model/support.hpp"

#include <exception>
#include <memory>
#include <stdexcept>
#include <utility>

namespace spool::model {
namespace {

/// Adds one to a count for as long as it lives.
auto counted_in(Count& count) {
  ++count;
  const auto leave = [](Count* counted) { --*counted; };
  return std::unique_ptr<Count, decltype(leave)>(&count, leave);
}

}  // namespace

ExecutorOptions pool_options(std::optional<int> capacity, int workers) {
  ExecutorOptions options{.workers = workers, .queue_capacity = capacity};
  options.on_stall = [](const Stall&) {};
  options.on_error = [](const std::exception_ptr&) { fail(Fault::check, "a callback threw"); };
  options.on_unobserved = [](const std::exception_ptr&) { fail(Fault::check, "a task threw"); };
  return options;
}

PumpedThread::PumpedThread(std::function<void()> body)
    : thread_([this, run = std::move(body), home = Dispatcher::current()] {
        run();
        SPOOL_CHECK(home.post([this] { done_ = true; }));
      }) {}

PumpedThread::~PumpedThread() {
  while (!done_) Dispatcher::current().pump(Timeout::never());
}

Probe::~Probe() {
  SPOOL_CHECK(live_bodies_ == 0 && live_replies_ == 0);
  if (!task) {
    SPOOL_CHECK(bodies_run == 0 && replies_run == 0);
    return;
  }
  check_ended();
  SPOOL_CHECK(replies_run == (has_reply ? 1 : 0) || reply_may_be_dropped);
  SPOOL_CHECK(!task.snapshot().reply_error);
}

bool Probe::submit(Executor& pool, TaskOptions options, Call call) {
  if (!has_reply) options.dispatch = Dispatch::queued;
  if (!has_reply || options.dispatch == Dispatch::worker) options.reply_on.reset();
  reply_thread_ = options.reply_on;
  replies_on_worker_ = options.dispatch == Dispatch::worker;
  auto its_body = [this, live = counted_in(live_bodies_)](const CancelToken& token) {
    return run_body(token);
  };
  const auto offer = [&](auto... its_reply) -> Task<int> {
    if (call == Call::submit)
      return pool.submit(std::move(its_body), std::move(its_reply)..., options);
    if (call == Call::submit_blocking) {
      return pool.submit_blocking(std::move(its_body), std::move(its_reply)..., options);
    }
    return pool.try_submit(std::move(its_body), std::move(its_reply)..., options)
        .value_or(Task<int>());
  };
  try {
    task = !has_reply ? offer() : offer([this, live = counted_in(live_replies_)](Task<int>& ended) {
      run_reply(ended);
    });
  } catch (const QueueFull&) {
    SPOOL_CHECK(call == Call::submit);
  } catch (const ShutDown&) {
    SPOOL_CHECK(call != Call::try_submit);
  }
  return static_cast<bool>(task);
}

int Probe::run_body(const CancelToken& token) {
  SPOOL_CHECK(++bodies_run == 1 && replies_run == 0);
  try {
    body ? body(token) : step();
  } catch (const Cancelled&) {
    outcome_of_body_ = TaskState::cancelled;
    throw;
  } catch (const std::logic_error& error) {
    fail(Fault::check, "%s", error.what());
  } catch (...) {
    outcome_of_body_ = TaskState::failed;
    throw;
  }
  outcome_of_body_ = TaskState::succeeded;
  return 42;
}

void Probe::run_reply(const Task<int>& ended) {
  SPOOL_CHECK(++replies_run == 1);
  if (replies_on_worker_) {
    SPOOL_CHECK(os::thread_name(os::thread_id()).starts_with("spool-"));
  } else {
    SPOOL_CHECK(reply_thread_ ? reply_thread_->is_current()
                              : os::thread_name(os::thread_id()) == "main");
  }
  check_ended(ended);
  if (reply) reply();
}

void Probe::check_ended(const Task<int>& ended) const {
  const TaskSnapshot seen = ended.snapshot();
  SPOOL_CHECK(seen.state == outcome_of_body_.value_or(TaskState::cancelled));
  SPOOL_CHECK(live_bodies_ == 0);
  SPOOL_CHECK(seen.state != TaskState::succeeded || ended.get() == 42);
  SPOOL_CHECK(seen.state != TaskState::failed || seen.error);
  SPOOL_CHECK(seen.state != TaskState::cancelled || seen.cancellation);
}

void check_idle(const Executor& pool) {
  const ExecutorStats stats = pool.stats();
  SPOOL_CHECK(stats.queued == 0 && stats.running == 0 && stats.replies_pending == 0);
}

}  // namespace spool::model
