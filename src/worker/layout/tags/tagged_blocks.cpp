#include "worker/layout/tags/tagged_blocks.hpp"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <limits>
#include <map>
#include <tuple>
#include <utility>

#include "worker/layout/box_tree.hpp"
#include "worker/layout/tags/passages.hpp"
#include "worker/layout/tags/soundness.hpp"

// Each glyph is given to exactly one passage, so nothing is lost or doubled: first by its tag, then
// by the cell, the table or the line in which geometry finds it.

namespace spool::worker::layout {
namespace {

using Placing = Passage::Placing;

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
  return glyph.space_after || glyph.kind == Kind::wide || next.kind == Kind::wide ||
         glyph.offset_of(next.origin).x - glyph.advance > word_gap * glyph.size;
}

std::vector<Line> lines_of_blocks(std::vector<Block> blocks) {
  std::vector<Line> lines;
  for (Block& block : blocks) std::ranges::move(block.lines, std::back_inserter(lines));
  return lines;
}

// The spans are in the order of the tree, which stands if it goes down one column after another.
std::vector<Line> lines_in_order(const Spans& spans) {
  if (spans.empty()) return {};
  std::vector<Row> rows;
  for (const Span* span : spans) {
    if (rows.empty() || !share_a_row(*rows.back().front(), *span)) rows.emplace_back();
    rows.back().push_back(span);
  }
  for (Row& row : rows) sort_by_left(row);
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

class TaggedPage {
 public:
  TaggedPage(const std::vector<Span>& spans, const Tags& tags, const Box& page)
      : spans_(spans),
        tags_(tags),
        page_(page),
        first_(spans.front().glyphs.data()),
        notes_(static_cast<std::size_t>(&spans.back().glyphs.back() - first_) + 1) {
    measure_tags();
    passages_ = find_passages(tags.all, extents_, page);
    for (Note& note : notes_) {
      note.rank = note.tag;
      note.passage = passages_.of_tag[note.tag];
    }
  }

  std::vector<Block> read(std::vector<Block> by_geometry, std::deque<Span>& pieces) {
    keep_words_whole();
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
    std::uint32_t passage = 0;
    std::size_t position = 0;
  };

  Note& note(const Glyph& glyph) { return notes_[static_cast<std::size_t>(&glyph - first_)]; }
  Passage& passage_of(const Glyph& glyph) { return passages_.all[note(glyph).passage]; }

  std::uint32_t add(Passage passage) {
    passages_.all.push_back(std::move(passage));
    return static_cast<std::uint32_t>(passages_.all.size() - 1);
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
          const Passage& one = passage_of(glyphs[to - 1]);
          const Passage& other = passage_of(glyphs[to]);
          return &one != &other && one.table != 0 && other.table != 0;
        };
        for (++to;
             to < glyphs.size() && !ends_a_word(glyphs[to - 1], glyphs[to]) && !parts_cells();)
          ++to;
        std::uint32_t passage = note(glyphs[(from + to) / 2]).passage;
        for (std::size_t at = from; passage == 0 && at < to; ++at)
          passage = note(glyphs[at]).passage;
        for (std::size_t at = from; at < to; ++at) note(glyphs[at]).passage = passage;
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
      if (passages_.of_tag[tag] != 0) unite(content, extents_[tag].text);
    }
    const Box body = upright(content.value_or(page_), direction);
    const std::uint32_t header =
        add({.block = {.kind = BlockKind::header, .tagged = true}, .placing = Placing::geometry});
    const std::uint32_t footer =
        add({.block = {.kind = BlockKind::footer, .tagged = true}, .placing = Placing::geometry});
    for (const Span& span : spans_) {
      const Glyph& first = span.glyphs.front();
      if (note(first).passage != 0) continue;
      const Role role = nearest(note(first).tag, Role::artifact, Role::pagination);
      if (role == Role::group || dot(squared(first.direction), direction) <= 0) continue;
      const float margin =
          page.height() * (role == Role::pagination ? margin_for_pagination : margin_for_artifacts);
      const float y = upright(first.box(), direction).centre().y;
      const bool above = y < std::min(body.top, page.top + margin);
      if (!above && y <= std::max(body.bottom, page.bottom - margin)) continue;
      for (const Glyph& glyph : span.glyphs) {
        if (note(glyph).passage == 0) note(glyph).passage = above ? header : footer;
      }
    }
  }

