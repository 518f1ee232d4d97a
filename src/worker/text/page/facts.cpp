#include "worker/text/page/facts.hpp"

#include <algorithm>
#include <array>
#include <bitset>
#include <cmath>
#include <cstddef>
#include <string_view>
#include <utility>

#include "worker/text/transform.hpp"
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

float area_within(const PlacedObject& object, const Box& bounds) {
  const Box box = intersection(intersection(object.bounds, object.clip), bounds);
  return box.empty() ? 0 : box.width() * box.height();
}

const PlacedObject* largest_image(const std::vector<PlacedObject>& images, const Box& bounds) {
  const PlacedObject* largest = nullptr;
  std::pair most{0.0F, 0.0F};
  for (const PlacedObject& image : images) {
    // Of a scan's layers, which are all as large, the sharpest holds the writing.
    const std::pair found{area_within(image, bounds), resolution_of(image)};
    if (found.first == 0 || found.second == 0 || found < most) continue;
    largest = &image;
    most = found;
  }
  return largest;
}

// What the page's text amounts to, without spaces.
struct TextExtent {
  std::size_t in_all = 0;
  std::size_t in_body = 0;
  float body_area = 0;      ///< Of the glyphs in the body, in square points.
  bool recognised = false;  ///< The body has an OCR layer.
};

constexpr std::size_t longest_stamp = 60;  // In characters.
constexpr double whole_page = 0.7;         // The share of it that images cover.

// No pixel is decoded for this, so a photograph with no text passes for a scan.
bool is_bare_scan(double coverage, const TextExtent& text) {
  constexpr double part_of_page = 0.3;  // Shares of the page that images cover.
  constexpr double excerpt = 0.05;
  if (coverage >= whole_page) return text.in_body <= longest_stamp;
  return coverage >= part_of_page ? text.in_body == 0 : coverage >= excerpt && text.in_all == 0;
}

// Photographs are slow to decode, and seldom have the resolution of a scanner.
bool has_a_scanners_resolution(const PlacedObject& image) {
  constexpr float least_dpi = 70;
  constexpr float least_photo_dpi = 140;
  std::array<char, 16> filter{};
  pdfium::FPDFImageObj_GetImageFilter(image.handle,
                                      pdfium::FPDFImageObj_GetImageFilterCount(image.handle) - 1,
                                      filter.data(), filter.size());
  const std::string_view name = filter.data();
  const bool photo = name.starts_with("DCT") || name.starts_with("JPX");
  return resolution_of(image) >= (photo ? least_photo_dpi : least_dpi);
}

constexpr float most_of_page = 0.5F;

// What the filled paths of a page suggest.
struct Fills {
  std::size_t letters = 0;   ///< Paths that are as small and as intricate as a letter.
  std::size_t segments = 0;  ///< Of all paths that are as intricate.
  float patterned_area = 0;
  bool may_be_masked = false;  ///< A transparent one covers most of the page.
};

Fills survey_fills(const std::vector<PlacedPath>& paths, const Box& bounds) {
  constexpr int fewest_segments = 16;
  constexpr float smallest_letter = 2;  // In points, as is the next.
  constexpr float largest_letter = 24;
  constexpr unsigned pattern_gray = 0xBF;  // The colour that PDFium gives for a tiling pattern.
  Fills fills;
  for (const PlacedPath& path : paths) {
    const float area = path.fill == 0 ? 0 : area_within(path, bounds);
    if (area == 0) continue;
    std::array<unsigned, 4> c{};
    pdfium::FPDFPageObj_GetFillColor(path.handle, &c[0], &c[1], &c[2], &c[3]);
    if (std::ranges::count(c, pattern_gray) >= 3) fills.patterned_area += area;
    if (area >= most_of_page * bounds.width() * bounds.height() &&
        pdfium::FPDFPageObj_HasTransparency(path.handle) != 0) {
      fills.may_be_masked = true;
    }
    const int segments = pdfium::FPDFPath_CountSegments(path.handle);
    if (segments < fewest_segments) continue;
    fills.segments += static_cast<std::size_t>(segments);
    const float side = std::min(path.bounds.width(), path.bounds.height());
    if (!path.stroked && side > smallest_letter && side < largest_letter) ++fills.letters;
  }
  return fills;
}

bool shows_writing_without_text(const PageObjects& objects, Snapshot::View view) {
  std::vector<pdfium::Object*> texts;
  texts.reserve(objects.texts.size());
  for (const PlacedObject& text : objects.texts) texts.push_back(text.handle);
  view.scale = 1.5F;  // 108 dpi, at which the strokes of small print still show.
  return Snapshot(view, texts).shows_writing();
}

