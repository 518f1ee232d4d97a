#pragma once

#include <cstdint>
#include <vector>

#include <spool/pdf/document.hpp>

namespace spool::pdf::view {

/// In points. A page too damaged to measure still gets room for its error.
PageSize size_to_show(const Document& document, int page);

/// A point on a page, in points. It may lie beyond the page's edges.
struct PagePoint {
  int page = 0;
  double x = 0;
  double y = 0;

  friend bool operator==(const PagePoint&, const PagePoint&) = default;
};

/// Where the pages are at one resolution, and which part of them a view shows. It is in pixels.
class Column {
 public:
  Column() = default;
  Column(const Document& document, double dpi, int gap, int view_width, int view_height);

  double dpi() const { return dpi_; }
  /// Pixels to the point.
  double scale() const { return dpi_ / 72; }
  int page_count() const { return static_cast<int>(widths_.size()); }
  std::int64_t width() const { return width_; }
  std::int64_t height() const { return tops_.back(); }
  std::int64_t x() const { return x_; }
  std::int64_t y() const { return y_; }
  /// At 0, 0.
  const Bounds& view() const { return view_; }

  void scroll_to(double x, double y);
  /// Scrolls so that `point` is at this place in the view.
  void put(const PagePoint& point, double x, double y);

  /// The rest take and give places in the view, and need a page.
  int page_at(double y) const;
  int first_shown() const { return page_at(0); }
  int last_shown() const { return page_at(view_.y1 - 1); }
  Bounds box_of(int page) const;
  Bounds to_view(int page, const Bounds& points) const;
  PagePoint to_page(double x, double y) const;

 private:
  double dpi_ = 72;
  int gap_ = 0;
  Bounds view_;
  std::vector<int> widths_;
  std::vector<std::int64_t> tops_{0};  // Of each page's margin, and the end of the last one.
  std::int64_t width_ = 0;
  std::int64_t x_ = 0;
  std::int64_t y_ = 0;
};

}  // namespace spool::pdf::view
