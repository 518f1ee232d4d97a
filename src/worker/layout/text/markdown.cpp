#include "worker/layout/text/markdown.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

#include "worker/layout/page/labels.hpp"
#include "worker/layout/text/inlines.hpp"
#include "worker/layout/text/spaced.hpp"

namespace spool::worker::layout {
namespace {

using FlowWords = std::span<const FlowWord>;

// A quotation shows in every viewer and survives every chunker, and no page's text makes one.
constexpr std::u32string_view ocr_notice = U"> This page needs OCR.";

bool starts_in_lower_case(std::u32string_view word) {
  const auto first = std::ranges::find_if(word, is_word_character);
  return first != word.end() && kind_of(*first) == Kind::lower;
}

// As an entry of a table of contents does.
bool ends_in_leader(const Line& line) {
  const std::u32string_view last = line.words.back().text;
  if (kind_of(last.back()) != Kind::digit) return false;
  const std::u32string_view before = line.words.size() > 1 ? (line.words.end() - 2)->text : last;
  return last.find(U"..") != last.npos || before.ends_with(U"..") || before == U".";
}

// A sentence of prose is open at the foot of one column, and the next starts in lower case. In a
// script without case, both lines are full.
bool goes_on_in_next_column(const FlowWord& last, const FlowWord& next) {
  constexpr std::size_t fewest_words = 4;  // In a line of prose.
  // In ems.
  constexpr float narrowest_column = 12;
  constexpr float same_measure = 1.5F;
  const Line& upper = *last.line;
  const Line& lower = *next.line;
  const Kind kind = kind_of(next.text[0]);
  const bool beside =
      kind == Kind::right_to_left ? lower.right < upper.left : lower.left > upper.right;
  constexpr float other_size = 1.1F;  // As a ratio.
  const auto [smaller, larger] = std::minmax(upper.main->size, lower.main->size);
  if (!beside || larger > other_size * smaller || upper.main->angle != lower.main->angle ||
      lower.main->baseline >= upper.main->top() || ends_sentence(last.text) ||
      !(is_word_character(last.text.back()) || is_part_of_word(last.text.back()) ||
        last.text.back() == U',')) {
    return false;
  }
  if (kind == Kind::lower) return std::min(upper.words.size(), lower.words.size()) >= fewest_words;
  const float em = upper.main->size;
  const float width = upper.right - upper.left;
  return is_letter(kind) && kind != Kind::upper && width > narrowest_column * em &&
         last.source->main->font == next.source->main->font &&
         std::abs(lower.right - lower.left - width) < same_measure * em;
}

// The words that start a line by the author's will, as in an address, and not for lack of room.
std::vector<const FlowWord*> deliberate_breaks(FlowWords words) {
  // In ems.
  constexpr float ragged = 3;        // Ragged lines leave this much room unused.
  constexpr float widest_item = 25;  // Wider lines are prose, even if all begin with capitals.
  constexpr std::size_t longest_item = 5;  // In words.
  std::vector<const FlowWord*> starts;
  bool are_items = true;
  for (const FlowWord& word : words) {
    if (!starts.empty() && word.line == starts.back()->line) continue;
    const Kind kind = word.source->main->kind;
    are_items = are_items && (kind == Kind::upper || !is_letter(kind)) &&
                word.line->right - word.line->left < widest_item * word.line->main->size;
    starts.push_back(&word);
  }
  std::vector<const FlowWord*> breaks;
  for (std::size_t at = 1; at < starts.size(); ++at) {
    const FlowWord& next = *starts[at];
    const Line& upper = *starts[at - 1]->line;
    if (next.before == Break::none || goes_on_in_next_column(*std::prev(&next), next)) continue;
    const float em = upper.main->size;
    const float room =
        std::max(next.line->right, starts[at < 2 ? 0 : at - 2]->line->right) - upper.right;
    const Box& box = next.source->box;
    const Kind kind = next.source->main->kind;
    const float needed = kind == Kind::wide ? em : std::max(box.width(), box.height());
    const bool fits = kind != Kind::right_to_left && room > needed + ragged * em;
    const bool is_item = are_items && upper.words.size() <= longest_item &&
                         !starts_in_lower_case(upper.words.back().text);
    if (has_cells(upper) || ends_in_leader(upper) ||
        (!starts_in_lower_case(next.text) && (fits || is_item))) {
      breaks.push_back(&next);
    }
  }
  return breaks;
}

// "1." or "1)". Markdown has no other numbers, and would drop a leading zero.
std::optional<int> list_number(std::u32string_view marker) {
  constexpr std::size_t most_digits = 9;
  if (!marker.ends_with(U'.') && !marker.ends_with(U')')) return std::nullopt;
  marker.remove_suffix(1);
  if (marker.empty() || marker.size() > most_digits || (marker.size() > 1 && marker[0] == U'0') ||
      marker.find_first_not_of(U"0123456789") != marker.npos) {
    return std::nullopt;
  }
  int number = 0;
  for (const char32_t digit : marker) number = 10 * number + static_cast<int>(digit - U'0');
  return number;
}

// Unlike a letter, a tick or a note's sign, it says no more than Markdown's own.
bool is_plain_bullet(std::u32string_view marker) {
  return marker.size() == 1 && !is_word_character(marker[0]) &&
         std::u32string_view(U"☐☑☒✓✔✕✖✗✘+±†‡※★☆→⇒").find(marker[0]) == marker.npos;
}

// As the start of "-5", "1.5" or "§ 7" does, whatever a file's tags say.
bool belongs_to_number(std::u32string_view marker, FlowWords words) {
  const bool touches = marker.size() < words[0].text.size();
  if (marker.empty() ||
      kind_of(touches ? words[0].text[marker.size()] : words[1].text[0]) != Kind::digit) {
    return false;
  }
  return std::u32string_view(touches ? U"§¶<>≤≥±$€£¥#.-–−" : U"§¶<>≤≥±$€£¥#").find(marker.back()) !=
         marker.npos;
}

class MarkdownWriter {
 public:
  MarkdownWriter(const Flow& flow, std::span<const WebLink> links, TextWriter& writer)
      : flow_(flow), writer_(writer), inlines_(flow, links, writer) {}

