#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

class QPDFObjectHandle;

namespace spool::worker::images {

/// What matters of an image that has no key that is unknown to us, and no mask but a soft one.
struct Dictionary {
  enum class Space { gray, rgb, other };  ///< `other` is an array.
  enum class Decode { plain, inverted, other };
  /// Group 4, without end-of-line codes.
  struct Fax {
    int columns = 1728;
    int rows = 0;
    bool black_is_1 = false;
    bool byte_aligned = false;
  };

  // Each is 0 if it is not stated.
  int width = 0;
  int height = 0;
  int bits = 0;  ///< For a component.
  Space space = Space::other;
  Decode decode = Decode::plain;
  bool interpolate = false;
  std::vector<std::string> filters{};  ///< Without their slashes.
  bool has_parameters = false;         ///< For its filters.
  std::optional<Fax> fax{};            ///< If the parameters can be read as such.
};

/// No call of PDFium gives a mask's pixels, so they come from the parser. Each call gives nothing
/// if it fails, or would take too much memory.
struct SoftMask {
  Dictionary dictionary{};
  std::function<std::vector<std::uint8_t>()> raw_data{};
  /// With all filters undone. They must come to exactly this size.
  std::function<std::vector<std::uint8_t>(std::size_t size)> samples{};
};

/// Nothing for any other image.
std::optional<Dictionary> read_dictionary(const QPDFObjectHandle& image);

/// Nothing unless it is a plain grey image. It must be destroyed before the parser.
std::optional<SoftMask> read_soft_mask(const QPDFObjectHandle& mask);

}  // namespace spool::worker::images
