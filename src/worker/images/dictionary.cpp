#include "worker/images/dictionary.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>
#include <utility>

#include "worker/objects/parser.hpp"
#include "worker/objects/streams.hpp"

namespace spool::worker::images {
namespace {

using objects::entry;

// In bytes of the file. Decoding a mask row by row still takes a copy of its data.
constexpr int largest_mask = 4 << 20;

std::optional<int> whole_number(objects::Object value) {
  if (!value.isNumber()) return std::nullopt;
  const double number = value.getNumericValue();
  if (std::abs(number) > 1e9 || number != std::floor(number)) return std::nullopt;
  return static_cast<int>(number);
}

std::optional<bool> boolean(objects::Object value) {
  return value.isBool() ? std::optional(value.getBoolValue()) : std::nullopt;
}

template <class T>
bool assign(T& field, std::optional<T> value) {
  if (value) field = *value;
  return value.has_value();
}

std::vector<objects::Object> one_or_many(objects::Object value) {
  if (value.isNull()) return {};
  return value.isArray() ? value.getArrayAsVector() : std::vector{value};
}

// PDFium takes missing numbers for zeros.
Dictionary::Decode decode_of(const objects::Object& array, Dictionary::Space space) {
  const std::vector<objects::Object> items = one_or_many(array);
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

std::optional<Dictionary::Fax> fax_of(objects::Object parameters) {
  Dictionary::Fax fax;
  int k = 0;
  for (const std::string& key : parameters.getKeys()) {
    const objects::Object value = entry(parameters, key);
    const bool known = (key == "/K" && assign(k, whole_number(value))) ||
                       (key == "/Columns" && assign(fax.columns, whole_number(value))) ||
                       (key == "/Rows" && assign(fax.rows, whole_number(value))) ||
                       (key == "/BlackIs1" && assign(fax.black_is_1, boolean(value))) ||
                       (key == "/EncodedByteAlign" && assign(fax.byte_aligned, boolean(value))) ||
                       (key == "/EndOfLine" && boolean(value) == false) || key == "/EndOfBlock";
    if (!known) return std::nullopt;
  }
  return k < 0 ? std::optional(fax) : std::nullopt;
}

// PDFium takes the parameters of a list of filters only from a list, and of one only from one.
bool parameters_fit_filters(const objects::Object& image) {
  objects::Object parameters = entry(image, "/DecodeParms");
  return parameters.isNull() || parameters.isArray() == entry(image, "/Filter").isArray();
}

void read_parameters(const objects::Object& stream, Dictionary& image) {
  std::vector<objects::Object> all = one_or_many(entry(stream, "/DecodeParms"));
  for (objects::Object& own : all) {
    if (own.isNull() || (own.isDictionary() && own.getKeys().empty())) continue;
    image.has_parameters = true;
    if (all.size() == 1 && own.isDictionary() && parameters_fit_filters(stream)) {
      image.fax = fax_of(own);
    }
  }
}

// Decoders differ over TIFF's predictor for samples that are not bytes.
bool has_odd_predictor(const objects::Object& parameters) {
  return whole_number(entry(parameters, "/Predictor")) == 2 &&
         whole_number(entry(parameters, "/BitsPerComponent")).value_or(8) != 8;
}

std::vector<std::uint8_t> bytes_of(const std::optional<std::string>& data) {
  return data ? std::vector<std::uint8_t>(data->begin(), data->end()) : std::vector<std::uint8_t>();
}

}  // namespace

std::optional<Dictionary> read_dictionary(const objects::Object& image) {
  // These change no pixel, or are dealt with elsewhere.
  constexpr std::array<std::string_view, 20> known{
      "/Type",      "/Subtype",      "/Name",        "/Length",     "/DL",
      "/Width",     "/Height",       "/Filter",      "/Intent",     "/Metadata",
      "/OC",        "/ID",           "/SMask",       "/Decode",     "/OPI",
      "/ImageName", "/StructParent", "/DecodeParms", "/ColorSpace", "/BitsPerComponent"};
  objects::Object stream = image;
  if (!stream.isStream() || !entry(stream, "/Subtype").isNameAndEquals("/Image")) {
    return std::nullopt;
  }
  Dictionary found{.width = whole_number(entry(stream, "/Width")).value_or(0),
                   .height = whole_number(entry(stream, "/Height")).value_or(0),
                   .bits = whole_number(entry(stream, "/BitsPerComponent")).value_or(0)};
  objects::Object space = entry(stream, "/ColorSpace");
  if (space.isNameAndEquals("/DeviceGray")) {
    found.space = Dictionary::Space::gray;
  } else if (space.isNameAndEquals("/DeviceRGB")) {
    found.space = Dictionary::Space::rgb;
  } else if (!space.isArray()) {
    return std::nullopt;
  }
  for (objects::Object& filter : one_or_many(entry(stream, "/Filter"))) {
    if (!filter.isName()) return std::nullopt;
    found.filters.push_back(filter.getName().substr(1));
  }
  read_parameters(stream, found);
  for (const std::string& key : stream.getDict().getKeys()) {
    const objects::Object value = entry(stream, key);
    if (key == "/Decode") found.decode = decode_of(value, found.space);
    if (std::ranges::count(known, key) == 0 &&
        !(key == "/Interpolate" && assign(found.interpolate, boolean(value))) &&
        !(key == "/ImageMask" && boolean(value) == false)) {
      return std::nullopt;
    }
  }
  return found;
}

std::optional<SoftMask> read_soft_mask(const objects::Object& mask) {
  const std::optional<Dictionary> keys = read_dictionary(mask);
  const int length = whole_number(entry(mask, "/Length")).value_or(0);
  if (!keys || keys->space != Dictionary::Space::gray || !entry(mask, "/SMask").isNull() ||
      length <= 0 || length > largest_mask || !parameters_fit_filters(mask) ||
      std::ranges::any_of(one_or_many(entry(mask, "/DecodeParms")), has_odd_predictor)) {
    return std::nullopt;
  }
  return SoftMask{
      *keys, [=] { return bytes_of(objects::raw_data_of(mask, static_cast<std::size_t>(length))); },
      [=](std::size_t size) {
        auto samples = bytes_of(objects::data_of(mask, size));
        if (samples.size() != size) samples.clear();
        return samples;
      }};
}

}  // namespace spool::worker::images
