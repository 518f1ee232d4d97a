#include "worker/layout/tags/tagged_table.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

namespace spool::worker::layout {
namespace {

struct TaggedCell {
  std::uint32_t tag = 0;
  std::size_t column = 0;
  std::size_t row_span = 1;
  std::size_t column_span = 1;
  bool head = false;
  std::optional<Box> text{};  // Upright, with the first column on the left.
};
using TaggedRow = std::vector<TaggedCell>;
using TaggedRows = std::vector<TaggedRow>;

struct Stretch {
  float from = 0;
  float to = 0;
};
using Stretches = std::vector<std::optional<Stretch>>;

bool has_text(const TaggedRow& row) {
  return std::ranges::any_of(row, [](const TaggedCell& cell) { return cell.text.has_value(); });
}

// Without the rows of other pages.
TaggedRows declared_rows(std::span<const Tag> tags, std::span<const Extent> extents,
                         std::uint32_t table, Point direction) {
  TaggedRows rows;
  std::uint32_t head_end = 0;
  std::uint32_t row_end = 0;
  bool spans_rows = false;
  for (std::uint32_t at = table + 1; at < extents[table].end;) {
    const Tag& tag = tags[at];
    const Extent& extent = extents[at];
    if (tag.role == Role::table_head) head_end = extent.end;
    if (tag.role == Role::row) {
      rows.emplace_back();
      row_end = extent.end;
    }
    if ((tag.role != Role::cell && tag.role != Role::head_cell) || at >= row_end) {
      ++at;
      continue;
    }
    rows.back().push_back({at, 0, static_cast<std::size_t>(tag.row_span),
                           static_cast<std::size_t>(tag.column_span),
                           tag.role == Role::head_cell || at < head_end});
    if (extent.text) rows.back().back().text = upright(*extent.text, direction);
    spans_rows = spans_rows || tag.row_span > 1;
    at = extent.end;
  }
  while (!rows.empty() && !has_text(rows.back())) rows.pop_back();
  rows.erase(rows.begin(), std::ranges::find_if(rows, has_text));
  // An empty row of one cell only makes room, unless another reaches into it.
  if (!spans_rows) {
    std::erase_if(rows, [](const TaggedRow& row) { return row.size() <= 1 && !has_text(row); });
  }
  return rows;
}

// Whether a cell holds what is a part of the page rather than a value.
bool lays_out_page(const TaggedRows& rows, std::span<const Tag> tags,
                   std::span<const Extent> extents) {
  constexpr std::size_t longest_value = 1200;  // In glyphs: a third of a page of prose.
  bool has_heads = false;
  bool has_parts = false;
  // By how much the rows of one cell outweigh the others, as in a form that is mostly prose.
  std::ptrdiff_t lone_rows = 0;
  std::ptrdiff_t lone_glyphs = 0;
  for (const TaggedRow& row : rows) {
    const int sign = row.size() == 1 ? 1 : -1;
    lone_rows += sign;
    for (const TaggedCell& cell : row) {
      const Extent& whole = extents[cell.tag];
      lone_glyphs += sign * static_cast<std::ptrdiff_t>(whole.glyphs);
      has_heads = has_heads || cell.head;
      has_parts = has_parts || whole.glyphs > longest_value;
      for (std::uint32_t at = cell.tag; at < whole.end; ++at) {
        const std::size_t glyphs = extents[at].glyphs;
        has_parts = has_parts || (tags[at].role == Role::table && glyphs > 0) ||
                    (tags[at].role == Role::heading && glyphs > 0 && glyphs < whole.glyphs);
      }
    }
  }
  has_parts = has_parts || (lone_rows > 0 && lone_glyphs > 0);
  const auto widest = std::ranges::max(rows, {}, &TaggedRow::size).size();
  // One row may be the end of a table, but two cells side by side are mostly a letterhead.
  return (has_parts && !has_heads) || widest < (rows.size() == 1 ? 3U : 2U);
}

// Turns the table over if most rows run from right to left, and says whether it did.
bool mirror_if_backwards(TaggedRows& rows) {
  int lead = 0;
  for (const TaggedRow& row : rows) {
    const Box* previous = nullptr;
    for (const TaggedCell& cell : row) {
      if (!cell.text) continue;
      if (previous != nullptr) lead += cell.text->left < previous->left ? 1 : -1;
      previous = &*cell.text;
    }
  }
  if (lead <= 0) return false;
  for (TaggedRow& row : rows) {
    for (TaggedCell& cell : row) {
      if (auto& box = cell.text) box = reflected(*box);
    }
  }
  return true;
}

// Excel may list the cells of a row in any order.
bool has_shuffled_cells(const TaggedRow& row) {
  const Box* previous = nullptr;
  for (const TaggedCell& cell : row) {
    if (!cell.text) continue;
    if (previous != nullptr && cell.text->right <= previous->left) return true;
    previous = &*cell.text;
  }
  return false;
}

// Places the cells as HTML would, and gives the slots that each row fills. Nothing if the spans ask
// for a grid that is out of proportion to the cells.
std::vector<std::size_t> place_as_declared(TaggedRows& rows) {
  constexpr std::size_t slots_for_a_cell = 32;
  std::size_t most_slots = 0;
  for (const TaggedRow& row : rows) most_slots += slots_for_a_cell * row.size();
  std::vector<std::size_t> filled(rows.size());
  std::vector<std::size_t> taken_until;  // The first free row of each column.
  for (std::size_t at = 0; at < rows.size(); ++at) {
    std::size_t column = 0;
    for (TaggedCell& cell : rows[at]) {
      while (column < taken_until.size() && taken_until[column] > at) ++column;
      cell.column = column;
      cell.row_span = std::min(cell.row_span, rows.size() - at);
      if ((column + cell.column_span) * rows.size() > most_slots) return {};
      taken_until.resize(std::max(taken_until.size(), column + cell.column_span));
      for (; column < cell.column + cell.column_span && taken_until[column] <= at; ++column) {
        taken_until[column] = at + cell.row_span;
      }
      cell.column_span = column - cell.column;
    }
    filled[at] = static_cast<std::size_t>(
        std::ranges::count_if(taken_until, [&](std::size_t until) { return until > at; }));
  }
  return filled;
}

// Where the text of each column typically lies, in the rows that are full.
Stretches column_cores(const TaggedRows& rows, std::span<const std::size_t> filled,
                       std::size_t width) {
  std::vector<std::vector<float>> lefts(width);
  std::vector<std::vector<float>> rights(width);
  for (std::size_t at = 0; at < rows.size(); ++at) {
    for (const TaggedCell& cell : rows[at]) {
      if (filled[at] < width || !cell.text || cell.column_span > 1 || cell.column >= width)
        continue;
      lefts[cell.column].push_back(cell.text->left);
      rights[cell.column].push_back(cell.text->right);
    }
  }
  Stretches cores(width);
  for (std::size_t at = 0; at < width; ++at) {
    if (!lefts[at].empty()) cores[at] = {median_of(lefts[at]), median_of(rights[at])};
  }
  return cores;
}

// The lines before, between and after the stretches. Those that are unknown share the room between
// their neighbours. Nothing if they do not follow each other.
std::vector<float> edges_between(const Stretches& stretches, Stretch whole) {
  std::vector<float> edges{whole.from};
  std::optional<Stretch> last;
  for (std::size_t at = 0; at <= stretches.size(); ++at) {
    const bool past_end = at == stretches.size();
    if (!past_end && !stretches[at]) continue;
    const Stretch next =
        stretches.size() > at ? stretches[at].value_or(whole) : Stretch{whole.to, whole.to};
    if (last && !past_end && next.from + next.to <= last->from + last->to) return {};
    const float start = last ? last->to : whole.from;
    const std::size_t missing = at + 1 - edges.size();
    for (std::size_t n = 0; n < missing; ++n) {
      const float share = (static_cast<float>(n) + 0.5F) / static_cast<float>(missing);
      edges.push_back(std::clamp(start + share * (next.from - start), edges.back(), whole.to));
    }
    last = next;
  }
  edges.back() = whole.to;
  return edges;
}

// As the title of a group of rows is, which lines up with nothing in the column that it starts in.
bool is_centred_on_table(const Box& text, const std::optional<Stretch>& core,
                         std::span<const float> edges) {
  constexpr float off_centre = 0.06F;  // Of the table's width.
  const auto is_at = [&](float a, float b) { return std::abs(a - b) < text.height() / 2; };
  return std::abs(text.centre().x - (edges.front() + edges.back()) / 2) <
             off_centre * (edges.back() - edges.front()) &&
         !(core && (is_at(text.left, core->from) || is_at(text.right, core->to) ||
                    is_at(text.centre().x, (core->from + core->to) / 2)));
}

// Many programs leave out empty cells and the spans of merged ones. So a row that is short is
// placed by where its text lies.
bool place_by_position(TaggedRow& row, const Stretches& cores, std::span<const float> edges) {
  std::erase_if(row, [](const TaggedCell& cell) { return !cell.text; });
  std::size_t free = 0;
  for (TaggedCell& cell : row) {
    const Box text = cell.text.value_or(Box{});
    const auto column_at = [&](float x) {
      const auto inner = edges.subspan(1, edges.size() - 2);
      return static_cast<std::size_t>(std::ranges::upper_bound(inner, x) - inner.begin());
    };
    const auto reaches = [&](std::size_t column) {
      const std::optional<Stretch>& core = cores[column];
      return core && core->from < text.right && core->to > text.left;
    };
    std::size_t first = std::max(column_at(text.left), free);
    std::size_t last = column_at(text.right);
    if (first > last) return false;
    const bool between = last == first + 1 && !reaches(first) && !reaches(last);
    if (!between && first < last && !reaches(first)) ++first;
    if (!between && first < last && !reaches(last)) --last;
    if (row.size() == 1 && is_centred_on_table(text, cores[first], edges)) {
      first = 0;
      last = cores.size() - 1;
    }
    cell.column = first;
    cell.column_span = last + 1 - first;
    free = last + 1;
  }
  return true;
}

Stretches row_stretches(const TaggedRows& rows) {
  Stretches stretches(rows.size());
  for (std::size_t at = 0; at < rows.size(); ++at) {
    for (const TaggedCell& cell : rows[at]) {
      if (!cell.text || cell.row_span > 1) continue;
      const Stretch known = stretches[at].value_or(Stretch{cell.text->top, cell.text->bottom});
      stretches[at] = {std::min(known.from, cell.text->top), std::max(known.to, cell.text->bottom)};
    }
  }
  // A cell may span rows without saying so.
  for (std::size_t at = 1; at < rows.size(); ++at) {
    auto& above = stretches[at - 1];
    if (const auto& own = stretches[at]; above && own && own->from > above->from) {
      above->to = std::min(above->to, own->from);
    }
  }
  return stretches;
}

// Adds the empty cells that cover the grid. Nothing if two cells with text claim one slot.
std::optional<TaggedTable> fill_grid(const TaggedRows& rows, std::size_t width) {
  TaggedTable table;
  std::vector<std::size_t> taken_until(width);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    auto next = rows[row].begin();
    for (std::size_t column = 0; column < width; ++column) {
      if (taken_until[column] > row) continue;
      TaggedCell cell{.column = column};
      if (next != rows[row].end() && next->column == column) cell = *next++;
      std::size_t end = column;
      for (; end < std::min(width, column + cell.column_span) && taken_until[end] <= row; ++end) {
        taken_until[end] = row + cell.row_span;
      }
      table.block.cells.push_back({static_cast<int>(row), static_cast<int>(column),
                                   static_cast<int>(cell.row_span), static_cast<int>(end - column),
                                   cell.head});
      table.tags.push_back(cell.tag);
    }
    if (has_text({next, rows[row].end()})) return std::nullopt;
  }
  return table;
}

}  // namespace

