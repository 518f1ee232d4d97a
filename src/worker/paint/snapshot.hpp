#pragma once

#include <cstdint>
#include <vector>

#include "worker/layout/geometry.hpp"
#include "worker/pdfium/calls.hpp"

namespace spool::worker {

/// 0xRRGGBB.
using Colour = std::uint32_t;

inline constexpr Colour bare_paper = 0xFFFFFF;
inline constexpr int faintest_contrast = 8;  ///< Of 255. A reader does not make out less.

/// The largest difference in any channel, up to 255.
int contrast(Colour a, Colour b);

/// A small picture of part of a page, for the questions that only the renderer can answer.
class Snapshot {
 public:
  struct View {
    pdfium::Page* page = nullptr;
    pdfium::Matrix to_shown{};  ///< From the page's own coordinates to those of all boxes here.
    layout::Box part{};         ///< Not empty.
    float scale = 1;            ///< Pixels to a point. A large part gets fewer.
    bool annotations = false;
    Colour paper = bare_paper;
    int layer_flags = 0;  ///< Those of the LoadedPage.
  };

  /// Draws the page without these objects, and leaves it as it was.
  explicit Snapshot(const View& view, const std::vector<pdfium::Object*>& without = {});

  /// The side of a pixel, in points.
  float pixel_size() const { return 1 / scale_; }
  /// The largest contrast within the box with another snapshot of the same view.
  int contrast_with(const Snapshot& other, const layout::Box& box) const;
  /// The largest contrast within the box with its first pixel.
  int contrast_within(const layout::Box& box) const;
  /// The share of the box that looks the same in another snapshot of the same view.
  float share_like(const Snapshot& other, const layout::Box& box) const;
  bool has_colour(Colour colour, const layout::Box& box) const;
  /// Whether it shows plain paper, with many marks in the sizes and shapes of letters.
  bool shows_writing() const;

 private:
  struct Pixels {
    int left, top, right, bottom;
  };
  /// Those whose middles lie in the box, and at least one.
  Pixels pixels_in(const layout::Box& box) const;
  Colour at(int x, int y) const { return pixels_[static_cast<unsigned>(y * width_ + x)]; }

  layout::Point corner_;
  float scale_;
  int width_;
  int height_;
  std::vector<Colour> pixels_;
};

/// Where what is left of a page, without some objects, lets nothing show through.
class Opacity {
 public:
  Opacity(const Snapshot::View& view, const std::vector<pdfium::Object*>& without);

  float share_of(const layout::Box& box) const { return on_white_.share_like(on_black_, box); }

 private:
  Snapshot on_white_;
  Snapshot on_black_;
};

}  // namespace spool::worker
