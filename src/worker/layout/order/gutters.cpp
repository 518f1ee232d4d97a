#include "worker/layout/order/gutters.hpp"

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

namespace spool::worker::layout {
namespace {

constexpr float far_away = std::numeric_limits<float>::max() / 4;

// A gutter that may still grow downwards.
struct OpenGutter {
  Gutter gutter;
  bool text_left = false;
  bool text_right = false;
};

// The white stretches of a band that are at least `width` wide, with both margins.
std::vector<std::pair<float, float>> gaps_in(const Band& band, float width) {
  std::vector<std::pair<float, float>> gaps;
  float edge = -far_away;
  for (const Span* span : band.spans) {
    if (span->left - edge >= width) gaps.emplace_back(edge, span->left);
    edge = std::max(edge, span->right);
  }
  gaps.emplace_back(edge, far_away);
  return gaps;
}

// Keeps the tallest of equal ones, and so few in all that the search takes linear time.
void prune(std::vector<OpenGutter>& open) {
  constexpr std::size_t most = 48;  // More than the columns of the widest tables.
  std::ranges::sort(open, {}, [](const OpenGutter& o) {
    return std::tuple(o.gutter.left, o.gutter.right, o.gutter.first);
  });
  const auto same = [](const OpenGutter& a, const OpenGutter& b) {
    return a.gutter.left == b.gutter.left && a.gutter.right == b.gutter.right;
  };
  open.erase(std::unique(open.begin(), open.end(), same), open.end());
  if (open.size() <= most) return;
  std::ranges::stable_sort(open, {}, [](const OpenGutter& o) {
    return std::pair(o.gutter.first, o.gutter.left - o.gutter.right);
  });
  open.resize(most);
}

}  // namespace

std::size_t band_of(const Span& span, const std::vector<Band>& bands) {
  const auto after = std::ranges::upper_bound(bands, span.top(), {}, &Band::top);
  return static_cast<std::size_t>(after - bands.begin()) - 1;
}

std::vector<Band> find_bands(Spans spans) {
  std::ranges::sort(spans, {}, &Span::top);
  std::vector<Band> strips;
  for (const Span* span : spans) {
    if (strips.empty() || span->top() > strips.back().bottom) {
      strips.push_back({{}, span->top(), span->bottom()});
    }
    strips.back().spans.push_back(span);
    strips.back().bottom = std::max(strips.back().bottom, span->bottom());
  }

  // Where the file twice steps down to a next line across the same white space, two texts run on.
  // Cutting there would tear both, as at a quotation that is set across the gutter.
  sort_by_rank(spans);
  std::vector<int> change(strips.size() + 1);
  for (std::size_t at = 1; at < spans.size(); ++at) {
    const Span& from = *spans[at - 1];
    const Span& to = *spans[at];
    if (!steps_to_next_line(from, to)) continue;
    ++change[band_of(from, strips) + 1];
    --change[band_of(to, strips) + 1];
  }
  std::vector<Band> bands;
  int steps = 0;
  for (std::size_t at = 0; at < strips.size(); ++at) {
    steps += change[at];
    if (steps < 2) {
      bands.push_back(std::move(strips[at]));
    } else {
      Band& band = bands.back();
      band.spans.insert(band.spans.end(), strips[at].spans.begin(), strips[at].spans.end());
      band.bottom = strips[at].bottom;
    }
  }
  for (Band& band : bands) sort_by_left(band.spans);
  return bands;
}

std::vector<Gutter> find_gutters(const std::vector<Band>& bands) {
  Spans all;
  for (const Band& band : bands) all.insert(all.end(), band.spans.begin(), band.spans.end());
  const float width = narrowest_gutter * median_size(all);
  std::vector<Gutter> found;
  const auto close = [&](const OpenGutter& o) {
    if (o.text_left && o.text_right) found.push_back(o.gutter);
  };
  std::vector<OpenGutter> open;
  std::vector<OpenGutter> next;
  for (std::size_t at = 0; at < bands.size(); ++at) {
    const auto gaps = gaps_in(bands[at], width);
    open.push_back({{-far_away, far_away, at, at}});
    next.clear();
    for (const OpenGutter& o : open) {
      bool goes_on = false;
      auto gap =
          std::ranges::upper_bound(gaps, o.gutter.left, {}, &std::pair<float, float>::second);
      for (; gap != gaps.end() && gap->first < o.gutter.right; ++gap) {
        const Gutter narrowed{std::max(o.gutter.left, gap->first),
                              std::min(o.gutter.right, gap->second), o.gutter.first, at + 1};
        if (narrowed.right - narrowed.left < width) continue;
        next.push_back({narrowed, o.text_left || gap->first > -far_away,
                        o.text_right || gap->second < far_away});
        goes_on = true;
      }
      if (!goes_on) close(o);
    }
    prune(next);
    std::swap(open, next);
  }
  for (const OpenGutter& o : open) close(o);
  std::ranges::stable_sort(found, {}, [&](const Gutter& gutter) {
    return std::pair(bands[gutter.first].top - bands[gutter.last - 1].bottom,
                     gutter.left - gutter.right);
  });
  return found;
}

}  // namespace spool::worker::layout
