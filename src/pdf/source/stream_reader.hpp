#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include <spool/pdf/error.hpp>
#include <spool/spool.hpp>

#include "os/fd.hpp"
#include "os/input_file.hpp"

namespace spool::pdf::detail {

/// Reads a pipe or a socket to its end into a sealed memory file, with no thread waiting on it.
class StreamReader {
 public:
  /// Receives the file, or else an Error without a file's name. It may destroy the reader.
  using Done = std::function<void(os::Fd file, const std::optional<Error>& error)>;

  /// `stream` must stay open. `max_size` is 0 for no limit. Throws std::system_error.
  StreamReader(Executor& executor, int stream, std::uint64_t max_size, Done done);

 private:
  bool read_some();
  void on_readable();

  int stream_;
  std::uint64_t max_size_;
  std::uint64_t size_ = 0;
  os::Fd copy_;
  Done done_;
  os::StreamWatch watch_;
  Wait wait_;  // Last, so that its callback cannot outlive the other members.
};

}  // namespace spool::pdf::detail
