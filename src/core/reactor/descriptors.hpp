#pragma once

#include <cstdint>
#include <vector>

#include "core/base/list.hpp"
#include "core/sync/lock.hpp"
#include "core/sync/parker.hpp"
#include "os/poller.hpp"

namespace spool::detail {

class DescriptorWatcher : public Link {
 public:
  /// Called once, under the lock of its Descriptors.
  virtual void descriptor_ready(Wakeups& wakeups) noexcept = 0;

 protected:
  ~DescriptorWatcher() = default;

 private:
  friend class Descriptors;
  int fd_ = -1;
  os::Readiness wanted_;
};

/// Who watches which descriptor. Any thread may add and remove watchers.
///
/// The descriptors stay the user's, who may close them and reuse their numbers at any time. So each
/// request to the poller reports once and carries a fresh serial, and an event with an old serial
/// is ignored. When the poller does not know a number's present file, the watchers of its previous
/// file are dropped.
class Descriptors {
 public:
  /// No event of ours has a tag below this.
  static constexpr std::uint64_t first_tag = std::uint64_t{1} << 32;

  explicit Descriptors(os::Poller& poller) noexcept : poller_(poller) {}

  /// Throws std::system_error.
  void add(DescriptorWatcher& watcher, int fd, os::Readiness wanted);
  /// When this returns, descriptor_ready() has finished or will never be called.
  void remove(DescriptorWatcher& watcher) noexcept;

  void dispatch(const os::Poller::Event& event, Wakeups& wakeups) noexcept;

 private:
  struct Entry {
    List<DescriptorWatcher> watchers;
    std::uint32_t serial = 0;  // 0 until the number is first added.
    os::Readiness requested;   // Covers all that the watchers want.
  };

  std::uint64_t next_tag(Entry& entry, int fd) noexcept;
  os::Poller::Outcome renew(Entry& entry, int fd, os::Readiness wanted) noexcept;

  os::Poller& poller_;
  Lock lock_{LockRank::reactor};
  std::vector<Entry> entries_ SPOOL_GUARDED_BY(lock_);  // By descriptor.
};

}  // namespace spool::detail
