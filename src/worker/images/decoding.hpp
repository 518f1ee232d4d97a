#pragma once

#include <functional>

#include "image/bitmap.hpp"
#include "worker/images/placement.hpp"
#include "worker/images/scaler.hpp"
#include "worker/images/survey.hpp"

namespace spool::worker::images {

/// An image that the survey has found to be drawn plainly.
struct PlainImage {
  pdfium::Page* page = nullptr;
  pdfium::Object* object = nullptr;  ///< Null for a mask.
  Outline::Candidate candidate{};
  Facts facts{};
  /// Whether to leave it to PDFium if that takes less time or memory.
  bool only_if_better = true;
};

enum class Drawn { no, yes, and_found_sound };

/// How many times a JPEG or JPEG 2000 image is as large as the bitmap, rounded down to a power of
/// two. PDFium may decode it that much smaller.
int oversize(const Outline::Candidate& image, const image::Bitmap& bitmap);

/// Whether PDFium may decode a JPEG of this size smaller if it is oversized.
bool is_reducible(const Outline::Candidate& jpeg);

/// Decodes the image and scales it onto the bitmap. If it returns `no`, PDFium must draw the
/// image, and thereby covers any rows that this has drawn. `poll` is called often, and may throw.
[[nodiscard]] Drawn draw_image(PlainImage image, const image::Bitmap& bitmap, Scaler& scaler,
                               const std::function<void()>& poll);

}  // namespace spool::worker::images
