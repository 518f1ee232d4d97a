#pragma once

#include <functional>

#include "image/bitmap.hpp"
#include "protocol/geometry.hpp"
#include "worker/pdfium/page.hpp"

namespace spool::worker {

struct Drawing {
  protocol::Layout layout{};
  int quarter_turns = 0;
  bool annotations = true;
  /// Asked whenever PDFium can stop.
  std::function<bool()> cancelled{};
};

/// Draws the layout's output on top of `bitmap`, which has its size. Throws Failure, also when
/// cancelled.
void draw(const LoadedPage& page, const Drawing& drawing, const image::Bitmap& bitmap);

}  // namespace spool::worker
