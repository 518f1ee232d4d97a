#pragma once

#include <cstddef>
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
  explicit Channel(Fd socket) noexcept : socket_(std::move(socket)) {}

  int fd() const noexcept { return socket_.get(); }

  /// Sends `bytes`, which must not be empty, and a duplicate of `fd` unless that is negative.
  [[nodiscard]] Status send(std::span<const std::byte> bytes, int fd, Blocking blocking) const;
  [[nodiscard]] Packet receive(std::span<std::byte> buffer, Blocking blocking) const;

 private:
  Fd socket_;
};

}  // namespace spool::os
