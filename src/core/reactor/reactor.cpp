#include "core/reactor/reactor.hpp"

#include <array>
#include <string>
#include <system_error>

#include "core/base/per_process.hpp"
#include "os/thread.hpp"

namespace spool::detail {

// At an unload the thread stops first. The deadline thread, which stops next, still uses the
// timers.
struct Reactor::Remains {
  ~Remains() { delete reactor; }
  Reactor* reactor = nullptr;
};

struct Reactor::Instance {
  ~Instance() {
    if (Reactor* running = reactor.load()) running->stop();
  }
  Lock lock{LockRank::reactor};
  std::atomic<Reactor*> reactor{nullptr};
};

Reactor& Reactor::get() {
  auto& instance = per_process<Instance, UnloadStage::reactor>();
  if (Reactor* reactor = instance.reactor.load(std::memory_order_acquire)) return *reactor;
  const ScopedLock lock(instance.lock);
  if (instance.reactor.load() == nullptr) {
    instance.reactor.store(per_process<Remains>().reactor = new Reactor);
  }
  return *instance.reactor.load();
}

Reactor::Reactor() {
  for (const Clock clock : {Clock::monotonic, Clock::wall}) {
    poller_.watch_always(timers_.alarm_fd(clock), static_cast<std::uint64_t>(clock));
  }
  thread_ = os::Thread("spool-reactor", [this] { run(); });
}

void Reactor::stop() noexcept {
  stopping_.store(true);
  timers_.ring_now();
  thread_.join();
}

void Reactor::watch(DescriptorWatcher& watcher, int fd, os::Readiness wanted) {
  // A number that the caller has closed may have become one of ours since.
  if (fd == poller_.fd() || fd == timers_.alarm_fd(Clock::monotonic) ||
      fd == timers_.alarm_fd(Clock::wall)) {
    throw std::system_error(std::make_error_code(std::errc::bad_file_descriptor),
                            "spool: cannot watch descriptor " + std::to_string(fd));
  }
  descriptors_.add(watcher, fd, wanted);
}

void Reactor::run() noexcept {
  std::array<os::Poller::Event, os::Poller::batch> buffer;
  while (!stopping_.load()) {
    const auto events = poller_.wait(buffer);
    // Descriptors go first, so that a wait that is both ready and late counts as signalled.
    Wakeups wakeups;
    for (const auto& event : events) {
      if (event.tag >= Descriptors::first_tag) descriptors_.dispatch(event, wakeups);
    }
    wakeups.flush();
    for (const auto& event : events) {
      if (event.tag >= Descriptors::first_tag) continue;
      const auto clock = static_cast<Clock>(event.tag);
      if (clock == Clock::wall || !timers_.await_alarm_time()) timers_.expire_due(clock);
    }
  }
}

void shift_wall_clock(std::chrono::nanoseconds shift) {
  wall_clock_shift.fetch_add(shift.count());
  // The system does this for a real jump, by moving the alarm.
  Reactor::get().timers().expire_due(Clock::wall);
}

}  // namespace spool::detail
