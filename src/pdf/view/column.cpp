#include "pdf/view/column.hpp"

#include <algorithm>
#include <cmath>

#include "protocol/geometry.hpp"

namespace spool::pdf::view {

PageSize size_to_show(const Document& document, int page) {
  constexpr PageSize letter{612, 792};
  const PageSize size = document.page_size(page);
  return size.width > 0 && size.height > 0 ? size : letter;
}

Column::Column(const Document& document, double dpi, int gap, int view_width, int view_height)
    : dpi_(dpi),
      gap_(gap),
      view_{0, 0, static_cast<double>(view_width), static_cast<double>(view_height)},
      width_(view_width) {
  for (int page = 0; page < document.page_count(); ++page) {
    const PageSize size = size_to_show(document, page);
    const protocol::Layout pixels = protocol::lay_out(
        {static_cast<float>(size.width), static_cast<float>(size.height)}, {.dpi = dpi});
    widths_.push_back(pixels.page_width);
    tops_.push_back(tops_.back() + gap + pixels.page_height);
    width_ = std::max<std::int64_t>(width_, pixels.page_width + gap);
  }
}

void Column::scroll_to(double x, double y) {
  const auto within = [](double wanted, std::int64_t whole, double shown) {
    return std::llround(std::max(0.0, std::min(wanted, static_cast<double>(whole) - shown)));
  };
  x_ = within(x, width(), view_.x1);
  y_ = within(y, height(), view_.y1);
}

void Column::put(const PagePoint& point, double x, double y) {
  const Bounds now = to_view(point.page, {point.x, point.y, point.x, point.y});
  scroll_to(static_cast<double>(x_) + now.x0 - x, static_cast<double>(y_) + now.y0 - y);
}

int Column::page_at(double y) const {
  const auto next = std::upper_bound(tops_.begin(), tops_.end(), static_cast<double>(y_) + y);
  return std::max(0, std::min(static_cast<int>(next - tops_.begin()), page_count()) - 1);
}

Bounds Column::box_of(int page) const {
  const auto index = static_cast<std::size_t>(page);
  const std::int64_t left = (width_ - widths_.at(index)) / 2 - x_;
  const std::int64_t top = tops_[index] + gap_ / 2 - y_;
  const std::int64_t height = tops_[index + 1] - tops_[index] - gap_;
  return {static_cast<double>(left), static_cast<double>(top),
          static_cast<double>(left + widths_[index]), static_cast<double>(top + height)};
}

Bounds Column::to_view(int page, const Bounds& points) const {
  const Bounds box = box_of(page);
  return {box.x0 + points.x0 * scale(), box.y0 + points.y0 * scale(), box.x0 + points.x1 * scale(),
          box.y0 + points.y1 * scale()};
}

PagePoint Column::to_page(double x, double y) const {
  const int page = page_at(y);
  const Bounds box = box_of(page);
  return {page, (x - box.x0) / scale(), (y - box.y0) / scale()};
}

}  // namespace spool::pdf::view
