#pragma once

#include <functional>

#include "image/bitmap.hpp"
#include "protocol/geometry.hpp"
#include "worker/pdfium/page.hpp"

namespace spool::worker {

class LargeImages;

struct Drawing {
  protocol::Layout layout{};
  int quarter_turns = 0;
  bool annotations = true;
  bool mono = false;  ///< Whether the picture will be cut to one bit a pixel.
  /// Asked whenever PDFium can stop.
  std::function<bool()> cancelled{};
  LargeImages* large_images = nullptr;  ///< If there is none, PDFium draws everything.
  /// If it is set, it paints over the finished picture.
  std::function<void(const image::Bitmap&)> overlay{};
};

/// Draws the layout's output on top of `bitmap`, which has its size, and sets the warnings that
/// concern the picture. Throws Failure, also when cancelled.
void draw(LoadedPage& page, const Drawing& drawing, const image::Bitmap& bitmap,
          protocol::Warnings& warnings);

}  // namespace spool::worker
