#include "pdf/batch/inputs/line_reader.hpp"

#include <span>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "base/quote.hpp"
#include "base/text.hpp"
#include "os/input_file.hpp"
#include "os/terminal.hpp"

namespace spool::pdf::batch {
namespace {

/// Far more than any path or password, and also how much is read at a time.
constexpr std::size_t longest_entry = std::size_t{64} * 1024;

constexpr std::size_t mebibyte = std::size_t{1} << 20;

}  // namespace

LineReader::LineReader(const std::filesystem::path& file, Separator separator,
                       std::size_t most_mebibytes)
    : file_(file == "-" ? "standard input" : base::shortened(file.string())),
      separator_(separator),
      most_mebibytes_(most_mebibytes) {
  try {
    fd_ = file == "-" ? os::duplicate(os::standard_input) : os::open_for_reading(file);
  } catch (const std::system_error& error) {
    fail(error.code().message());
  }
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
    const std::size_t size = end == std::string_view::npos ? unread.size() : end + 1;
    start_ += size;
    if (auto entry = clean(unread.substr(0, end))) {
      blank_bytes_ = 0;
      return entry;
    }
    // Without a limit, /dev/zero would keep the caller here, where it cannot be cancelled.
    blank_bytes_ += size;
    if (blank_bytes_ > mebibyte)
      fail("has over 1 MiB of blank entries in a row, so it is not a list");
  }
  return std::nullopt;
}

/// False if a pipe has nothing yet.
bool LineReader::fill() {
  buffer_.erase(0, std::exchange(start_, 0));
  const std::size_t kept = buffer_.size();
  buffer_.resize(kept + longest_entry);
  std::optional<std::size_t> count;
  try {
    count = os::read_available(fd_.get(), std::as_writable_bytes(std::span(buffer_)).subspan(kept));
  } catch (const std::system_error& error) {
    fail(error.code().message());
  }
  buffer_.resize(kept + count.value_or(0));
  bytes_read_ += count.value_or(0);
  if (most_mebibytes_ != 0 && bytes_read_ > most_mebibytes_ * mebibyte) {
    fail("is longer than the limit of " + std::to_string(most_mebibytes_) + " MiB");
  }
  at_end_of_file_ = count == std::size_t{0};
  return count.has_value();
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
    if (base::trim(entry).empty()) return std::nullopt;
  }
  if (entry.size() > longest_entry) fail("has an entry of over 64 KiB, so it is not a list");
  if (entry.empty()) return std::nullopt;
  return std::string(entry);
}

void LineReader::fail(const std::string& cause) const {
  throw std::runtime_error(file_ + ": " + cause);
}

}  // namespace spool::pdf::batch
