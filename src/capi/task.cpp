#include "capi/task.hpp"

#include <vector>

struct spool_run {
  spool::CancelToken token;
  spool::capi::UserData result{};
  std::shared_ptr<void> error{};
};

struct spool_strand {
  spool::Strand strand;
};

using namespace spool;
using namespace spool::capi;

namespace {

UserData run_body(spool_body_fn body, void* user, CancelToken token) {
  spool_run run{std::move(token)};
  forget_failure();
  const spool_status status = call_program(body, user, &run);
  if (status == SPOOL_OK) return std::move(run.result);
  if (status != SPOOL_CANCELLED) {
    Failure failure = recall_failure(status);
    failure.attached = std::move(run.error);
    throw std::move(failure);
  }
  run.token.throw_if_cancelled();
  throw Cancelled();
}

/// Calls start(wait_for_room, body, [reply,] options), which gives the task.
template <class Start>
spool_status submit_body(spool_body_fn body, void* user, spool_destroy_fn destroy,
                         const spool_task_options* options, spool_task** task, Start start) {
  return guard([&] {
    // On every path, a refusal too, the body's pointer is destroyed before the reply's.
    Submission submission(options, task);
    auto run = [body, user = UserData(user, destroy)](CancelToken token) {
      return run_body(body, user.get(), std::move(token));
    };
    need(body, "body");
    submission.submit<UserData>([&](bool wait_for_room, auto... rest) {
      auto first_to_go = std::move(run);
      return start(wait_for_room, std::move(first_to_go), std::move(rest)...);
    });
  });
}

/// A copy, since the task may free the handle before the call has returned.
Strand copy_of(spool_strand* strand) { return need(strand, "strand").strand; }

/// A Task<void> never looks at a result, so it can stand for a task of any type.
Task<void> without_result(spool_task* task) {
  using detail::TaskAccess;
  return TaskAccess::share<Task<void>>(TaskAccess::checked(need(task, "task").handle()));
}

/// Calls follow(source, body, options[, place]), which gives the continuation.
template <class Follow>
spool_status continue_with(spool_task* task, spool_dispatcher* place, spool_body_fn body,
                           void* user, spool_destroy_fn destroy, const spool_task_options* options,
                           spool_task** next, Follow follow) {
  const auto start = [&](bool wait_for_room, auto run, const auto&... rest) -> Task<UserData> {
    if constexpr (sizeof...(rest) == 1) {
      if (!wait_for_room && known_fields(options).reply_until == nullptr) {
        if (place == nullptr) return follow(without_result(task), std::move(run), rest...);
        return follow(without_result(task), std::move(run), rest..., place->dispatcher);
      }
    }
    throw Failure(SPOOL_INVALID_ARGUMENT,
                  "a continuation has no reply, and does not wait for room; to hear how it ends, "
                  "follow it with a `finally`");
  };
  return submit_body(body, user, destroy, options, next, start);
}

}  // namespace

TaskOptions Submission::task_options() const {
  check_options(given_, "spool_task_options");
  check_flags(fields_.flags, SPOOL_TASK_WAIT_FOR_ROOM, "spool_task_options");
  TaskOptions options{.priority = convert(fields_.priority),
                      .dispatch = convert(fields_.dispatch, Dispatch::worker, "spool_dispatch"),
                      .name = or_empty(fields_.name)};
  // In C, the fields about a reply count only where they apply.
  if (fields_.reply == nullptr) {
    options.dispatch = Dispatch::queued;
  } else if (fields_.reply_on != nullptr && options.dispatch != Dispatch::worker) {
    options.reply_on = fields_.reply_on->dispatcher;
  }
  if (fields_.token != nullptr) options.token = fields_.token->token;
  if (fields_.timeout != 0) options.timeout = after(fields_.timeout);
  if (fields_.group != nullptr) options.group = &fields_.group->group;
  return options;
}

spool_status spool_executor_submit(spool_executor* executor, spool_body_fn body, void* user,
                                   spool_destroy_fn destroy, const spool_task_options* options,
                                   spool_task** task) {
  return submit_body(body, user, destroy, options, task, [&](bool wait_for_room, auto&&... rest) {
    Executor& pool = need(executor, "executor").executor;
    return wait_for_room ? pool.submit_blocking(std::forward<decltype(rest)>(rest)...)
                         : pool.submit(std::forward<decltype(rest)>(rest)...);
  });
}

spool_status spool_strand_new(spool_executor* executor, spool_strand** strand) {
  return guard([&] {
    auto& made = output(strand, "strand");
    made = new spool_strand{Strand(need(executor, "executor").executor)};
  });
}

void spool_strand_free(spool_strand* strand) { free_handle(strand); }

spool_status spool_strand_submit(spool_strand* strand, spool_body_fn body, void* user,
                                 spool_destroy_fn destroy, const spool_task_options* options,
                                 spool_task** task) {
  return submit_body(body, user, destroy, options, task, [&](bool wait_for_room, auto&&... rest) {
    if (wait_for_room) throw Failure(SPOOL_INVALID_ARGUMENT, "a strand cannot wait for room");
    return copy_of(strand).submit(std::forward<decltype(rest)>(rest)...);
  });
}

