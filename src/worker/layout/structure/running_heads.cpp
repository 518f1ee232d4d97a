#include <algorithm>
#include <cmath>
#include <cstddef>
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
  float clearance = 0;  ///< In ems, to whatever lies further in.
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
    return word.text.back() != U'.' && is_page_number(word.text);
  };
  const auto is_divider = [](const RowWord& word) {
    return word.text.size() == 1 &&
           std::u32string_view(U"|•·│｜").find(word.text[0]) != std::u32string_view::npos;
  };
  if (is_number(words[0]) && (line.first_gap > wide_gap || is_divider(words[1]))) return true;
  if (is_number(words.back()) &&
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

bool has_page_number(const MarginRow& row, const PageDraft& page, bool at_top) {
  constexpr float largest_number = 1.35F;  // Of the body's size. That of a chapter is larger.
  const bool is_far_out = row.far < usual_margin * page.paper.height();
  return std::ranges::any_of(row.lines, [&](const Depths& each) {
    const TextLine& line = *each.line;
    if (is_page_number(line.text)) {
      return (!at_top || line.type.size < largest_number * page.body.size) &&
             (is_far_out || row.lines.size() == 1 || row.clearance > wide_clearance);
    }
    const bool is_small_head =
        !at_top && line.type.capitals && line.type.size < page.body.size &&
        (is_page_number(line.line->words[0].text) || is_page_number(line.line->words.back().text));
    return line.type.size < large_type * page.body.size &&
           (is_far_out || row.clearance > wide_clearance) &&
           (is_small_head || has_page_number_at_an_end(line));
  });
}

// Letters from one template repeat their first lines too.
bool is_clear_of_text(const TextLine& line, const MarginRow& row, const PageDraft& page,
                      bool is_outermost) {
  constexpr float narrow_margin = 0.09F;  // Of the page's height: an inch, where text may start.
  return !set_alike(line.type, page.body) || row.far < narrow_margin * page.paper.height() ||
         (is_outermost && row.clearance > wide_clearance);
}

// A head that changes with each section shows no more than this. At the foot, so would a footnote.
bool stands_apart(const TextLine& line, const MarginRow& row, const PageDraft& page, bool at_top) {
  return at_top && row.clearance > wide_clearance && row.far < usual_margin * page.paper.height() &&
         (line.type.size < small_type * page.body.size || (line.type.italic && !page.body.italic));
}

MarginLine margin_line(const TextLine& line, const PageDraft& page, bool at_top, bool numbered) {
  // Its baseline is steadier than its box.
  const Box paper = turned_upright(page.shown(page.paper), line.angle);
  const bool large = line.type.size >= large_type * page.body.size ||
                     (line.type.bold && !numbered && line.type.size > small_type * page.body.size);
  return {.at_top = at_top,
          .depth = at_top ? line.baseline - paper.top : paper.bottom - line.baseline,
          .size = line.type.size,
          .key = key_of_text(line.text, large),
          .apart = numbered,
          .large = large};
}

}  // namespace

std::vector<MarginLine> find_running_heads(PageDraft& page, const Profile& profile, int index) {
  std::vector<MarginLine> found;
  if (page.paper.empty()) return found;
  // The text of a slide may reach as far down as its number.
  for (TextLine& line : page.lines) {
    if (line.letters == 0 && is_page_number(line.text) &&
        profile.is_running(margin_line(line, page, false, true), index)) {
      line.kind = BlockKind::footer;
    }
  }
  // The heads stay upright on a page with a turned table, or with vertical writing.
  std::vector<int> angles{page.angle};
  if (page.angle != 0) angles.push_back(0);
  for (const int angle : angles) {
    for (const bool at_top : {true, false}) {
      const std::vector<MarginRow> rows = margin_rows(page, angle, at_top);
      std::size_t running = 0;  // Rows.
      bool has_number = false;
      for (std::size_t at = 0; at < rows.size(); ++at) {
        const MarginRow& row = rows[at];
        // Only the outermost group of rows may hold the page's number.
        const bool numbered =
            !has_number && has_page_number(row, page, at_top) &&
            (at == 0 || (at == 1 && rows[0].clearance < least_clearance) || running == at);
        has_number = has_number || numbered;
        bool is_running = numbered;
        for (const Depths& each : row.lines) {
          if (caption_label_of(each.line->text) > 0) continue;
          found.push_back(margin_line(*each.line, page, at_top, numbered));
          if (at == 0 && stands_apart(*each.line, row, page, at_top)) found.back().apart = true;
          is_running = is_running || (is_clear_of_text(*each.line, row, page, at == 0) &&
                                      profile.is_running(found.back(), index));
        }
        const bool in_order = running == at || rows[at - 1].clearance < least_clearance;
        if (is_running && in_order) running = at + 1;
      }
      for (std::size_t at = 0; at < running; ++at) {
        for (const Depths& each : rows[at].lines) {
          // A title may share its row with a page number or a running head.
          const MarginLine line = margin_line(*each.line, page, at_top, true);
          if (at_top && line.large && each.line->letters > 0 && !profile.is_running(line, index))
            continue;
          each.line->kind = at_top ? BlockKind::header : BlockKind::footer;
        }
      }
    }
  }
  return found;
}

}  // namespace spool::worker::layout
