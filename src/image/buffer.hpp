#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>

namespace spool::image {

/// Growing bytes for encoders to write into. Unlike a vector, it does not clear new room, so
/// asking for the worst case costs nothing.
class Buffer {
 public:
  std::uint8_t* data() const noexcept { return data_.get(); }
  std::size_t size() const noexcept { return size_; }
  std::span<const std::uint8_t> bytes() const noexcept { return {data(), size_}; }

  /// Room for `count` bytes after the end, which stays where it is. Throws std::bad_alloc.
  std::uint8_t* room(std::size_t count);
  /// Moves the end. New bytes are whatever was written to their room.
  void resize(std::size_t size);
  void append(const void* bytes, std::size_t count);
  /// The low four bytes, the highest first.
  void append_big_endian(std::size_t value);

 private:
  struct Free {
    void operator()(std::uint8_t* data) const noexcept { std::free(data); }
  };
  std::unique_ptr<std::uint8_t, Free> data_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace spool::image
