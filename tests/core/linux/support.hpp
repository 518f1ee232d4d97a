#pragma once

// Tools for the tests that run on Linux only.

#include "core/support.hpp"
#include "os/linux/pidfd.hpp"

namespace spool::test {

struct Pipe {
  Pipe();
  void write_byte() const;
  os::Fd reader;
  os::Fd writer;
};

/// A field of a thread's status file, such as "Name" or "State". Empty if the thread has gone.
std::string thread_status(int id, const std::string& field);

/// Runs `body` on a new thread on which those system calls fail with `error`, as they would on an
/// old kernel or at a limit. Threads that it starts inherit that.
void while_refusing(const std::vector<unsigned>& calls, unsigned error,
                    const std::function<void()>& body);

/// Waits for a child, and gives its status as waitpid does.
int exit_status_of(int child);

}  // namespace spool::test
