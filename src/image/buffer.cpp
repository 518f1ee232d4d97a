#include "image/buffer.hpp"

#include <algorithm>
#include <cstring>
#include <new>
#include <tuple>

namespace spool::image {

std::uint8_t* Buffer::room(std::size_t count) {
  if (count > capacity_ - size_) {
    const std::size_t capacity = std::max(size_ + count, capacity_ + capacity_ / 2);
    void* grown = std::realloc(data(), capacity);
    if (grown == nullptr) throw std::bad_alloc();
    std::ignore = data_.release();
    data_.reset(static_cast<std::uint8_t*>(grown));
    capacity_ = capacity;
  }
  return data() + size_;
}

void Buffer::resize(std::size_t size) {
  if (size > size_) room(size - size_);
  size_ = size;
}

void Buffer::append(const void* bytes, std::size_t count) {
  if (count == 0) return;
  std::memcpy(room(count), bytes, count);
  size_ += count;
}

void Buffer::append_big_endian(std::size_t value) {
  for (const unsigned shift : {24U, 16U, 8U, 0U}) {
    const auto byte = static_cast<std::uint8_t>(value >> shift);
    append(&byte, 1);
  }
}

}  // namespace spool::image
