#pragma once

#include <spool/dispatcher.hpp>

namespace spool::detail {

/// The calling thread's dispatcher, with a duplicate of its descriptor. Event loops take only one
/// watcher for each number, and so several adapters can share a loop.
class LoopDescriptor {
 public:
  /// Throws std::system_error.
  LoopDescriptor();
  LoopDescriptor(const LoopDescriptor&) = delete;
  LoopDescriptor& operator=(const LoopDescriptor&) = delete;
  ~LoopDescriptor();

  int fd() const noexcept { return fd_; }
  /// A reply may destroy this object.
  void pump() const { Dispatcher(dispatcher_).pump(); }

 private:
  Dispatcher dispatcher_ = Dispatcher::current();
  int fd_;
};

}  // namespace spool::detail
