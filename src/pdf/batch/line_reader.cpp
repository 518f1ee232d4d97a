#include "pdf/batch/line_reader.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <stdexcept>
#include <system_error>

#include "pdf/batch/text.hpp"

namespace spool::pdf::batch {
namespace {

/// Far more than any path or password, and also how much is read at a time.
constexpr std::size_t longest_entry = std::size_t{64} * 1024;

}  // namespace

LineReader::LineReader(const std::filesystem::path& file, Separator separator)
    : file_(file == "-" ? "standard input" : file.native()),
      separator_(separator),
      // Without O_NONBLOCK, opening a named pipe would wait for its writer.
      fd_(file == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)
                      : ::open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)) {
  if (!fd_) fail(std::generic_category().message(errno));
}

std::optional<std::string> LineReader::next() {
  while (!ended()) {
    const std::string_view unread = std::string_view(buffer_).substr(start_);
    const std::size_t end =
        separator_ == Separator::null ? unread.find('\0') : unread.find_first_of("\r\n");
    if (end == std::string_view::npos && !at_end_of_file_ && unread.size() <= longest_entry) {
      if (!fill()) break;
      continue;
    }
    start_ += end == std::string_view::npos ? unread.size() : end + 1;
    if (auto entry = clean(unread.substr(0, end))) return entry;
  }
  return std::nullopt;
}

bool LineReader::ready(int timeout_ms) const {
  pollfd request{.fd = fd_.get(), .events = POLLIN, .revents = 0};
  return ::poll(&request, 1, timeout_ms) > 0;
}

bool LineReader::fill() {
  if (!ready(0)) return false;
  buffer_.erase(0, std::exchange(start_, 0));
  const std::size_t kept = buffer_.size();
  buffer_.resize(kept + longest_entry);
  const ssize_t count = ::read(fd_.get(), buffer_.data() + kept, longest_entry);
  const int error = errno;
  buffer_.resize(kept + static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
  if (count < 0 && error != EINTR && error != EAGAIN) fail(std::generic_category().message(error));
  at_end_of_file_ = count == 0;
  return count >= 0;
}

std::optional<std::string> LineReader::clean(std::string_view entry) const {
  if (separator_ == Separator::line_end) {
    // A blank first line of UTF-16 leaves only its byte order mark.
    if (entry.find('\0') != std::string_view::npos || entry == "\xFF\xFE") {
      fail("has NUL bytes, so it is UTF-16 or NUL-separated, not lines of UTF-8");
    }
    // On any line, as lists get joined with cat.
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    while (entry.starts_with(byte_order_mark)) entry.remove_prefix(byte_order_mark.size());
    if (trim(entry).empty()) return std::nullopt;
  }
  if (entry.size() > longest_entry) fail("has an entry of over 64 KiB, so it is not a list");
  if (entry.empty()) return std::nullopt;
  return std::string(entry);
}

void LineReader::fail(const std::string& cause) const {
  throw std::runtime_error(file_ + ": " + cause);
}

}  // namespace spool::pdf::batch