// Some programs put a scan on a page as a stamp.
bool is_mostly_a_stamp(const Snapshot::View& view) {
  for (int at = pdfium::FPDFPage_GetAnnotCount(view.page); at-- > 0;) {
    const pdfium::Owned<pdfium::Annotation> annotation(pdfium::FPDFPage_GetAnnot(view.page, at));
    pdfium::Rect rect;
    pdfium::FPDFAnnot_GetRect(annotation.get(), &rect);
    const PlacedObject stamp{.bounds = transformed(view.to_shown, rect), .clip = view.part};
    if (pdfium::FPDFAnnot_GetSubtype(annotation.get()) == pdfium::annotation_stamp &&
        area_within(stamp, view.part) >= most_of_page * view.part.width() * view.part.height()) {
      return true;
    }
  }
  return false;
}

bool has_unread_writing(const PageObjects& objects, const PlacedObject* image, double coverage,
                        const TextExtent& text, Snapshot::View view) {
  constexpr float sparse_text = 0.1F;  // Of the page's area. A full page of prose has 0.3 to 0.4.
  constexpr std::size_t fewest_letters = 40;
  constexpr std::size_t fewest_segments = 500;  // As that many letters have.
  constexpr std::size_t segments_per_path = 8;  // With fewer, simple paths prevail, as in a map.
  const float area = view.part.width() * view.part.height();
  if (text.recognised && 2 * text.in_body >= fewest_letters) return false;  // Less may be a number.
  const bool legible = image != nullptr && resolution_of(*image) >= least_legible_dpi;
  if (legible && !text.recognised && is_bare_scan(coverage, text)) return true;
  if (text.body_area > sparse_text * area) return false;
  const Fills fills = survey_fills(objects.paths, view.part);
  const bool bare = text.in_body <= longest_stamp;
  if (bare && fills.letters >= fewest_letters) return true;
  // A scan is one image, or strips that fill the page. Several figures are neither.
  const bool like_a_scan =
      legible && (coverage >= whole_page || area_within(*image, view.part) >= most_of_page * area);
  view.annotations = view.annotations && text.in_all <= longest_stamp && is_mostly_a_stamp(view);
  const bool in_doubt =
      view.annotations || (bare && fills.may_be_masked) ||
      (like_a_scan && has_a_scanners_resolution(*image)) ||
      fills.patterned_area >= most_of_page * area ||
      (bare &&
       fills.segments >= std::max(fewest_segments, segments_per_path * objects.paths.size()));
  return in_doubt && shows_writing_without_text(objects, view);
}

}  // namespace

PageFacts find_facts(const PageObjects& objects, const std::vector<PageGlyph>& glyphs,
                     const Snapshot::View& view) {
  const Box& bounds = view.part;
  PageFacts facts;
  facts.unmapped_letters = has_unmapped_letters(glyphs);
  facts.image_coverage = coverage_of(objects.images, bounds);
  const PlacedObject* image = largest_image(objects.images, bounds);
  if (image != nullptr) facts.image_dpi = resolution_of(*image);
  // Headers, page numbers and filing stamps lie in the margins.
  const float across = 0.08F * bounds.width();
  const float down = 0.125F * bounds.height();
  const Box body{bounds.left + across, bounds.top + down, bounds.right - across,
                 bounds.bottom - down};
  TextExtent text;
  for (const PageGlyph& each : glyphs) {
    const layout::Glyph& glyph = each.glyph;
    if (layout::kind_of(glyph.text[0]) == layout::Kind::space) continue;
    const std::size_t count = glyph.text.size();
    if (each.invisible) facts.invisible_chars += static_cast<int>(count);
    if (each.unmapped) facts.unmapped_chars += static_cast<int>(count);
    if (glyph.annotation == 0 && body.contains(glyph.origin)) {
      text.in_body += count;
      constexpr float largest_glyph = 24 * 24;  // In square points. A watermark is not much text.
      text.body_area += std::min(glyph.advance * glyph.size, largest_glyph);
      const bool under_image = image != nullptr && each.object->order < image->order &&
                               image->bounds.contains(glyph.origin);
      text.recognised =
          text.recognised || each.invisible || (under_image && text.in_body > longest_stamp);
    }
    text.in_all += count;
  }
  facts.needs_ocr = facts.unmapped_letters ||
                    has_unread_writing(objects, image, facts.image_coverage, text, view);
  return facts;
}

}  // namespace spool::worker
