#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "os/fd.hpp"

namespace spool::test {

/// The children of a process, defunct ones too.
std::vector<pid_t> children_of(pid_t parent);

/// False once the process has gone or is defunct.
bool is_running(pid_t pid);

/// The CPU time that a process has used; zero if it has gone. Only on Linux.
std::chrono::milliseconds cpu_time(pid_t pid);

/// A size from the process's status file, such as "VmRSS" or "VmHWM", in bytes; 0 if it has gone.
std::int64_t memory_figure(pid_t pid, const std::string& name);

int open_descriptors(pid_t pid);

void kill_process(pid_t pid);

/// The end to read, and the end to write.
std::pair<os::Fd, os::Fd> make_pipe();

/// Polls for a state of another process, which offers nothing to wait on. The limit is there only
/// to turn a hang into a failure.
[[nodiscard]] bool eventually(const std::function<bool()>& condition,
                              std::chrono::seconds limit = std::chrono::seconds(120));

}  // namespace spool::test
