#include "worker/layout/tags/tagged_blocks.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <limits>
#include <map>
#include <tuple>
#include <utility>

#include "worker/layout/box_tree.hpp"
#include "worker/layout/tags/portions.hpp"
#include "worker/layout/tags/soundness.hpp"

// Each glyph is given to exactly one portion, so nothing is lost or doubled: first by its tag, then
// by the cell, the table or the line in which geometry finds it.

namespace spool::worker::layout {
namespace {

using Placing = Portion::Placing;

void for_each_glyph_in(const std::vector<Line>& lines, auto&& visit) {
  for (const Line& line : lines) {
    for (const Span* span : line.row) {
      for (const Glyph& glyph : span->glyphs) visit(glyph);
    }
  }
}

void for_each_glyph_in(const Block& block, auto&& visit) {
  for_each_glyph_in(block.lines, visit);
  for (const Cell& cell : block.cells) for_each_glyph_in(cell.lines, visit);
}

// Finds which of some areas holds a point.
class AreaIndex {
 public:
  AreaIndex(const std::vector<Box>& areas, std::vector<std::uint32_t> names)
      : tree_(areas), names_(std::move(names)) {}

  // 0 if none does.
  std::uint32_t at(Point point) const {
    std::uint32_t found = 0;
    if (names_.empty()) return found;
    tree_.search(box_at(point), [&](std::size_t index) {
      found = names_[index];
      return false;
    });
    return found;
  }

 private:
  BoxTree tree_;
  std::vector<std::uint32_t> names_;
};

bool ends_a_word(const Glyph& glyph, const Glyph& next) {
  return are_words_apart(glyph, next) || glyph.kind == Kind::wide || next.kind == Kind::wide;
}

std::vector<Line> lines_of_blocks(std::vector<Block> blocks) {
  std::vector<Line> lines;
  for (Block& block : blocks) std::ranges::move(block.lines, std::back_inserter(lines));
  return lines;
}

std::vector<Row> rows_in_turn(const Spans& spans) {
  std::vector<Row> rows;
  for (const Span* span : spans) {
    if (rows.empty() || !share_a_row(*rows.back().front(), *span)) rows.emplace_back();
    rows.back().push_back(span);
  }
  for (Row& row : rows) sort_by_left(row);
  return rows;
}

// The spans are in the order of the tree, which stands if it goes down one column after another.
std::vector<Line> lines_in_order(const Spans& spans) {
  if (spans.empty()) return {};
  std::vector<Row> rows = rows_in_turn(spans);
  const auto is_misplaced = [](const Row& row, const Row& next) {
    constexpr float next_line = 0.8F;  // In ems, at least. Less is a part of a formula.
    constexpr float next_column = 2;   // Likewise, upwards.
    const float step =
        (next[0]->baseline - row[0]->baseline) / std::max(row[0]->size, next[0]->size);
    const bool beside = next[0]->left > row.back()->right || next.back()->right < row[0]->left;
    return row[0]->angle != next[0]->angle ||
           (step < next_line && !(beside && step < -next_column));
  };
  const bool orderly = std::ranges::adjacent_find(rows, is_misplaced) == rows.end();
  return lines_of_blocks(orderly ? make_blocks(std::move(rows)) : blocks_as_read(spans));
}

// Word marks no head unless it is to repeat. Then a first row that alone is bold is one.
void mark_bold_head(std::vector<Cell>& cells) {
  if (std::ranges::any_of(cells, &Cell::head)) return;
  int heads = 0;
  int plain_lead = 0;  // In the other rows, after their first cell.
  for (const Cell& cell : cells) {
    if (cell.lines.empty()) continue;
    const bool bold = cell.lines[0].words[0].main->font->bold;
    if (cell.row == 0 && !bold) return;
    heads += cell.row == 0 ? 1 : 0;
    if (cell.row > 0 && cell.column > 0) plain_lead += bold ? -1 : 1;
  }
  if (heads < 2 || plain_lead <= 0) return;
  for (Cell& cell : cells) cell.head = cell.row == 0;
}

class TaggedPage {
 public:
  TaggedPage(const std::vector<Span>& spans, const Tags& tags, const Box& page)
      : spans_(spans),
        tags_(tags),
        page_(page),
        first_(spans.front().glyphs.data()),
        notes_(static_cast<std::size_t>(&spans.back().glyphs.back() - first_) + 1) {
    measure_tags();
    portions_ = find_portions(tags.all, extents_, page);
    for (Note& note : notes_) {
      note.rank = note.tag;
      note.portion = portions_.of_tag[note.tag];
    }
  }

