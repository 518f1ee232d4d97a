#include "worker/text/overprints.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "worker/layout/repeats.hpp"

namespace spool::worker {
namespace {

// Finds a glyph by its first character and its place.
class GlyphIndex {
 public:
  void add(PageGlyph& each) {
    const layout::Glyph& glyph = each.glyph;
    glyphs_.emplace(key_of(glyph, glyph.origin), &each);
  }

  /// An equal glyph that lies at most `along` from this one on the baseline, or null.
  PageGlyph* twin_of(const layout::Glyph& glyph, float along) const {
    constexpr int most_tries = 16;  // More equal glyphs in one place are no writing.
    const float reach = layout::furthest_shadow * glyph.size;
    for (const float down : {-reach, reach}) {
      auto at = glyphs_.lower_bound(key_of(glyph, glyph.origin + layout::Point{-reach, down}));
      const Key last = key_of(glyph, glyph.origin + layout::Point{reach, down});
      for (int tries = 0; tries < most_tries && at != glyphs_.end() && at->first <= last;
           ++tries, ++at) {
        const layout::Glyph& other = at->second->glyph;
        const layout::Point offset = glyph.offset_of(other.origin);
        if (other.text == glyph.text && run_alike(glyph, other) && std::abs(offset.x) <= along &&
            std::abs(offset.y) <= reach) {
          return at->second;
        }
      }
    }
    return nullptr;
  }

 private:
  using Key = std::tuple<char32_t, float, float, float>;

  // The page is cut into rows that are 1 to 2 ems high.
  static Key key_of(const layout::Glyph& glyph, layout::Point place) {
    const float row = std::exp2(std::ceil(std::log2(glyph.size)));
    return {glyph.text[0], row, std::floor(place.y / row), place.x};
  }

  std::multimap<Key, PageGlyph*> glyphs_;
};

// A copy in another colour is a shadow, and one in the very same place adds nothing.
bool thickens(const layout::Glyph& copy, const layout::Glyph& glyph) {
  constexpr float least_shift = 0.005F;  // In ems.
  const layout::Point shift = copy.origin - glyph.origin;
  return copy.colour == glyph.colour && std::hypot(shift.x, shift.y) > least_shift * glyph.size;
}

}  // namespace

void drop_overprints(std::vector<PageGlyph>& glyphs) {
  if (std::ranges::none_of(glyphs, &PageGlyph::overlaps)) return;
  GlyphIndex kept;
  for (PageGlyph& each : glyphs) {
    if (!each.overlaps) kept.add(each);
  }
  const auto ends_its_object = [&](const PageGlyph* each) {
    return each == &glyphs.back() || each[1].object != each->object;
  };
  // From here on, `overlaps` marks the glyphs that go.
  for_each_object(glyphs, [&](std::span<PageGlyph> run) {
    if (!run[0].overlaps) return;
    // A narrow letter's neighbour is no shadow of it.
    const float along =
        std::ranges::max(run, {}, [](const PageGlyph& each) { return each.glyph.advance; })
            .glyph.advance *
        0.6F;
    std::size_t repeated = 0;
    const PageGlyph* last_twin = nullptr;
    std::vector<PageGlyph*> thickened;
    for (; repeated < run.size(); ++repeated) {
      if (run[repeated].glyph.text == U" ") continue;
      PageGlyph* twin = kept.twin_of(run[repeated].glyph, along);
      if (twin == nullptr) break;
      last_twin = twin;
      if (thickens(run[repeated].glyph, twin->glyph)) thickened.push_back(twin);
    }
    if (repeated < run.size() && (last_twin == nullptr || !ends_its_object(last_twin)))
      repeated = 0;
    if (repeated == run.size()) {
      for (PageGlyph* twin : thickened) {
        twin->glyph.font = twin->font->face(true, twin->glyph.font->italic);
      }
    }
    for (PageGlyph& each : run.subspan(repeated)) {
      each.overlaps = false;
      kept.add(each);
    }
  });
  std::erase_if(glyphs, [](const PageGlyph& each) { return each.overlaps; });
}

}  // namespace spool::worker
