#include "pdf/supervise/worker_process.hpp"

#include <string_view>
#include <system_error>
#include <utility>

#include "base/assert.hpp"
#include "os/memory_file.hpp"
#include "protocol/codec.hpp"

namespace spool::pdf::detail {

WorkerProcess::WorkerProcess(Executor& executor, const Launch& launch, bool own_desktop,
                             const std::function<void()>& on_event)
    : WorkerProcess(executor, launch, own_desktop, on_event, protocol::CancelList::make_file()) {}

WorkerProcess::WorkerProcess(Executor& executor, const Launch& launch, bool own_desktop,
                             const std::function<void()>& on_event, const os::Fd& cancel_list_file)
    : cancel_list_(cancel_list_file.get()),
      on_message_(executor,
                  [this, on_event](WaitResult) {
                    listening_ = false;
                    on_event();
                  }),
      on_exit_(executor, [this, on_event](WaitResult) {
        exited_ = true;
        on_event();
      }) {
  {
    // The worker must not write to our own standard error, which may be a file or a terminal.
    constexpr std::size_t capacity = 4096;
    const os::Fd errors = os::make_memory_file("spool-stderr", capacity);
    os::seal_size(errors.get());
    error_output_ = os::Mapping::read_only(errors.get(), capacity);
    auto [ours, theirs] = os::Channel::make_pair();
    channel_ = std::move(ours);
    process_.emplace(
        os::ChildProcess::Setup{.program = launch.program,
                                .environment = launch.environment,
                                .error_fd = errors.get(),
                                .channel_fd = theirs.fd(),
                                .max_memory = launch.start.max_memory,
                                .confined = launch.start.sandbox != protocol::Sandbox::off,
                                .own_desktop = own_desktop});
  }
  channel_.set_child(process_->exit_fd());
  process_->make_nicer(launch.nice);
  send(launch.start, cancel_list_file.get());
  listening_ = true;
  on_message_.arm(spool::detail::ready(channel_.ready_fd()));
  // Where there is no such descriptor, the closing of the channel tells of the exit.
  if (process_->exit_fd() >= 0) on_exit_.arm(spool::detail::ready(process_->exit_fd()));
}

void WorkerProcess::send(const protocol::Request& request, int file) {
  SPOOL_ASSERT(channel_.fd() >= 0);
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
    on_message_.arm(spool::detail::ready(channel_.ready_fd()));
  }
  return packet;
}

std::string WorkerProcess::error_output() const {
  const std::span<const std::byte> bytes = error_output_.bytes();
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return std::string(text.substr(0, text.find('\0')));
}

void WorkerProcess::kill() {
  process_->kill();
  on_message_.close();
  channel_ = {};
  exited_ = exited_ || process_->exit_fd() < 0;
}

}  // namespace spool::pdf::detail
