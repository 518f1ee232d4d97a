#include "os/channel.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace spool::os {
namespace {

// Alignment leaves room for a second descriptor, so receive() counts what arrives.
struct DescriptorSpace {
  alignas(cmsghdr) char bytes[CMSG_SPACE(sizeof(int))] = {};
};

int wait_flag(Channel::Blocking blocking) {
  return blocking == Channel::Blocking::yes ? 0 : MSG_DONTWAIT;
}

Channel channel_above_stdio(Fd socket) {
  return Channel(socket.get() > STDERR_FILENO ? std::move(socket) : duplicate(socket.get()));
}

// Keeps the last descriptor, closes the others, and says how many there were.
int take_descriptors(msghdr& message, Fd& kept) {
  int count = 0;
  for (cmsghdr* part = CMSG_FIRSTHDR(&message); part; part = CMSG_NXTHDR(&message, part)) {
    if (part->cmsg_level != SOL_SOCKET || part->cmsg_type != SCM_RIGHTS) continue;
    for (std::size_t at = 0; CMSG_LEN(at + sizeof(int)) <= part->cmsg_len; at += sizeof(int)) {
      int fd = -1;
      std::memcpy(&fd, CMSG_DATA(part) + at, sizeof fd);
      kept.reset(fd);
      ++count;
    }
  }
  return count;
}

}  // namespace

std::pair<Channel, Channel> Channel::make_pair() {
  int ends[2];
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
    throw_errno("cannot make a socket pair");
  }
  Fd first(ends[0]);
  Fd second(ends[1]);
  return {channel_above_stdio(std::move(first)), channel_above_stdio(std::move(second))};
}

Channel::Channel(Fd socket) : socket_(std::move(socket)) {}

Channel Channel::to_parent(int fd) { return Channel(Fd(fd)); }

int Channel::fd() const noexcept { return socket_.get(); }

int Channel::ready_fd() const noexcept { return fd(); }

// The kernel passes descriptors to whoever has the other end.
void Channel::set_child(int /*exit_fd*/) {}

Channel::Status Channel::send(std::span<const std::byte> bytes, int fd, Blocking blocking) const {
  iovec data{const_cast<std::byte*>(bytes.data()), bytes.size()};
  msghdr message{};
  message.msg_iov = &data;
  message.msg_iovlen = 1;
  DescriptorSpace space;
  if (fd >= 0) {
    message.msg_control = space.bytes;
    message.msg_controllen = sizeof space.bytes;
    cmsghdr* part = CMSG_FIRSTHDR(&message);
    part->cmsg_level = SOL_SOCKET;
    part->cmsg_type = SCM_RIGHTS;
    part->cmsg_len = CMSG_LEN(sizeof fd);
    std::memcpy(CMSG_DATA(part), &fd, sizeof fd);
  }
  while (::sendmsg(socket_.get(), &message, MSG_NOSIGNAL | wait_flag(blocking)) < 0) {
    if (errno == EAGAIN) return Status::would_block;
    if (errno == EPIPE || errno == ECONNRESET) return Status::closed;
    if (errno != EINTR) throw_errno("cannot send a message");
  }
  return Status::ok;
}

Channel::Packet Channel::receive(std::span<std::byte> buffer, Blocking blocking) const {
  iovec data{buffer.data(), buffer.size()};
  DescriptorSpace space;
  msghdr message{};
  message.msg_iov = &data;
  message.msg_iovlen = 1;
  message.msg_control = space.bytes;
  message.msg_controllen = sizeof space.bytes;

  ssize_t size = 0;
  while ((size = ::recvmsg(socket_.get(), &message, MSG_CMSG_CLOEXEC | wait_flag(blocking))) < 0) {
    if (errno == EAGAIN) return {.status = Status::would_block};
    // A peer that leaves packets unread causes one ECONNRESET, ahead of those that it has sent.
    if (errno != EINTR && errno != ECONNRESET) throw_errno("cannot receive a message");
  }

  Fd fd;
  const int count = take_descriptors(message, fd);
  if (size == 0) return {.status = Status::closed};
  if (count > 1 || (message.msg_flags & MSG_TRUNC) != 0) return {.status = Status::malformed};
  if ((message.msg_flags & MSG_CTRUNC) != 0) {
    return {.status = count == 0 ? Status::no_room : Status::malformed};
  }
  return {Status::ok, buffer.first(static_cast<std::size_t>(size)), std::move(fd)};
}

}  // namespace spool::os
