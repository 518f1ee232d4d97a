#pragma once

#include <cstddef>
#include <span>
#include <utility>

namespace spool::os {

/// Owns a range of mapped memory, or none. It needs no descriptor once made.
/// Sizes must not be 0. Failures throw std::system_error.
class Mapping {
 public:
  /// For reading only. Writes to the file by others show in it.
  static Mapping read_only(int fd, std::size_t size);
  /// For reading and writing, shared with the file's other mappings.
  static Mapping shared(int fd, std::size_t size);
  /// Zeroed private memory, on huge pages where the kernel has them.
  static Mapping anonymous(std::size_t size);
  /// Zeroed private memory, of which only `count` bytes from `first` may be written. The rest does
  /// not count towards a limit, and only pages that are written take room. On Windows the
  /// rest cannot be read either.
  static Mapping sparse(std::size_t size, std::size_t first, std::size_t count);

  Mapping() noexcept = default;
  Mapping(Mapping&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
  Mapping& operator=(Mapping other) noexcept {
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Mapping();

  std::span<std::byte> bytes() const noexcept { return bytes_; }

 private:
  Mapping(int fd, std::size_t size, int protection, int flags);

  std::span<std::byte> bytes_;
};

}  // namespace spool::os
