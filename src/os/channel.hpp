#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>

#include "os/fd.hpp"

namespace spool::os {

/// One end of a local connection that carries whole packets, each with at most one descriptor.
/// It never raises SIGPIPE. Failures that no peer can cause throw std::system_error.
class Channel {
 public:
  enum class Blocking { no, yes };
  enum class Status {
    ok,
    would_block,
    closed,     ///< The peer has gone and, for receive, all that it sent has been read.
    malformed,  ///< The packet was longer than the buffer, or had several descriptors.
    no_room,    ///< The packet's descriptor was lost, because this process may open no more.
  };
  struct Packet {
    Status status = Status::closed;
    std::span<const std::byte> bytes{};  ///< Part of the caller's buffer.
    Fd fd{};
  };

  /// Both ends are close-on-exec, and never numbered like a standard stream.
  static std::pair<Channel, Channel> make_pair();

  Channel() noexcept = default;
  explicit Channel(Fd socket);
  /// The end that a ChildProcess was started with, which on Linux is this descriptor.
  static Channel to_parent(int fd);

  int fd() const noexcept;
  /// Readable when receive() may have something. After that, call it until it says would_block.
  int ready_fd() const noexcept;
  /// Names the process that has the other end, by its ChildProcess::exit_fd(). Call it before any
  /// packet passes. On Windows it then gets files only to read.
  void set_child(int exit_fd);

  /// Sends `bytes`, which must not be empty, and a duplicate of `fd` unless that is negative.
  [[nodiscard]] Status send(std::span<const std::byte> bytes, int fd, Blocking blocking) const;
  [[nodiscard]] Packet receive(std::span<std::byte> buffer, Blocking blocking) const;

 private:
#ifdef _WIN32
  struct State;
  std::shared_ptr<State> state_;
#else
  Fd socket_;
#endif
};

}  // namespace spool::os