  std::vector<Block> read(std::vector<Block> by_geometry, std::deque<Span>& pieces) {
    keep_words_whole();
    release_far_lines();
    add_running_heads();
    fill_cells();
    std::size_t position = 0;
    for (Block& block : by_geometry) {
      for_each_glyph_in(block, [&](const Glyph& glyph) { note(glyph).position = ++position; });
      if (block.kind != BlockKind::table || !take_table(block)) add_leftovers(block);
    }
    deal_spans(pieces);
    return write_blocks(in_order());
  }

 private:
  struct Note {
    std::uint32_t tag = 0;
    std::uint32_t rank = 0;  // The tag, or that of its neighbour.
    std::uint32_t portion = 0;
    std::size_t position = 0;
  };

  Note& note(const Glyph& glyph) { return notes_[static_cast<std::size_t>(&glyph - first_)]; }
  Portion& portion_of(const Glyph& glyph) { return portions_.all[note(glyph).portion]; }

  std::uint32_t add(Portion portion) {
    portions_.all.push_back(std::move(portion));
    return static_cast<std::uint32_t>(portions_.all.size() - 1);
  }

  void measure_tags() {
    const std::vector<Tag>& tags = tags_.all;
    extents_.resize(tags.size());
    std::vector<Box> areas;
    std::vector<std::uint32_t> names;
    for (std::uint32_t at = 0; at < tags.size(); ++at) {
      const std::optional<Box>& area = tags[at].area;
      extents_[at].end = at + 1;
      if (tags[at].role != Role::field) {
        extents_[at].artwork = area;
      } else if (area) {
        areas.push_back(*area);
        names.push_back(at);
      }
    }
    const AreaIndex fields(areas, std::move(names));
    for (const Span& span : spans_) {
      const Glyph& first = span.glyphs.front();
      const std::uint32_t field = first.annotation != 0 ? fields.at(first.box().centre()) : 0;
      for (const Glyph& glyph : span.glyphs) {
        // A value is read beside its label, which the tree often keeps apart, unless it has a cell.
        const std::uint32_t tag = is_in_cell(field) ? field : glyph.tag;
        Extent& extent = extents_[note(glyph).tag = tag < tags.size() ? tag : 0];
        extent.glyphs = ++extent.own_glyphs;
        extent.direction = extent.direction + glyph.direction;
        unite(extent.text, glyph.box());
      }
    }
    for (std::size_t at = tags.size() - 1; at > 0; --at) {
      const Extent& own = extents_[at];
      Extent& parent = extents_[tags[at].parent];
      parent.end = std::max(parent.end, own.end);
      parent.glyphs += own.glyphs;
      parent.direction = parent.direction + own.direction;
      unite(parent.text, own.text);
      unite(parent.artwork, own.artwork);
    }
  }

  // The role of the nearest of a tag and its ancestors that has one of the two, or else `group`.
  Role nearest(std::uint32_t tag, Role one, Role other) const {
    for (; tag != 0; tag = tags_.all[tag].parent) {
      if (const Role role = tags_.all[tag].role; role == one || role == other) return role;
    }
    return Role::group;
  }
  bool is_in_cell(std::uint32_t tag) const {
    return nearest(tag, Role::cell, Role::head_cell) != Role::group;
  }

  // An initial or an accent may have a tag of its own, or none.
  void keep_words_whole() {
    for (const Span& span : spans_) {
      const std::span<const Glyph> glyphs = span.glyphs;
      for (std::size_t from = 0, to = 0; from < glyphs.size(); from = to) {
        const auto parts_cells = [&] {
          const Portion& one = portion_of(glyphs[to - 1]);
          const Portion& other = portion_of(glyphs[to]);
          return &one != &other && one.table != 0 && other.table != 0;
        };
        for (++to;
             to < glyphs.size() && !ends_a_word(glyphs[to - 1], glyphs[to]) && !parts_cells();)
          ++to;
        std::uint32_t portion = note(glyphs[(from + to) / 2]).portion;
        for (std::size_t at = from; portion == 0 && at < to; ++at)
          portion = note(glyphs[at]).portion;
        for (std::size_t at = from; at < to; ++at) note(glyphs[at]).portion = portion;
      }
    }
  }

