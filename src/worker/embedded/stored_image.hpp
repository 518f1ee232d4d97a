#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "worker/objects/parser.hpp"
#include "worker/objects/streams.hpp"

namespace spool::worker::embedded {

/// An image XObject or an inline image, as the file has it. It is good for as long as an Object is.
struct StoredImage {
  objects::Object at(const char* key) const { return objects::entry(dictionary, key); }
  /// Both are 0 if they make no sense.
  int width() const { return side("/Width"); }
  int height() const { return side("/Height"); }
  std::int64_t pixels() const { return std::int64_t{width()} * height(); }
  bool is_stencil() const { return at("/ImageMask").isBool() && at("/ImageMask").getBoolValue(); }
  /// The last of its filters, or empty.
  std::string last_filter() const;
  bool is_jpeg() const { return last_filter() == "/DCTDecode"; }
  bool is_jpeg_2000() const { return last_filter() == "/JPXDecode"; }
  bool has_own_alpha() const {
    return is_jpeg_2000() && objects::integer_of(at("/SMaskInData")) != 0;
  }
  /// Its soft mask, or else its stencil mask.
  std::optional<StoredImage> mask() const;
  bool has_colour_key() const { return !mask() && at("/Mask").isArray(); }

  /// With whole keys. For an XObject it is the stream itself.
  objects::Object dictionary;
  /// Only for an inline image.
  const std::string* inline_data = nullptr;

 private:
  int side(const char* key) const;
};

/// How many samples a pixel has, and how many bits a sample.
int components_of(const StoredImage& image);
int bits_of(const StoredImage& image);
/// In bytes.
std::int64_t row_size_of(const StoredImage& image);

/// The samples, or the file of an image codec. Nothing if they are damaged or too few.
std::optional<objects::Decoded> read_samples(const StoredImage& image, std::uint64_t file_size);

}  // namespace spool::worker::embedded