  // With what lies in them untagged.
  void fill_cells() {
    std::vector<Box> areas;
    std::vector<std::uint32_t> names;
    for (std::uint32_t at = 0; at < passages_.all.size(); ++at) {
      std::uint32_t name = at;
      for (const Cell& cell : passages_.all[at].block.cells) {
        areas.push_back(cell.box);
        names.push_back(++name);
      }
    }
    const AreaIndex cells(areas, std::move(names));
    for (const Span& span : spans_) {
      const Glyph& middle = span.glyphs[span.glyphs.size() / 2];
      if (note(middle).passage != 0) continue;
      const std::uint32_t cell = cells.at(middle.box().centre());
      // A watermark crosses the table, and is no part of it.
      if (cell == 0 || !run_alike(middle, {.direction = squared(middle.direction)})) continue;
      for (const Glyph& glyph : span.glyphs) {
        if (note(glyph).passage == 0) note(glyph).passage = cell;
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
      const Passage& passage = passage_of(glyph);
      ++(note(glyph).passage == 0 || passage.tabular ? open : others);
      has_tagged_cells = has_tagged_cells || passage.table != 0;
    });
    if (has_tagged_cells || open < open_for_each_other * others) return false;
    const auto taken = static_cast<std::uint32_t>(passages_.all.size());
    for_each_glyph_in(table, [&](const Glyph& glyph) {
      // Its rules may be tagged as a figure.
      if (passage_of(glyph).block.kind == BlockKind::figure) passage_of(glyph).block.area = {};
      note(glyph).passage = taken;
    });
    add({.block = std::move(table), .placing = Placing::geometry});
    return true;
  }

  // What has no tag joins the line that it is in, as a bullet or a field's value does.
  void add_leftovers(const Block& block) {
    std::uint32_t rest = 0;
    const auto add_lines = [&](const std::vector<Line>& lines) {
      for (const Line& line : lines) {
        Note beside;
        const auto look_at = [&](const Glyph& glyph) {
          const Passage& passage = passage_of(glyph);
          if (note(glyph).passage != 0 && passage.table == 0) beside = note(glyph);
        };
        for (auto span = line.row.rbegin(); span != line.row.rend(); ++span) {
          std::for_each((*span)->glyphs.rbegin(), (*span)->glyphs.rend(), look_at);
        }
        for (const Span* span : line.row) {
          for (const Glyph& glyph : span->glyphs) {
            look_at(glyph);
            if (note(glyph).passage != 0) continue;
            if (beside.passage == 0 && rest == 0)
              rest = add({.placing = Placing::geometry, .loose = true, .tabular = true});
            note(glyph).passage = beside.passage != 0 ? beside.passage : rest;
            note(glyph).rank = beside.rank;
          }
        }
      }
    };
    add_lines(block.lines);
    for (const Cell& cell : block.cells) add_lines(cell.lines);
  }

  void deal_spans(std::deque<Span>& pieces) {
    for (Passage& passage : passages_.all)
      passage.position = std::numeric_limits<std::size_t>::max();
    for (const Span& span : spans_) {
      for (std::size_t from = 0, to = 0; from < span.glyphs.size(); from = to) {
        const Note& start = note(span.glyphs[from]);
        while (to < span.glyphs.size() && note(span.glyphs[to]).passage == start.passage) ++to;
        Passage& passage = passages_.all[start.passage];
        passage.spans.push_back(&piece_of(span, span.glyphs.subspan(from, to - from), pieces));
        Passage& placed = passage.table != 0 ? passages_.all[passage.table] : passage;
        placed.position = std::min(placed.position, start.position);
      }
    }
    for (Passage& passage : passages_.all) {
      if (passage.block.kind == BlockKind::table) continue;
      std::ranges::stable_sort(passage.spans, {},
                               [&](const Span* span) { return note(span->glyphs[0]).rank; });
      passage.block.lines = lines_in_order(passage.spans);
    }
  }

