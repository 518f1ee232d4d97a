#include "worker/embedded/image_files.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "image/damage/codecs.hpp"
#include "image/encoder.hpp"
#include "worker/embedded/allowance.hpp"
#include "worker/embedded/page_images.hpp"
#include "worker/embedded/pixels.hpp"
#include "worker/file/failure.hpp"
#include "worker/objects/damage.hpp"
#include "worker/pdfium/document.hpp"

namespace spool::worker::embedded {
namespace {

constexpr std::uint8_t opaque = 255;

/// The colour, as blue, green and red, that an image was blended with before it was stored.
std::optional<std::array<double, 3>> matte_of(const StoredImage& mask) {
  std::vector<double> parts;
  for (objects::Object part : objects::as_list(mask.at("/Matte"))) {
    parts.push_back(part.isNumber() ? std::clamp(part.getNumericValue(), 0.0, 1.0) : 0);
  }
  if (parts.empty()) return std::nullopt;
  std::array<double, 3> colour{};
  for (std::size_t i = 0; i < colour.size(); ++i) {
    const double part = parts[parts.size() < 3 ? 0 : 2 - i];
    colour[i] = opaque * (parts.size() == 4 ? (1 - part) * (1 - parts[3]) : part);
  }
  return colour;
}

/// Pixels as the encoder takes them.
class Picture {
 public:
  explicit Picture(const Pixels& from)
      : bitmap_{.width = from.width(), .height = from.height(), .alpha = from.has_alpha()} {
    bitmap_.pixels = memory_.room(bitmap_.size());
    const std::size_t step = from.pixel_size() == 1 ? 0 : 1;
    for_each_pixel([&](std::uint8_t* pixel, std::size_t x, std::size_t y) {
      const std::uint8_t* const given = from.at(x, y);
      for (std::size_t i = 0; i < 3; ++i) pixel[i] = given[i * step];
      pixel[3] = bitmap_.alpha ? given[3] : opaque;
    });
  }

  /// The mask is stretched to the picture.
  void apply(const Pixels& mask, bool black_is_opaque) {
    bitmap_.alpha = true;
    for_each_pixel([&](std::uint8_t* pixel, std::size_t x, std::size_t y) {
      const auto nearest = [](std::uint64_t at, std::uint64_t from, std::uint64_t to) {
        return static_cast<std::size_t>(from == to ? at : (2 * at + 1) * to / (2 * from));
      };
      const std::uint8_t level = *mask.at(nearest(x, bitmap_.width, mask.width()),
                                          nearest(y, bitmap_.height, mask.height()));
      pixel[3] = black_is_opaque ? opaque - level : level;
    });
  }

  /// PDFium would give no key of an image with a palette.
  void apply_colour_key(const StoredImage& image, std::span<const std::uint8_t> samples) {
    std::vector<std::int64_t> ranges;
    for (const objects::Object& end : objects::as_list(image.at("/Mask")))
      ranges.push_back(objects::integer_of(end));
    const auto components = static_cast<std::size_t>(components_of(image));
    const auto bits = static_cast<std::size_t>(bits_of(image));
    const auto row_size = static_cast<std::size_t>(row_size_of(image));
    if (ranges.size() < 2 * components || 16 % bits != 0) return;
    const auto byte = [&](std::size_t at) {
      return at < samples.size() ? unsigned{samples[at]} : 0U;
    };
    bitmap_.alpha = true;
    for_each_pixel([&](std::uint8_t* pixel, std::size_t x, std::size_t y) {
      pixel[3] = 0;
      for (std::size_t i = 0; i < components; ++i) {
        const std::size_t bit = (x * components + i) * bits;
        const std::size_t at = y * row_size + bit / 8;
        const std::int64_t sample =
            (byte(at) << 8U | byte(at + 1)) >> (16 - bits - bit % 8) & ((1U << bits) - 1);
        if (sample < ranges[2 * i] || sample > ranges[2 * i + 1]) pixel[3] = opaque;
      }
    });
  }

