#include "worker/text/facts.hpp"

#include <algorithm>
#include <array>
#include <bitset>
#include <cmath>
#include <cstddef>

#include "worker/text/unmapped.hpp"

namespace spool::worker {
namespace {

using layout::Box;

// Sampled on a grid, so that images that overlap count once.
float coverage_of(const std::vector<PlacedObject>& images, const Box& bounds) {
  constexpr std::size_t side = 256;
  std::array<std::bitset<side>, side> grid{};
  const auto cell = [](float offset, float length) {
    return static_cast<std::size_t>(std::lround(std::clamp(offset / length, 0.0F, 1.0F) * side));
  };
  for (const PlacedObject& image : images) {
    const Box box = intersection(image.bounds, image.clip);
    if (box.empty()) continue;
    const std::size_t left = cell(box.left - bounds.left, bounds.width());
    const std::size_t right = cell(box.right - bounds.left, bounds.width());
    const auto row = ~std::bitset<side>() >> (side - (right - left)) << left;
    const std::size_t bottom = cell(box.bottom - bounds.top, bounds.height());
    for (std::size_t y = cell(box.top - bounds.top, bounds.height()); y < bottom; ++y)
      grid[y] |= row;
  }
  std::size_t covered = 0;
  for (const auto& row : grid) covered += row.count();
  return static_cast<float>(covered) / (side * side);
}

std::optional<float> dpi_of_largest(const std::vector<PlacedObject>& images) {
  std::optional<float> dpi;
  float largest = 0;
  for (const PlacedObject& image : images) {
    const Box box = intersection(image.bounds, image.clip);
    const float area = box.empty() ? 0 : box.width() * box.height();
    if (area == 0 || area < largest) continue;
    unsigned width = 0;
    unsigned height = 0;
    pdfium::FPDFImageObj_GetImagePixelSize(image.handle, &width, &height);
    const pdfium::Matrix& m = image.matrix;
    const float found = 72 * std::sqrt(static_cast<float>(width) * static_cast<float>(height) /
                                       std::abs(m.a * m.d - m.b * m.c));
    if (!std::isnormal(found)) continue;
    // Of a scan's layers, which are all as large, the sharpest holds the writing.
    dpi = area == largest ? std::max(found, dpi.value_or(0)) : found;
    largest = area;
  }
  return dpi;
}

}  // namespace

PageFacts find_facts(const PageObjects& objects, const std::vector<PageGlyph>& glyphs,
                     const Box& bounds) {
  PageFacts facts;
  facts.unmapped_letters = has_unmapped_letters(glyphs);
  facts.image_coverage = coverage_of(objects.images, bounds);
  facts.image_dpi = dpi_of_largest(objects.images);
  // Headers, page numbers and filing stamps lie in the margins.
  const float across = 0.08F * bounds.width();
  const float down = 0.125F * bounds.height();
  const Box body{bounds.left + across, bounds.top + down, bounds.right - across,
                 bounds.bottom - down};
  std::size_t in_body = 0;
  std::size_t in_all = 0;
  bool recognised = false;
  for (const PageGlyph& each : glyphs) {
    if (layout::kind_of(each.glyph.text[0]) == layout::Kind::space) continue;
    const std::size_t count = each.glyph.text.size();
    if (each.invisible) facts.invisible_chars += static_cast<int>(count);
    if (each.unmapped) facts.unmapped_chars += static_cast<int>(count);
    if (each.glyph.annotation == 0 && body.contains(each.glyph.origin)) {
      in_body += count;
      recognised = recognised || each.invisible;
    }
    in_all += count;
  }
  // No pixel is decoded, so a photograph with no text passes for a scan.
  constexpr std::size_t longest_stamp = 60;
  const bool scan = !recognised && facts.image_dpi.value_or(0) >= 40 &&
                    (facts.image_coverage >= 0.7F   ? in_body <= longest_stamp
                     : facts.image_coverage >= 0.3F ? in_body == 0
                                                    : facts.image_coverage >= 0.05F && in_all == 0);
  const bool outlined = objects.letter_shapes >= 40 && in_body <= longest_stamp;
  facts.needs_ocr = scan || outlined || facts.unmapped_letters;
  return facts;
}

}  // namespace spool::worker
