#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// No call of PDFium shows an image's masks or its /Interpolate, so the worker reads the dictionary
// from the file. It takes only plain syntax, which PDFium cannot have read in another way.

namespace spool::worker::images {

/// What matters of an image that has no key that is unknown to us, and no mask but a soft one.
struct Dictionary {
  enum class Space { gray, rgb, other };  ///< `other` is an array or a reference.
  enum class Decode { plain, inverted, other };
  /// Group 4, without end-of-line codes.
  struct Fax {
    int columns = 1728;
    int rows = 0;
    bool black_is_1 = false;
    bool byte_aligned = false;
  };

  // Each is 0 if it is not stated here.
  std::uint32_t number = 0;     ///< Of its object.
  std::uint32_t soft_mask = 0;  ///< Likewise.
  int width = 0;
  int height = 0;
  int bits = 0;  ///< For a component.
  Space space = Space::other;
  Decode decode = Decode::plain;
  bool interpolate = false;
  bool has_parameters = false;  ///< For its filters.
  std::optional<Fax> fax{};     ///< If the parameters can be read as such.
  /// The entries for its filters and their parameters, unless they refer to other objects.
  std::optional<std::string> coding{};
};

/// `before` is any part of a file that ends where a stream's data starts.
std::optional<Dictionary> read_dictionary(std::string_view before);

}  // namespace spool::worker::images