  // A heading's tag may take in text from elsewhere on the page, such as its foot.
  void release_far_lines() {
    constexpr float tallest_heading = 10;  // In ems, from its largest type.
    std::map<std::uint32_t, const Span*> mains;
    const auto weight = [](const Span& span) { return std::pair(span.size, -span.baseline); };
    for (const Span& span : spans_) {
      if (portion_of(span.glyphs[0]).block.kind != BlockKind::heading) continue;
      const Span*& largest = mains[note(span.glyphs[0]).portion];
      if (largest == nullptr || weight(span) > weight(*largest)) largest = &span;
    }
    for (const Span& span : spans_) {
      const auto found = mains.find(note(span.glyphs[0]).portion);
      if (found == mains.end()) continue;
      const Span& main = *found->second;
      if (span.angle != main.angle ||
          std::abs(span.baseline - main.baseline) < tallest_heading * main.size)
        continue;
      for (const Glyph& glyph : span.glyphs) {
        if (note(glyph).portion == found->first) note(glyph).portion = 0;
      }
    }
  }

  // Artifacts in the margins, beyond all content. A table's repeated head is an artifact too.
  void add_running_heads() {
    // Of the page's height.
    constexpr float margin_for_pagination = 0.2F;
    constexpr float margin_for_artifacts = 0.08F;
    const Point direction = squared(extents_[0].direction);
    const Box page = upright(page_, direction);
    std::optional<Box> content;
    for (std::size_t tag = 0; tag < extents_.size(); ++tag) {
      if (portions_.of_tag[tag] != 0) unite(content, extents_[tag].text);
    }
    const Box body = upright(content.value_or(page_), direction);
    const std::uint32_t header =
        add({.block = {.kind = BlockKind::header, .tagged = true}, .placing = Placing::geometry});
    const std::uint32_t footer =
        add({.block = {.kind = BlockKind::footer, .tagged = true}, .placing = Placing::geometry});
    for (const Span& span : spans_) {
      const Glyph& first = span.glyphs.front();
      if (note(first).portion != 0) continue;
      const Role role = nearest(note(first).tag, Role::artifact, Role::pagination);
      if (role == Role::group || dot(squared(first.direction), direction) <= 0) continue;
      const float margin =
          page.height() * (role == Role::pagination ? margin_for_pagination : margin_for_artifacts);
      const float y = upright(first.box(), direction).centre().y;
      const bool above = y < std::min(body.top, page.top + margin);
      if (!above && y <= std::max(body.bottom, page.bottom - margin)) continue;
      for (const Glyph& glyph : span.glyphs) {
        if (note(glyph).portion == 0) note(glyph).portion = above ? header : footer;
      }
    }
  }

  // With what lies in them untagged.
  void fill_cells() {
    std::vector<Box> areas;
    std::vector<std::uint32_t> names;
    for (std::uint32_t at = 0; at < portions_.all.size(); ++at) {
      std::uint32_t name = at;
      for (const Cell& cell : portions_.all[at].block.cells) {
        areas.push_back(cell.box);
        names.push_back(++name);
      }
    }
    const AreaIndex cells(areas, std::move(names));
    for (const Span& span : spans_) {
      const Glyph& middle = span.glyphs[span.glyphs.size() / 2];
      if (note(middle).portion != 0) continue;
      const std::uint32_t cell = cells.at(middle.box().centre());
      // A watermark crosses the table, and is no part of it.
      if (cell == 0 || !run_alike(middle, {.direction = squared(middle.direction)})) continue;
      for (const Glyph& glyph : span.glyphs) {
        if (note(glyph).portion == 0) note(glyph).portion = cell;
      }
    }
  }

  // Takes a table that geometry has found, unless the tree knows better.
  bool take_table(Block& table) {
    constexpr std::size_t open_for_each_other = 3;  // In glyphs. A cell may be tagged as a heading.
    std::size_t open = 0;
    std::size_t others = 0;
    bool has_tagged_cells = false;
    for_each_glyph_in(table, [&](const Glyph& glyph) {
      const Portion& portion = portion_of(glyph);
      ++(note(glyph).portion == 0 || portion.tabular ? open : others);
      has_tagged_cells = has_tagged_cells || portion.table != 0;
    });
    if (has_tagged_cells || open < open_for_each_other * others) return false;
    const auto taken = static_cast<std::uint32_t>(portions_.all.size());
    for_each_glyph_in(table, [&](const Glyph& glyph) {
      // Its rules may be tagged as a figure.
      if (portion_of(glyph).block.kind == BlockKind::figure) portion_of(glyph).block.area = {};
      note(glyph).portion = taken;
    });
    add({.block = std::move(table), .placing = Placing::geometry});
    return true;
  }