std::optional<TaggedTable> tagged_table(std::span<const Tag> tags, std::span<const Extent> extents,
                                        std::uint32_t table) {
  const Point direction = squared(extents[table].direction);
  TaggedRows rows = declared_rows(tags, extents, table, direction);
  if (rows.empty() || lays_out_page(rows, tags, extents)) return std::nullopt;
  const bool mirrored = mirror_if_backwards(rows);
  if (std::ranges::any_of(rows, has_shuffled_cells)) return std::nullopt;
  const std::vector<std::size_t> filled = place_as_declared(rows);
  if (filled.empty()) return std::nullopt;
  const std::size_t width = std::ranges::max(filled);

  std::optional<Box> all;
  for (const TaggedRow& row : rows) {
    for (const TaggedCell& cell : row) unite(all, cell.text);
  }
  const Box whole = all.value_or(Box{});
  const Stretches cores = column_cores(rows, filled, width);
  const std::vector<float> xs = edges_between(cores, {whole.left, whole.right});
  const std::vector<float> ys = edges_between(row_stretches(rows), {whole.top, whole.bottom});
  if (xs.empty() || ys.empty()) return std::nullopt;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    if (filled[at] < width && !place_by_position(rows[at], cores, xs)) return std::nullopt;
  }
  std::optional<TaggedTable> found = fill_grid(rows, width);
  if (!found) return std::nullopt;

  const auto on_page = [&](const Box& box) {
    return upright(mirrored ? reflected(box) : box, {direction.x, -direction.y});
  };
  for (std::size_t at = 0; at < found->tags.size(); ++at) {
    Cell& cell = found->block.cells[at];
    const auto edge = [](const std::vector<float>& edges, int n) {
      return edges[static_cast<std::size_t>(n)];
    };
    cell.box =
        on_page({edge(xs, cell.column), edge(ys, cell.row),
                 edge(xs, cell.column + cell.column_span), edge(ys, cell.row + cell.row_span)});
    if (found->tags[at] != 0)
      cell.box = united(cell.box, extents[found->tags[at]].text.value_or(cell.box));
  }
  found->block.kind = BlockKind::table;
  found->block.area = on_page(whole);
  found->block.tagged = true;
  return found;
}

}  // namespace spool::worker::layout
