#include <cerrno>
#include <exception>
#include <memory>
#include <optional>

#include "capi/task.hpp"

// Each call works on a copy, so a thread that it wakes may free the handle at once.
struct spool_promise {
  std::optional<spool::Promise<spool::capi::UserData>> promise;
};

using namespace spool;
using namespace spool::capi;

namespace {

Promise<UserData> copy_of(spool_promise* promise) { return *need(promise, "promise").promise; }

Outcome was_open(bool set) {
  return unless(set, SPOOL_TOO_LATE, "the promise's task has already ended or been cancelled");
}

}  // namespace

spool_status spool_promise_new(spool_executor* executor, const spool_task_options* options,
                               spool_promise** promise, spool_task** task) {
  return guard([&] {
    Submission submission(options, task);
    auto& made = output(promise, "promise");
    const Executor& pool = need(executor, "executor").executor;
    auto handle = std::make_unique<spool_promise>();
    submission.submit<UserData>([&](bool /*wait_for_room*/, auto... rest) {
      if constexpr (sizeof...(rest) == 1) {
        return handle->promise.emplace(pool, rest...).task();
      } else {
        return handle->promise.emplace(detail::WithReply(), pool, std::move(rest)...).task();
      }
    });
    made = handle.release();
  });
}

void spool_promise_free(spool_promise* promise) { free_handle(promise); }

spool_status spool_promise_succeed(spool_promise* promise, void* result, spool_destroy_fn destroy) {
  return guard([&] {
    UserData owned(result, destroy);
    return was_open(copy_of(promise).set_value(std::move(owned)));
  });
}

spool_status spool_promise_fail(spool_promise* promise, spool_status status, const char* message) {
  const int system_error = errno;
  return guard([&] {
    if (status == SPOOL_OK) throw Failure(SPOOL_INVALID_ARGUMENT, "SPOOL_OK is not a failure");
    const char* const text = message != nullptr ? message : spool_status_name(status);
    const Promise<UserData> kept = copy_of(promise);
    return was_open(
        status == SPOOL_CANCELLED
            ? kept.task().cancel(CancelReason::user, or_empty(message))
            : kept.set_error(std::make_exception_ptr(Failure(status, text, system_error))));
  });
}

spool_status spool_promise_token(spool_promise* promise, spool_token** token) {
  return guard([&] {
    auto& made = output(token, "token");
    made = new spool_token{copy_of(promise).token()};
  });
}
