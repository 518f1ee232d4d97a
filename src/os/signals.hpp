#pragma once

#include <optional>

#include "os/fd.hpp"

// These change the whole process, so they are for a program's main(), never for the library.

namespace spool::os {

/// Makes a write to a closed pipe, or past the limit on file size, fail instead of ending the
/// process.
void ignore_write_signals() noexcept;

/// Receives requests to stop the process (SIGINT and SIGTERM, or a Windows console's events)
/// through a descriptor, even if the process was started with them ignored.
class StopSignals {
 public:
  /// Blocks them in the calling thread for good. Every other thread must block them already.
  /// Throws std::system_error.
  StopSignals();

  /// Becomes readable when a request has come.
  int fd() const noexcept { return fd_.get(); }
  /// Takes a request, and gives the exit status that a shell expects for it. It never waits.
  std::optional<int> take_exit_status() const noexcept;

 private:
  Fd fd_;
};

}  // namespace spool::os
