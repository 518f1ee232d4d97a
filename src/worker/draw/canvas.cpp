#include "worker/draw/canvas.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace spool::worker {

void Canvas::supply(image::Bitmap& bitmap) {
  const std::size_t size = bitmap.size();
  if (size > memory_.bytes().size()) {
    // A multiple of the huge page's size, which the kernel then aligns.
    constexpr std::size_t step = std::size_t{2} << 20U;
    *this = {};
    memory_ = os::Mapping::anonymous(size < step ? size : (size + step - 1) / step * step);
  }
  bitmap.pixels = reinterpret_cast<std::uint8_t*>(memory_.bytes().data());
  std::memset(bitmap.pixels, 0xFF, std::exchange(dirty_, 0));
  if (bitmap.alpha) {
    std::memset(bitmap.pixels, 0, size);
  } else if (size > white_) {
    std::memset(bitmap.pixels + white_, 0xFF, size - white_);
  }
  white_if_restored_ = std::max(white_, size);
  white_ = 0;
}

void Canvas::trim() noexcept {
  constexpr std::size_t largest_kept = std::size_t{48} << 20U;  // A4 at 300 dpi fits.
  if (memory_.bytes().size() > largest_kept) *this = {};
}

}  // namespace spool::worker