  void remove_matte(const std::array<double, 3>& matte) {
    for_each_pixel([&](std::uint8_t* pixel, auto... /*place*/) {
      for (std::size_t i = 0; i < matte.size() && pixel[3] != 0; ++i) {
        const double own = matte[i] + (pixel[i] - matte[i]) * opaque / pixel[3];
        pixel[i] = static_cast<std::uint8_t>(std::lround(std::clamp<double>(own, 0, opaque)));
      }
    });
  }

  /// Makes it the picture of its own transparency, white where it is opaque.
  void show_alpha() {
    for_each_pixel([](std::uint8_t* pixel, auto... /*place*/) { std::fill_n(pixel, 3, pixel[3]); });
    bitmap_.alpha = false;
  }

  image::Buffer to_png() {
    bool two_tone = !bitmap_.alpha;
    for_each_pixel([&](const std::uint8_t* pixel, auto... /*place*/) {
      two_tone = two_tone && (pixel[0] == 0 || pixel[0] == opaque) && pixel[0] == pixel[1] &&
                 pixel[1] == pixel[2];
    });
    using enum image::Colour;
    return image::encode(bitmap_, {.colour = two_tone ? mono : full, .dpi = 0});
  }

 private:
  void for_each_pixel(const auto& visit) {
    const image::Bitmap bitmap = bitmap_;  // A local copy, which no write of a byte can change.
    for (std::size_t y = 0; y < bitmap.height; ++y) {
      std::uint8_t* pixel = bitmap.row(y);
      for (std::size_t x = 0; x < bitmap.width; ++x, pixel += image::Bitmap::pixel_size)
        visit(pixel, x, y);
    }
  }

  image::Buffer memory_;
  image::Bitmap bitmap_;
};

class ImageReader {
 public:
  ImageReader(std::uint64_t file_size, int page, std::int64_t max_pixels)
      : file_size_(file_size), page_(page), max_pixels_(max_pixels) {}

  image::Buffer file_of(const StoredImage& image) const {
    if (image.is_jpeg()) return samples_of(image).data;
    const std::optional<StoredImage> mask = image.mask();
    if (mask) check_size(*mask);
    if (is_deep(image) && (!mask || is_deep_alpha(*mask, image))) return deep_png_of(image, mask);
    Picture picture(pixels_of(image));
    if (image.has_own_alpha()) {
      picture.remove_matte({opaque, opaque, opaque});
      constexpr int premultiplied = 2;
      if (objects::integer_of(image.at("/SMaskInData")) == premultiplied) {
        picture.remove_matte(matte_of(image).value_or(std::array<double, 3>{}));
      }
    }
    if (image.has_colour_key()) {
      const objects::Decoded samples = samples_of(image);
      if (samples.codec.empty()) picture.apply_colour_key(image, samples.data.bytes());
    }
    if (mask) {
      picture.apply(pixels_of(*mask), !image.at("/SMask").isStream());
      if (const auto matte = matte_of(*mask)) picture.remove_matte(*matte);
    }
    return picture.to_png();
  }

  image::Buffer mask_file_of(const StoredImage& image) const {
    const std::optional<StoredImage> mask = image.mask();
    const Pixels pixels = pixels_of(mask.value_or(image));
    Picture picture(pixels);
    if (mask) picture.apply(pixels, !image.at("/SMask").isStream());
    picture.show_alpha();
    return picture.to_png();
  }

 private:
  [[noreturn]] static void fail_as_damaged(const StoredImage& image) {
    throw Failure(protocol::Code::damaged, "an image of " + size_of(image) + " is damaged");
  }
  static std::string size_of(const StoredImage& image) {
    return std::to_string(image.width()) + " x " + std::to_string(image.height()) + " pixels";
  }

  void check_size(const StoredImage& image) const {
    if (image.pixels() == 0) fail_as_damaged(image);
    if (image.pixels() <= max_pixels_) return;
    throw Failure(protocol::Code::too_large, "an image on page " + std::to_string(page_ + 1) +
                                                 " has " + size_of(image) + ", over the limit of " +
                                                 std::to_string(max_pixels_));
  }

