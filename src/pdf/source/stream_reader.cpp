#include "pdf/source/stream_reader.hpp"

#include <array>
#include <system_error>
#include <utility>

#include "os/input_file.hpp"
#include "os/memory_file.hpp"

namespace spool::pdf::detail {

StreamReader::StreamReader(Executor& executor, int stream, std::uint64_t max_size, Done done)
    : stream_(stream),
      max_size_(max_size),
      copy_(os::make_memory_file("spool-document")),
      done_(std::move(done)),
      wait_(executor, [this](WaitResult) { on_readable(); }) {
  wait_.arm(spool::detail::ready(watch_.next_fd(stream_)));
}

// True at the end. It stops after a megabyte, so that a fast writer cannot hold up supervision.
bool StreamReader::read_some() {
  std::array<std::byte, std::size_t{64} * 1024> buffer;
  for (int round = 0; round < 16; ++round) {
    const std::optional<std::size_t> size = os::read_available(stream_, buffer);
    if (!size) break;
    if (*size == 0) return true;
    size_ += *size;
    if (max_size_ != 0 && size_ > max_size_) {
      throw Error(ErrorCode::out_of_memory, "the stream is longer than the memory limit of " +
                                                std::to_string(max_size_) + " bytes");
    }
    os::write_all(copy_.get(), std::span(buffer).first(*size));
  }
  return false;
}

void StreamReader::on_readable() {
  std::optional<Error> error;
  try {
    if (!read_some()) {
      wait_.arm(spool::detail::ready(watch_.next_fd(stream_)));
      return;
    }
    os::seal_contents(copy_.get());
  } catch (const Error& failure) {
    error = failure;
  } catch (const std::system_error& failure) {
    error.emplace(ErrorCode::io, "cannot read it: " + failure.code().message());
  }
  std::exchange(done_, {})(std::move(copy_), error);
}

}  // namespace spool::pdf::detail
