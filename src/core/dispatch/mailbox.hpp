#pragma once

#include <atomic>
#include <cstdint>

#include <spool/detail/callback.hpp>

#include "core/dispatch/inbox.hpp"
#include "core/sync/list.hpp"
#include "core/sync/parker.hpp"

namespace spool::detail {

class GroupState;

struct PostedFunction : Job {
  explicit PostedFunction(Callback<> posted) noexcept
      : Job(Kind::function), function(std::move(posted)) {}
  Callback<> function;
};

/// Which queued replies a wait runs, besides all the synchronized ones. By default none.
struct Selection {
  bool all = false;
  const ExecutorCore* executor = nullptr;
  const GroupState* group = nullptr;

  // Where the search stopped, so that a long wait passes over each foreign reply once.
  const Job* last_skipped = nullptr;
  std::uint64_t removals_seen = 0;

  bool takes_queued() const noexcept { return all || executor != nullptr || group != nullptr; }
};

/// One thread's replies and posted functions. Only the owner calls it, except where noted.
class Mailbox {
 public:
  explicit Mailbox(Parker& owner) noexcept : owner_(owner) {}

  /// From any thread, under any lock. False if the owner has ended.
  [[nodiscard]] bool push(Job& job, Wakeups& wakeups) noexcept;
  /// From any thread.
  bool has_mail() const noexcept { return !inbox_.empty() || has_collected_.load(); }

  bool has_synchronized() const noexcept {
    return synchronized_arrived_.load() || !holding_.empty() || !let_go_.empty();
  }
  /// What became of the jobs that were present when run() was called.
  struct Round {
    int taken = 0;
    int ran = 0;  ///< Less those whose reply_while had expired.
  };
  Round run(Selection& selection) noexcept;
  /// Frees the workers that are held for replies in here. The replies stay.
  void let_workers_go() noexcept;
  int count_replies_of(const ExecutorCore& executor) noexcept;
  /// Refuses all further jobs, and destroys those present without running them.
  void close() noexcept;

 private:
  void collect(bool and_close = false) noexcept;
  Job* take_next(Selection& selection, std::uint64_t before_stamp) noexcept;
  Job* first_queued(Selection& selection) noexcept;
  bool deliver(Job& job, bool run) noexcept;

  // What senders write has a cache line to itself.
  alignas(64) Inbox inbox_;
  std::atomic<bool> synchronized_arrived_{false};
  Parker& owner_;

  alignas(64) std::atomic<bool> has_collected_{false};  // False only if the lists are empty.
  List<Job> queued_;
  List<Job> let_go_;   // Synchronized, with no worker held any more. All are older than...
  List<Job> holding_;  // ...the other synchronized ones.
  std::uint64_t next_stamp_ = 0;
  std::uint64_t removals_ = 0;  // From queued_.
};

}  // namespace spool::detail
