#pragma once

#include <concepts>
#include <cstddef>
#include <filesystem>
#include <iterator>
#include <memory>
#include <span>
#include <utility>

namespace spool::pdf {

namespace detail {
class Input;
struct Access;

/// A string, vector, array or span of char, unsigned char or std::byte.
template <class Range>
concept ByteRange = requires(const Range& range) {
  std::size(range);
  requires sizeof(*std::data(range)) == 1;
};
}  // namespace detail

/// Where a PDF comes from: a path, which converts to it, some bytes or a descriptor.
class Source {
 public:
  /// A file, or a named pipe. A relative path is resolved now. Nothing is opened yet.
  template <std::convertible_to<std::filesystem::path> Path>
  Source(const Path& path) : Source(from_path(path)) {}

  /// Copies the bytes.
  template <detail::ByteRange Range>
  static Source bytes(const Range& range) {
    return from_bytes(std::as_bytes(std::span(std::data(range), std::size(range))));
  }

  /// Duplicates `fd`, so the caller may close it. A regular file is read from its start; a pipe or
  /// a socket is read to its end, with no thread waiting on it. Throws std::system_error.
  /// On Windows, `fd` is HandleToLong() of a handle, and reading moves the file's position.
  static Source descriptor(int fd);

 private:
  friend struct detail::Access;
  explicit Source(std::unique_ptr<detail::Input> input) noexcept;
  static Source from_path(const std::filesystem::path& path);
  static Source from_bytes(std::span<const std::byte> bytes);

  struct Delete {
    void operator()(detail::Input* input) const noexcept;
  };
  std::unique_ptr<detail::Input, Delete> input_;
};

}  // namespace spool::pdf
