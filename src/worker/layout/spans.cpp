#include "worker/layout/spans.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <tuple>
#include <utility>

namespace spool::worker::layout {
namespace {

constexpr int angle_steps = 24;

int angle_of(Point direction) {
  if (direction.y == 0 && direction.x > 0) return 0;
  const float turns = std::atan2(direction.y, direction.x) / (2 * std::numbers::pi_v<float>);
  return static_cast<int>(std::lround(turns * angle_steps) + angle_steps) % angle_steps;
}

// In ems.
constexpr float highest_script = 0.55F;   // Off the main baseline. Further off is another line.
constexpr float baseline_jitter = 0.15F;  // Less than this is no script.
constexpr float least_stacking = 0.2F;    // From a superscript down to a subscript.
constexpr float longest_script = 2;       // A subscript steps back this far under a superscript.
constexpr float deepest_overlap = 0.5F;   // Of two glyphs of a word, with kerning and italics.
constexpr float same_place = 0.1F;        // Even the narrowest letters are further apart.
constexpr float least_line_pitch = 0.8F;  // Of the smaller type, beside a much larger one.
// As ratios of two sizes.
constexpr float same_type = 0.15F;    // Fonts that are mixed in a line differ by less.
constexpr float unequal_type = 1.5F;  // The two scripts of one letter differ by less.

// Small type beside a drop cap or under a headline is near its baseline only by the larger measure.
bool begins_smaller_line(const Glyph& anchor, const Glyph& next, std::size_t glyphs_before) {
  if (anchor.size < smallest_drop_cap * next.size) return false;
  const float drop = anchor.offset_of(next.origin).y / next.size;
  // A raised mark may follow a headline, while a drop cap has at most a quotation mark before it.
  return drop > least_line_pitch ||
         (drop < -least_line_pitch && glyphs_before <= 2 && next.kind != Kind::digit);
}

// `gap` is from the end of the span so far.
bool steps_back(const Glyph& previous, const Glyph& next, float gap, float size) {
  const Point step = previous.offset_of(next.origin);
  if (std::abs(step.y) > least_stacking * size) {
    const bool other_type = next.size > unequal_type * previous.size ||
                            (previous.size > unequal_type * next.size && step.y > 0);
    return gap < (other_type ? -deepest_overlap * std::min(previous.size, next.size)
                             : -longest_script * size);
  }
  if (step.x < same_place * size) {
    const bool printed_again = previous.text == next.text && step.x < previous.advance / 2;
    if (printed_again || step.x < -same_place * size) return true;
  }
  return step.x - previous.advance < -deepest_overlap * size;
}

// The end of the span that starts `glyphs`, and the last glyph on its main baseline.
std::pair<std::size_t, const Glyph*> measure_span(std::span<const Glyph> glyphs) {
  const Glyph* anchor = glyphs.data();
  Point end = anchor->end();
  std::size_t count = 1;
  for (; count < glyphs.size(); ++count) {
    const Glyph& previous = glyphs[count - 1];
    const Glyph& next = glyphs[count];
    if (next.annotation != previous.annotation || !run_alike(previous, next)) break;
    const float size = std::max(anchor->size, next.size);
    const float gap = dot(next.origin - end, previous.direction);
    const float shift = std::abs(anchor->offset_of(next.origin).y) / size;
    if (gap > narrowest_gutter * size || shift > highest_script ||
        steps_back(previous, next, gap, size) || begins_smaller_line(*anchor, next, count)) {
      break;
    }
    if (next.size > (1 + same_type) * anchor->size ||
        (shift < baseline_jitter && next.size > (1 - same_type) * anchor->size)) {
      anchor = &next;
    }
    if (dot(next.end() - end, next.direction) > 0) end = next.end();
  }
  return {count, anchor};
}

int lead_of(const Glyph& glyph) {
  return glyph.kind == Kind::right_to_left ? 1 : -int{is_letter(glyph.kind)};
}

auto height_order(const Span* span) { return std::tuple(span->angle, span->baseline, span->rank); }

// The span that an annotation follows: one beside it, by choice on its left, else the nearest
// above.
const Span* label_of(const Span& first, const Span& last, const Spans& by_height) {
  constexpr std::ptrdiff_t reach = 48;  // In spans, up and down. It bounds the time.
  constexpr float height_weight = 4;    // A label is more often far along its line than far above.
  enum Place : std::uint8_t { on_the_left, on_the_right, above, nowhere };
  const auto at = std::ranges::lower_bound(by_height, height_order(&first), {}, height_order);
  const Span* best = nullptr;
  std::pair least{nowhere, 0.0F};
  for (const Span* span : std::span(at - std::min(reach, at - by_height.begin()),
                                    at + std::min(reach, by_height.end() - at))) {
    if (span->angle != first.angle || span->top() > last.bottom()) continue;
    const bool beside = span->bottom() > first.top();
    const float across = std::max({first.left - span->right, span->left - first.left, 0.0F});
    const std::pair distance{
        beside ? (span->left <= first.left ? on_the_left : on_the_right) : above,
        across + height_weight * std::abs(first.baseline - span->baseline)};
    if (distance < least) {
      least = distance;
      best = span;
    }
  }
  return best;
}

std::vector<Row> split_into_rows(const Spans& spans) {
  std::vector<Row> rows;
  const Span* widest = nullptr;  // Of the last row. It is least likely to be a superscript.
  for (const Span* span : spans) {
    if (widest == nullptr || !share_a_row(*widest, *span)) {
      rows.emplace_back();
      widest = span;
    }
    if (span->right - span->left > widest->right - widest->left) widest = span;
    rows.back().push_back(span);
  }
  return rows;
}

}  // namespace

std::vector<Span> make_spans(std::span<const Glyph> glyphs) {
  std::vector<Span> spans;
  std::vector<const Glyph*> anchors;
  // The mean direction at each angle, which straightens a skewed scan.
  std::array<Point, angle_steps> directions{};
  while (!glyphs.empty()) {
    const auto [count, anchor] = measure_span(glyphs);
    const Point direction = glyphs[count / 2].direction;
    const int angle = angle_of(direction);
    Point& sum = directions.at(static_cast<std::size_t>(angle));
    sum = sum + direction * static_cast<float>(count);
    spans.push_back({glyphs.first(count), static_cast<std::uint32_t>(spans.size()), angle});
    anchors.push_back(anchor);
    glyphs = glyphs.subspan(count);
  }
  for (Span& span : spans) {
    const Point sum = directions.at(static_cast<std::size_t>(span.angle));
    const Point direction = sum * (1 / std::sqrt(dot(sum, sum)));
    span.left = span.right = dot(span.glyphs.front().origin, direction);
    for (const Glyph& glyph : span.glyphs) {
      span.right = std::max(span.right, dot(glyph.end(), direction));
      span.right_to_left_lead += lead_of(glyph);
    }
    span.baseline = dot(anchors[span.rank]->origin, downwards(direction));
    span.size = anchors[span.rank]->size;
  }
  return spans;
}

const Span& piece_of(const Span& span, std::span<const Glyph> glyphs, std::deque<Span>& pieces) {
  if (glyphs.size() == span.glyphs.size()) return span;
  Span& piece = pieces.emplace_back(span);
  piece.glyphs = glyphs;
  piece.left = span.left + span.glyphs[0].offset_of(glyphs.front().origin).x;
  piece.right = std::max(piece.left, span.left + span.glyphs[0].offset_of(glyphs.back().end()).x);
  piece.right_to_left_lead = 0;
  for (const Glyph& glyph : glyphs) piece.right_to_left_lead += lead_of(glyph);
  return piece;
}

Spans pointers_to(const std::vector<Span>& spans) {
  Spans all;
  all.reserve(spans.size());
  for (const Span& span : spans) all.push_back(&span);
  return all;
}

bool are_words_apart(const Glyph& glyph, const Glyph& next) {
  return glyph.space_after ||
         dot(next.origin - glyph.end(), glyph.direction) > word_gap * glyph.size;
}

float median_of(std::span<float> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

float median_size(const Spans& spans) {
  std::vector<float> sizes;
  sizes.reserve(spans.size());
  for (const Span* span : spans) sizes.push_back(span->size);
  return median_of(sizes);
}

void rank_annotations_by_place(std::vector<Span>& spans) {
  Spans content;
  for (const Span& span : spans) {
    if (span.glyphs[0].annotation == 0) content.push_back(&span);
  }
  if (content.size() == spans.size()) return;
  std::ranges::sort(content, {}, height_order);

  // The label's rank, and then the place of the annotation among others with that label.
  std::vector<std::tuple<std::int64_t, float, float, Span*>> keys;
  const auto annotation_of = [](const Span& span) { return span.glyphs[0].annotation; };
  for (auto first = spans.begin(); first != spans.end();) {
    const auto end = std::find_if(first, spans.end(), [&](const Span& span) {
      return annotation_of(span) != annotation_of(*first);
    });
    if (annotation_of(*first) == 0) {
      for (; first != end; ++first) {
        keys.emplace_back(first->rank, std::numeric_limits<float>::lowest(), 0, &*first);
      }
      continue;
    }
    const Span* label = label_of(*first, *(end - 1), content);
    const std::int64_t rank = label != nullptr ? std::int64_t{label->rank} : -1;
    const float height =
        (label != nullptr && share_a_row(*label, *first) ? label : &*first)->baseline;
    for (const float left = first->left; first != end; ++first) {
      keys.emplace_back(rank, height, left, &*first);
    }
  }
  std::ranges::sort(keys);
  std::uint32_t rank = 0;
  for (const auto& key : keys) std::get<Span*>(key)->rank = rank++;
}

bool share_a_row(const Span& a, const Span& b) {
  constexpr float half_a_line = 0.6F;  // In ems.
  return a.angle == b.angle &&
         std::abs(a.baseline - b.baseline) < half_a_line * std::min(a.size, b.size);
}

bool steps_to_next_line(const Span& from, const Span& to) {
  const float step = to.baseline - from.baseline;
  // In ems, from lines that are set solid to those that are double-spaced.
  constexpr float closest = 0.7F;
  constexpr float furthest = 2.5F;
  return step > closest * to.size && step < furthest * to.size && to.left <= from.right;
}

void sort_by_rank(Spans& spans) { std::ranges::sort(spans, {}, &Span::rank); }

void sort_by_left(Spans& spans) {
  std::ranges::sort(spans, {}, [](const Span* span) { return std::pair(span->left, span->rank); });
}

std::vector<Row> rows_by_position(Spans spans) {
  std::ranges::sort(spans, {}, height_order);
  std::vector<Row> rows = split_into_rows(spans);
  for (Row& row : rows) sort_by_left(row);
  return rows;
}

std::vector<Row> rows_as_drawn(Spans spans) {
  sort_by_rank(spans);
  return split_into_rows(spans);
}

int right_to_left_lead(const Spans& spans) {
  int lead = 0;
  for (const Span* span : spans) lead += span->right_to_left_lead;
  return lead;
}

}  // namespace spool::worker::layout
