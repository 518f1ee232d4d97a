#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>

#include "os/channel.hpp"
#include "protocol/cancel_list.hpp"
#include "protocol/messages.hpp"

namespace spool::test {

/// A worker that is built with a sanitizer sets no memory limit.
inline constexpr bool limits_memory = SPOOL_TEST_LIMITS_MEMORY != 0;

/// A reply with its payload: the bytes of the page sizes or the picture, and a page's content.
struct Received {
  protocol::Reply reply{};
  std::string payload{};
  pdf::PageContent content{};
};

/// The simplest possible parent of one real worker. Its calls block.
class WorkerClient {
 public:
  explicit WorkerClient(const protocol::Start& start = {},
                        const std::filesystem::path& program = SPOOL_TEST_WORKER);
  WorkerClient(const WorkerClient&) = delete;
  WorkerClient& operator=(const WorkerClient&) = delete;
  ~WorkerClient();

  const protocol::Hello& hello() const { return hello_; }
  pid_t pid() const { return pid_; }

  /// Opens the file, or these bytes, as `request.document`.
  Received open_file(const std::filesystem::path& path, protocol::Open request = {});
  Received open(const std::string& pdf, protocol::Open request = {});
  Received page(const protocol::Page& request);

  /// Gives the request a fresh id, and returns that without waiting.
  protocol::RequestId send(protocol::Page request);
  void close(protocol::DocumentId document);
  void cancel(protocol::RequestId id) { cancel_list_.cancel(id); }
  /// Throws std::runtime_error if the worker has gone, or breaks the protocol.
  Received receive();

  /// Closes the channel, and returns the worker's wait status.
  int finish();

 private:
  void send(const protocol::Request& request, int fd);
  Received open_descriptor(int fd, protocol::Open request);

  os::Fd cancel_list_file_ = protocol::CancelList::make_file();
  protocol::CancelList cancel_list_{cancel_list_file_.get()};
  os::Channel channel_;
  pid_t pid_ = 0;
  protocol::RequestId last_id_ = 0;
  protocol::Hello hello_;
};

}  // namespace spool::test
