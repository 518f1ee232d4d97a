// A named pipe in message mode. Each message starts with the value of a handle in the child
// process, or -1. The parent moves handles in both directions, so the child needs no access to it.

#include "os/channel.hpp"

#include <cstdint>
#include <cstring>
#include <vector>

#include "os/atomic_file.hpp"
#include "os/poller.hpp"
#include "os/windows/win32.hpp"

namespace spool::os {
namespace {

using HandleValue = std::int32_t;

bool means_peer_has_gone(DWORD error) {
  return error == ERROR_BROKEN_PIPE || error == ERROR_NO_DATA || error == ERROR_PIPE_NOT_CONNECTED;
}

}  // namespace

/// An overlapped read or write. Its buffer must last until it has ended.
struct PipeTransfer {
  OVERLAPPED* start() {
    overlapped = {};
    overlapped.hEvent = to_handle(ended.fd());
    return &overlapped;
  }
  /// Takes what ReadFile or WriteFile returned, and gives the error, if any.
  DWORD started(BOOL result) {
    const DWORD error = result != 0 ? ERROR_SUCCESS : GetLastError();
    pending = error == ERROR_SUCCESS || error == ERROR_IO_PENDING;
    return pending ? ERROR_SUCCESS : error;
  }
  DWORD finish(HANDLE pipe, bool wait) {
    const DWORD error =
        GetOverlappedResult(pipe, &overlapped, &size, wait) != 0 ? ERROR_SUCCESS : GetLastError();
    pending = error == ERROR_IO_INCOMPLETE;
    return error;
  }
  DWORD cancel(HANDLE pipe) {
    CancelIoEx(pipe, &overlapped);
    return finish(pipe, true);
  }

  Flag ended;
  OVERLAPPED overlapped{};
  std::vector<std::byte> buffer;
  DWORD size = 0;
  bool pending = false;
};

struct Channel::State {
  explicit State(Fd end) : pipe(std::move(end)) {
    reading.ended.raise();  // So that a waiter calls receive(), which starts the first read.
  }
  ~State() {
    if (reading.pending && !is_last_thread()) reading.cancel(to_handle(pipe.get()));
  }

  HANDLE holder() const { return child ? to_handle(child.get()) : GetCurrentProcess(); }

