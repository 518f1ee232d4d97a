#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <system_error>

#include "os/fd.hpp"

namespace spool::cli {

/// Writing to an Output failed; code() says why.
class OutputError : public std::system_error {
 public:
  using std::system_error::system_error;
};

/// Standard output, or a file, named pipe or device. Unbuffered, so that each line is out at once.
class Output {
 public:
  /// "-" is standard output. Throws OutputError.
  explicit Output(const std::string& path = "-");

  bool is_terminal() const { return terminal_; }

  /// Throws OutputError.
  void write(std::span<const std::byte> bytes) const;
  void write(std::string_view text) const { write(std::as_bytes(std::span(text))); }

 private:
  [[noreturn]] void fail(std::error_code why) const;
  int fd() const;

  std::string name_;
  os::Fd file_;  // None for standard output.
  bool terminal_ = false;
};

}  // namespace spool::cli
