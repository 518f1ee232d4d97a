#include "pdf/supervise/worker_process.hpp"

#include <system_error>
#include <utility>

#include "os/input_file.hpp"
#include "os/memory_file.hpp"
#include "protocol/codec.hpp"

namespace spool::pdf::detail {
namespace {

constexpr std::size_t stderr_capacity = 4096;

// The loader says here why a worker cannot run. It is not our own standard error, which may be a
// file or a terminal, and a worker must write to neither.
os::Fd make_stderr_file() {
  os::Fd file = os::make_memory_file("spool-stderr", stderr_capacity);
  os::seal_size(file.get());
  return file;
}

}  // namespace

WorkerProcess::WorkerProcess(Executor& executor, const Launch& launch,
                             const std::function<void()>& attend)
    : WorkerProcess(executor, launch, attend, protocol::CancelBoard::make_file()) {}

WorkerProcess::WorkerProcess(Executor& executor, const Launch& launch,
                             const std::function<void()>& attend, const os::Fd& board_file)
    : board_(board_file.get()),
      stderr_(make_stderr_file()),
      on_message_(executor,
                  [this, attend](WaitResult) {
                    listening_ = false;
                    attend();
                  }),
      on_exit_(executor,
               [this, attend](WaitResult) {
                 exited_ = true;
                 attend();
               }),
      alarm_(executor, [this, attend] {
        alarm_due_ = TimePoint::max();
        attend();
      }) {
  {
    auto [ours, theirs] = os::Channel::make_pair();
    channel_ = std::move(ours);
    process_.emplace(os::ChildProcess::Setup{.program = launch.program,
                                             .environment = launch.environment,
                                             .error_fd = stderr_.get(),
                                             .channel_fd = theirs.fd()});
  }
  process_->make_nicer(launch.nice);
  send(launch.start, board_file.get());
  listening_ = true;
  on_message_.arm(readable(channel_.fd()));
  // Without it, the closing of the channel still tells of the exit.
  if (process_->exit_fd() >= 0) on_exit_.arm(readable(process_->exit_fd()));
}

void WorkerProcess::send(const protocol::Request& request, int file) {
  try {
    const auto status = channel_.send(protocol::encode(request), file, os::Channel::Blocking::no);
    if (status == os::Channel::Status::ok) return;
  } catch (const std::system_error&) {
    // The worker is out of step now, whatever the cause.
  }
  process_->kill();
}

os::Channel::Packet WorkerProcess::receive(std::span<std::byte> buffer) {
  os::Channel::Packet packet = channel_.receive(buffer, os::Channel::Blocking::no);
  if (packet.status == os::Channel::Status::would_block && !std::exchange(listening_, true)) {
    on_message_.arm(readable(channel_.fd()));
  }
  return packet;
}

void WorkerProcess::set_alarm(TimePoint due) {
  if (due >= alarm_due_) return;
  alarm_due_ = due;
  alarm_.arm(due);
}

std::string WorkerProcess::stderr_text() const {
  std::string text(stderr_capacity, '\0');
  os::read_from_start(stderr_.get(), std::as_writable_bytes(std::span(text)));
  return text.substr(0, text.find('\0'));
}

void WorkerProcess::kill() {
  process_->kill();
  on_message_.close();
  alarm_.close();
  channel_ = {};
  exited_ = exited_ || process_->exit_fd() < 0;
}

}  // namespace spool::pdf::detail
