#include "worker/layout/vertical.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <span>

namespace spool::worker::layout {
namespace {

// In ems, from one origin to the next.
constexpr float widest_sidestep = 0.7F;  // Punctuation is set in a corner of its square.
constexpr float least_step = 0.3F;       // Less is the jitter of one horizontal line.
constexpr float longest_step = 1.7F;     // Down a line whose glyphs are spread out.
constexpr float longest_stride = 2;      // Likewise along a horizontal line.
// In ems, within the square of an ideograph.
constexpr float square_ascent = 0.88F;
constexpr float middle_to_baseline = 0.3F;  // Centres the turned glyph's box on its line.
// Digits that are set across a vertical line, such as a year, which may jut out a little.
constexpr std::size_t most_set_across = 4;
constexpr float widest_set_across = 2.1F;  // In ems.

bool is_square(const Glyph& glyph) {
  constexpr char32_t first_hangul_syllable = 0xAC00;
  constexpr char32_t last_halfwidth_form = 0xFFDC;
  return glyph.kind == Kind::wide ||
         (glyph.kind == Kind::caseless && glyph.text[0] >= first_hangul_syllable &&
          glyph.text[0] <= last_halfwidth_form);
}

bool is_stacked_on(const Glyph& upper, const Glyph& lower) {
  const Point offset = upper.offset_of(lower.origin) * (1 / std::max(upper.size, lower.size));
  return offset.y > least_step && offset.y < longest_step && run_alike(upper, lower) &&
         std::abs(offset.x) < std::min(widest_sidestep, offset.y + least_step);
}

bool is_beside(const Glyph& left, const Glyph& right) {
  const Point offset = left.offset_of(right.origin) * (1 / left.size);
  return run_alike(left, right) && std::abs(offset.y) < least_step && offset.x > 0 &&
         offset.x < longest_stride;
}

// Makes one glyph of the few digits or letters that share a square of a vertical line.
void fuse_runs_set_across(std::vector<Glyph>& glyphs) {
  bool fused = false;
  for (std::size_t first = 0, last = 0; first < glyphs.size(); first = last) {
    for (last = first + 1; last < glyphs.size() && is_beside(glyphs[last - 1], glyphs[last]);) {
      ++last;
    }
    const std::span run = std::span(glyphs).subspan(first, last - first);
    if (run.size() < 2 || run.size() > most_set_across || std::ranges::any_of(run, is_square)) {
      continue;
    }
    const auto squares_at = [&](std::size_t at) {
      return at + 1 < glyphs.size() && is_square(glyphs[at]) && is_square(glyphs[at + 1]) &&
             is_stacked_on(glyphs[at], glyphs[at + 1]);
    };
    const bool under =
        first > 0 && is_square(glyphs[first - 1]) && is_stacked_on(glyphs[first - 1], run.front());
    const bool over =
        last < glyphs.size() && is_square(glyphs[last]) && is_stacked_on(run.front(), glyphs[last]);
    if (!(under && over) && !(under && first > 1 && squares_at(first - 2)) &&
        !(over && squares_at(last))) {
      continue;
    }
    Glyph whole = run.front();
    whole.size = glyphs[under ? first - 1 : last].size;
    whole.advance = whole.offset_of(run.back().end()).x;
    if (whole.advance > widest_set_across * whole.size) continue;
    whole.text.clear();
    for (Glyph& part : run) {
      whole.text += part.text;
      whole.ink = united(whole.ink, part.ink);
      part.text.clear();
    }
    whole.kind = Kind::wide;
    run.back() = std::move(whole);
    fused = true;
  }
  if (fused) erase_cleared(glyphs);
}

float baseline_of(const Glyph& glyph) { return dot(glyph.origin, downwards(glyph.direction)); }

// Those of the horizontal lines, sorted.
std::vector<float> baselines_of_rows(const std::vector<Glyph>& glyphs) {
  std::vector<float> baselines;
  for (std::size_t at = 1; at < glyphs.size(); ++at) {
    const float baseline = baseline_of(glyphs[at]);
    if ((baselines.empty() || baselines.back() != baseline) &&
        is_beside(glyphs[at - 1], glyphs[at])) {
      baselines.push_back(baseline);
    }
  }
  std::ranges::sort(baselines);
  return baselines;
}

// A table that is drawn by columns may have one ideograph in each cell.
bool is_column_of_cells(std::span<const Glyph> stack, const std::vector<float>& baselines) {
  // In ems.
  constexpr float least_row_pitch = 1.15F;  // Vertical lines are set solid, or nearly.
  constexpr float same_baseline = 0.05F;
  const float size = stack.front().size;
  const float pitch =
      stack.front().offset_of(stack.back().origin).y / static_cast<float>(stack.size() - 1);
  return pitch > least_row_pitch * size && std::ranges::all_of(stack, [&](const Glyph& glyph) {
           const auto row =
               std::ranges::lower_bound(baselines, baseline_of(glyph) - same_baseline * size);
           return row != baselines.end() && *row < baseline_of(glyph) + same_baseline * size;
         });
}

}  // namespace

void turn_vertical_writing(std::vector<Glyph>& glyphs) {
  fuse_runs_set_across(glyphs);
  const std::vector<float> baselines = baselines_of_rows(glyphs);
  for (std::size_t first = 0, last = 0; first < glyphs.size(); first = last) {
    for (last = first + 1; last < glyphs.size() && is_stacked_on(glyphs[last - 1], glyphs[last]);) {
      ++last;
    }
    // The ends of the stack may belong to horizontal lines.
    std::size_t from = first;
    std::size_t to = last;
    if (to - from < 2) continue;
    if (from > 0 && is_beside(glyphs[from - 1], glyphs[from])) ++from;
    if (to < glyphs.size() && is_beside(glyphs[to - 1], glyphs[to])) --to;
    const std::span stack = std::span(glyphs).subspan(from, to - from);
    if (stack.size() < 2 || 2 * std::ranges::count_if(stack, is_square) < std::ssize(stack) ||
        is_column_of_cells(stack, baselines)) {
      continue;
    }
    const Glyph top = stack.front();
    const Point down = downwards(top.direction);
    for (Glyph& glyph : stack) {
      glyph.origin = top.origin +
                     top.direction * (top.advance / 2 - middle_to_baseline * top.size) +
                     down * (top.offset_of(glyph.origin).y - square_ascent * glyph.size);
      glyph.direction = down;
      glyph.advance = glyph.size;
    }
  }
}

}  // namespace spool::worker::layout
