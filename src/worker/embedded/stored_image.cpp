#include "worker/embedded/stored_image.hpp"

#include <algorithm>
#include <vector>

#include <qpdf/QPDF.hh>

#include "worker/embedded/allowance.hpp"

namespace spool::worker::embedded {

int StoredImage::side(const char* key) const {
  constexpr double longest = 1 << 30;  // In pixels. A product of two then leaves room to spare.
  const double value = at(key).isNumber() ? at(key).getNumericValue() : 0;
  return value >= 1 && value <= longest ? static_cast<int>(value) : 0;
}

std::string StoredImage::last_filter() const {
  const std::vector<objects::Object> filters = objects::as_list(at("/Filter"));
  const std::string last = filters.empty() ? "" : objects::name_of(filters.back());
  return objects::full_filter_name(last);
}

std::optional<StoredImage> StoredImage::mask() const {
  for (const char* key : {"/SMask", "/Mask"}) {
    if (at(key).isStream()) return StoredImage{at(key)};
  }
  return std::nullopt;
}

int components_of(const StoredImage& image) {
  constexpr std::int64_t most = 32;  // As in the standard.
  std::vector<objects::Object> space = objects::as_list(image.at("/ColorSpace"));
  if (space.empty() || image.is_stencil()) return 1;
  const std::string family = objects::name_of(space[0]);
  if (family.ends_with("RGB") || family == "/Lab") return 3;
  if (family.ends_with("CMYK")) return 4;
  std::int64_t count = 1;
  if (family == "/ICCBased" && space.size() > 1)
    count = objects::integer_of(objects::entry(space[1], "/N"));
  if (family == "/DeviceN" && space.size() > 1) count = std::ssize(objects::as_list(space[1]));
  return static_cast<int>(std::clamp<std::int64_t>(count, 1, most));
}

int bits_of(const StoredImage& image) {
  if (image.is_stencil()) return 1;
  return static_cast<int>(
      std::clamp<std::int64_t>(objects::integer_of(image.at("/BitsPerComponent")), 1, 16));
}

std::int64_t row_size_of(const StoredImage& image) {
  return (std::int64_t{image.width()} * components_of(image) * bits_of(image) + 7) / 8;
}

std::optional<objects::Decoded> read_samples(const StoredImage& image, std::uint64_t file_size) {
  using objects::Object;
  using State = objects::Decoded::State;
  Object stream = image.dictionary;
  std::optional<QPDF> scratch;  // qpdf's filters need a stream, and that needs a document.
  if (image.inline_data != nullptr) {
    scratch.emplace().emptyPDF();
    scratch->setSuppressWarnings(true);
    stream = Object::newStream(&*scratch);
    stream.replaceStreamData(*image.inline_data, Object::parse(image.at("/Filter").unparse()),
                             Object::parse(image.at("/DecodeParms").unparse()));
  }
  const std::int64_t row = row_size_of(image);
  // Data may go on past the last row. Decoding stops in steps, which this many bytes exceed.
  constexpr double surplus = 1 << 20;
  constexpr double largest = 3e9;  // In bytes. PDFium takes less.
  const double needed = static_cast<double>(row) * image.height();
  const auto most = objects::is_image_codec(image.last_filter())
                        ? Allowance(file_size).claim(stream)
                        : static_cast<std::size_t>(std::min(needed + surplus, largest));
  objects::Decoded samples = objects::decode(stream, most);
  if (samples.state == State::damaged) return std::nullopt;
  if (samples.codec.empty()) {
    // Some writers leave out the end of the last row. In a low image, that may be most of it.
    constexpr double most_left_out = 0.25;
    const double missing = needed - static_cast<double>(samples.data.size());
    if (missing >= static_cast<double>(row) || missing > needed * most_left_out)
      return std::nullopt;
    samples.data.resize(std::min(samples.data.size(), static_cast<std::size_t>(needed)));
    return samples;
  }
  if (samples.shortened && !samples.checksummed) return std::nullopt;
  return samples;
}

}  // namespace spool::worker::embedded
