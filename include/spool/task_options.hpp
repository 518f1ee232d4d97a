#pragma once

#include <memory>
#include <optional>
#include <string>

#include <spool/cancel.hpp>
#include <spool/cleanup_group.hpp>
#include <spool/detail/not_in_await.hpp>
#include <spool/dispatcher.hpp>
#include <spool/enums.hpp>
#include <spool/timeout.hpp>

namespace spool {

// As a default argument, write TaskOptions() and not {}: see detail/not_in_await.hpp.

/// A call throws std::invalid_argument for an option that it cannot honour.
struct TaskOptions {
  Priority priority = Priority::normal;
  /// How the reply runs. Only for a task that has one.
  Dispatch dispatch = Dispatch::queued;
  /// The thread for the reply. By default the one that made the executor. Only for a task that
  /// has a reply, and not with Dispatch::worker.
  std::optional<Dispatcher> reply_on{};
  /// A shared_ptr or weak_ptr to the reply's owner. The reply is skipped if that has expired, and
  /// otherwise keeps it alive while it runs. It guards the function of then() or finally(), and
  /// each step of a coroutine, in the same way: the task ends as cancelled, and a coroutine is
  /// destroyed where it was suspended.
  std::optional<std::weak_ptr<const void>> reply_while{};
  /// Cancels the task, with the token's reason.
  CancelToken token{};
  /// Cancels the task with CancelReason::timeout. It counts from when the task is accepted.
  Timeout timeout{};
  /// A CleanupGroup*, to own the task until its reply has run.
  detail::GroupHandle group{};
  /// What deadlock and stall messages call the task.
  std::string name{};

  detail::NotInAwait not_in_await{};
};

struct PostOptions {
  Priority priority = Priority::normal;
};

}  // namespace spool
