#pragma once

#include <cstdint>
#include <string>

#include <spool/detail/fork_guard.hpp>

namespace spool {

/// While it lives, it records what all executors and renderers of the process do: tasks, replies,
/// waits and pages. It keeps the latest 250,000 events, and writes them in Chrome's trace event
/// JSON, which Perfetto opens. Any thread may use it.
///
/// The file is written by the destructor, and whenever a deadlock or a stall is reported.
class Trace {
 public:
  /// `file` is UTF-8. Empties the file, and throws std::system_error if it cannot.
  explicit Trace(const std::string& file);
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  /// A failure to write becomes a line on stderr.
  ~Trace();

  /// Replaces the file with what has been recorded so far. Throws std::system_error.
  void write() const;

 private:
  detail::ForkGuard fork_guard_;
  std::uint64_t id_;
};

}  // namespace spool