  // What has no tag joins the line that it is in, as a bullet or a field's value does.
  void add_leftovers(const Block& block) {
    std::uint32_t rest = 0;
    const auto add_row = [&](const Row& row) {
      Note beside;
      const auto look_at = [&](const Glyph& glyph) {
        const Portion& portion = portion_of(glyph);
        if (note(glyph).portion != 0 && portion.table == 0) beside = note(glyph);
      };
      // What opens the line joins the first tagged glyph.
      std::for_each(row.rbegin(), row.rend(), [&](const Span* span) {
        std::for_each(span->glyphs.rbegin(), span->glyphs.rend(), look_at);
      });
      for (const Span* span : row) {
        for (const Glyph& glyph : span->glyphs) {
          look_at(glyph);
          if (note(glyph).portion != 0) continue;
          if (beside.portion == 0 && rest == 0)
            rest = add({.placing = Placing::geometry, .loose = true, .tabular = true});
          note(glyph).portion = beside.portion != 0 ? beside.portion : rest;
          note(glyph).rank = beside.rank;
        }
      }
    };
    for (const Line& line : block.lines) add_row(line.row);
    // The tree says that this is no table, so its lines run across the cells.
    Spans in_cells;
    for (const Cell& cell : block.cells) {
      for (const Line& line : cell.lines)
        in_cells.insert(in_cells.end(), line.row.begin(), line.row.end());
    }
    for (const Row& row : rows_by_position(std::move(in_cells))) add_row(row);
  }

  void deal_spans(std::deque<Span>& pieces) {
    for (Portion& portion : portions_.all)
      portion.position = std::numeric_limits<std::size_t>::max();
    for (const Span& span : spans_) {
      for (std::size_t from = 0, to = 0; from < span.glyphs.size(); from = to) {
        const Note& start = note(span.glyphs[from]);
        while (to < span.glyphs.size() && note(span.glyphs[to]).portion == start.portion) ++to;
        Portion& portion = portions_.all[start.portion];
        portion.spans.push_back(&piece_of(span, span.glyphs.subspan(from, to - from), pieces));
        Portion& placed = portion.table != 0 ? portions_.all[portion.table] : portion;
        placed.position = std::min(placed.position, start.position);
      }
    }
    for (Portion& portion : portions_.all) {
      if (portion.block.kind == BlockKind::table) continue;
      std::ranges::stable_sort(portion.spans, {}, [&](const Span* span) {
        const Note& start = note(span->glyphs[0]);
        return std::pair(start.rank, start.position);
      });
      portion.block.lines = lines_in_order(portion.spans);
    }
  }

  std::vector<Portion*> in_order() {
    std::vector<Portion*> portions;
    for (Portion& portion : portions_.all) {
      const Block& block = portion.block;
      const bool is_empty = portion.spans.empty() && block.cells.empty() && block.area.empty();
      if (portion.table != 0 || is_empty) continue;
      portions.push_back(&portion);
      portion.loose = portion.loose || is_too_coarse(portion);
    }
    std::vector<Portion*> by_position = portions;
    std::ranges::stable_sort(by_position, {}, &Portion::position);
    by_lines_ = mistakes_paragraphs(by_position);
    const bool sound = !by_lines_ && is_order_sound(portions);
    if (!sound) {
      place_bare_figures(portions);
      std::ranges::stable_sort(by_position, {}, &Portion::position);
    }

    // What geometry places goes after the portion that precedes it on the page.
    std::vector<std::tuple<int, std::ptrdiff_t, std::size_t, Portion*>> keys;
    std::ptrdiff_t anchor = 0;
    for (Portion* portion : by_position) {
      if (sound && portion->placing != Placing::geometry) anchor = portion - portions_.all.data();
      const BlockKind kind = portion->block.kind;
      keys.emplace_back(int{kind == BlockKind::footer} - int{kind == BlockKind::header}, anchor,
                        keys.size(), portion);
    }
    std::ranges::sort(keys);
    std::ranges::transform(keys, portions.begin(),
                           [](const auto& key) { return std::get<Portion*>(key); });
    return portions;
  }

