// os/poller.hpp and os/fd.hpp. Every descriptor is readable from some time on, and never writable.

#include <algorithm>
#include <array>

#include "model/checker/scheduler.hpp"
#include "model/checker/trace.hpp"
#include "os/poller.hpp"

namespace spool::os {
namespace {

using model::Fault;

struct Descriptor {
  bool open = false;
  Time readable_from = never;
  model::VectorClock users;  // The system's lock on a descriptor orders the calls that use it.
  int poller = -1;           // At most one watches it.
  std::uint64_t tag = 0;
  bool wanted = false;
  bool once = false;
};

std::array<Descriptor, 16> descriptor_table;
std::size_t descriptors_used = 0;
std::uint32_t descriptors_schedule = 0;

Fd open_descriptor() noexcept {
  const std::uint32_t number = model::scheduler::schedule_number();
  if (std::exchange(descriptors_schedule, number) != number) descriptors_used = 0;
  if (descriptors_used == descriptor_table.size()) fail(Fault::limit, "too many descriptors");
  descriptor_table[descriptors_used] = {};
  descriptor_table[descriptors_used].open = true;
  return Fd(static_cast<int>(descriptors_used++));
}

void synchronise_with(Descriptor& descriptor) noexcept {
  model::scheduler::current->acquire(descriptor.users);
  model::scheduler::current->release(descriptor.users);
}

/// Takes a step, as any system call on a descriptor does.
Descriptor& use_descriptor(int fd, const char* call) noexcept {
  model::step();
  model::trace::record(call, nullptr, fd);
  Descriptor& descriptor = descriptor_table.at(static_cast<std::size_t>(fd));
  if (!descriptor.open) fail(Fault::use_after_free, "descriptor %d is closed", fd);
  synchronise_with(descriptor);
  return descriptor;
}

void set_readable_from(int fd, Time time, const char* call) noexcept {
  use_descriptor(fd, call).readable_from = time;
  model::scheduler::wake_all(&descriptor_table);
}

void watch_descriptor(int poller, int fd, bool wanted, bool once, std::uint64_t tag) noexcept {
  Descriptor& descriptor = use_descriptor(fd, "watch descriptor");
  if (descriptor.poller != -1 && descriptor.poller != poller) {
    fail(Fault::limit, "two pollers watch descriptor %d", fd);
  }
  descriptor.poller = poller;
  descriptor.tag = tag;
  descriptor.wanted = wanted;
  descriptor.once = once;
  model::scheduler::wake_all(&descriptor_table);
}

}  // namespace

void Fd::reset(int fd) noexcept {
  if (fd_ >= 0) use_descriptor(fd_, "close descriptor") = {};
  fd_ = fd;
}

Poller::Poller() : fd_(open_descriptor()) {}

void Poller::watch_always(int fd, std::uint64_t tag) {
  watch_descriptor(fd_.get(), fd, true, false, tag);
}

Poller::Outcome Poller::add(int fd, Readiness wanted, std::uint64_t tag) noexcept {
  watch_descriptor(fd_.get(), fd, wanted.read, true, tag);
  return Outcome::watching;
}

Poller::Outcome Poller::renew(int fd, Readiness wanted, std::uint64_t tag) noexcept {
  const bool added = descriptor_table.at(static_cast<std::size_t>(fd)).poller == fd_.get();
  return added ? add(fd, wanted, tag) : Outcome::unknown;
}

std::span<Poller::Event> Poller::wait(std::span<Event, batch> events) noexcept {
  use_descriptor(fd(), "wait on poller");
  for (;;) {
    std::size_t count = 0;
    Time next = never;
    for (Descriptor& descriptor : std::span(descriptor_table).first(descriptors_used)) {
      if (descriptor.poller != fd() || !descriptor.wanted) continue;
      next = std::min(next, descriptor.readable_from);
      if (descriptor.readable_from > model::now().count()) continue;
      synchronise_with(descriptor);
      descriptor.wanted = !descriptor.once;
      events[count++] = {descriptor.tag, {.read = true}};
    }
    if (count > 0) return events.first(count);
    model::scheduler::sleep(&descriptor_table, next);
  }
}

Alarm::Alarm(Clock /*clock*/) : fd_(open_descriptor()) {}

void Alarm::set(Time time) noexcept { set_readable_from(fd(), time, "set alarm"); }

Flag::Flag() : fd_(open_descriptor()) {}

void Flag::raise() noexcept { set_readable_from(fd(), 0, "raise flag"); }

void Flag::lower() noexcept { set_readable_from(fd(), never, "lower flag"); }

bool is_ready(int fd, Readiness wanted) noexcept {
  const Time readable_from = use_descriptor(fd, "poll descriptor").readable_from;
  return wanted.read && readable_from <= model::now().count();
}

Fd duplicate(int /*fd*/) { fail(Fault::limit, "duplicate descriptors are not modelled"); }

Fd watch_process(int /*pid*/) { fail(Fault::limit, "other processes are not modelled"); }

}  // namespace spool::os