  std::vector<Passage*> in_order() {
    std::vector<Passage*> passages;
    for (Passage& passage : passages_.all) {
      const Block& block = passage.block;
      if (passage.table != 0 || (passage.spans.empty() && block.area.empty())) continue;
      passages.push_back(&passage);
      passage.loose = passage.loose || is_too_coarse(passage);
    }
    std::vector<Passage*> by_position = passages;
    std::ranges::stable_sort(by_position, {}, &Passage::position);
    by_lines_ = tags_each_line(by_position);
    const bool sound = !by_lines_ && is_order_sound(passages);
    if (!sound) {
      place_bare_figures(passages);
      std::ranges::stable_sort(by_position, {}, &Passage::position);
    }

    // What geometry places goes after the passage that precedes it on the page.
    std::vector<std::tuple<int, std::ptrdiff_t, std::size_t, Passage*>> keys;
    std::ptrdiff_t anchor = 0;
    for (Passage* passage : by_position) {
      if (sound && passage->placing != Placing::geometry) anchor = passage - passages_.all.data();
      const BlockKind kind = passage->block.kind;
      keys.emplace_back(int{kind == BlockKind::footer} - int{kind == BlockKind::header}, anchor,
                        keys.size(), passage);
    }
    std::ranges::sort(keys);
    std::ranges::transform(keys, passages.begin(),
                           [](const auto& key) { return std::get<Passage*>(key); });
    return passages;
  }

  // Geometry has no position for a figure without text. It goes before the text below it.
  void place_bare_figures(const std::vector<Passage*>& passages) const {
    constexpr int most_tried = 32;  // It bounds the time.
    const Point direction = squared(extents_[0].direction);
    std::multimap<float, std::pair<Box, std::size_t>> by_top;
    for (const Passage* passage : passages) {
      if (passage->spans.empty()) continue;
      const std::span<const Glyph> glyphs = passage->spans[0]->glyphs;
      const Box box = upright(united(glyphs.front().box(), glyphs.back().box()), direction);
      by_top.emplace(box.top, std::pair(box, passage->position));
    }
    for (Passage* passage : passages) {
      if (!passage->spans.empty() || passage->block.kind != BlockKind::figure) continue;
      const Box area = upright(passage->block.area, direction);
      auto below = by_top.lower_bound(area.top);
      if (below != by_top.end()) passage->position = below->second.second - 1;
      for (int tried = 0; below != by_top.end() && tried < most_tried; ++below, ++tried) {
        const auto& [box, position] = below->second;
        if (box.left > area.right || box.right < area.left) continue;
        passage->position = position - 1;
        break;
      }
    }
  }

  std::vector<Block> write_blocks(const std::vector<Passage*>& passages) {
    const auto is_mere_line = [&](const Passage* passage) {
      return by_lines_ && passage->block.kind == BlockKind::paragraph && passage->tabular;
    };
    std::vector<Block> blocks;
    for (auto at = passages.begin(); at != passages.end();) {
      Passage& passage = **at;
      const auto first = at++;
      for (; at != passages.end() &&
             ((is_mere_line(&passage) && is_mere_line(*at)) || goes_on_in(*at[-1], **at));
           ++at) {
        passage.spans.insert(passage.spans.end(), (*at)->spans.begin(), (*at)->spans.end());
      }
      if (passage.loose || is_mere_line(&passage)) {
        std::ranges::move(blocks_as_read(passage.spans), std::back_inserter(blocks));
        continue;
      }
      if (at - first > 1) passage.block.lines = lines_in_order(passage.spans);
      blocks.push_back(finished(passage, blocks));
    }
    return blocks;
  }

  Block finished(Passage& passage, const std::vector<Block>& before) {
    Block block = std::move(passage.block);
    if (block.kind == BlockKind::table && block.tagged) {
      Passage* next = &passage;
      for (Cell& cell : block.cells) cell.lines = std::move((++next)->block.lines);
    }
    if (block.kind == BlockKind::figure) {
      for_each_glyph_in(block, [&](const Glyph& glyph) {
        block.area = block.area.empty() ? glyph.box() : united(block.area, glyph.box());
      });
    }
    if (block.kind == BlockKind::list_item) {
      const std::u32string& word = block.lines.front().words.front().text;
      for_each_glyph_in(block, [&](const Glyph& glyph) {
        if (passages_.is_label[note(glyph).tag]) block.marker_length += glyph.text.size();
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
  Passages passages_;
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
