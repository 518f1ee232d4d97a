#include "worker/paint/typeset.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace spool::worker {
namespace {

using layout::Kind;
using TypedLine = std::vector<std::u32string_view>;

constexpr float typed_space = 0.3F;  // In ems, as is the next.
constexpr float typed_pitch = 1.15F;

// In ems, at Helvetica's mean.
float typed_width(std::u32string_view word) {
  float width = 0;
  for (const char32_t c : word) width += layout::kind_of(c) == Kind::wide ? 1 : 0.5F;
  return width;
}

std::vector<TypedLine> break_into_lines(std::u32string_view text, float ems) {
  const auto is_blank = [](char32_t c) {
    return c <= U' ' || layout::kind_of(c) == Kind::space || layout::kind_of(c) == Kind::control;
  };
  std::vector<TypedLine> lines;
  bool ended = true;
  float width = 0;
  for (std::size_t from = 0, to = 0; from < text.size(); from = ++to) {
    while (to < text.size() && !is_blank(text[to])) ++to;
    if (const auto word = text.substr(from, to - from); !word.empty()) {
      // Layout would join a line that ends in a hyphen to the next.
      if (ended || (width + typed_width(word) > ems && !lines.back().back().ends_with(U'-'))) {
        lines.emplace_back();
        width = 0;
      }
      lines.back().push_back(word);
      width += typed_width(word) + typed_space;
      ended = false;
    }
    ended = ended || (to < text.size() && (text[to] == U'\r' || text[to] == U'\n'));
  }
  return lines;
}

// Layout takes words from left to right, and finds their logical order again.
void put_in_visual_order(TypedLine& line) {
  const auto reverse_runs = [&](bool right_to_left) {
    const auto way_of = [&](std::u32string_view word) {  // 0 for digits and signs.
      const Kind kind = layout::kind_of(word[0]);
      return !is_letter(kind) ? 0 : (kind == Kind::right_to_left) == right_to_left ? 1 : -1;
    };
    for (auto first = line.begin(); first != line.end();) {
      first = std::find_if(first, line.end(), [&](auto word) { return way_of(word) > 0; });
      const auto last =
          std::find_if(first, line.end(), [&](auto word) { return way_of(word) < 0; });
      std::reverse(first, last);
      first = last;
    }
  };
  std::size_t letters = 0;
  std::size_t reversed = 0;
  for (const std::u32string_view word : line) {
    letters += is_letter(layout::kind_of(word[0])) ? 1 : 0;
    reversed += layout::kind_of(word[0]) == Kind::right_to_left ? 1 : 0;
  }
  const bool right_to_left = 4 * reversed > 3 * letters;  // As layout decides it.
  reverse_runs(!right_to_left);
  if (right_to_left) std::ranges::reverse(line);
}

}  // namespace

std::vector<layout::Glyph> typeset(std::u32string_view text, const TextFrame& frame) {
  constexpr float usual_size = 12;     // In points.
  constexpr float to_baseline = 0.9F;  // In ems, from the top of a line.
  const layout::Point down = downwards(frame.direction);
  const layout::Point diagonal{frame.box.width(), frame.box.height()};
  const float length = std::abs(dot(diagonal, frame.direction));
  const float depth = std::abs(dot(diagonal, down));
  float size = frame.size > 0 ? frame.size : usual_size;
  std::vector<TypedLine> lines = break_into_lines(text, frame.wraps ? length / size : HUGE_VALF);
  const float ems_down = typed_pitch * static_cast<float>(lines.size());
  for (const TypedLine& line : lines) {
    float ems = -typed_space;
    for (const std::u32string_view word : line) ems += typed_width(word) + typed_space;
    size = std::min({size, length / ems, depth / ems_down});
  }

  std::vector<layout::Glyph> glyphs;
  layout::Point start = frame.box.centre() - frame.direction * (length / 2) +
                        down * (to_baseline * size - (frame.wraps ? depth : ems_down * size) / 2);
  for (TypedLine& line : lines) {
    put_in_visual_order(line);
    layout::Point origin = start;
    const auto add = [&](std::u32string_view word, float ems) {
      glyphs.push_back({.text = std::u32string(word),
                        .origin = origin,
                        .direction = frame.direction,
                        .advance = ems * size,
                        .size = size,
                        .ink = box_at(origin + frame.direction * (ems * size / 2))});
      origin = glyphs.back().end();
    };
    for (const std::u32string_view& word : line) {
      if (&word != line.data()) add(U" ", typed_space);
      add(word, typed_width(word));
    }
    start = start + down * (typed_pitch * size);
  }
  return glyphs;
}

}  // namespace spool::worker
