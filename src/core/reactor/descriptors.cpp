#include "core/reactor/descriptors.hpp"

#include <cerrno>
#include <string>
#include <system_error>

namespace spool::detail {
namespace {

using Outcome = os::Poller::Outcome;

os::Readiness either(os::Readiness a, os::Readiness b) noexcept {
  return {.read = a.read || b.read, .write = a.write || b.write};
}

}  // namespace

void Descriptors::add(DescriptorWatcher& watcher, int fd, os::Readiness wanted) {
  Wakeups wakeups;
  const ScopedLock lock(lock_);
  // The table grows only for a number that the system has accepted.
  const auto index = static_cast<std::size_t>(fd);
  Entry unlisted;
  Entry& entry = index < entries_.size() ? entries_[index] : unlisted;

  Outcome outcome = Outcome::unknown;
  if (entry.serial != 0) {
    outcome = renew(entry, fd, entry.watchers.empty() ? wanted : either(entry.requested, wanted));
  }
  if (outcome == Outcome::unknown) {
    entry.requested = wanted;
    outcome = poller_.add(fd, wanted, next_tag(entry, fd));
  }
  if (outcome == Outcome::always_ready) return watcher.descriptor_ready(wakeups);
  if (outcome != Outcome::watching) {
    const std::error_code code(errno, std::generic_category());
    throw std::system_error(code, "spool: cannot watch descriptor " + std::to_string(fd));
  }

  if (&entry == &unlisted) {
    entries_.resize(index + 1);
    entries_[index].serial = unlisted.serial;
    entries_[index].requested = wanted;
  }
  watcher.fd_ = fd;
  watcher.wanted_ = wanted;
  entries_[index].watchers.push_back(watcher);
}

// The poller is not told. Its entry may report once more, to nobody.
void Descriptors::remove(DescriptorWatcher& watcher) noexcept {
  const ScopedLock lock(lock_);
  if (watcher.fd_ < 0) return;
  entries_[static_cast<std::size_t>(watcher.fd_)].watchers.remove_if_present(watcher);
}

void Descriptors::dispatch(const os::Poller::Event& event, Wakeups& wakeups) noexcept {
  const ScopedLock lock(lock_);
  const std::size_t index = event.tag % first_tag;
  if (index >= entries_.size() || entries_[index].serial != event.tag / first_tag) return;
  Entry& entry = entries_[index];

  os::Readiness still_wanted;
  for (DescriptorWatcher& watcher : entry.watchers) {
    if ((watcher.wanted_.read && event.ready.read) ||
        (watcher.wanted_.write && event.ready.write)) {
      entry.watchers.remove(watcher);
      watcher.descriptor_ready(wakeups);
    } else {
      still_wanted = either(still_wanted, watcher.wanted_);
    }
  }
  if (!entry.watchers.empty()) renew(entry, static_cast<int>(index), still_wanted);
}

std::uint64_t Descriptors::next_tag(Entry& entry, int fd) noexcept {
  if (++entry.serial == 0) entry.serial = 1;
  return entry.serial * first_tag + static_cast<std::uint32_t>(fd);
}

// An event with the old serial is ignored. None is lost, since the poller looks at the descriptor
// afresh and reports it again.
os::Poller::Outcome Descriptors::renew(Entry& entry, int fd, os::Readiness wanted) noexcept {
  entry.requested = wanted;
  const Outcome outcome = poller_.renew(fd, wanted, next_tag(entry, fd));
  while (outcome != Outcome::watching && entry.watchers.pop_front() != nullptr) {
  }
  return outcome;
}

}  // namespace spool::detail