  Fd pipe;
  Fd child;
  PipeTransfer reading;
  PipeTransfer writing;
};

std::pair<Channel, Channel> Channel::make_pair() {
  constexpr DWORD room = 256 * 1024;
  const std::wstring name = LR"(\\.\pipe\spool-)" + to_utf16(unique_word());
  // It has one instance, so if a stranger connects first, we fail to.
  Fd first = checked_handle(
      CreateNamedPipeW(name.c_str(),
                       PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
                       PIPE_TYPE_MESSAGE | PIPE_READMODE_MESSAGE | PIPE_REJECT_REMOTE_CLIENTS, 1,
                       room, room, 0, nullptr),
      "cannot make a pipe");
  Fd second = checked_handle(CreateFileW(name.c_str(), GENERIC_READ | GENERIC_WRITE, 0, nullptr,
                                         OPEN_EXISTING, FILE_FLAG_OVERLAPPED, nullptr),
                             "cannot open a pipe");
  DWORD mode = PIPE_READMODE_MESSAGE;
  if (SetNamedPipeHandleState(to_handle(second.get()), &mode, nullptr, nullptr) == 0) {
    throw_last_error("cannot set up a pipe");
  }
  return {Channel(std::move(first)), Channel(std::move(second))};
}

Channel Channel::to_parent(int /*fd*/) {
  return Channel(Fd(to_fd(GetStdHandle(STD_INPUT_HANDLE))));
}

Channel::Channel(Fd socket) : state_(std::make_shared<State>(std::move(socket))) {}

int Channel::fd() const noexcept { return state_ ? state_->pipe.get() : -1; }

int Channel::ready_fd() const noexcept { return state_->reading.ended.fd(); }

void Channel::set_child(int exit_fd) { state_->child = duplicate(exit_fd); }

Channel::Status Channel::send(std::span<const std::byte> bytes, int fd, Blocking blocking) const {
  HANDLE copy = nullptr;
  if (fd >= 0) {
    const bool is_file = !section_facts(fd) && GetFileType(to_handle(fd)) == FILE_TYPE_DISK;
    if (DuplicateHandle(GetCurrentProcess(), to_handle(fd), state_->holder(), &copy,
                        FILE_GENERIC_READ, FALSE, is_file ? 0 : DUPLICATE_SAME_ACCESS) == 0) {
      throw_last_error("cannot pass on a handle");
    }
  }
  const HandleValue value = to_fd(copy);
  PipeTransfer& writing = state_->writing;
  writing.buffer.resize(sizeof value + bytes.size());
  std::memcpy(writing.buffer.data(), &value, sizeof value);
  std::memcpy(&writing.buffer[sizeof value], bytes.data(), bytes.size());

  HANDLE pipe = to_handle(state_->pipe.get());
  DWORD error = writing.started(WriteFile(pipe, writing.buffer.data(),
                                          static_cast<DWORD>(writing.buffer.size()), nullptr,
                                          writing.start()));
  if (writing.pending) error = writing.finish(pipe, blocking == Blocking::yes);
  if (writing.pending) error = writing.cancel(pipe);
  if (error == ERROR_SUCCESS) return Status::ok;
  if (copy != nullptr) {
    DuplicateHandle(state_->holder(), copy, nullptr, nullptr, 0, FALSE, DUPLICATE_CLOSE_SOURCE);
  }
  if (error == ERROR_OPERATION_ABORTED) return Status::would_block;
  if (means_peer_has_gone(error)) return Status::closed;
  throw_win32(error, "cannot send a message");
}

Channel::Packet Channel::receive(std::span<std::byte> buffer, Blocking blocking) const {
  HANDLE pipe = to_handle(state_->pipe.get());
  PipeTransfer& reading = state_->reading;
  HandleValue value = -1;
  DWORD error = ERROR_SUCCESS;
  do {
    if (!reading.pending) {
      reading.buffer.resize(sizeof value + buffer.size());
      error = reading.started(ReadFile(pipe, reading.buffer.data(),
                                       static_cast<DWORD>(reading.buffer.size()), nullptr,
                                       reading.start()));
    }
    if (reading.pending) error = reading.finish(pipe, blocking == Blocking::yes);
  } while (error == ERROR_OPERATION_ABORTED);  // The thread that started the read has ended.

  if (reading.pending) return {.status = Status::would_block};
  if (means_peer_has_gone(error)) return {.status = Status::closed};
  if (error != ERROR_SUCCESS && error != ERROR_MORE_DATA) {
    throw_win32(error, "cannot receive a message");
  }
  if (error == ERROR_MORE_DATA || reading.size <= sizeof value ||
      reading.size > sizeof value + buffer.size()) {
    return {.status = Status::malformed};
  }
  buffer = buffer.first(reading.size - sizeof value);
  std::memcpy(&value, reading.buffer.data(), sizeof value);
  std::memcpy(buffer.data(), &reading.buffer[sizeof value], buffer.size());
  if (value < 0) return {Status::ok, buffer};
  if (!state_->child) return {Status::ok, buffer, Fd(value)};

  HANDLE taken = nullptr;
  if (DuplicateHandle(state_->holder(), to_handle(value), GetCurrentProcess(), &taken, 0, FALSE,
                      DUPLICATE_SAME_ACCESS | DUPLICATE_CLOSE_SOURCE) == 0) {
    // A child takes its handles with it when it dies.
    return {.status = GetLastError() == ERROR_INVALID_HANDLE ? Status::malformed : Status::closed};
  }
  return {Status::ok, buffer, Fd(to_fd(taken))};
}

}  // namespace spool::os
