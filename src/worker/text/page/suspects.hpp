#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "worker/paint/snapshot.hpp"
#include "worker/text/characters.hpp"

namespace spool::worker {

/// The shares of a glyph's body and of its ink that a cover must take in. It goes mainly by the
/// body, so that a bar that leaves the tips of letters has one answer for all of them.
inline constexpr float least_covered_body = 0.65F;
inline constexpr float least_covered_ink = 0.25F;

/// A glyph that shapes and colours suggest to be hidden.
struct Suspect {
  std::size_t index = 0;
  layout::Box cover{};                  ///< Only what is within it is looked at.
  bool covered = false;                 ///< By later paint. Otherwise it may be lost in its ground.
  std::optional<Colour> ground{};       ///< The colour in which it would be lost.
  const PlacedObject* image = nullptr;  ///< Its cover, if that is an image.
  bool may_be_outlined = false;         ///< Other paint may have the shape of the same letter.
};

/// Whether the page's content draws it, in a layer that is on, and it is no space.
bool can_be_covered(const PageGlyph& each);

/// The box of the glyph's ink, or its body if it has none.
layout::Box ink_or_body_of(const PageGlyph& each);

/// The glyphs that a soft mask, a blend mode, the shape of a clip or block glyphs may blot out.
std::vector<Suspect> find_blotted(const std::vector<PageGlyph>& glyphs, const PageObjects& objects,
                                  const layout::Box& page);

/// In the order of the glyphs. Most pages have none.
std::vector<Suspect> find_suspects(const std::vector<PageGlyph>& glyphs, const PageObjects& objects,
                                   const layout::Box& page);

}  // namespace spool::worker
