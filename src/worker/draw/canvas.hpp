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

  /// Says that the last bitmap is all white again, which spares the next one the clearing.
  void mark_white() noexcept { white_ = white_if_restored_; }

  /// Gives the memory back if it is more than ordinary pages need.
  void trim() noexcept;

 private:
  os::Mapping memory_;
  std::size_t white_ = 0;  // The number of bytes at the start that are known to be 0xFF.
  std::size_t white_if_restored_ = 0;
};

}  // namespace spool::worker
