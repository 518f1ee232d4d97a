#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

#include "worker/layout/structure/segments.hpp"

namespace spool::worker::layout {
namespace {

// Of the page's height. LaTeX's margins on a larger paper are the deepest.
constexpr float deepest_margin = 0.2F;
constexpr float usual_margin = 0.125F;
constexpr std::size_t most_margin_rows = 4;
constexpr std::size_t most_margin_lines = 16;
constexpr float least_clearance = 0.5F;  // In ems, between a margin's line and the text.

// In ems. The last row of a list or an invoice may end in a number too, but lies closer than this.
constexpr float wide_clearance = 1.2F;

// A line, or a table, by its distances from one edge.
struct Depths {
  float near = 0;
  float far = 0;
  TextLine* line = nullptr;
};

struct MarginRow {
  std::vector<Depths> lines{};
  float far = 0;
  float clearance = 0;              ///< In ems, to whatever lies further in.
  const TextLine* inner = nullptr;  ///< That, if it is a line.
};

// The outermost first. The last is clear of the page's text.
std::vector<MarginRow> margin_rows(PageDraft& page, int angle, bool at_top) {
  const Box paper = turned_upright(page.shown(page.paper), angle);
  std::vector<Depths> all;
  const auto add = [&](const Box& upright, TextLine* line) {
    const Box box = turned_upright(page.shown(upright), angle);
    all.push_back(at_top ? Depths{box.top - paper.top, box.bottom - paper.top, line}
                         : Depths{paper.bottom - box.bottom, paper.bottom - box.top, line});
  };
  for (TextLine& line : page.lines) {
    if (line.angle == angle && !line.in_annotation) add(line.box, &line);
    if (line.angle != angle && line.angle == page.angle) add(line.box, nullptr);
  }
  for (const auto& [place, block] : page.settled) {
    if (block.kind != BlockKind::figure) add(block.box, nullptr);
  }
  std::ranges::stable_sort(all, {}, &Depths::near);
  std::vector<MarginRow> rows;
  for (std::size_t at = 0; at < all.size() && rows.size() < most_margin_rows;) {
    MarginRow row{.far = all[at].far};
    const float middle = (all[at].near + all[at].far) / 2;
    float size = std::numeric_limits<float>::max();
    for (; at < all.size() && (row.lines.empty() || all[at].near < middle); ++at) {
      row.lines.push_back(all[at]);
      row.far = std::max(row.far, all[at].far);
      size = all[at].line == nullptr ? 0 : std::min(size, all[at].line->type.size);
    }
    if (size == 0 || at > most_margin_lines || row.far > deepest_margin * paper.height()) break;
    row.clearance = ((at < all.size() ? all[at].near : paper.height()) - row.far) / size;
    row.inner = at < all.size() ? all[at].line : nullptr;
    rows.push_back(std::move(row));
  }
  while (!rows.empty() && rows.back().clearance < least_clearance) rows.pop_back();
  return rows;
}

// Such as "12 | Methods", or "Methods   12". A numbered heading and a footnote have a narrow gap.
bool has_page_number_at_an_end(const TextLine& line) {
  constexpr float wide_gap = 1.6F;  // In ems.
  constexpr float clear_gap = 0.7F;
  const std::vector<RowWord>& words = line.line->words;
  if (words.size() < 2 || line.starts_raised || has_dot_leader(line.text)) return false;
  const auto is_number = [](const RowWord& word) {
    return word.text.back() != U'.' && (is_page_number(word.text) || is_page_of_chapter(word.text));
  };
  const auto is_divider = [](const RowWord& word) {
    return word.text.size() == 1 &&
           std::u32string_view(U"|•·│｜").find(word.text[0]) != std::u32string_view::npos;
  };
  if (is_number(words[0]) && (line.first_gap > wide_gap || is_divider(words[1]))) return true;
  if (is_number(words.back()) && !asks_for_value(words[words.size() - 2].text) &&
      (line.last_gap > clear_gap || is_divider(words[words.size() - 2]))) {
    return true;
  }
  // "Page 3" and "Page 3 of 5".
  for (const std::size_t count : {2U, 4U}) {
    if (words.size() <= count) break;
    std::u32string start;
    std::u32string end;
    for (std::size_t at = 0; at < count; ++at) {
      start.append(words[at].text).append(U" ");
      end.append(words[words.size() - count + at].text).append(U" ");
    }
    const auto is_named = [](const std::u32string& text) {
      return kind_of(text[0]) == Kind::upper && text.size() > std::size(U"p. 100") - 1 &&
             is_page_number(text);
    };
    if (is_named(start) || is_named(end)) return true;
  }
  return false;
}

// The numbers along the axis of a chart.
bool is_scale(const Depths& each) {
  const TextLine& line = *each.line;
  return line.line->words.size() > 1 && !is_page_number(line.text) &&
         line.text.find_first_not_of(U"0123456789.,% ") == std::u32string::npos;
}

// Letters from one template repeat their first lines too.
bool is_clear_of_text(const TextLine& line, const MarginRow& row, const PageDraft& page,
                      bool is_outermost) {
  constexpr float narrow_margin = 0.09F;  // Of the page's height: an inch, where text may start.
  if (!set_alike(line.type, page.body)) return true;
  const bool adjoins_prose = row.inner != nullptr && row.inner->block == line.block &&
                             row.inner->is_prose && row.clearance < least_clearance;
  return (!adjoins_prose && row.far < narrow_margin * page.paper.height()) ||
         (is_outermost && row.clearance > wide_clearance);
}

// The top or the bottom of a page.
class Margin {
 public:
  Margin(PageDraft& page, const Profile& profile, int index, bool at_top)
      : page_(page), profile_(profile), index_(index), at_top_(at_top) {}

