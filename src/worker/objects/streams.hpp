#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "image/buffer.hpp"
#include "worker/objects/parser.hpp"

// Streams' data, in bounded memory. These calls take any object, and throw only std::bad_alloc.

namespace spool::worker::objects {

struct Decoded {
  /// `unknown`: there is too much data, or it has a filter that is not known here.
  enum class State : std::uint8_t { whole, damaged, unknown };

  std::string_view text() const {
    return {reinterpret_cast<const char*>(data.data()), data.size()};
  }

  State state = State::whole;
  image::Buffer data{};
  std::string codec{};       ///< The image format that `data` is still in, such as "/DCTDecode".
  bool checksummed = false;  ///< Whether a filter would have noticed changed bytes.
  bool shortened = false;    ///< Whether it lacks a disk sector or more of its stated length.
  bool too_long = false;     ///< Whether it is `unknown` for its size, and not for a filter.
};

/// Such as "/DCTDecode" for "/DCT", of the filters that are told apart here.
std::string full_filter_name(const std::string& filter);
/// Each takes a full name.
bool is_general_filter(std::string_view filter);
bool is_image_codec(std::string_view filter);

/// Decrypts a stream, and undoes its filters up to an image codec. With a `most_bytes` of 0 it only
/// checks them, and gives data only if a codec remains.
Decoded decode(Object stream, std::size_t most_bytes);

/// All of the decoded data. Nothing if it is damaged, is longer, or is in an image codec.
std::optional<std::string> data_of(const Object& stream, std::size_t most_bytes);

/// The operators of a page or a form. Nothing if data_of() gives nothing for a part of them.
std::optional<std::string> content_of(Object owner, std::size_t most_bytes);

/// The data as it is stored, but decrypted. Nothing if it cannot be read, or is longer.
std::optional<std::string> raw_data_of(const Object& stream, std::size_t most_bytes);

}  // namespace spool::worker::objects
