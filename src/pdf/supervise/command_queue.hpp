#pragma once

#include <functional>
#include <memory>
#include <utility>
#include <variant>
#include <vector>

#include <spool/detail/annotations.hpp>
#include <spool/detail/fork_guard.hpp>

#include "base/mutex.hpp"
#include "pdf/supervise/operation.hpp"

namespace spool::pdf::detail {

struct Submit {
  std::unique_ptr<Operation> operation;
};
struct Cancel {
  OperationId id;
};
struct ChangePriority {
  OperationId id;
};
/// The operation's synchronized reply no longer holds a worker.
struct ReleaseWorker {
  OperationId id;
};
struct CloseDocument {
  protocol::DocumentId id;
};

using Command = std::variant<Submit, Cancel, ChangePriority, ReleaseWorker, CloseDocument>;

/// The only way to the supervisor from other threads. Tasks and documents share it, so it may
/// outlive the supervisor; it is closed by then.
class CommandQueue {
 public:
  /// `wake` is called under the lock, so that no call can follow close(). The lock therefore comes
  /// before that of the supervisor's executor.
  explicit CommandQueue(std::function<void()> wake) : wake_(std::move(wake)) {}

  /// False if nobody will read it.
  bool push(Command&& command) SPOOL_EXCLUDES(mutex_) {
    if (inherited()) return false;
    const base::ScopedLock lock(mutex_);
    if (closed_) return false;
    if (unread_.empty()) wake_();
    unread_.push_back(std::move(command));
    return true;
  }

  std::vector<Command> take() SPOOL_EXCLUDES(mutex_) {
    const base::ScopedLock lock(mutex_);
    return std::exchange(unread_, {});
  }

  void close() SPOOL_EXCLUDES(mutex_) {
    const base::ScopedLock lock(mutex_);
    closed_ = true;
  }

  /// True in the child of a fork, where there is no supervisor and the lock may be held for ever.
  bool inherited() const noexcept { return fork_guard_.inherited(); }

 private:
  const spool::detail::ForkGuard fork_guard_;
  const std::function<void()> wake_;
  base::Mutex mutex_;
  std::vector<Command> unread_ SPOOL_GUARDED_BY(mutex_);
  bool closed_ SPOOL_GUARDED_BY(mutex_) = false;
};

}  // namespace spool::pdf::detail
