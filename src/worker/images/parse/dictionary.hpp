#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "worker/images/parse/fax.hpp"
#include "worker/objects/parser.hpp"

namespace spool::worker::images {

/// What an image's dictionary says of its pixels, but for its mask.
struct Dictionary {
  enum class Space { gray, rgb, other };  ///< `other` is an array. A stencil counts as grey.
  enum class Decode { plain, inverted, other };
  /// The last filter. `general` is any other that knows nothing of images.
  enum class Codec { none, flate, general, fax, jbig2, jpeg, jpeg_2000 };

  objects::Object stream{};
  // Each is 0 if it is not known.
  int width = 0;
  int height = 0;
  int bits = 0;  ///< For a component.
  int components = 0;
  Space space = Space::other;
  Decode decode = Decode::plain;
  bool interpolate = false;
  bool stencil = false;

  Codec codec = Codec::none;
  bool wrapped = false;    ///< Whether other filters come before the codec.
  bool usual = true;       ///< Whether our own decoder can follow the codec's parameters.
  bool predicted = false;  ///< Whether each row of Flate data starts with a PNG filter.
  FaxDecoder::Parameters fax{};
  bool black_is_1 = false;

  /// With one component: the colour of each value, as 0xRRGGBB. Empty if that is not known.
  std::vector<std::uint32_t> palette{};
  /// With three: likewise for the 256 samples whose components are equal.
  std::vector<std::uint32_t> grays{};
};

/// Nothing if it is no image, or has an entry that we cannot follow. It leaves the colours empty.
std::optional<Dictionary> read_dictionary(const objects::Object& image);

}  // namespace spool::worker::images
