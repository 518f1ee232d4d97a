#pragma once

#include <atomic>
#include <functional>
#include <optional>

#include <spool/detail/ref.hpp>

#include "core/dispatch/mailbox.hpp"
#include "core/sync/lock.hpp"
#include "os/poller.hpp"

namespace spool::detail {

/// Tells a foreign event loop that a mailbox has mail: Dispatcher::fd and Dispatcher::on_ready.
///
/// Each of the two has a flag that says an alert is wanted. The sender that clears the flag gives
/// the alert, so a batch of replies costs one. The mailbox's thread sets the flag again and then
/// looks at the mailbox, so that no mail goes unannounced; see Inbox.
class LoopAlerts {
 public:
  explicit LoopAlerts(const Mailbox& mailbox) noexcept;
  ~LoopAlerts();

  int fd();
  void set_listener(std::function<void()> function);

  /// After a push: whether to call alert(). Any lock may be held.
  bool wanted() const noexcept { return raise_wanted_.load() || call_wanted_.load(); }
  /// Runs user code.
  void alert() noexcept;

  /// The owner calls these around running replies. The descriptor stays readable meanwhile, so a
  /// loop nested in one reply still delivers the others.
  void before_round() noexcept;
  void after_round() noexcept;

 private:
  class Listener;
  void raise_if_wanted() noexcept;

  const Mailbox& mailbox_;
  std::atomic<bool> raise_wanted_{false};
  std::atomic<bool> call_wanted_{false};
  std::atomic<bool> has_flag_{false};
  std::atomic<bool> has_listener_{false};

  Lock lock_;
  std::optional<os::Flag> flag_;  // Set once, under the lock, before has_flag_.
  Ref<Listener> listener_ SPOOL_GUARDED_BY(lock_);
};

}  // namespace spool::detail
