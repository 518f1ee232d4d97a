#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include <spool/wait.hpp>

#include "core/reactor/reactor.hpp"
#include "core/sync/signal.hpp"

namespace spool::detail {

#ifdef _WIN32
/// Our own handle to the kernel object that a wait watches.
class KernelObject final : public Consumable {
 public:
  explicit KernelObject(os::Fd owned) noexcept : handle(std::move(owned)) {}
  void give_back() noexcept override { os::give_signal_back(handle.get()); }

  const os::Fd handle;
};
#endif

/// What one arming watches: a signal, a descriptor, a kernel object, or nothing. Let it go under no
/// lock.
struct WaitSource {
  static WaitSource of(const Event& event);
  static WaitSource of(const Semaphore& semaphore);
  static WaitSource of(const CancelToken& token);
  static WaitSource of(const TaskHandle& task);
  /// Throws std::system_error.
  static WaitSource of(SystemSource source);

  /// What to give back if a `signalled` result is not acted on. It may be null.
  Ref<Consumable> consumable() const noexcept;

  struct CancelAndDelete {
    void operator()(TaskHandle* task) const noexcept;
  };

  Ref<Signal> signal{};
  /// For a continuation: the task whose signal it is, which ends after the whole chain.
  std::unique_ptr<TaskHandle, CancelAndDelete> join{};
  CancelToken token{};  // Keeps the signal's deadline and links in force.
  os::Fd process{};
  int fd = -1;
  os::Readiness wanted{};
  bool is_descriptor = false;
#ifdef _WIN32
  Ref<KernelObject> object{};
#endif
};

/// Watches one source with a time-out, and holds no thread meanwhile. A new kind of wait is a new
/// kind of WaitSource, which attach() and detach() learn to register.
///
/// The source, the time-out and a caller of try_disarm() race, and the one that clears `armed_`
/// wins. The losers stay registered, and harmless, until detach(). The owner makes sure that calls
/// of attach() and detach() do not overlap.
class Arming : Signal::Watcher, Timed, DescriptorWatcher {
 public:
  bool is_armed() const noexcept { return armed_.load(); }
  /// True if the caller has won.
  bool try_disarm() noexcept { return armed_.exchange(false); }

  /// For one that is detached. If this throws std::system_error, the owner must disarm and detach.
  void attach(WaitSource source, const Deadline& deadline, Wakeups& wakeups);
  /// When this returns, no fire() for the last arming is running or will run.
  WaitSource detach() noexcept;

 protected:
  ~Arming() = default;
  /// The source is ready or the time is up. Locks may be held, so it runs no user code. It calls
  /// try_disarm() if it can act on the result, and returns true if it has won.
  virtual bool fire(WaitResult result, Wakeups& wakeups) noexcept = 0;

 private:
  bool accept(Wakeups& wakeups) noexcept final { return fire(WaitResult::signalled, wakeups); }
  void descriptor_ready(Wakeups& wakeups) noexcept final { fire(WaitResult::signalled, wakeups); }
  Time expire(Wakeups& wakeups) noexcept final {
    fire(WaitResult::timed_out, wakeups);
    return 0;
  }

  std::atomic<bool> armed_{false};
  bool has_timer_ = false;
  WaitSource source_;
  Reactor* reactor_ = nullptr;
#ifdef _WIN32
  void watch_object(Wakeups& wakeups);
  std::optional<os::HandleWait> object_wait_;
#endif
};

}  // namespace spool::detail