  void write() {
    std::size_t done = 0;
    for (std::size_t at = 0; at < flow_.passages.size(); ++at) {
      const Passage& passage = flow_.passages[at];
      if (passage.words.end <= done || passage.words.empty()) continue;
      const Range range{std::max(passage.words.begin, done), end_of_text(at)};
      done = range.end;
      const bool stands_alone = range.end == passage.words.end;
      write_block(passage, flow_.in(range), range.begin == passage.words.begin);
      if (stands_alone) writer_.end_block(at, begin_);
    }
  }

 private:
  struct OpenList {
    int level = 0;
    std::size_t indent = 0;       // Of its markers.
    std::size_t text_indent = 0;  // Of its last item's text.
    char32_t sign = 0;            // That ends its markers.
    int next_number = 0;
  };

  // A word that is broken between two blocks is finished in the first. Running text that goes on,
  // as at the top of the next column, is one paragraph.
  std::size_t end_of_text(std::size_t at) const {
    const BlockKind kind = flow_.passages[at].block->kind;
    const bool runs_on = kind != BlockKind::heading && kind != BlockKind::code;
    const bool is_prose = kind == BlockKind::paragraph || kind == BlockKind::list_item;
    std::size_t end = flow_.passages[at].words.end;
    while (end < flow_.words.size()) {
      while (flow_.passages[at].words.end <= end) ++at;
      const Passage& next = flow_.passages[at];
      const bool is_paragraph = next.block->kind == BlockKind::paragraph;
      const FlowWord& word = flow_.words[end];
      if (word.before != Break::none &&
          !(is_prose && is_paragraph && goes_on_in_next_column(flow_.words[end - 1], word))) {
        break;
      }
      end = runs_on && is_paragraph ? next.words.end : end + 1;
    }
    return end;
  }

