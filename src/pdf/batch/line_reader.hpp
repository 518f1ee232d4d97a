#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "os/fd.hpp"

namespace spool::pdf::batch {

/// Reads a list as people save it: with a byte order mark or none, any kind of line end, and blank
/// lines. It never waits for a pipe unless told to. Failures throw std::runtime_error, which names
/// the file and quotes none of it.
class LineReader {
 public:
  enum class Separator { line_end, null };

  /// "-" is standard input.
  LineReader(const std::filesystem::path& file, Separator separator);

  /// The next entry. Nothing at the end, and nothing while a pipe has no whole entry.
  std::optional<std::string> next();
  bool ended() const { return at_end_of_file_ && start_ == buffer_.size(); }

  /// Becomes readable when next() may have more.
  int fd() const { return fd_.get(); }
  void wait() const { ready(-1); }

 private:
  bool ready(int timeout_ms) const;
  bool fill();
  std::optional<std::string> clean(std::string_view entry) const;
  [[noreturn]] void fail(const std::string& cause) const;

  std::string file_;
  Separator separator_;
  os::Fd fd_;
  std::string buffer_;
  std::size_t start_ = 0;  // Of what is unread in the buffer.
  bool at_end_of_file_ = false;
};

}  // namespace spool::pdf::batch
