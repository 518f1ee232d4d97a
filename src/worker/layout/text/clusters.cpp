#include "worker/layout/text/clusters.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cmath>
#include <span>

namespace spool::worker::layout {
namespace {

void share_ligature(const Glyph& glyph, std::span<Cluster> letters) {
  const Box whole = glyph.box();
  const bool level = std::abs(glyph.direction.x) >= std::abs(glyph.direction.y);
  const bool backwards =
      ((level ? glyph.direction.x : glyph.direction.y) < 0) != (glyph.kind == Kind::right_to_left);
  const auto low = level ? &Box::left : &Box::top;
  const auto high = level ? &Box::right : &Box::bottom;
  const auto edge = [&](std::size_t at) {
    return std::lerp(whole.*low, whole.*high,
                     static_cast<float>(at) / static_cast<float>(letters.size()));
  };
  for (std::size_t at = 0; at < letters.size(); ++at) {
    Box& box = letters[backwards ? letters.size() - 1 - at : at].box;
    box.*low = edge(at);
    box.*high = edge(at + 1);
  }
}

}  // namespace

void add_clusters(const FlowWord& word, std::size_t length, std::vector<Cluster>& clusters) {
  const std::u32string_view text = word.source->text;
  utf8proc_int32_t state = 0;
  word.source->for_each_glyph([&](const Glyph& glyph, std::size_t from) {
    const std::size_t before = clusters.size();
    for (std::size_t at = from; at < std::min(from + glyph.text.size(), length); ++at) {
      if (at == 0 ||
          utf8proc_grapheme_break_stateful(static_cast<utf8proc_int32_t>(text[at - 1]),
                                           static_cast<utf8proc_int32_t>(text[at]), &state)) {
        clusters.push_back({&word, text.substr(at, 1), word.first + at, glyph.box()});
      } else {
        Cluster& last = clusters.back();
        last.text = text.substr(last.first - word.first, last.text.size() + 1);
        last.box = united(last.box, glyph.box());
      }
    }
    if (clusters.size() > before + 1) share_ligature(glyph, std::span(clusters).subspan(before));
  });
}

}  // namespace spool::worker::layout
