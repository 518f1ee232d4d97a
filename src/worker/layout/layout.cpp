#include "worker/layout/layout.hpp"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <limits>
#include <map>
#include <utility>

#include "worker/layout/reading_order.hpp"
#include "worker/layout/spans.hpp"
#include "worker/layout/words.hpp"

namespace spool::worker::layout {
namespace {

struct Line {
  explicit Line(Row spans)
      : row(std::move(spans)),
        main(*std::ranges::max_element(row, {}, [](const Span* s) { return s->glyphs.size(); })),
        left(std::ranges::min(row, {}, &Span::left)->left),
        right(std::ranges::max(row, {}, &Span::right)->right) {}

  Row row;
  const Span* main;  ///< The longest, which gives the line its baseline and size.
  float left;
  float right;
};

using Block = std::vector<Line>;

// The cells of a table row come one by one if any of them has several lines.
std::vector<Line> make_lines(std::vector<Row> rows) {
  std::vector<Row> joined;
  for (Row& row : rows) {
    if (!joined.empty() && share_a_row(*joined.back().back(), *row.front()) &&
        row.front()->left >= joined.back().back()->right) {
      joined.back().insert(joined.back().end(), row.begin(), row.end());
    } else {
      joined.push_back(std::move(row));
    }
  }
  return {std::make_move_iterator(joined.begin()), std::make_move_iterator(joined.end())};
}

constexpr float unrelated = std::numeric_limits<float>::max();

// In ems, from one baseline to the next, if `lower` could continue the block of `upper`.
float line_pitch(const Line& upper, const Line& lower) {
  const auto [smaller, larger] = std::minmax(upper.main->size, lower.main->size);
  const float pitch = (lower.main->baseline - upper.main->baseline) / larger;
  const bool related = upper.main->angle == lower.main->angle && pitch > -0.5F && pitch < 2.6F &&
                       (larger < 1.25F * smaller || pitch < 0.9F) &&
                       lower.left < upper.right + larger && upper.left < lower.right + larger;
  return related ? pitch : unrelated;
}

// A block ends where the lines are further apart than those around them.
std::vector<Block> make_blocks(std::vector<Row> rows) {
  std::vector<Line> lines = make_lines(std::move(rows));
  std::vector<float> pitches(lines.size() + 1, unrelated);  // Above each line.
  for (std::size_t at = 1; at < lines.size(); ++at) {
    pitches[at] = line_pitch(lines[at - 1], lines[at]);
  }
  std::vector<Block> blocks;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    if (pitches[at] == unrelated ||
        pitches[at] / 1.3F > std::max(std::min(pitches[at - 1], pitches[at + 1]), 1.1F)) {
      blocks.emplace_back();
    }
    blocks.back().push_back(std::move(lines[at]));
  }
  return blocks;
}

// The commonest angle is read first. A block at another angle, such as the label of an axis,
// follows the block that was being drawn just before it.
std::vector<Block> blocks_as_read(const Spans& spans) {
  std::map<int, std::pair<std::size_t, Spans>> by_angle;
  for (const Span* span : spans) {
    auto& [glyphs, group] = by_angle[span->angle];
    glyphs += span->glyphs.size();
    group.push_back(span);
  }
  const auto commonest =
      std::ranges::max_element(by_angle, {}, [](const auto& entry) { return entry.second.first; });
  std::vector<Block> main =
      make_blocks(rows_as_read(std::move(commonest->second.second), spans.size()));
  by_angle.erase(commonest);
  if (by_angle.empty()) return main;

  std::map<std::uint32_t, std::size_t> place_after_rank;
  std::multimap<std::size_t, Block> placed;
  for (Block& block : main) {
    for (const Line& line : block) place_after_rank[line.row.front()->rank] = placed.size() + 1;
    placed.emplace(placed.size() + 1, std::move(block));
  }
  for (auto& [angle, group] : by_angle) {
    std::size_t place = 0;  // Never goes back, so that the blocks keep their own order.
    for (Block& block : make_blocks(rows_as_read(std::move(group.second), spans.size()))) {
      const auto after = place_after_rank.upper_bound(block.front().row.front()->rank);
      if (after != place_after_rank.begin()) place = std::max(place, std::prev(after)->second);
      placed.emplace(place, std::move(block));
    }
  }
  std::vector<Block> blocks;
  for (auto& [place, block] : placed) blocks.push_back(std::move(block));
  return blocks;
}

constexpr char32_t soft_hyphen = 0xAD;

bool is_hyphen(char32_t c) { return c == U'-' || c == soft_hyphen || c == 0x2010; }

enum class Join { no, with_hyphen, without_hyphen };

// Whether the last word of a line goes on in the first word of the next.
Join join_of(std::u32string_view last, std::u32string_view first, bool same_block) {
  if (last.size() < 2 || !is_hyphen(last.back())) return Join::no;
  const Kind before = kind_of(last[last.size() - 2]);
  const Kind after = kind_of(first[0]);
  if (!is_alphanumeric(after) || !(is_alphanumeric(before) || before == Kind::mark) ||
      (!same_block && after != Kind::lower)) {
    return Join::no;
  }
  if (last.back() == soft_hyphen) return Join::without_hyphen;
  // Hebrew and Arabic do not break words, so their hyphens are real.
  const bool splits = before != Kind::digit && (after == Kind::lower || after == Kind::caseless);
  return splits ? Join::without_hyphen : Join::with_hyphen;
}

// In a table, the last cell of a row does not go on in the first cell of the next.
bool has_cells(const Line& line) {
  return std::ranges::adjacent_find(line.row, [](const Span* a, const Span* b) {
           return b->left - a->right > 3 * a->size;
         }) != line.row.end();
}

Text write_out(const std::vector<Block>& blocks) {
  Text out;
  std::u32string last_word;  // Of the line before, if it may go on.
  std::uint32_t line_number = 0;
  std::uint32_t block_number = 0;
  for (const Block& block : blocks) {
    int lead = 0;
    for (const Line& line : block) lead += right_to_left_lead(line.row);
    for (const Line& line : block) {
      const std::vector<RowWord> words = words_of(line.row, lead > 0);
      const bool same_block = &line != &block.front();
      const Join join = join_of(last_word, words.front().text, same_block);
      if (join == Join::without_hyphen) {
        const std::size_t size = to_utf8(last_word.substr(last_word.size() - 1)).size();
        out.text.resize(out.text.size() - size);
        out.words.back().text.resize(out.words.back().text.size() - size);
      } else if (join == Join::no && line_number > 0) {
        out.text += same_block ? "\n" : "\n\n";
      }
      for (const RowWord& word : words) {
        if (&word != &words.front()) out.text += ' ';
        out.words.push_back({to_utf8(word.text), word.box, line_number, block_number});
        out.text += out.words.back().text;
      }
      last_word = has_cells(line) ? U"" : words.back().text;
      ++line_number;
    }
    ++block_number;
  }
  return out;
}

Box reflected(const Box& box) { return {-box.right, box.top, -box.left, box.bottom}; }

Text lay_out_unmirrored(std::vector<Glyph>& glyphs, Order order) {
  prepare_glyphs(glyphs);
  std::vector<Span> spans = make_spans(glyphs);
  if (spans.empty()) return {};
  Spans all;
  all.reserve(spans.size());
  for (const Span& span : spans) all.push_back(&span);
  if (order == Order::content) return write_out(make_blocks(rows_as_drawn(std::move(all))));
  rank_annotations_by_place(spans);
  return write_out(blocks_as_read(all));
}

}  // namespace

Text lay_out(std::vector<Glyph> glyphs, Order order) {
  if (2 * std::ranges::count(glyphs, true, &Glyph::mirrored) <= std::ssize(glyphs)) {
    return lay_out_unmirrored(glyphs, order);
  }
  for (Glyph& glyph : glyphs) {
    glyph.origin.x = -glyph.origin.x;
    glyph.direction.x = -glyph.direction.x;
    glyph.ink = reflected(glyph.ink);
    glyph.mirrored = !glyph.mirrored;
  }
  Text text = lay_out_unmirrored(glyphs, order);
  for (Word& word : text.words) word.box = reflected(word.box);
  return text;
}

}  // namespace spool::worker::layout
