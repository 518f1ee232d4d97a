#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include <spool/cancel.hpp>
#include <spool/detail/ref.hpp>
#include <spool/enums.hpp>

namespace spool::detail {

class ExecutorCore;
struct TaskExtras;

/// A place in an intrusive list.
struct Link {
  Link* previous = nullptr;
  Link* next = nullptr;
};

/// What a lane or a mailbox holds. A job is in at most one of them at a time.
struct Job : Link {
  enum class Kind : std::uint8_t { task, reply, callback, function };

  explicit Job(Kind initial) noexcept : kind(initial) {}

  std::uint64_t stamp = 0;  // Its order there.
  Kind kind;
  std::uint8_t lane = 0;
};

/// Who keeps a task alive, and whether it has settled, in one word.
///
/// The owners are its handles, its run (until it settles) and its reply (until that has run). To
/// settle is to give up the run's share, so the thread that ends a task never touches it after a
/// waiter has been let through, and the result dies with the last handle and not a moment later.
/// Every change is acq_rel: it publishes the outcome, and orders all use before the deletion.
class TaskLife {
 public:
  enum Share : std::uint32_t { run = 1, reply = 2, handle = 8 };

  explicit TaskLife(bool has_reply) noexcept : word_(handle | run | (has_reply ? reply : 0U)) {}

  void add_handle() noexcept { word_.fetch_add(handle, std::memory_order_relaxed); }
  /// True if no owner is left.
  [[nodiscard]] bool drop(Share share) noexcept {
    return is_only(share) ||
           ((word_.fetch_sub(share, std::memory_order_acq_rel) - share) & ~watched) == 0;
  }

  /// Drops the run's share. If someone is watching, `before` is called first, while the task is
  /// sure to be alive. True if no owner is left.
  template <class F>
  [[nodiscard]] bool settle(F before) noexcept {
    std::uint32_t seen = word_.load(std::memory_order_acquire);
    do {
      if ((seen & watched) != 0) {
        before();
        return drop(run);
      }
    } while (!word_.compare_exchange_weak(seen, seen - run, std::memory_order_acq_rel));
    return seen == run;
  }
  /// Asks settle() to call its function. False if it is too late.
  [[nodiscard]] bool watch() noexcept {
    return (word_.fetch_or(watched, std::memory_order_acq_rel) & run) != 0;
  }

  /// Whether the caller's share is the only one. No other thread can then reach the task.
  bool is_only(Share share) const noexcept {
    return word_.load(std::memory_order_acquire) == share;
  }
  bool settled() const noexcept { return (word_.load(std::memory_order_acquire) & run) == 0; }
  bool has_one_handle() const noexcept {
    return word_.load(std::memory_order_acquire) / handle == 1;
  }

 private:
  static constexpr std::uint32_t watched = 4;
  std::atomic<std::uint32_t> word_;
};

/// The part of a task that does not depend on its types. What few tasks need is in TaskExtras.
class TaskBase : public Job {
 public:
  /// The executor's view. Whoever moves a task to `ending` is the one to end it.
  enum class Phase : std::uint8_t { fresh, waiting, started, ending };
  enum Trait : std::uint8_t {
    has_reply = 1,
    has_options = 2,   // Its extras were filled in before it was queued.
    synchronized = 4,  // Dispatch::synchronize.
    remote = 8,        // It runs on none of the executor's threads.
  };

  TaskBase(const TaskBase&) = delete;
  TaskBase& operator=(const TaskBase&) = delete;

  virtual void run_body() {}
  virtual void drop_body() noexcept {}
  virtual void run_reply() {}
  virtual void drop_reply() noexcept {}

  void release(TaskLife::Share share) noexcept {
    if (life.drop(share)) destroy();
  }
  void destroy() noexcept;
  bool is(Trait trait) const noexcept { return (traits & trait) != 0; }
  TaskState state() const noexcept { return TaskState{shown.load(std::memory_order_acquire)}; }
  void show(TaskState state) noexcept {
    shown.store(static_cast<std::uint8_t>(state), std::memory_order_release);
  }
  CancelToken token();

  Phase phase = Phase::fresh;          // Guarded by the executor's lock, as are the Job's fields.
  std::atomic<std::uint8_t> shown{0};  // A TaskState. Written under the executor's lock.
  std::uint8_t traits;                 // Fixed before the task is queued.
  std::atomic<bool> replied{false};    // The reply has run or been dropped.
  std::atomic<bool> taken{false};      // The result has been moved out.
  TaskLife life;
  ForkGuard fork_guard;
  ExecutorCore* core = nullptr;  // Dangles once the task has finished: see ExecutorCore::of.
  std::atomic<TaskExtras*> extras{nullptr};

 protected:
  explicit TaskBase(bool with_reply) noexcept
      : Job(Kind::task), traits(with_reply ? has_reply : 0), life(with_reply) {}
  virtual ~TaskBase();
};

template <class T>
class TaskWithResult : public TaskBase {
 public:
  std::optional<T> result;

 protected:
  using TaskBase::TaskBase;
};

template <>
class TaskWithResult<void> : public TaskBase {
 protected:
  using TaskBase::TaskBase;
};

}  // namespace spool::detail
