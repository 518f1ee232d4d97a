#pragma once

#include "image/bitmap.hpp"
#include "protocol/geometry.hpp"
#include "worker/pdfium/page.hpp"

namespace spool::worker {

/// After the layout's output has been drawn on `bitmap`: whether an image in it is damaged.
/// PDFium does not say so, and decoding every image again would double the time for a scan. So this
/// reads each image's header, and decodes only an image whose place on the bitmap looks empty.
bool has_broken_image(LoadedPage& page, const protocol::Layout& layout, int quarter_turns,
                      const image::Bitmap& bitmap);

}  // namespace spool::worker
