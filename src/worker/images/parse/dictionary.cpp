#include "worker/images/parse/dictionary.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>
#include <type_traits>

#include "worker/objects/streams.hpp"

namespace spool::worker::images {
namespace {

using objects::entry;

std::optional<int> whole_number(objects::Object value) {
  if (!value.isNumber()) return std::nullopt;
  const double number = value.getNumericValue();
  if (std::abs(number) > 1e9 || number != std::floor(number)) return std::nullopt;
  return static_cast<int>(number);
}

// False if the entry is there, and of another type.
template <class T>
bool read_entry(const objects::Object& owner, const char* key, T& field) {
  objects::Object value = entry(owner, key);
  if (value.isNull()) return true;
  if constexpr (std::is_same_v<T, bool>) {
    if (!value.isBool()) return false;
    field = value.getBoolValue();
  } else {
    const std::optional<int> number = whole_number(value);
    if (!number) return false;
    field = *number;
  }
  return true;
}

// PDFium takes missing numbers for zeros.
Dictionary::Decode decode_of(const objects::Object& array, Dictionary::Space space) {
  const std::vector<objects::Object> items = objects::as_list(array);
  const auto repeats = [&](int first, int second) {
    for (std::size_t at = 0; at < items.size(); ++at) {
      if (whole_number(items[at]) != (at % 2 == 0 ? first : second)) return false;
    }
    return space != Dictionary::Space::other &&
           items.size() == (space == Dictionary::Space::rgb ? 6U : 2U);
  };
  if (repeats(0, 1)) return Dictionary::Decode::plain;
  return repeats(1, 0) ? Dictionary::Decode::inverted : Dictionary::Decode::other;
}

int components_of(objects::Object space) {
  const std::string family = objects::name_of(space.getArrayItem(0));
  if (family == "/ICCBased") return whole_number(entry(space.getArrayItem(1), "/N")).value_or(0);
  if (family == "/CalGray" || family == "/Indexed") return 1;
  return family == "/CalRGB" ? 3 : 0;
}

bool read_space(Dictionary& image) {
  objects::Object space = entry(image.stream, "/ColorSpace");
  if (image.stencil || space.isNameAndEquals("/DeviceGray")) {
    image.space = Dictionary::Space::gray;
    image.components = 1;
  } else if (space.isNameAndEquals("/DeviceRGB")) {
    image.space = Dictionary::Space::rgb;
    image.components = 3;
  } else if (!space.isArray()) {
    return false;
  } else if (space.getArrayNItems() >= 2) {
    image.components = components_of(space);
  }
  objects::Object decode = entry(image.stream, "/Decode");
  if (!decode.isNull()) image.decode = decode_of(decode, image.space);
  return true;
}

std::optional<Dictionary::Codec> codec_of(const std::string& filter) {
  using enum Dictionary::Codec;
  if (filter == "/FlateDecode") return flate;
  if (filter == "/CCITTFaxDecode") return fax;
  if (filter == "/JBIG2Decode") return jbig2;
  if (filter == "/DCTDecode") return jpeg;
  if (filter == "/JPXDecode") return jpeg_2000;
  return objects::is_general_filter(filter) ? std::optional(general) : std::nullopt;
}

bool read_predictor(const objects::Object& parameters, Dictionary& image) {
  int predictor = 1;
  int colours = 1;
  int bits = 8;
  int columns = 1;
  if (!read_entry(parameters, "/Predictor", predictor) ||
      !read_entry(parameters, "/Colors", colours) ||
      !read_entry(parameters, "/BitsPerComponent", bits) ||
      !read_entry(parameters, "/Columns", columns)) {
    return false;
  }
  constexpr int first_of_png = 10;
  image.predicted = predictor >= first_of_png;
  const bool fits = colours == image.components && bits == image.bits && columns == image.width;
  const bool unstated = colours == 1 && bits == 8 && columns == 1;
  return image.predicted ? fits : predictor == 1 && (fits || unstated);
}

bool read_parameters(const objects::Object& parameters, Dictionary& image) {
  FaxDecoder::Parameters& fax = image.fax;
  int rows = 0;
  int transform = 1;
  switch (image.codec) {
    case Dictionary::Codec::flate: return read_predictor(parameters, image);
    case Dictionary::Codec::jbig2: return entry(parameters, "/JBIG2Globals").isNull();
    case Dictionary::Codec::jpeg:
      return read_entry(parameters, "/ColorTransform", transform) &&
             (transform == 1 || image.components == 1);
    case Dictionary::Codec::fax:
      return read_entry(parameters, "/K", fax.k) &&
             read_entry(parameters, "/Columns", fax.columns) &&
             read_entry(parameters, "/Rows", rows) &&
             read_entry(parameters, "/BlackIs1", image.black_is_1) &&
             read_entry(parameters, "/EncodedByteAlign", fax.byte_aligned) &&
             read_entry(parameters, "/EndOfLine", fax.end_of_line) &&
             fax.columns >= std::max(image.width, 1) && std::max(fax.columns, rows) <= 65535 &&
             (rows == 0 || rows >= image.height);
    default: return true;
  }
}

bool read_filters(Dictionary& image) {
  objects::Object filters = entry(image.stream, "/Filter");
  const std::vector<objects::Object> all = objects::as_list(filters);
  for (const objects::Object& filter : all) {
    const auto codec = codec_of(objects::full_filter_name(objects::name_of(filter)));
    if (!codec || image.codec > Dictionary::Codec::general) return false;
    image.codec = *codec;
  }
  image.wrapped = all.size() > 1;
  objects::Object parameters = entry(image.stream, "/DecodeParms");
  // PDFium takes the parameters of a list of filters only from a list, and of one only from one.
  const bool paired = parameters.isNull() || parameters.isArray() == filters.isArray();
  const std::vector<objects::Object> each = objects::as_list(parameters);
  const bool stated = !all.empty() && each.size() >= all.size();
  image.usual =
      paired && read_parameters(stated ? each[all.size() - 1] : objects::Object::newNull(), image);
  return true;
}

}  // namespace

std::optional<Dictionary> read_dictionary(const objects::Object& image) {
  // The standard's other entries change no pixel, or are dealt with here or in the survey.
  constexpr std::array refused{"/Matte", "/SMaskInData", "/Alternates", "/F"};
  Dictionary found{image};
  if (!found.stream.isStream() || !entry(image, "/Subtype").isNameAndEquals("/Image") ||
      !std::ranges::all_of(refused, [&](const char* key) { return entry(image, key).isNull(); }) ||
      !read_entry(image, "/Width", found.width) || !read_entry(image, "/Height", found.height) ||
      !read_entry(image, "/BitsPerComponent", found.bits) ||
      !read_entry(image, "/Interpolate", found.interpolate) ||
      !read_entry(image, "/ImageMask", found.stencil) || !read_space(found)) {
    return std::nullopt;
  }
  if (found.stencil && found.bits == 0) found.bits = 1;
  if (!read_filters(found) ||
      (found.stencil && (found.bits != 1 || found.decode == Dictionary::Decode::other ||
                         found.codec >= Dictionary::Codec::jpeg))) {
    return std::nullopt;
  }
  return found;
}

}  // namespace spool::worker::images