  // Whether an item next to this one has the same bullet, before a word.
  bool shares_its_bullet(const Passage& item) const {
    const auto shares = [&](const Passage& other) {
      const FlowWords words = flow_.in(other.words);
      return other.block->kind == BlockKind::list_item && words.size() > 1 &&
             words[0].text == flow_.words[item.words.begin].text &&
             kind_of(words[1].text[0]) != Kind::digit;
    };
    const auto at = static_cast<std::size_t>(&item - flow_.passages.data());
    return (at > 0 && shares(flow_.passages[at - 1])) ||
           (at + 1 < flow_.passages.size() && shares(flow_.passages[at + 1]));
  }

  // Outside a list of its like, a dash before a number is a minus. A star may mark a note even in
  // such a list, so only tags make it a bullet.
  bool starts_with_sign(const Passage& item, FlowWords words) const {
    if (words.size() < 2) return false;
    const std::u32string_view sign = words[0].text;
    if (sign == U"*") return !item.block->tagged || !shares_its_bullet(item);
    return (sign == U"–" || sign == U"−") && kind_of(words[1].text[0]) == Kind::digit &&
           !shares_its_bullet(item);
  }

  void start_block() {
    lists_.clear();
    if (!writer_.text().empty()) writer_.add(2, U'\n');
    begin_ = writer_.text().size();
  }

  void write_block(const Passage& passage, FlowWords words, bool has_its_start) {
    const Block& block = *passage.block;
    const std::size_t marker = has_its_start ? block.marker_length : 0;
    if (block.kind == BlockKind::list_item && (words.size() > 1 || marker < words[0].text.size()) &&
        !starts_with_sign(passage, words)) {
      return write_item(block.level, words, marker);
    }
    start_block();
    if (!block.cells.empty()) return write_table(passage);
    if (block.kind == BlockKind::code) return write_fenced(words);
    if (block.kind != BlockKind::heading) {
      return inlines_.write({.words = words, .breaks = deliberate_breaks(words)});
    }
    writer_.add(static_cast<std::size_t>(std::clamp(block.level, 1, deepest_heading)), U'#');
    writer_.add(1, U' ');
    inlines_.write({words, Setting::heading});
  }

  // Leaves the item's list last in `lists_`, and starts its line.
  void start_item(int level, char32_t sign, std::optional<int> number) {
    constexpr int deepest_list = 9;  // Some parsers drop what is nested more deeply.
    level = std::clamp(level, 1, deepest_list);
    if (lists_.empty()) {
      start_block();
      lists_.push_back({level});
      return;
    }
    while (lists_.size() > 1 && lists_[lists_.size() - 2].level >= level) lists_.pop_back();
    if (lists_.back().level < level) lists_.push_back({level, lists_.back().text_indent});
    OpenList& list = lists_.back();
    list.level = level;
    writer_.add(1, U'\n');
    if (number && list.sign == sign && *number != list.next_number) {
      // Markdown counts for itself, unless something ends the list.
      writer_.add(list.indent, U' ');
      writer_.add(U"<!-- -->\n");
    } else if (number && list.sign != sign && *number != 1) {
      writer_.add(1, U'\n');  // Only a 1 may start a list right under a line of text.
    }
    writer_.add(list.indent, U' ');
    begin_ = writer_.text().size();
  }

  // Markers that Markdown lacks, such as "(a)", stay in the text of a bulleted item.
  void write_item(int level, FlowWords words, std::size_t marker_length) {
    std::u32string_view marker = words[0].text.substr(0, marker_length);
    if (belongs_to_number(marker, words)) marker = {};
    const std::optional<int> number = list_number(marker);
    const char32_t sign = number ? marker.back() : U'-';
    start_item(level, sign, number);
    if (number) {
      writer_.add_characters(words[0].first, marker);
    } else if (is_plain_bullet(marker)) {
      writer_.add_in_place_of(words[0].first, U"-");
    } else {
      writer_.add(1, U'-');
      marker = {};
    }
    writer_.add(1, U' ');
    OpenList& list = lists_.back();
    list.text_indent = list.indent + writer_.text().size() - begin_;
    list.sign = sign;
    list.next_number = number.value_or(0) + 1;
    inlines_.write({.words = words, .skipped = marker.size()});
  }

