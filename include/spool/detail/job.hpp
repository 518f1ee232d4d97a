#pragma once

#include <cstdint>

namespace spool::detail {

class Mailbox;

/// A node of an intrusive list.
struct Link {
  Link* previous = nullptr;
  Link* next = nullptr;
};

/// What a run queue or a mailbox holds. A job is in at most one of them at a time, and whatever
/// guards that one guards these fields.
struct Job : Link {
  enum class Kind : std::uint8_t {
    task,                ///< A TaskBase whose body has yet to run.
    reply,               ///< A TaskBase that has ended.
    synchronized_reply,  ///< The same, with Dispatch::synchronize.
    step,                ///< Part of a composed task, for a Dispatcher.
    function,            ///< From Dispatcher::post, by the thread itself and outside any task.
    sent_function,       ///< From Dispatcher::post, by another thread or a task.
    runnable             ///< A Runnable, such as a timer whose callback is due.
  };

  explicit Job(Kind initial) noexcept : kind(initial) {}

  std::uint64_t stamp = 0;  // Its place in the order of the queue that it is in.
  Kind kind;
  std::uint8_t lane = 0;
};

/// A job that can be sent to one thread. Only that thread makes these calls.
class Mail : public Job {
 public:
  /// Runs it, or with `run` false only destroys it. True if it ran.
  virtual bool deliver(const Mailbox& mailbox, bool run) noexcept = 0;
  /// Whether it is a reply or a post of that executor or group, or a step of that task.
  virtual bool belongs_to(const void* /*owner*/) const noexcept { return false; }
  /// Whether it is a function that a task or a callback has posted.
  virtual bool is_post_of_work() const noexcept { return false; }
  /// Lets its sender go on, if that is held until the delivery.
  virtual void release_sender() noexcept {}

 protected:
  using Job::Job;
  ~Mail() = default;
};

}  // namespace spool::detail