spool_status spool_strand_post(spool_strand* strand, spool_call_fn function, void* user,
                               spool_destroy_fn destroy, spool_priority priority) {
  return guard([&] {
    auto call = bind_user(function, {user, destroy});
    need(function, "function");
    copy_of(strand).post(std::move(call), {.priority = convert(priority)});
  });
}

spool_status spool_run_check(spool_run* run) {
  return guard([&] {
    return unless(!need(run, "run").token.cancelled(), SPOOL_CANCELLED, "the task is cancelled");
  });
}

spool_status spool_run_token(spool_run* run, spool_token** token) {
  return guard([&] {
    auto& made = output(token, "token");
    made = new spool_token{need(run, "run").token};
  });
}

spool_status spool_run_set_result(spool_run* run, void* result, spool_destroy_fn destroy) {
  return guard([&] {
    UserData owned(result, destroy);
    need(run, "run").result = std::move(owned);
  });
}

spool_status spool_run_set_error(spool_run* run, void* error, spool_destroy_fn destroy) {
  return guard([&] {
    UserData owned(error, destroy);
    need(run, "run").error = {std::make_shared<UserData>(std::move(owned)), error};
  });
}

spool_task* spool_task_ref(spool_task* task) {
  if (task != nullptr) task->references.fetch_add(1, std::memory_order_relaxed);
  return task;
}

void spool_task_unref(spool_task* task) {
  // Each release pairs with the last one's acquire, so that all use comes before the deletion.
  if (task != nullptr && task->references.fetch_sub(1, std::memory_order_acq_rel) == 1) {
    free_handle(task);
  }
}

spool_status spool_task_wait(spool_task* task, spool_duration timeout) {
  return guard([&] { return in_time(need(task, "task").handle().wait(after(timeout))); });
}

spool_status spool_task_get(spool_task* task, void** result) {
  return guard([&] {
    void* unwanted = nullptr;
    void*& given = output(result != nullptr ? result : &unwanted, "result");
    given = need(task, "task").get();
  });
}

spool_status spool_task_cancel(spool_task* task, spool_reason reason, const char* message) {
  return guard([&] {
    return unless(need(task, "task").handle().cancel(convert(reason), or_empty(message)),
                  SPOOL_TOO_LATE, "the task has already ended or been cancelled");
  });
}

spool_status spool_task_set_priority(spool_task* task, spool_priority priority) {
  return guard([&] {
    return unless(need(task, "task").handle().set_priority(convert(priority)), SPOOL_TOO_LATE,
                  "the task is no longer waiting");
  });
}

spool_task_state spool_task_get_state(spool_task* task) {
  static_assert(SPOOL_TASK_CANCELLED == static_cast<int>(TaskState::cancelled));
  TaskState state = TaskState::failed;
  guard([&] { state = need(task, "task").handle().state(); });
  return static_cast<spool_task_state>(state);
}

const spool_cancellation* spool_task_cancellation(spool_task* task) {
  if (task == nullptr) return nullptr;
  return task->cancellation.get([&] { return detail::TaskAccess::cancellation(task->handle()); });
}

void* spool_task_error(spool_task* task) {
  const LibraryScope library;
  try {
    if (const auto error = need(task, "task").handle().snapshot().error) {
      std::rethrow_exception(error);
    }
    return nullptr;
  } catch (const Failure& failure) {
    return failure.attached.get();
  } catch (...) {
    return nullptr;
  }
}

spool_status spool_task_then(spool_task* task, spool_dispatcher* place, spool_body_fn body,
                             void* user, spool_destroy_fn destroy,
                             const spool_task_options* options, spool_task** next) {
  const auto follow = [](Task<void> source, auto run, const TaskOptions& how, auto... where) {
    return std::move(source).then(where..., std::move(run), how);
  };
  return continue_with(task, place, body, user, destroy, options, next, follow);
}

spool_status spool_task_finally(spool_task* task, spool_dispatcher* place, spool_body_fn body,
                                void* user, spool_destroy_fn destroy,
                                const spool_task_options* options, spool_task** next) {
  const auto follow = [](Task<void> source, auto run, const TaskOptions& how, auto... where) {
    auto step = [run = std::move(run)](Task<void>& /*ended*/, CancelToken token) {
      return run(std::move(token));
    };
    return std::move(source).finally(where..., std::move(step), how);
  };
  return continue_with(task, place, body, user, destroy, options, next, follow);
}

spool_status spool_when_all(spool_task* const* tasks, size_t count, spool_task** all) {
  return guard([&] {
    spool_task*& made = output(all, "all");
    std::vector<Task<void>> inputs;
    for (spool_task* task : items(tasks, count, "tasks")) inputs.push_back(without_result(task));
    auto joined = std::make_unique<TaskOf<void>>();
    joined->attach(when_all(std::move(inputs)));
    made = joined.release();
  });
}
