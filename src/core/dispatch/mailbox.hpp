#pragma once

#include <atomic>
#include <cstdint>

#include <spool/detail/job.hpp>

#include "core/base/list.hpp"
#include "core/dispatch/inbox.hpp"
#include "core/sync/parker.hpp"

namespace spool::detail {

/// Which queued replies a wait runs, besides all the synchronized ones and all steps of composed
/// tasks. By default none. A wait that runs any also runs the functions that were sent to the
/// thread.
struct Selection {
  bool all = false;
  const void* owner = nullptr;  ///< An executor or a group.
  bool steps_only = false;      ///< Not even the synchronized replies.
  /// Only the mail that was present at this Mailbox::mark().
  std::uint64_t before = UINT64_MAX;

  // Where the search stopped, so that a long wait passes over each foreign reply once.
  const Mail* last_skipped = nullptr;
  std::uint64_t removals_seen = 0;

  bool takes_queued() const noexcept { return all || owner != nullptr; }
};

/// One thread's replies, steps and posted functions. Only that thread calls it, except where noted.
///
/// A reply may free what its body's posted functions use, so no reply overtakes a sent function.
/// Nor does a step. In a wait that may run only steps, that holds for the posts of tasks and
/// callbacks.
class Mailbox {
 public:
  explicit Mailbox(Parker& owner) noexcept : owner_(owner) {}

  /// From any thread, under any lock. False if the mailbox's thread has ended.
  [[nodiscard]] bool push(Mail& mail, Wakeups& wakeups) noexcept;
  /// From any thread.
  bool has_mail() const noexcept { return !inbox_.empty() || has_collected_.load(); }
  /// From any thread. It changes whenever the owner begins to run any mail.
  std::uint32_t deliveries() const noexcept { return deliveries_.load(std::memory_order_relaxed); }

  /// Synchronized replies and steps are urgent: every wait runs them.
  bool has_urgent() const noexcept {
    return urgent_arrived_.load() || !holding_.empty() || !released_.empty() || has_steps();
  }
  /// Among the mail that has been collected. None counts while they are nested too deeply to run.
  bool has_steps() const noexcept { return !steps_.empty() && nested_steps_ < deepest_step; }
  /// What became of the mail that was present when run() was called.
  struct Round {
    int taken = 0;
    int ran = 0;  ///< Less those whose reply_while had expired.
  };
  Round run(Selection& selection) noexcept;
  /// Stands for the mail that is present, in a Selection. 0 if there is none.
  std::uint64_t mark() noexcept {
    collect();
    return has_collected_.load() ? next_stamp_ : 0;
  }
  /// False if that task has no step here.
  bool run_step_of(const void* task) noexcept;
  /// Runs what an executor's work has posted. For a group, it runs the members' posts and
  /// replies, and the posts of work that is in no group. True if there was any.
  bool run_mail_of(const void* owner, bool is_group) noexcept;
  bool has_sent() noexcept {
    collect();
    return !sent_.empty();
  }
  /// The oldest reply or posted function, or null.
  const Mail* oldest() noexcept;
  /// Frees the workers that are held for replies in here. The replies stay.
  void release_senders() noexcept;
  int count_replies_of(const void* owner) noexcept;
  /// The oldest mail that was collected and is not urgent, or null.
  const Mail* next_queued() const noexcept { return queued_.front(); }
  /// Refuses all further mail, and destroys what is present without running it.
  void close() noexcept;

 private:
  /// A step that blocks runs the next step inside its wait, and the stack has to hold them all.
  static constexpr int deepest_step = 128;
  /// The same for the posts that run ahead of a step. Beyond this, the step goes first.
  static constexpr int deepest_post = 64;
  /// The same for mail that closes its group again. Beyond this, the outer close runs the rest.
  static constexpr int deepest_close = 128;

  List<Mail>& list_for(Job::Kind kind) noexcept;
  bool deliver(Mail& mail) noexcept;
  void note_if_empty() noexcept;
  void collect(bool and_close = false) noexcept;
  Mail* take_next(Selection& selection, std::uint64_t before_stamp) noexcept;
  Mail* post_ahead_of(const Mail& step) noexcept;
  Mail* first_queued(Selection& selection) noexcept;

  // What senders write has a cache line to itself.
  alignas(64) Inbox inbox_;
  std::atomic<bool> urgent_arrived_{false};
  Parker& owner_;

  alignas(64) std::atomic<bool> has_collected_{false};  // False only if the lists are empty.
  std::atomic<std::uint32_t> deliveries_{0};
  List<Mail> queued_;
  List<Mail> sent_;  // Kind::sent_function.
  List<Mail> steps_;
  List<Mail> holding_;   // Synchronized replies that hold a worker.
  List<Mail> released_;  // Those that no longer do. All are older than any in holding_.
  int nested_steps_ = 0;
  int nested_posts_ = 0;
  int nested_closes_ = 0;
  std::uint64_t next_stamp_ = 0;
  std::uint64_t removals_ = 0;  // From queued_.
};

}  // namespace spool::detail
