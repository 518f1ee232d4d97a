#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include <spool/spool.hpp>

#include "os/channel.hpp"
#include "os/child_process.hpp"
#include "os/mapping.hpp"
#include "pdf/supervise/launch.hpp"
#include "protocol/cancel_list.hpp"

namespace spool::pdf::detail {

/// One worker: its process, the channel to it, and the waits that watch both. The destructor kills
/// and reaps the process.
///
/// It must be made, used and destroyed on the executor's only thread. That is why the callbacks of
/// its waits may refer to it: none can be running elsewhere, and destroying a Wait drops those that
/// are queued.
class WorkerProcess {
 public:
  /// Starts it and sends it Start. `on_event` is called when there may be something to receive, and
  /// when it has exited; it may destroy this. Throws std::system_error.
  WorkerProcess(Executor& executor, const Launch& launch, bool own_desktop,
                const std::function<void()>& on_event);

  /// If the worker has gone or has stopped reading, it is killed, so the failure shows as its exit.
  void send(const protocol::Request& request, int file = -1);
  void cancel(protocol::RequestId request) noexcept { cancel_list_.cancel(request); }
  /// Never blocks. After would_block, `on_event` is called when there is more.
  os::Channel::Packet receive(std::span<std::byte> buffer);

  /// Nothing may be sent or received afterwards.
  void kill();
  /// Then reap() does not wait, unless the system has no way to watch for an exit.
  bool has_exited() const { return exited_; }

  // See os::ChildProcess.
  int id() const { return process_->id(); }
  std::uint64_t private_memory() const { return process_->private_memory(); }
  std::string reap() { return process_->reap(); }
  bool failed_on_own_desktop() const { return process_->failed_on_own_desktop(); }

  /// The start of what it has written to its standard error.
  std::string error_output() const;

 private:
  WorkerProcess(Executor& executor, const Launch& launch, bool own_desktop,
                const std::function<void()>& on_event, const os::Fd& cancel_list_file);

  protocol::CancelList cancel_list_;
  os::Mapping error_output_;
  os::Channel channel_;
  std::optional<os::ChildProcess> process_;
  bool listening_ = false;
  bool exited_ = false;
  Wait on_message_;
  Wait on_exit_;
};

}  // namespace spool::pdf::detail
