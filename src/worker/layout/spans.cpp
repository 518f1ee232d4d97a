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
  const float turns = std::atan2(direction.y, direction.x) / (2 * std::numbers::pi_v<float>);
  return static_cast<int>(std::lround(turns * angle_steps) + angle_steps) % angle_steps;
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
    const float drop = anchor->offset_of(next.origin).y / size;
    const bool drop_cap = count == 1 && anchor->kind == Kind::upper &&
                          anchor->size > 1.8F * next.size && drop < 0 && drop > -0.9F;
    // A subscript may step back under a superscript.
    const bool stacked = std::abs(previous.offset_of(next.origin).y) > 0.2F * size;
    if (gap > narrowest_gutter * (drop_cap ? next.size : size) ||
        gap < (stacked ? -2 : -0.5F) * size || (std::abs(drop) > 0.55F && !drop_cap) ||
        (!stacked && previous.offset_of(next.origin).x < -0.1F * size)) {
      break;
    }
    if (drop_cap || next.size > 1.15F * anchor->size ||
        (std::abs(drop) < 0.15F && next.size > 0.85F * anchor->size)) {
      anchor = &next;
    }
    if (dot(next.end() - end, next.direction) > 0) end = next.end();
  }
  return {count, anchor};
}

// Shadows and imitated bold print a text twice, and so does a field over its flattened value.
void remove_repeats(std::vector<Span>& spans) {
  std::vector<std::tuple<std::size_t, float, float, Span*>> sorted;
  for (Span& span : spans) {
    std::size_t hash = 0;
    for (const Glyph& glyph : span.glyphs) hash = hash * 1'000'003 + glyph.text[0];
    sorted.emplace_back(hash, span.left, span.baseline, &span);
  }
  std::ranges::sort(sorted);
  constexpr std::size_t reach = 8;
  for (std::size_t at = 1; at < sorted.size(); ++at) {
    for (std::size_t before = at - std::min(at, reach); before < at; ++before) {
      if (std::get<0>(sorted[before]) != std::get<0>(sorted[at])) continue;
      Span& a = *std::get<Span*>(sorted[before]);
      Span& b = *std::get<Span*>(sorted[at]);
      const float near = (a.glyphs.size() > 1 ? 0.3F : 0.1F) * a.size;
      if (a.angle == b.angle && b.left - a.left < near && std::abs(a.right - b.right) < near &&
          std::abs(a.baseline - b.baseline) < near &&
          std::ranges::equal(a.glyphs, b.glyphs, {}, &Glyph::text, &Glyph::text)) {
        (a.rank < b.rank ? b : a).glyphs = {};
      }
    }
  }
  std::erase_if(spans, [](const Span& span) { return span.glyphs.empty(); });
}

auto height_order(const Span* span) { return std::tuple(span->angle, span->baseline, span->rank); }

// The span that an annotation follows: one beside it, by choice on its left, else the nearest
// above.
const Span* label_of(const Span& first, const Span& last, const Spans& by_height) {
  constexpr std::ptrdiff_t reach = 48;
  const auto at = std::ranges::lower_bound(by_height, height_order(&first), {}, height_order);
  const Span* best = nullptr;
  std::pair least{3, 0.0F};
  for (const Span* span : std::span(at - std::min(reach, at - by_height.begin()),
                                    at + std::min(reach, by_height.end() - at))) {
    if (span->angle != first.angle || span->top() > last.bottom()) continue;
    const bool beside = span->bottom() > first.top();
    const float across = std::max({first.left - span->right, span->left - first.left, 0.0F});
    const std::pair distance{beside ? (span->left <= first.left ? 0 : 1) : 2,
                             across + 4 * std::abs(first.baseline - span->baseline)};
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
    }
    span.baseline = dot(anchors[span.rank]->origin, downwards(direction));
    span.size = anchors[span.rank]->size;
  }
  remove_repeats(spans);
  return spans;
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
  return a.angle == b.angle && std::abs(a.baseline - b.baseline) < 0.6F * std::min(a.size, b.size);
}

bool steps_to_next_line(const Span& from, const Span& to) {
  const float step = to.baseline - from.baseline;
  return step > 0.7F * to.size && step < 2.5F * to.size && to.left <= from.right;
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
  for (const Span* span : spans) {
    for (const Glyph& glyph : span->glyphs) {
      if (is_letter(glyph.kind)) lead += glyph.kind == Kind::right_to_left ? 1 : -1;
    }
  }
  return lead;
}

}  // namespace spool::worker::layout
