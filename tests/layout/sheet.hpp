#pragma once

#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include "worker/layout/text/layout.hpp"

namespace spool::test {

namespace layout = worker::layout;

/// A page of glyphs that are half an em wide. Like TeX, it draws no spaces.
class Sheet {
 public:
  /// From left to right. `spacing` is added after each glyph.
  Sheet& write(float x, float y, std::u32string_view text, float size = 10, float spacing = 0) {
    for (const char32_t c : text) {
      const float width = layout::kind_of(c) == layout::Kind::wide ? size : size / 2;
      if (c != U' ') {
        glyphs.push_back({{c}, {x, y}, {1, 0}, width, size, {x, y - size / 2, x + width, y}});
      }
      x += width + spacing;
    }
    return *this;
  }

  /// One line under another, 12 pt apart.
  Sheet& write_lines(float x, float y, const std::vector<std::u32string>& lines) {
    for (const std::u32string& line : lines) {
      write(x, y, line);
      y += 12;
    }
    return *this;
  }

  /// Turns all that is written so far about the origin.
  Sheet& turn(float degrees) {
    const layout::Point x_axis{std::cos(degrees / 57.29578F), std::sin(degrees / 57.29578F)};
    const auto turned = [&](layout::Point p) { return x_axis * p.x + downwards(x_axis) * p.y; };
    for (layout::Glyph& glyph : glyphs) {
      glyph.origin = turned(glyph.origin);
      glyph.direction = turned(glyph.direction);
      glyph.ink = box_at(turned(glyph.ink.centre()));
    }
    return *this;
  }

  std::string text(layout::Order order = layout::Order::reading) const {
    return lay_out(glyphs, {order}).text;
  }

  /// The text with one space for each run of white space.
  std::string words(layout::Order order = layout::Order::reading) const {
    std::string out;
    for (const char c : text(order)) {
      if (c != '\n' || !out.ends_with(' ')) out += c == '\n' ? ' ' : c;
    }
    return out;
  }

  std::vector<layout::Glyph> glyphs;
};

inline std::u32string reversed(std::u32string_view text) { return {text.rbegin(), text.rend()}; }

}  // namespace spool::test
