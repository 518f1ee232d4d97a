#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include <spool/spool.hpp>

#include "os/channel.hpp"
#include "os/child_process.hpp"
#include "pdf/supervise/launch.hpp"
#include "protocol/cancel_board.hpp"

namespace spool::pdf::detail {

/// One worker: its process, the channel to it, and the waits that watch both and the time.
/// It belongs to the executor's only thread. The destructor kills and reaps the process.
class WorkerProcess {
 public:
  using TimePoint = std::chrono::steady_clock::time_point;

  /// Starts it and sends it Start. `attend` is called when there may be something to receive, when
  /// an alarm is due, and when it has exited; it may destroy this. Throws std::system_error.
  WorkerProcess(Executor& executor, const Launch& launch, const std::function<void()>& attend);

  /// A worker that has gone, or has stopped reading, is killed; so the failure shows as its exit.
  void send(const protocol::Request& request, int file = -1);
  void cancel(protocol::RequestId request) noexcept { board_.cancel(request); }
  /// Never blocks. After would_block, `attend` is called when there is more.
  os::Channel::Packet receive(std::span<std::byte> buffer);

  /// Has `attend` called no later than this. An earlier alarm is kept, which spares a system call
  /// for every page.
  void set_alarm(TimePoint due);

  /// It is ready, so what it writes to its standard error no longer matters.
  void forget_stderr() { stderr_.reset(); }
  /// The start of what it has written there.
  std::string stderr_text() const;

  /// Nothing may be sent or received afterwards.
  void kill();
  /// Then reap() does not wait, unless the system has no way to watch for an exit.
  bool has_exited() const { return exited_; }
  /// See os::ChildProcess.
  std::string reap() { return process_->reap(); }

 private:
  WorkerProcess(Executor& executor, const Launch& launch, const std::function<void()>& attend,
                const os::Fd& board_file);

  protocol::CancelBoard board_;
  os::Fd stderr_;
  os::Channel channel_;
  std::optional<os::ChildProcess> process_;
  TimePoint alarm_due_ = TimePoint::max();
  bool listening_ = false;
  bool exited_ = false;
  Wait on_message_;
  Wait on_exit_;
  Timer alarm_;
};

}  // namespace spool::pdf::detail
