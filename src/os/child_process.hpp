#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "os/fd.hpp"

namespace spool::os {

/// Owns a child process: the destructor kills and reaps it. If this process dies first, the system
/// kills the child, even a stopped one. It copes with a host that ignores SIGCHLD or reaps every
/// child itself.
class ChildProcess {
 public:
  struct Setup {
    std::filesystem::path program{};
    std::span<const std::string> environment{};  ///< As NAME=value.
    int error_fd = -1;                           ///< Becomes its standard error, except on Windows.
    int channel_fd = -1;                         ///< See Channel::to_parent(3).
    // These are for Windows, where the parent sets limits that on Linux the child sets itself.
    std::uint64_t max_memory = 0;
    bool confined = false;    ///< It starts with the restrictions that enter_sandbox() looks for.
    bool own_desktop = true;  ///< Without this, those leave the user's windows open to it.
  };

  /// Starts the program without a fork, with no arguments, no input, /dev/null for output, default
  /// signals, and a process group of its own, so that Ctrl-C reaches only its parent.
  /// Throws std::system_error.
  explicit ChildProcess(const Setup& setup);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  /// 0 once it has been reaped.
  int id() const noexcept { return pid_; }
  /// Readable once the child has ended. Negative if the system gave no such descriptor.
  int exit_fd() const noexcept { return handle_.get(); }

  /// Lowers its scheduling priority by this much, if the system lets us.
  void make_nicer(int steps) noexcept;

  /// Its resident bytes, without those that the system reports as shared. 0 if they are unknown.
  std::uint64_t private_memory() const;

  void kill() noexcept;

  /// Waits for the child to end, and says how it did: "exited with status 1", "was killed by
  /// signal 11 (Segmentation fault)" or, if the host took the status, just "ended".
  std::string reap();

  /// After reap(): whether it had `own_desktop`, and ended as a Windows program does that cannot
  /// use its desktop. A child can feign this, so it means nothing once that has read a file.
  bool failed_on_own_desktop() const noexcept { return own_desktop_ && dll_failed_; }

 private:
  int pid_ = 0;  // 0 once reaped, when the number may be another process's.
  bool own_desktop_ = false;
  bool dll_failed_ = false;
  Fd handle_;
  Fd lifeline_;  // A pipe or a job. The kernel kills the child when this closes.
};

/// A limit on the memory of this process, which each of its children inherits.
struct MemoryLimit {
  std::uint64_t bytes = 0;
  const char* setting = "";  ///< What a user knows it as, such as "ulimit -v".
};

/// The lowest of them, if there is any.
std::optional<MemoryLimit> inherited_memory_limit() noexcept;

}  // namespace spool::os