  void write_fenced(FlowWords words) {
    std::size_t fence = 3;  // Longer than any run of backticks within.
    std::size_t run = 0;
    for (const char32_t c : joined(words)) {
      run = c == U'`' ? run + 1 : 0;
      fence = std::max(fence, run + 1);
    }
    writer_.add(fence, U'`');
    writer_.add(1, U'\n');
    write_code(words, writer_);
    writer_.add(1, U'\n');
    writer_.add(fence, U'`');
  }

  void write_table(const Passage& table) {
    const bool has_spans = std::ranges::any_of(table.block->cells, [](const Cell& cell) {
      return cell.row_span > 1 || cell.column_span > 1;
    });
    has_spans ? write_html_table(table) : write_pipe_table(table);
  }

  void write_pipe_table(const Passage& table) {
    const std::vector<Cell>& cells = table.block->cells;
    const auto columns = static_cast<std::size_t>(std::ranges::count(cells, 0, &Cell::row));
    const auto add_row_of = [&](std::u32string_view cell) {
      writer_.add(1, U'|');
      for (std::size_t column = 0; column < columns; ++column) writer_.add(cell);
    };
    // A table must have a head, so one without gets an empty one. A first column may be a head too.
    const bool has_head = std::ranges::any_of(cells, [&](const Cell& cell) {
      return cell.head && cell.row == 0 && (cell.column > 0 || columns == 1);
    });
    if (!has_head) add_row_of(U" |");
    for (std::size_t at = 0; at <= cells.size(); ++at) {
      if (at == (has_head ? columns : 0)) {
        writer_.add(1, U'\n');
        add_row_of(U" --- |");
      }
      if (at == cells.size()) break;
      if (cells[at].column == 0) writer_.add(at == 0 && has_head ? U"|" : U"\n|");
      writer_.add(1, U' ');
      inlines_.write({flow_.in(table.cells[at]), Setting::pipe_cell});
      writer_.add(table.cells[at].empty() ? U"|" : U" |");
    }
  }

  void write_html_table(const Passage& table) {
    const auto add_span = [&](std::u32string_view name, int span) {
      if (span <= 1) return;
      const std::string digits = std::to_string(span);
      writer_.add(std::u32string(name).append(digits.begin(), digits.end()).append(U"\""));
    };
    writer_.add(U"<table>\n<tr>");
    int row = 0;
    for (std::size_t at = 0; at < table.cells.size(); ++at) {
      const Cell& cell = table.block->cells[at];
      for (; row < cell.row; ++row) writer_.add(U"</tr>\n<tr>");
      writer_.add(cell.head ? U"<th" : U"<td");
      add_span(U" rowspan=\"", cell.row_span);
      add_span(U" colspan=\"", cell.column_span);
      writer_.add(1, U'>');
      inlines_.write({flow_.in(table.cells[at]), Setting::html_cell});
      writer_.add(cell.head ? U"</th>" : U"</td>");
    }
    writer_.add(U"</tr>\n</table>");
  }

  const Flow& flow_;
  TextWriter& writer_;
  InlineWriter inlines_;
  std::vector<OpenList> lists_;  // The outermost first.
  std::size_t begin_ = 0;        // Of the block that is being written.
};

}  // namespace

void write_markdown(const Flow& flow, const Context& context, TextWriter& writer) {
  if (context.needs_ocr) writer.add(ocr_notice);
  MarkdownWriter(flow, context.links, writer).write();
}

}  // namespace spool::worker::layout
