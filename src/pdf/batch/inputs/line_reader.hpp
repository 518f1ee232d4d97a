#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "os/fd.hpp"

namespace spool::pdf::batch {

/// Reads a list as people save it: with a byte order mark or none, any kind of line end, and blank
/// lines. It never waits for a pipe unless told to. Failures throw std::runtime_error, which names
/// the file and quotes none of it.
class LineReader {
 public:
  enum class Separator { line_end, null };

  /// "-" is standard input. A file of more than `most_mebibytes` is refused, unless that is 0.
  LineReader(const std::filesystem::path& file, Separator separator,
             std::size_t most_mebibytes = 0);

  /// The next entry. Nothing at the end, and nothing while a pipe has no whole entry.
  std::optional<std::string> next();
  bool ended() const { return at_end_of_file_ && start_ == buffer_.size(); }

  /// Becomes readable when next() may have more.
  int fd() const { return fd_.get(); }
  void wait() const { os::wait_until_readable(fd_.get()); }

 private:
  bool fill();
  std::optional<std::string> clean(std::string_view entry) const;
  [[noreturn]] void fail(const std::string& cause) const;

  std::string file_;
  Separator separator_;
  std::size_t most_mebibytes_;
  os::Fd fd_;
  std::string buffer_;
  std::size_t start_ = 0;  // Of what is unread in the buffer.
  std::size_t bytes_read_ = 0;
  std::size_t blank_bytes_ = 0;  // Since the last entry.
  bool at_end_of_file_ = false;
};

}  // namespace spool::pdf::batch
