#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "image/bitmap.hpp"
#include "worker/images/parse/dictionary.hpp"
#include "worker/images/placement.hpp"
#include "worker/images/scaler.hpp"

namespace spool::worker::images {

struct SoftMask {
  Dictionary dictionary{};
  std::string data{};
};

/// An image that the twin has found to be drawn plainly.
struct PlainImage {
  pdfium::Page* page = nullptr;
  pdfium::Object* object = nullptr;
  Outline::Candidate candidate{};
  Dictionary dictionary{};
  /// Whether to leave it to PDFium if that takes less time or memory.
  bool only_if_better = true;
  bool repeated = false;  ///< Whether the page uses it again.
  bool maybe_in_pattern = false;
  std::optional<SoftMask> soft_mask{};
};

/// How many times a JPEG or JPEG 2000 image is as large as the bitmap, rounded down to a power of
/// two. PDFium may decode it that much smaller.
int oversize(const Outline::Candidate& image, const image::Bitmap& bitmap);

/// Whether PDFium decodes the image smaller if it is oversized.
bool is_reducible(const Outline::Candidate& image, std::string_view codec);

/// Decodes the image and scales it onto the bitmap. If it returns false, PDFium must draw the
/// image, and thereby covers any rows that this has drawn. `poll` is called often, and may throw.
[[nodiscard]] bool draw_image(PlainImage image, const image::Bitmap& bitmap, Scaler& scaler,
                              const std::function<void()>& poll);

}  // namespace spool::worker::images