  objects::Decoded samples_of(const StoredImage& image) const {
    std::optional<objects::Decoded> samples = read_samples(image, file_size_);
    if (!samples) fail_as_damaged(image);
    objects::Decoded mended{.codec = samples->codec};
    if (samples->codec == "/DCTDecode" && samples->data.size() > 0) {
      mended.data.append(samples->data.data(), samples->data.size());
      image::mend_jpeg_height({mended.data.data(), mended.data.size()},
                              static_cast<std::size_t>(image.height()));
    }
    if (objects::has_damaged_pixels(mended.data.size() > 0 ? mended : *samples))
      fail_as_damaged(image);
    return std::move(*samples);
  }

  Pixels pixels_of(const StoredImage& image) const {
    check_size(image);
    std::optional<Pixels> pixels = Pixels::decode(image, samples_of(image));
    if (!pixels) fail_as_damaged(image);
    return std::move(*pixels);
  }

  /// Whether it has samples of 16 bits that a PNG holds as they are. PDFium would keep 8.
  static bool is_deep(const StoredImage& image) {
    const std::vector<objects::Object> space = objects::as_list(image.at("/ColorSpace"));
    const std::string family = space.empty() ? "" : objects::name_of(space[0]);
    std::vector<objects::Object> decode = objects::as_list(image.at("/Decode"));
    for (std::size_t i = 0; i < decode.size(); ++i) {
      if (!decode[i].isNumber() || decode[i].getNumericValue() != static_cast<double>(i % 2))
        return false;
    }
    return bits_of(image) == 16 && (family == "/DeviceGray" || family == "/DeviceRGB") &&
           !image.has_colour_key() && !image.is_jpeg_2000() && !image.is_jpeg();
  }
  static bool is_deep_alpha(const StoredImage& mask, const StoredImage& image) {
    return is_deep(mask) && components_of(mask) == 1 && !matte_of(mask) &&
           mask.width() == image.width() && mask.height() == image.height();
  }

  image::Buffer deep_png_of(const StoredImage& image,
                            const std::optional<StoredImage>& mask) const {
    constexpr std::size_t sample = 2;  // In bytes.
    check_size(image);
    const auto pixels = static_cast<std::size_t>(image.pixels());
    const auto colours = static_cast<std::size_t>(components_of(image));
    image::Buffer samples = samples_of(image).data;
    if (samples.size() != pixels * colours * sample) fail_as_damaged(image);
    if (mask) {
      const image::Buffer alpha = samples_of(*mask).data;
      if (alpha.size() != pixels * sample) fail_as_damaged(*mask);
      const image::Buffer colour = std::exchange(samples, {});
      for (std::size_t at = 0; at < pixels; ++at) {
        samples.append(colour.data() + at * colours * sample, colours * sample);
        samples.append(alpha.data() + at * sample, sample);
      }
    }
    return image::encode_deep_png(samples.bytes(), static_cast<std::size_t>(image.width()),
                                  colours + (mask ? 1 : 0));
  }

  std::uint64_t file_size_;
  int page_;
  std::int64_t max_pixels_;
};

}  // namespace

const PageImages& ImageFiles::search(Document& document, int page) {
  if (!searched_ || document_ != &document || searched_->page() != page) {
    searched_.reset();
    searched_ = std::make_shared<const PageImages>(document, page);
    document_ = &document;
  }
  return *searched_;
}

const std::vector<pdf::EmbeddedImage>& ImageFiles::list(Document& document, int page) {
  return search(document, page).list();
}

image::Buffer ImageFiles::read(Document& document, const pdf::EmbeddedImage& wanted,
                               std::int64_t max_pixels) {
  objects::Parser& parser = document.parser();
  parser.turn_to(wanted.page);
  std::optional<StoredImage> image;
  if (wanted.id < 0) image = search(document, wanted.page).find_inline(parser, wanted.id);
  if (wanted.id > 0) image = StoredImage{parser.object(object_with(wanted.id))};
  if (!image)
    throw Failure(protocol::Code::damaged, "the page is damaged, and may have lost images");
  const ImageReader reader(document.reader().size(), wanted.page, max_pixels);
  return wanted.is_mask ? reader.mask_file_of(*image) : reader.file_of(*image);
}

}  // namespace spool::worker::embedded
