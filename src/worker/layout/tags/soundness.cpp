#include "worker/layout/tags/soundness.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "worker/layout/page/labels.hpp"

namespace spool::worker::layout {
namespace {

// In ems, from one baseline to the next.
float pitch_of(const Line& upper, const Line& lower) {
  return (lower.main->baseline - upper.main->baseline) / upper.main->size;
}

bool lies_right_under(const Line& upper, const Line& lower, float pitch_limit) {
  constexpr float same_size = 0.05F;  // As a share of it.
  const float pitch = pitch_of(upper, lower);
  return upper.main->angle == lower.main->angle && !share_a_row(*upper.main, *lower.main) &&
         pitch > 0 && pitch < pitch_limit && lower.left < upper.right && upper.left < lower.right &&
         std::abs(upper.main->size - lower.main->size) < same_size * upper.main->size;
}

bool is_full_line(const Line& line) {
  constexpr float narrowest_column = 12;  // In ems.
  return line.right - line.left > narrowest_column * line.main->size;
}

bool breaks_a_sentence(const Line& upper, const Line& lower) {
  constexpr float double_spacing = 2.6F;  // In ems.
  const char32_t last = upper.words.back().text.back();
  const Kind first = kind_of(lower.words.front().text.front());
  // Without case to tell, a line that is shorter than the next has ended by choice.
  constexpr float ragged = 2;  // In ems.
  const bool has_ended =
      ends_sentence(upper.words.back().text) ||
      (first != Kind::lower &&
       upper.right - upper.left + ragged * upper.main->size < lower.right - lower.left);
  return is_full_line(upper) && lies_right_under(upper, lower, double_spacing) && !has_ended &&
         (is_part_of_word(last) || last == U',' || is_hyphen(last)) && is_letter(first) &&
         first != Kind::upper;
}

// Programs that guess at tags take the numbers in a transcript's margin for lines of a paragraph.
bool holds_line_numbers(const std::vector<Line>& lines) {
  const auto is_number = [](const Line& line) {
    const auto is_digit = [](char32_t c) { return kind_of(c) == Kind::digit; };
    return line.words.size() == 1 && std::ranges::all_of(line.words[0].text, is_digit);
  };
  const auto are_numbers = [&](const Line& one, const Line& next) {
    return is_number(one) && is_number(next);
  };
  const auto turns_back = [&](const Line& one, const Line& next) {
    return pitch_of(one, next) < 0 && is_number(one) != is_number(next);
  };
  return std::ranges::adjacent_find(lines, are_numbers) != lines.end() &&
         std::ranges::adjacent_find(lines, turns_back) != lines.end();
}

// From side to side, of the lines at one end of a portion that lie under each other.
struct Reach {
  float left = 0;
  float right = 0;
};
Reach reach_of_column(auto line, auto end) {
  Reach reach{line->left, line->right};
  for (; line != end && line->left < reach.right && line->right > reach.left; ++line) {
    reach = {std::min(reach.left, line->left), std::max(reach.right, line->right)};
  }
  return reach;
}

bool goes_back_up(const Block& before, const Block& after) {
  constexpr float least_overlap = 0.5F;  // Of the narrower one's width.
  const Span& from = *before.lines.back().main;
  const Span& to = *after.lines.front().main;
  if (from.angle != to.angle || after.lines.back().main->bottom() > from.top() ||
      to.bottom() > from.top()) {
    return false;
  }
  const Reach one = reach_of_column(before.lines.rbegin(), before.lines.rend());
  const Reach other = reach_of_column(after.lines.begin(), after.lines.end());
  return std::min(one.right, other.right) - std::max(one.left, other.left) >
         least_overlap * std::min(one.right - one.left, other.right - other.left);
}

// Whether a step up the page, from one column to another, ends above what has been read there.
bool returns_to_column(std::span<const Block* const> read, const Block& next) {
  constexpr std::size_t most_tried = 32;  // It bounds the time.
  const Line& start = next.lines.front();
  if (start.main->baseline >= read.back()->lines.back().main->top()) return false;
  return std::ranges::any_of(read.last(std::min(most_tried, read.size())), [&](const Block* block) {
    const Line& end = block->lines.back();
    return is_full_line(start) && is_full_line(block->lines.front()) &&
           std::abs(end.left - start.left) < start.main->size &&
           block->lines.front().right < start.right + (start.right - start.left) / 2 &&
           goes_back_up(*block, next);
  });
}

// Drawing programs tag each shape and box of text as a figure, in the order of drawing.
bool is_a_drawing(std::span<const Portion* const> portions) {
  std::ptrdiff_t lead = 0;  // In lines.
  for (const Portion* portion : portions) {
    const bool untagged = portion->loose && portion->placing == Portion::Placing::geometry;
    const std::ptrdiff_t lines = std::ranges::count_if(portion->block.lines, is_full_line);
    lead += untagged || portion->block.kind == BlockKind::figure ? lines : -lines;
  }
  return lead > 0;
}

}  // namespace

bool is_order_sound(std::span<const Portion* const> portions) {
  if (is_a_drawing(portions)) return false;
  std::vector<const Block*> read;
  const Line* highest = nullptr;
  for (const Portion* portion : portions) {
    const Block& block = portion->block;
    if (portion->placing != Portion::Placing::flow || block.lines.empty()) continue;
    if (!read.empty() && (goes_back_up(*read.back(), block) || returns_to_column(read, block)))
      return false;
    const Line& first = block.lines.front();
    if (highest == nullptr || (first.main->angle == highest->main->angle &&
                               first.main->bottom() < highest->main->top())) {
      // A slide's title is tagged in the order of drawing, which may be last.
      if (highest != nullptr && block.kind == BlockKind::heading && block.level == 1) return false;
      highest = &first;
    }
    read.push_back(&block);
  }
  return true;
}

bool mistakes_paragraphs(std::span<const Portion* const> portions) {
  constexpr int lines_for_a_break = 6;  // At most. Among short entries one may seem to run on.
  int broken = 0;
  int whole = 0;
  int single = 0;
  const Block* previous = nullptr;
  for (const Portion* portion : portions) {
    const Block& block = portion->block;
    if (block.kind != BlockKind::paragraph || block.lines.empty() || !portion->tabular ||
        portion->placing != Portion::Placing::flow) {
      continue;
    }
    if (holds_line_numbers(block.lines)) return true;
    ++(block.lines.size() > 1 ? whole : single);
    broken +=
        int{previous != nullptr && breaks_a_sentence(previous->lines.back(), block.lines.front())};
    previous = &block;
  }
  return broken > std::max(whole, 1) && lines_for_a_break * broken >= single;
}

bool is_too_coarse(const Portion& portion) {
  constexpr float heading_size = 1.25F;               // Of the next line's.
  constexpr float empty_line = 1.6F;                  // Of the pitch beside it.
  constexpr std::ptrdiff_t most_lines_in_figure = 5;  // Full ones. More are prose.
  const std::vector<Line>& lines = portion.block.lines;
  if (portion.block.kind == BlockKind::figure) {
    return std::ranges::count_if(lines, [](const Line& line) {
             return line.row.size() == 1 && is_full_line(line);
           }) > most_lines_in_figure;
  }
  if (portion.block.kind != BlockKind::paragraph) return false;
  int breaks = 0;
  for (std::size_t at = 1; at + 1 < lines.size(); ++at) {
    const auto [less, more] =
        std::minmax({pitch_of(lines[at - 1], lines[at]), pitch_of(lines[at], lines[at + 1])});
    breaks += int{(less > 1 && more > empty_line * less) ||
                  lines[at - 1].main->size > heading_size * lines[at].main->size};
  }
  return breaks > 1;
}

bool goes_on_in(const Portion& first, const Portion& next) {
  // In ems.
  constexpr float heading_pitch = 1.35F;
  constexpr float code_pitch = 4;  // With an empty line or two between.
  const Block& one = first.block;
  const Block& other = next.block;
  if (one.kind != other.kind || one.level != other.level || first.placing != next.placing ||
      one.lines.empty() || other.lines.empty()) {
    return false;
  }
  const Line& end = one.lines.back();
  const Line& start = other.lines.front();
  if (one.kind == BlockKind::code)
    return pitch_of(end, start) > 0 && pitch_of(end, start) < code_pitch;
  if (one.kind == BlockKind::heading) {
    return lies_right_under(end, start, heading_pitch) &&
           kind_of(start.words.front().text.front()) != Kind::digit;
  }
  return one.kind == BlockKind::paragraph && one.lines.size() == 1 && other.lines.size() == 1 &&
         share_a_row(*end.main, *start.main) && !(is_full_line(end) && is_full_line(start));
}

}  // namespace spool::worker::layout
