#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include <spool/dispatcher.hpp>

namespace spool::detail {

/// The calling thread's dispatcher, with a duplicate of its descriptor. Event loops take only one
/// watcher for each number, and so several adapters can share a loop.
class LoopDescriptor {
 public:
  LoopDescriptor() : fd_(::fcntl(dispatcher_.fd(), F_DUPFD_CLOEXEC, 3)) {
    if (fd_ < 0) {
      throw std::system_error(errno, std::generic_category(), "spool: cannot watch for replies");
    }
  }
  LoopDescriptor(const LoopDescriptor&) = delete;
  LoopDescriptor& operator=(const LoopDescriptor&) = delete;
  ~LoopDescriptor() { ::close(fd_); }

  int fd() const noexcept { return fd_; }
  /// A reply may destroy this object.
  void pump() const { Dispatcher(dispatcher_).pump(); }

 private:
  Dispatcher dispatcher_ = Dispatcher::current();
  int fd_;
};

}  // namespace spool::detail
