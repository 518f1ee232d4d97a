#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "worker/text/characters.hpp"
#include "worker/text/objects.hpp"

namespace spool::worker {

/// What a pipeline decides on. All of it is about the part of the page that was asked for.
struct PageFacts {
  bool needs_ocr = false;             ///< It shows writing that its text does not hold.
  bool unmapped_letters = false;      ///< The cause for the warning of that name.
  float image_coverage = 0;           ///< From 0 to 1.
  std::optional<float> image_dpi{};   ///< Of the image that covers most. Finite and above 0.
  std::uint32_t invisible_chars = 0;  ///< Neither count includes spaces.
  std::uint32_t unmapped_chars = 0;
};

PageFacts find_facts(const PageObjects& objects, const std::vector<PageGlyph>& glyphs,
                     const layout::Box& bounds);

}  // namespace spool::worker