  // Geometry has no position for a figure without text. It goes before the text below it.
  void place_bare_figures(const std::vector<Portion*>& portions) const {
    constexpr int most_tried = 32;  // It bounds the time.
    const Point direction = squared(extents_[0].direction);
    std::multimap<float, std::pair<Box, std::size_t>> by_top;
    for (const Portion* portion : portions) {
      if (portion->spans.empty()) continue;
      const std::span<const Glyph> glyphs = portion->spans[0]->glyphs;
      const Box box = upright(united(glyphs.front().box(), glyphs.back().box()), direction);
      by_top.emplace(box.top, std::pair(box, portion->position));
    }
    for (Portion* portion : portions) {
      if (!portion->spans.empty() || portion->block.kind != BlockKind::figure) continue;
      const Box area = upright(portion->block.area, direction);
      auto below = by_top.lower_bound(area.top);
      if (below != by_top.end()) portion->position = below->second.second - 1;
      for (int tried = 0; below != by_top.end() && tried < most_tried; ++below, ++tried) {
        const auto& [box, position] = below->second;
        if (box.left > area.right || box.right < area.left) continue;
        portion->position = position - 1;
        break;
      }
    }
  }

  std::vector<Block> write_blocks(const std::vector<Portion*>& portions) {
    const auto is_mere_line = [&](const Portion* portion) {
      return by_lines_ && portion->block.kind == BlockKind::paragraph && portion->tabular;
    };
    std::vector<Block> blocks;
    for (auto at = portions.begin(); at != portions.end();) {
      Portion& portion = **at;
      const auto first = at++;
      for (; at != portions.end() &&
             ((is_mere_line(&portion) && is_mere_line(*at)) || goes_on_in(*at[-1], **at));
           ++at) {
        portion.spans.insert(portion.spans.end(), (*at)->spans.begin(), (*at)->spans.end());
      }
      if (portion.loose || is_mere_line(&portion)) {
        std::ranges::stable_sort(portion.spans, {},
                                 [&](const Span* span) { return note(span->glyphs[0]).position; });
        std::ranges::move(make_blocks(rows_in_turn(portion.spans)), std::back_inserter(blocks));
        continue;
      }
      if (at - first > 1) portion.block.lines = lines_in_order(portion.spans);
      blocks.push_back(finished(portion, blocks));
    }
    return blocks;
  }

  Block finished(Portion& portion, const std::vector<Block>& before) {
    Block block = std::move(portion.block);
    if (block.kind == BlockKind::table && block.tagged) {
      Portion* next = &portion;
      for (Cell& cell : block.cells) cell.lines = std::move((++next)->block.lines);
      mark_bold_head(block.cells);
    }
    if (block.kind == BlockKind::figure) {
      for_each_glyph_in(block, [&](const Glyph& glyph) {
        block.area = block.area.empty() ? glyph.box() : united(block.area, glyph.box());
      });
    }
    if (block.kind == BlockKind::list_item) {
      const std::u32string& word = block.lines.front().words.front().text;
      for_each_glyph_in(block, [&](const Glyph& glyph) {
        if (portions_.is_label[note(glyph).tag]) block.marker_length += glyph.text.size();
      });
      // A term that is defined is a label too.
      constexpr std::size_t longest_marker = 8;
      if (block.marker_length > std::min(word.size(), longest_marker)) block.marker_length = 0;
      const bool opens_page = before.empty() || before.back().kind == BlockKind::header;
      if (opens_page && block.marker_length == 0 &&
          std::ranges::all_of(word, [](char32_t c) { return kind_of(c) == Kind::lower; }) &&
          word.size() > 1) {
        block.kind = BlockKind::paragraph;  // The end of an item of the page before.
        block.level = 0;
      }
    }
    return block;
  }

  const std::vector<Span>& spans_;
  const Tags& tags_;
  Box page_;
  const Glyph* first_;
  std::vector<Note> notes_;  // For each glyph.
  std::vector<Extent> extents_;
  Portions portions_;
  bool by_lines_ = false;
};

}  // namespace

std::vector<Block> tagged_blocks(const std::vector<Span>& spans, const Tags& tags, const Box& page,
                                 std::vector<Block> by_geometry, std::deque<Span>& pieces) {
  if (tags.all.empty() || spans.empty()) return by_geometry;
  return TaggedPage(spans, tags, page).read(std::move(by_geometry), pieces);
}

void reopen_paragraphs(std::vector<Block>& blocks, const Tags& tags) {
  if (tags.all.empty() || tags.has_headings()) return;
  for (Block& block : blocks) block.tagged = block.tagged && block.kind != BlockKind::paragraph;
}

}  // namespace spool::worker::layout
