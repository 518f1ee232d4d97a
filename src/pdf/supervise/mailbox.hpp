#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <utility>
#include <variant>
#include <vector>

#include <spool/detail/fork_guard.hpp>

#include "pdf/supervise/job.hpp"

namespace spool::pdf::detail {

struct JobSubmitted {
  std::unique_ptr<Job> job;
};
struct JobCancelled {
  JobId id;
};
struct JobMoved {
  JobId id;
};
/// Its synchronized reply no longer holds a worker.
struct JobReleased {
  JobId id;
};
struct DocumentDropped {
  protocol::DocumentId id;
};

using Mail = std::variant<JobSubmitted, JobCancelled, JobMoved, JobReleased, DocumentDropped>;

/// The only way to the supervisor from other threads. Tasks and documents share it, so it may
/// outlive the supervisor; it is closed by then.
class Mailbox {
 public:
  /// `wake` is called under the lock, and never after close().
  explicit Mailbox(std::function<void()> wake) : wake_(std::move(wake)) {}

  /// False if nobody will read it.
  bool post(Mail&& mail) {
    if (inherited()) return false;
    const std::scoped_lock lock(mutex_);
    if (closed_) return false;
    if (unread_.empty()) wake_();
    unread_.push_back(std::move(mail));
    return true;
  }

  std::vector<Mail> take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(unread_, {});
  }

  void close() {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
  }

  /// True in the child of a fork, where there is no supervisor and the lock may be held for ever.
  bool inherited() const noexcept { return fork_guard_.inherited(); }

 private:
  const spool::detail::ForkGuard fork_guard_;
  const std::function<void()> wake_;
  mutable std::mutex mutex_;
  std::vector<Mail> unread_;  // Guarded by mutex_.
  bool closed_ = false;       // Guarded by mutex_.
};

}  // namespace spool::pdf::detail
