#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace spool::worker::images {

/// What becomes of one side of an image.
struct Stretch {
  int source = 0;  ///< Its length.
  int target = 0;  ///< Negative if it is mirrored.
  int from = 0;    ///< The part of the target that is wanted.
  int to = 0;
  bool smooth = false;  ///< Whether enlarging blends pixels, or repeats them.
  bool operator==(const Stretch&) const = default;
};

/// Which source pixels make each wanted pixel, with PDFium's weights. Wanted pixels are in the
/// source's order, so on a mirrored axis they run backwards.
struct Axis {
  static constexpr std::uint32_t whole = 1U << 16U;

  std::size_t size() const noexcept { return firsts.size(); }

  /// Each is made of this many pixels in a row, all inside the source.
  std::size_t taps = 0;
  std::vector<std::int32_t> firsts{};    ///< They never descend.
  std::vector<std::uint32_t> weights{};  ///< `taps` for each pixel, with a sum of `whole`.
};

/// Nothing in the odd cases where PDFium's weights are not as Axis says.
std::optional<Axis> make_axis(const Stretch& stretch);

}  // namespace spool::worker::images
