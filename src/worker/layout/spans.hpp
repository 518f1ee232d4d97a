#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "worker/layout/glyphs.hpp"

namespace spool::worker::layout {

/// In ems. A gap this wide ends a span, and may be part of a gutter between columns.
inline constexpr float narrowest_gutter = 0.7F;
/// Of the other glyphs' size. An initial is at least this large if it is two lines tall.
inline constexpr float smallest_drop_cap = 1.8F;

/// Glyphs that are drawn one after another along a line, with no wide gap. Its position is measured
/// on the page turned so that its text is upright, so only spans of one angle can be compared.
struct Span {
  std::span<const Glyph> glyphs{};
  std::uint32_t rank = 0;  ///< Its place in the order of drawing.
  int angle = 0;           ///< In steps of 15 degrees.
  float left = 0;
  float right = 0;
  float baseline = 0;
  float size = 0;
  int right_to_left_lead = 0;     ///< See the function of that name.
  bool stands_for_table = false;  ///< For one of its lines, while the page is put in order.

  // In ems. Less than the ink covers, so that closely set lines do not touch.
  static constexpr float height = 0.65F;
  static constexpr float depth = 0.1F;
  float top() const { return baseline - height * size; }
  float bottom() const { return baseline + depth * size; }
};

/// Spans, as a part of the page or in the order in which they are read.
using Spans = std::vector<const Span*>;
/// The spans of one line, from left to right.
using Row = Spans;

/// In the order of drawing.
std::vector<Span> make_spans(std::span<const Glyph> glyphs);

/// Some of a span's glyphs, which follow each other. Unless they are all, it is added to `pieces`.
const Span& piece_of(const Span& span, std::span<const Glyph> glyphs, std::deque<Span>& pieces);

Spans pointers_to(const std::vector<Span>& spans);

/// The glyph that a span of `glyphs` refers to, to be changed.
inline Glyph& writable(const Glyph& glyph, std::vector<Glyph>& glyphs) {
  return *(glyphs.begin() + (&glyph - glyphs.data()));
}

/// Ranks the text of each annotation as if it had been drawn right after its label on the page.
void rank_annotations_by_place(std::vector<Span>& spans);

bool share_a_row(const Span& a, const Span& b);
/// Whether `to` lies a line below `from`, and not to the right of it.
bool steps_to_next_line(const Span& from, const Span& to);
void sort_by_rank(Spans& spans);
void sort_by_left(Spans& spans);

/// From top to bottom.
std::vector<Row> rows_by_position(Spans spans);
/// In the order of drawing, which also holds within a row.
std::vector<Row> rows_as_drawn(Spans spans);

/// Whether a space or a gap parts two glyphs that follow each other in a span.
bool are_words_apart(const Glyph& glyph, const Glyph& next);

/// The upper one, if there are two. It reorders the values, of which there must be some.
float median_of(std::span<float> values);

/// The size of the middle span, by size. There must be one.
float median_size(const Spans& spans);

/// The number of right-to-left letters less the number of other letters.
int right_to_left_lead(const Spans& spans);

}  // namespace spool::worker::layout
