#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <utility>

#include "protocol/ink.hpp"
#include "protocol/payload.hpp"

namespace spool::pdf::detail {

/// A page's ink, and its pixels once somebody has asked for them. Any thread may use it.
class InkPicture {
 public:
  /// `ink` is a view of `payload`.
  InkPicture(protocol::SharedBytes payload, const protocol::Ink& ink, std::size_t width,
             std::size_t height)
      : payload_(std::move(payload)), ink_(ink), stride_(width * 4), size_(stride_ * height) {}

  const protocol::Ink& ink() const noexcept { return ink_; }
  std::size_t bytes_received() const noexcept { return payload_.bytes.size(); }

  /// As in Page::data(). Throws std::bad_alloc.
  std::span<const std::byte> pixels() const {
    if (!expanded_) {
      // Allocated out here, since libstdc++'s call_once can hang after an exception.
      Pixels memory(new std::uint8_t[size_]);
      std::call_once(once_, [&] {
        ink_.expand(memory.get(), static_cast<std::ptrdiff_t>(stride_), PixelFormat::bgra);
        pixels_ = std::move(memory);
        expanded_ = true;
      });
    }
    return std::as_bytes(std::span(pixels_.get(), size_));
  }

 private:
  using Pixels = std::unique_ptr<std::uint8_t[]>;

  const protocol::SharedBytes payload_;
  const protocol::Ink ink_;
  const std::size_t stride_;
  const std::size_t size_;
  mutable std::once_flag once_;
  mutable Pixels pixels_;  // Written only under once_, and before expanded_.
  mutable std::atomic<bool> expanded_{false};
};

}  // namespace spool::pdf::detail