  // The text of a slide may reach as far down as its number, and a short page may lift it.
  void mark_stray_numbers() const {
    const auto lowest = std::ranges::max_element(
        page_.lines, {}, [](const TextLine& line) { return line.box.bottom; });
    for (TextLine& line : page_.lines) {
      if (line.letters > 0 || !is_page_number(line.text)) continue;
      const MarginLine number = margin_line(line, true);
      const auto lies_above = [&](const auto& each) {
        return each.second.box.bottom < line.box.top;
      };
      if (profile_.is_running(number) || (&line == &*lowest && profile_.counts_pages(number) &&
                                          std::ranges::all_of(page_.settled, lies_above))) {
        line.kind = BlockKind::footer;
      }
    }
  }

  // Adds all its lines to `found`, running or not.
  void mark_rows(int angle, std::vector<MarginLine>& found) const {
    const std::vector<MarginRow> rows = margin_rows(page_, angle, at_top_);
    std::size_t running = 0;  // Rows.
    bool has_number = false;
    bool has_field = false;
    for (std::size_t at = 0; at < rows.size(); ++at) {
      const MarginRow& row = rows[at];
      if (std::ranges::any_of(row.lines, is_scale)) break;
      // Only the outermost group of rows may hold the page's number.
      const bool numbered =
          !has_number && has_page_number(row) &&
          (at == 0 || (at == 1 && rows[0].clearance < least_clearance) || running == at);
      has_number = has_number || numbered;
      bool is_known = false;
      for (const Depths& each : row.lines) {
        if (caption_label_of(each.line->text) > 0) continue;
        MarginLine& line = found.emplace_back(margin_line(*each.line, numbered));
        line.set_off = row.clearance > wide_clearance && !ends_with_colon(each.line->text);
        has_field = has_field || (!numbered && profile_.is_field(line));
        is_known = is_known ||
                   (is_clear_of_text(*each.line, row, page_, at == 0) && profile_.is_running(line));
      }
      const bool in_order = running == at || rows[at - 1].clearance < least_clearance;
      if ((numbered || (is_known && !has_field)) && in_order) running = at + 1;
    }
    for (std::size_t at = 0; at < running; ++at) {
      for (const Depths& each : rows[at].lines) {
        // A title may share its row with a page number or a running head.
        const MarginLine line = margin_line(*each.line, true);
        if (at_top_ && line.large && each.line->letters > 0 && !profile_.is_running(line)) continue;
        each.line->kind = at_top_ ? BlockKind::header : BlockKind::footer;
      }
    }
  }

 private:
  bool is_far_out(const MarginRow& row) const {
    return row.far < usual_margin * page_.paper.height();
  }

