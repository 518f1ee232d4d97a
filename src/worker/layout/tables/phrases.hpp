#pragma once

#include <cstddef>
#include <deque>
#include <span>
#include <vector>

#include "worker/layout/tables/rules.hpp"

namespace spool::worker::layout {

/// Words on one line that belong to one cell. Its interval leaves out the dots of a leader.
struct Phrase : Interval {
  Spans spans{};  ///< From left to right.
  float baseline = 0;
  float size = 0;
  int glyphs = 0;
  int letters = 0;
  int digits = 0;
  int words = 0;  ///< An estimate, in scripts that have no spaces.
  bool has_leader = false;
  std::size_t first_column = 0;
  std::size_t last_column = 0;

  bool spans_columns() const { return last_column > first_column; }
  const Glyph& front() const { return spans.front()->glyphs.front(); }
  const Glyph& back() const { return spans.back()->glyphs.back(); }
  /// A number with at most a short unit, or a sign that stands for one. Values do not wrap.
  bool is_value() const;
  /// A bullet, or the number or letter of an item.
  bool is_marker() const;
  bool is_bold() const;
  /// It starts as no cell would, such as with a small letter.
  bool runs_on() const;
  /// The number that its digits make, if it has nothing else. Otherwise -1.
  int whole_number() const;
  bool is_year() const;
};

/// The phrases on one baseline.
struct PhraseLine {
  std::vector<Phrase> phrases{};  ///< From left to right. There is at least one.
  float baseline = 0;
  float size = 0;
  std::size_t band = 0;  ///< In a grid: how many rules lie above it.
  bool starts_row = false;

  float top() const { return baseline - Span::height * size; }
  float bottom() const { return baseline + Span::depth * size; }
  float middle() const { return (top() + bottom()) / 2; }
  /// It starts as "Table 2" does.
  bool is_caption() const;
  /// It has text in the first column.
  bool has_stub() const { return phrases[0].first_column == 0; }
  /// Most of what follows its stub is numbers, other than years.
  bool has_figures() const;
  bool is_record() const { return has_stub() && has_figures(); }
};

/// From top to bottom. Spans are cut where a rule of `columns` passes between words, where a wide
/// space lies on one of them, and between numbers. What is cut off is kept in `pieces`.
std::vector<PhraseLine> phrase_lines(const Spans& spans, const Frame& frame,
                                     std::span<const Border> columns, std::deque<Span>& pieces);

}  // namespace spool::worker::layout
