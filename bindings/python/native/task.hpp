#pragma once

// A task of spool, as a thread or an event loop of Python waits for it.

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include <spool/spool.hpp>

#include "interpreter.hpp"

namespace spool::python {

/// Tells one thread which tasks have ended, so that it can wake their event loops.
class Tickets {
 public:
  void push(std::uint64_t number);
  /// Blocks until there is a ticket, and takes all that there are.
  std::vector<std::uint64_t> take();

 private:
  std::mutex mutex_;
  std::condition_variable pushed_;
  std::vector<std::uint64_t> numbers_;  // Guarded by mutex_.
};

/// What to push, and where, when a task ends.
struct Ticket {
  std::shared_ptr<Tickets> tickets;
  std::uint64_t number = 0;
};

/// Python's handle to a task of any type. Dropping it cancels the task, and does not wait.
class AnyTask {
 public:
  /// `submit(reply, task_options)` starts the task, and `convert(result)` gives its Python value.
  AnyTask(std::optional<Ticket> ticket, const auto& submit, auto convert) {
    const auto reply = [ended = state_->ended, ticket = std::move(ticket)](auto& task) {
      task.snapshot();  // A failure is then not reported as unobserved if Python has gone on.
      ended.set();
      if (ticket) ticket->tickets->push(ticket->number);
    };
    const auto task = submit(reply, TaskOptions{.dispatch = Dispatch::worker});
    state_->cancel = [task] { task.cancel(); };
    state_->result = [task, convert = std::move(convert)] { return convert(task.get()); };
  }
  AnyTask(AnyTask&&) noexcept = default;
  AnyTask& operator=(AnyTask&&) = delete;
  ~AnyTask();

  /// False on time-out.
  bool wait(double seconds) const;
  /// For a task that has ended. Throws what it failed with.
  nb::object result() const;
  void cancel() const;

 private:
  struct State {
    Event ended;
    std::function<void()> cancel;
    std::function<nb::object()> result;
  };

  detail::ForkGuard fork_guard_;
  // Boxed, so that the child of a fork can abandon it: its locks may be held there for ever.
  std::unique_ptr<State> state_ = std::make_unique<State>();
};

/// Adds Task, Tickets and Ticket.
void bind_task(nb::module_& module);

}  // namespace spool::python
