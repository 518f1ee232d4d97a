#pragma once

#include <cmath>

#include "worker/layout/spans.hpp"

namespace spool::worker::layout {

/// The page turned so that the text of one angle is upright, as the positions of its spans are.
class Frame {
 public:
  /// Steps of Span::angle in a right angle.
  static constexpr int quarter_turn = 6;

  /// The spans must all have one angle. There must be one.
  explicit Frame(const Spans& spans) : angle_(spans[0]->angle) {
    Point sum;
    for (const Span* span : spans) {
      const auto glyphs = span->glyphs;
      sum = sum + glyphs[glyphs.size() / 2].direction * static_cast<float>(glyphs.size());
    }
    direction_ = sum * (1 / std::sqrt(dot(sum, sum)));
  }

  int angle() const { return angle_; }

  Box from_page(const Box& box) const {
    const Point centre = box.centre();
    return moved(box, {dot(centre, direction_), dot(centre, downwards(direction_))});
  }

  Box to_page(const Box& box) const {
    return moved(box, direction_ * box.centre().x + downwards(direction_) * box.centre().y);
  }

  /// Of a span at any angle.
  Box box_of(const Span& span) const {
    if (span.angle == angle_) return {span.left, span.top(), span.right, span.bottom()};
    return from_page(united(span.glyphs.front().box(), span.glyphs.back().box()));
  }

 private:
  // Only its centre follows the skew of a scan, so that a rule stays thin.
  Box moved(const Box& box, Point centre) const {
    const bool sideways = std::abs(direction_.y) > std::abs(direction_.x);
    const float x = (sideways ? box.height() : box.width()) / 2;
    const float y = (sideways ? box.width() : box.height()) / 2;
    return {centre.x - x, centre.y - y, centre.x + x, centre.y + y};
  }

  int angle_;
  Point direction_;
};

}  // namespace spool::worker::layout
