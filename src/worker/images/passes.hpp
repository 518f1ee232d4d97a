#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "image/bitmap.hpp"
#include "worker/images/placement.hpp"
#include "worker/images/survey.hpp"

namespace spool::worker::images {

/// All of a page, on one bitmap.
struct Sheet {
  image::Bitmap bitmap{};
  pdfium::Matrix page_to_pixels{};
  bool annotations = true;
  /// Makes PDFium draw the objects that are switched on, and the annotations if it is the `last`.
  std::function<void(bool last)> draw_pass{};
  /// Throws if the page is no longer wanted.
  std::function<void()> poll{};
};

struct Taken {
  std::size_t ordinal = 0;  ///< As the candidate's.
  bool sound = false;       ///< Whether spool has decoded all of its data, and met no fault.
};

/// Draws the page: those candidates that qualify by itself, and what lies between them by PDFium.
/// `facts` are from survey_images().
std::vector<Taken> draw_in_passes(pdfium::Page* page, const Sheet& sheet, const Outline& outline,
                                  const std::vector<std::optional<Facts>>& facts,
                                  bool only_if_better);

}  // namespace spool::worker::images
