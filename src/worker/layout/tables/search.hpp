#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <span>
#include <unordered_set>
#include <vector>

#include "worker/layout/box_tree.hpp"
#include "worker/layout/page/blocks.hpp"
#include "worker/layout/tables/grid.hpp"

namespace spool::worker::layout {

/// The search for tables whose text has one angle. All boxes are in its frame.
class TableSearch {
 public:
  /// `taken` are the spans that are in a table already, and gains those of the tables found here.
  TableSearch(const Frame& frame, const Spans& spans, const Artwork& artwork,
              std::unordered_set<const Span*>& taken, std::deque<Span>& pieces);

  const Frame& frame() const { return frame_; }
  const Ruling& ruling() const { return ruling_; }
  /// The tables so far.
  std::vector<Grid>& found() { return found_; }

  /// The spans whose middle is at the height of the area, and that reach into it. Once the search
  /// has looked at its share of glyphs and rules, which keeps its time linear, there are none.
  Spans spans_in(const Box& area);
  bool any_is_taken(const Spans& spans) const;
  std::vector<PhraseLine> lines_of(const Spans& spans, std::span<const Border> columns = {});
  /// With the rules that lie in the area.
  Region region_of(const Box& area, Spans spans);
  /// Nothing if it is no table.
  std::optional<Grid> table_in(const Region& region);
  void keep(Grid table, const Spans& spans);

 private:
  struct Entry {
    Box box{};
    const Span* span = nullptr;
  };

  bool spend(std::size_t visits);

  Frame frame_;
  Ruling ruling_;
  std::vector<Entry> entries_;  // By the height of their middle.
  std::vector<Box> shapes_;
  std::optional<BoxTree> shape_tree_;
  std::unordered_set<const Span*>& taken_;
  std::deque<Span>& pieces_;
  std::size_t visits_left_;
  std::vector<Grid> found_;
};

/// Finds the tables that rules or shading mark out.
void find_ruled_tables(TableSearch& search);

/// Takes the spans of one column of text, and finds the tables that only white space marks out.
void find_aligned_tables(TableSearch& search, const Spans& column);

/// The white space that runs down through some lines.
class Gutters {
 public:
  /// Adds a line, unless it would close most of them. One that has a single phrase must close none.
  bool admit(const PhraseLine& line);
  void add(const PhraseLine& line);
  /// How far the text of the first column reaches.
  float end_of_stubs() const { return texts_.front().to; }

 private:
  std::vector<Interval> texts_;
};

/// In ems. The rows of a table that has no rules are no further apart.
inline constexpr float widest_row_gap = 2.6F;

}  // namespace spool::worker::layout
