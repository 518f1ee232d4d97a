#include "os/poller.hpp"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <string>

#include "os/linux/pidfd.hpp"
#include "os/posix/timespec.hpp"

namespace spool::os {

Poller::Poller()
    : fd_(checked_fd(::epoll_create1(EPOLL_CLOEXEC), "spool: cannot make an epoll descriptor")) {}

void Poller::watch_always(int fd, std::uint64_t tag) {
  epoll_event event{.events = EPOLLIN, .data = {.u64 = tag}};
  if (::epoll_ctl(fd_.get(), EPOLL_CTL_ADD, fd, &event) != 0) throw_errno("spool: epoll_ctl");
}

Poller::Outcome Poller::add(int fd, Readiness wanted, std::uint64_t tag) noexcept {
  const Outcome outcome = control(EPOLL_CTL_ADD, fd, wanted, tag);
  return outcome == Outcome::failed && errno == EEXIST ? renew(fd, wanted, tag) : outcome;
}

Poller::Outcome Poller::renew(int fd, Readiness wanted, std::uint64_t tag) noexcept {
  return control(EPOLL_CTL_MOD, fd, wanted, tag);
}

Poller::Outcome Poller::control(int operation, int fd, Readiness wanted,
                                std::uint64_t tag) noexcept {
  epoll_event event{.events = EPOLLONESHOT, .data = {.u64 = tag}};
  if (wanted.read) event.events |= EPOLLIN;
  if (wanted.write) event.events |= EPOLLOUT;
  if (::epoll_ctl(fd_.get(), operation, fd, &event) == 0) return Outcome::watching;
  if (errno == EPERM) return Outcome::always_ready;
  return errno == ENOENT ? Outcome::unknown : Outcome::failed;
}

std::span<Poller::Event> Poller::wait(std::span<Event, batch> events) noexcept {
  std::array<epoll_event, batch> raw;
  const auto count =
      static_cast<std::size_t>(std::max(0, ::epoll_wait(fd(), raw.data(), batch, -1)));
  for (std::size_t i = 0; i < count; ++i) {
    const auto has = [&](std::uint32_t bit) {
      return (raw[i].events & (bit | EPOLLERR | EPOLLHUP)) != 0;
    };
    events[i] = {raw[i].data.u64, {.read = has(EPOLLIN), .write = has(EPOLLOUT)}};
  }
  return events.first(count);
}

Alarm::Alarm(Clock clock)
    : fd_(checked_fd(::timerfd_create(clock_id(clock), TFD_CLOEXEC | TFD_NONBLOCK),
                     "spool: cannot make a timer descriptor")) {}

void Alarm::set(Time time) noexcept {
  itimerspec setting{};  // All zero disarms.
  if (time != never) setting.it_value = to_timespec(std::max<Time>(time, 1));
  ::timerfd_settime(fd(), TFD_TIMER_ABSTIME, &setting, nullptr);
}

Flag::Flag()
    : fd_(checked_fd(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                     "spool: cannot make an event descriptor")) {}

void Flag::raise() noexcept { ::eventfd_write(fd(), 1); }

void Flag::lower() noexcept {
  eventfd_t count = 0;
  ::eventfd_read(fd(), &count);
}

bool is_ready(int fd, Readiness wanted) noexcept {
  pollfd entry{
      .fd = fd,
      .events = static_cast<short>((wanted.read ? POLLIN : 0) | (wanted.write ? POLLOUT : 0)),
      .revents = 0};
  return ::poll(&entry, 1, 0) == 1 && (entry.revents & POLLNVAL) == 0;
}

Fd watch_process(int pid) {
  // A pidfd is always close-on-exec.
  Fd fd(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0)));
  if (fd) return fd;
  const int error = errno;
  std::string what = "spool: cannot watch process " + std::to_string(pid);
  if (error == ENOSYS || error == EPERM) {
    what += ": pidfd_open needs Linux 5.3, and a seccomp filter that allows it";
  }
  errno = error;
  throw_errno(what);
}

}  // namespace spool::os
