#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <system_error>

namespace spool::cli {

/// Writing to an Output failed; code() says why.
class OutputError : public std::system_error {
 public:
  using std::system_error::system_error;
};

/// Standard output, or a named pipe or device. Unbuffered, so that each line is out at once.
class Output {
 public:
  /// "-" is standard output. Throws OutputError.
  explicit Output(const std::string& path = "-");
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  bool is_terminal() const { return terminal_; }

  /// Throws OutputError.
  void write(std::span<const std::byte> bytes) const;
  void write(std::string_view text) const { write(std::as_bytes(std::span(text))); }

 private:
  [[noreturn]] void fail() const;

  std::string name_;
  int fd_;
  bool terminal_;
};

/// Puts /dev/null in place of a closed standard stream, or some other file would get its number,
/// and our messages with it.
void fill_closed_streams();

}  // namespace spool::cli
