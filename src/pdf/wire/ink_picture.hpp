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

/// A page's ink, or in its place the pixels once somebody has asked for them. Any thread may use
/// it.
class InkPicture {
 public:
  /// `ink` is a view of `payload`.
  InkPicture(protocol::SharedBytes payload, const protocol::Ink& ink, std::size_t width,
             std::size_t height)
      : ink_(ink),
        bytes_received_(payload.bytes.size()),
        stride_(width * 4),
        size_(stride_ * height),
        ink_memory_(payload.owner),
        ink_owner_(std::move(payload.owner)) {}

  std::size_t bytes_received() const noexcept { return bytes_received_; }

  /// As Ink::expand. False, with nothing written, if pixels() has taken the ink's place.
  bool expand(std::uint8_t* top_row, std::ptrdiff_t stride, PixelFormat format) const noexcept {
    const std::shared_ptr<const void> held = ink_memory_.lock();
    if (held) ink_.expand(top_row, stride, format);
    return held != nullptr;
  }

  /// As in Page::data(). Throws std::bad_alloc.
  std::span<const std::byte> pixels() const {
    if (!expanded_) {
      // Allocated out here, since libstdc++'s call_once can hang after an exception.
      Pixels memory(new std::uint8_t[size_]);
      std::call_once(once_, [&] {
        ink_.expand(memory.get(), static_cast<std::ptrdiff_t>(stride_), PixelFormat::bgra);
        pixels_ = std::move(memory);
        expanded_ = true;
        ink_owner_.reset();  // A photograph's ink is nearly as large as its pixels.
      });
    }
    return std::as_bytes(std::span(pixels_.get(), size_));
  }

 private:
  using Pixels = std::unique_ptr<std::uint8_t[]>;

  const protocol::Ink ink_;
  const std::size_t bytes_received_;
  const std::size_t stride_;
  const std::size_t size_;
  const std::weak_ptr<const void> ink_memory_;
  mutable std::once_flag once_;
  mutable std::shared_ptr<const void> ink_owner_;  // Used only under once_.
  mutable Pixels pixels_;  // Written only under once_, and before expanded_.
  mutable std::atomic<bool> expanded_{false};
};

}  // namespace spool::pdf::detail
