#include "worker/worker_client.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <stdexcept>

#include "os/memory_file.hpp"
#include "protocol/codec.hpp"
#include "protocol/payload.hpp"

namespace spool::test {

using os::Channel;

WorkerClient::WorkerClient(const protocol::Start& start, const std::filesystem::path& program) {
  auto [ours, theirs] = Channel::make_pair();
  channel_ = std::move(ours);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, theirs.fd(), protocol::worker_channel_fd);
  char* arguments[] = {const_cast<char*>(program.c_str()), nullptr};
  const int error = posix_spawn(&pid_, program.c_str(), &actions, nullptr, arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::runtime_error("cannot start " + program.string());
  theirs = {};
  send(start, cancel_list_file_.get());
  hello_ = std::get<protocol::Hello>(receive().reply);
}

WorkerClient::~WorkerClient() {
  if (pid_ == 0) return;
  ::kill(pid_, SIGKILL);
  finish();
}

int WorkerClient::finish() {
  channel_ = {};
  int status = 0;
  ::waitpid(std::exchange(pid_, 0), &status, 0);
  return status;
}

void WorkerClient::send(const protocol::Request& request, int fd) {
  if (channel_.send(protocol::encode(request), fd, Channel::Blocking::yes) != Channel::Status::ok) {
    throw std::runtime_error("the worker has gone");
  }
}

protocol::RequestId WorkerClient::send(protocol::Page request) {
  request.id = ++last_id_;
  send(request, -1);
  return request.id;
}

void WorkerClient::close(protocol::DocumentId document) { send(protocol::Close{document}, -1); }

Received WorkerClient::receive() {
  std::vector<std::byte> buffer(protocol::max_packet_size);
  Channel::Packet packet = channel_.receive(buffer, Channel::Blocking::yes);
  if (packet.status != Channel::Status::ok) throw std::runtime_error("the worker has gone");
  auto reply = protocol::decode_reply(packet.bytes);
  if (!reply) throw std::runtime_error("the worker's reply is malformed");

  protocol::Payload payload;
  if (const auto* opened = std::get_if<protocol::Opened>(&*reply)) payload = opened->page_sizes;
  if (const auto* done = std::get_if<protocol::PageDone>(&*reply)) payload = done->payload;
  const auto shared = protocol::open_payload(std::move(payload), std::move(packet.fd));
  if (!shared) throw std::runtime_error("the worker's payload is malformed");
  Received received{std::move(*reply)};
  std::span<const std::byte> bytes = shared->bytes;
  if (const auto* done = std::get_if<protocol::PageDone>(&received.reply)) {
    received.content = protocol::decode_content(bytes.subspan(done->image_size)).value();
    bytes = bytes.first(done->image_size);
  }
  received.payload.assign(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return received;
}

Received WorkerClient::open_descriptor(int fd, protocol::Open request) {
  request.id = ++last_id_;
  send(request, fd);
  return receive();
}

Received WorkerClient::open_file(const std::filesystem::path& path, protocol::Open request) {
  const os::Fd file = os::checked_fd(::open(path.c_str(), O_RDONLY | O_CLOEXEC), path.c_str());
  return open_descriptor(file.get(), std::move(request));
}

Received WorkerClient::open(const std::string& pdf, protocol::Open request) {
  const os::Fd file = os::make_memory_file("pdf");
  os::write_all(file.get(), std::as_bytes(std::span(pdf)));
  return open_descriptor(file.get(), std::move(request));
}

Received WorkerClient::page(const protocol::Page& request) {
  send(request);
  return receive();
}

}  // namespace spool::test