  // It has a line to itself.
  bool is_lone_page_number(const TextLine& line, const MarginRow& row) const {
    constexpr float largest_number = 1.35F;  // Of the body's size. That of a chapter is larger.
    constexpr std::size_t most_digits = 3;   // More are a year or an amount.
    if (at_top_ && line.type.size >= largest_number * page_.body.size) return false;
    const auto asks = [](const Depths& each) { return asks_for_value(each.line->text); };
    if (line.letters == 0 && std::ranges::any_of(row.lines, asks)) return false;
    if (profile_.counts_pages(margin_line(line, true))) return true;
    if (line.letters > 0)
      return is_far_out(row) || row.lines.size() == 1 || row.clearance > wide_clearance;
    constexpr float next_line = 2;  // In ems. A value lies closer than this to its label.
    const bool is_value = !at_top_ && row.inner != nullptr && row.clearance < next_line &&
                          overlap_across(row.inner->box, line.box) &&
                          asks_for_value(row.inner->text);
    const bool is_centred = row.lines.size() == 1 &&
                            std::abs(line.box.centre().x - page_.paper.centre().x) < line.type.size;
    return !is_value &&
           (is_far_out(row) || is_centred ||
            (row.clearance > wide_clearance && key_of_text(line.text, true).size() <= most_digits));
  }

  // Its number is then that of another page.
  bool is_among_contents(const TextLine& line) const {
    constexpr std::ptrdiff_t least_entries = 4;  // A head and a foot may look like two.
    return is_page_number(line.line->words.back().text) &&
           line.type.size > small_type * page_.body.size &&
           std::ranges::count_if(page_.lines, &TextLine::is_contents_entry) >= least_entries;
  }

  bool has_page_number(const MarginRow& row) const {
    return std::ranges::any_of(row.lines, [&](const Depths& each) {
      const TextLine& line = *each.line;
      if (is_page_number(line.text) || is_page_of_chapter(line.text))
        return is_lone_page_number(line, row);
      const std::vector<RowWord>& words = line.line->words;
      const bool is_small_head =
          !at_top_ && line.type.capitals && line.type.size < page_.body.size && words.size() > 1 &&
          (is_page_number(words[0].text) ||
           (is_page_number(words.back().text) && !asks_for_value(words[words.size() - 2].text)));
      return line.type.size < large_type * page_.body.size && !is_among_contents(line) &&
             ((is_far_out(row) && is_clear_of_text(line, row, page_, true)) ||
              row.clearance > wide_clearance) &&
             (is_small_head || has_page_number_at_an_end(line));
    });
  }

  MarginLine margin_line(const TextLine& line, bool numbered) const {
    const Box paper = turned_upright(page_.shown(page_.paper), line.angle);
    const float body = page_.body.size;
    MarginLine found{
        .page = index_,
        .at_top = at_top_,
        // Its baseline is steadier than its box.
        .depth = at_top_ ? line.baseline - paper.top : paper.bottom - line.baseline,
        .from_side = std::min(line.line->left - paper.left, paper.right - line.line->right),
        .size = line.type.size,
        .key = key_of_text(line.text, false),
        .numbered = numbered,
        .large = line.type.size >= large_type * body ||
                 (line.type.bold && !numbered && line.type.size > small_type * body)};
    // Letters that cannot be read repeat as well.
    found.key.append(static_cast<std::size_t>(std::ranges::count(line.text, U'\uFFFD')), U'?');
    for (const RowWord& word : line.line->words) {
      if (is_page_of_chapter(word.text)) continue;
      for (const std::uint32_t number : numbers_in(word.text)) found.numbers.push_back(number);
    }
    return found;
  }

  PageDraft& page_;
  const Profile& profile_;
  int index_;
  bool at_top_;
};

}  // namespace

std::vector<MarginLine> find_running_heads(PageDraft& page, const Profile& profile, int index) {
  std::vector<MarginLine> found;
  if (page.paper.empty()) return found;
  const Margin top(page, profile, index, true);
  const Margin bottom(page, profile, index, false);
  bottom.mark_stray_numbers();
  // The heads stay upright on a page with a turned table, or with vertical writing.
  std::vector<int> angles{page.angle};
  if (page.angle != 0) angles.push_back(0);
  for (const int angle : angles) {
    top.mark_rows(angle, found);
    bottom.mark_rows(angle, found);
  }
  return found;
}

}  // namespace spool::worker::layout
