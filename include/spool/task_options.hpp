#pragma once

#include <memory>
#include <optional>
#include <string>

#include <spool/cancel.hpp>
#include <spool/cleanup_group.hpp>
#include <spool/dispatcher.hpp>
#include <spool/enums.hpp>
#include <spool/timeout.hpp>

namespace spool {

// As a default argument, write TaskOptions() and not {}. In a co_await expression, GCC 12.2
// destroys the members of a braced temporary twice.
struct TaskOptions {
  Priority priority = Priority::normal;
  /// Has no effect on a task without a reply.
  Dispatch dispatch = Dispatch::queued;
  /// The thread for the reply. By default the one that made the executor.
  std::optional<Dispatcher> reply_on{};
  /// A shared_ptr or weak_ptr to the reply's owner. The reply is skipped if that has expired, and
  /// otherwise keeps it alive while it runs.
  std::optional<std::weak_ptr<const void>> reply_while{};
  /// Cancels the task, with the token's reason.
  CancelToken token{};
  /// Cancels the task with CancelReason::timeout. It counts from when the task is accepted.
  Timeout timeout{};
  /// A CleanupGroup*, to own the task until its reply has run.
  detail::GroupHandle group{};
  /// What deadlock and stall messages call the task.
  std::string name{};
};

struct PostOptions {
  Priority priority = Priority::normal;
};

}  // namespace spool
