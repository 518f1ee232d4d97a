#include "worker/layout/order/watermarks.hpp"

#include <algorithm>
#include <cstddef>
#include <iterator>

namespace spool::worker::layout {
namespace {

// Of the size of the text under it. Smaller type may be a word that OCR has measured wrongly.
constexpr float smallest_watermark = 2.2F;
constexpr std::size_t most_watermarks = 256;  // Of those tried on a page. It bounds the time.

// The whole height of the small line is within that of the large letters, for over an em.
bool lies_across(const Span& large, const Span& line) {
  return line.top() > large.top() && line.baseline < large.baseline &&
         large.size > smallest_watermark * line.size &&
         std::min(large.right, line.right) - std::max(large.left, line.left) > line.size;
}

// Unlike a large brace or the sign of an icon.
bool is_writing(const Glyph& glyph) {
  return is_alphanumeric(glyph.kind) || glyph.text[0] == replacement_character;
}

}  // namespace

Spans take_watermarks(Spans& spans) {
  // Letters that are set wide apart may outnumber the lines, so only longer spans count.
  Spans longer;
  std::ranges::copy_if(spans, std::back_inserter(longer),
                       [](const Span* span) { return span->glyphs.size() > 1; });
  if (longer.empty()) return {};
  const float body = median_size(longer);
  Spans large;
  for (const Span* span : spans) {
    if (span->size > smallest_watermark * body && large.size() < most_watermarks &&
        std::ranges::any_of(span->glyphs, is_writing)) {
      large.push_back(span);
    }
  }
  Spans across;
  for (const Span* span : large) {
    if (std::ranges::any_of(spans, [&](const Span* under) { return lies_across(*span, *under); })) {
      across.push_back(span);
    }
  }
  if (across.empty()) return across;
  // The rest of a watermark's line may lie on bare paper.
  const auto is_watermark = [&](const Span* span) {
    return std::ranges::any_of(across, [&](const Span* mark) {
      return span->size == mark->size && share_a_row(*span, *mark);
    });
  };
  const auto rest = std::stable_partition(spans.begin(), spans.end(), is_watermark);
  Spans taken(spans.begin(), rest);
  spans.erase(spans.begin(), rest);
  return taken;
}

}  // namespace spool::worker::layout
