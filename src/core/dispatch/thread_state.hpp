#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include <spool/detail/ref.hpp>
#include <spool/detail/wait_hook.hpp>

#include "core/dispatch/loop_alerts.hpp"
#include "core/dispatch/mailbox.hpp"
#include "core/sync/parker.hpp"
#include "os/thread.hpp"

namespace spool::detail {

/// Hears when its thread begins and ends a stretch in which it is blocked. Calls nest.
class BlockingObserver {
 public:
  virtual void block() noexcept = 0;
  virtual void unblock() noexcept = 0;

 protected:
  ~BlockingObserver() = default;
};

/// What spool keeps for a thread that has waited or may get replies. The thread holds a reference
/// until it ends.
class ThreadState final : public Counted, public Link {
 public:
  static ThreadState& current();
  /// Null if the calling thread has needed none yet.
  static ThreadState* current_if_any() noexcept;

  /// Runs the selected replies that are present. Only on this thread.
  Mailbox::Round run_replies(Selection& selection) noexcept;
  /// Mailbox::mark(), after which more mail is announced to the thread's loop again.
  std::uint64_t mark_mail() noexcept {
    alerts.before_round();
    return mailbox.mark();
  }
  /// Runs that task's step. False if it is not present.
  bool run_step_of(const void* task) noexcept;
  /// See Mailbox::run_mail_of().
  bool run_mail_of(const void* owner, bool is_group) noexcept;

  const int id = os::thread_id();
  BlockingObserver* observer = nullptr;       // Set on a worker. Only this thread uses it.
  std::shared_ptr<const WaitHook> wait_hook;  // Only this thread uses it.
  std::atomic<bool> wait_hook_woken{false};
  std::atomic<const char*> asleep_in{nullptr};  // A BlockingCall's name, only for messages.
  /// The name of the innermost wait, other than a pump, that is running mail. For this thread only.
  const char* serving_in = nullptr;
  /// The stamp of the unrun mail that was last reported.
  std::optional<std::uint64_t> reported_mail;
  alignas(64) Parker parker;
  Mailbox mailbox{parker};
  alignas(64) LoopAlerts alerts{mailbox};

 private:
  struct Registry;
  static void on_thread_exit(void* state) noexcept;
  void end() noexcept;
};

/// Such as "thread 'main' (4242)".
std::string describe_thread(int id);

}  // namespace spool::detail
