#pragma once

// One C type, spool_task, stands for a Task<T> of any T.

#include <atomic>
#include <memory>
#include <mutex>
#include <utility>

#include "capi/arguments.hpp"
#include "capi/handles.hpp"

struct spool_task {
  spool_task() = default;
  spool_task(const spool_task&) = delete;
  spool_task& operator=(const spool_task&) = delete;
  virtual ~spool_task() = default;

  virtual const spool::Task<void>::TaskHandle& handle() const noexcept = 0;
  /// Waits, throws unless the task has succeeded, and gives a C body's result.
  virtual void* get() const = 0;

  std::atomic<std::size_t> references{1};
  spool::capi::CancellationView cancellation;
};

namespace spool::capi {

template <class T>
class TaskOf final : public spool_task {
 public:
  /// The reply may start before submit has returned, so both call this, and the first one wins.
  void attach(const Task<T>& task) {
    std::call_once(attached_, [&] { task_ = task; });
  }

  const Task<T>& handle() const noexcept override { return task_; }
  void* get() const override {
    if constexpr (std::is_same_v<T, UserData>) return task_.get().get();
    task_.get();
    return nullptr;
  }

 private:
  std::once_flag attached_;
  Task<T> task_;
};

/// The parts of a call that every kind of task has. Making one cannot fail.
class Submission {
 public:
  Submission(const spool_task_options* given, spool_task** out) noexcept
      : given_(given),
        fields_(known_fields(given)),
        reply_user_(fields_.reply_user, fields_.reply_destroy),
        out_(out) {
    if (out_ != nullptr) *out_ = nullptr;
  }

  /// Calls start(wait_for_room, [reply,] options), which gives a Task<T>, and hands the task out.
  template <class T, class Start>
  void submit(Start start) {
    const TaskOptions options = task_options();
    const bool wait_for_room = (fields_.flags & SPOOL_TASK_WAIT_FOR_ROOM) != 0;
    Reference<T> task(new TaskOf<T>);
    if (fields_.reply == nullptr) {
      task->attach(start(wait_for_room, options));
    } else {
      task->attach(start(wait_for_room, make_reply(*task), options));
    }
    if (out_ != nullptr) *out_ = task.release();
  }

 private:
  struct Unref {
    void operator()(spool_task* task) const noexcept { spool_task_unref(task); }
  };
  template <class T>
  using Reference = std::unique_ptr<TaskOf<T>, Unref>;

  // The task owns its reply, which owns the handle, which owns the task. The core breaks the ring:
  // it destroys every reply once that has run or can no longer run.
  template <class T>
  auto make_reply(TaskOf<T>& task) {
    spool_task_ref(&task);
    return [task = Reference<T>(&task), reply = bind_user(fields_.reply, std::move(reply_user_)),
            until = fields_.reply_until != nullptr ? fields_.reply_until->token
                                                   : CancelToken()](Task<T>& ended) {
      if (until.cancelled()) return;
      task->attach(ended);
      reply(task.get());
    };
  }

  TaskOptions task_options() const;

  const spool_task_options* given_;
  spool_task_options fields_;
  UserData reply_user_;
  spool_task** out_;
};

}  // namespace spool::capi
