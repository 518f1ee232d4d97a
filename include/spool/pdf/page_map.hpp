#pragma once

#include <spool/pdf/request.hpp>

namespace spool::pdf {

struct Point {
  double x = 0;
  double y = 0;

  friend bool operator==(const Point&, const Point&) = default;
};

/// Converts between the pixels of a request's picture, and points from the top left of the whole
/// page before PageRequest::rotate. Nothing is drawn for it, and nothing is cut to the picture.
/// For a request with no picture, its "pixels" are the unit of its boxes: points after `rotate`.
class PageMap {
 public:
  /// `size` is PageContent::size or Document::page_size. Throws OptionError if the request is not
  /// valid, and std::invalid_argument if the page has no size.
  PageMap(PageSize size, const PageRequest& request);

  Point to_pixels(Point points) const noexcept;
  Point to_points(Point pixels) const noexcept;
  Bounds to_pixels(const Bounds& points) const noexcept;
  Bounds to_points(const Bounds& pixels) const noexcept;

 private:
  PageSize size_;
  int quarter_turns_ = 0;
  PageSize turned_;
  PageSize pixels_;  // Of the whole turned page.
  Point corner_;     // Of the picture, in those pixels.
};

}  // namespace spool::pdf
