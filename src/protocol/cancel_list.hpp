#pragma once

#include <cstddef>

#include "os/fd.hpp"
#include "os/mapping.hpp"
#include "protocol/messages.hpp"

namespace spool::protocol {

/// Shared memory in which a parent lists the requests that it no longer wants from one worker.
/// The worker looks before it starts a request and while it draws, with no system call, and then
/// replies Failed with Code::cancelled. If it looks too late, it replies as usual.
/// The parent never reads the list, so nothing that a worker does to it matters.
class CancelList {
 public:
  /// The list holds this many of the latest cancellations.
  static constexpr std::size_t capacity = 16;

  /// An empty list's file, which goes with Start. Throws std::system_error.
  static os::Fd make_file();

  /// Keeps no descriptor. Throws std::system_error.
  explicit CancelList(int file);

  /// The parent's side. One thread at a time.
  void cancel(RequestId id) noexcept;

  /// The worker's side.
  bool cancelled(RequestId id) const noexcept;

 private:
  os::Mapping memory_;
  std::size_t next_ = 0;
};

}  // namespace spool::protocol
