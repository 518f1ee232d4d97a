#pragma once

#include <cstddef>

#include "image/bitmap.hpp"
#include "os/mapping.hpp"

namespace spool::worker {

/// The memory on which one page after another is drawn.
class Canvas {
 public:
  /// Gives the bitmap pixels that are white, or clear if it has alpha. Throws std::system_error.
  void supply(image::Bitmap& bitmap);

  /// Says that the last bitmap is white again after its first `dirty` bytes, which spares the next
  /// one the clearing.
  void mark_white(std::size_t dirty = 0) noexcept {
    dirty_ = dirty;
    white_ = white_if_restored_;
  }

  /// Gives the memory back if it is more than ordinary pages need.
  void trim() noexcept;

 private:
  os::Mapping memory_;
  // The bytes from dirty_ up to white_ are known to be 0xFF.
  std::size_t dirty_ = 0;
  std::size_t white_ = 0;
  std::size_t white_if_restored_ = 0;
};

}  // namespace spool::worker
