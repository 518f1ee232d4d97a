#include "worker/images/decoding.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <string_view>

#include "image/jpeg/reader.hpp"
#include "worker/images/kernels.hpp"
#include "worker/images/parse/fax.hpp"
#include "worker/pdfium/image_data.hpp"

namespace spool::worker::images {
namespace {

using Decode = Dictionary::Decode;
using Samples = Scaler::Samples;
using Space = Dictionary::Space;

class Decoding {
 public:
  Decoding(const PlainImage& image, const image::Bitmap& bitmap, Scaler& scaler,
           const std::function<void()>& poll)
      : image_(image), bitmap_(bitmap), scaler_(scaler), poll_(poll) {}

  bool draw() {
    const int filters = pdfium::FPDFImageObj_GetImageFilterCount(image_.object);
    const std::string codec = filter_of(image_.object, filters - 1);
    if (filters == 1 && codec == "CCITTFaxDecode" && is_plain_fax()) return draw_fax();
    // PDFium decodes an image once for all its uses.
    if (image_.repeated && image_.only_if_better) return false;
    if (codec == "JPXDecode") {
      // Asking for its depth would decode it.
      return oversize(image_.candidate, bitmap_) == 1 && dictionary_.space != Space::other &&
             dictionary_.bits == 8 && dictionary_.decode == Decode::plain &&
             draw_decoded(dictionary_.space == Space::gray ? 8 : 24);
    }
    pdfium::ImageMetadata metadata;
    pdfium::FPDFImageObj_GetImageMetadata(image_.object, image_.page, &metadata);
    if (!has_known_space(metadata)) return false;
    if (codec == "DCTDecode") {
      if (filters == 1 && has_jpeg_colours(metadata)) return draw_jpeg(metadata.bits_per_pixel);
      return oversize(image_.candidate, bitmap_) == 1 && draw_decoded(metadata.bits_per_pixel);
    }
    constexpr std::array<std::string_view, 8> never_reduced{
        "",          "FlateDecode",     "JBIG2Decode",    "CCITTFaxDecode",
        "LZWDecode", "RunLengthDecode", "ASCIIHexDecode", "ASCII85Decode"};
    return std::ranges::count(never_reduced, codec) != 0 && draw_decoded(metadata.bits_per_pixel);
  }

 private:
  bool scale(int reduction, Samples samples, const auto& add_row) {
    if (!scaler_.start({width_ / reduction, height_ / reduction, samples, dictionary_.interpolate},
                       image_.candidate.place, bitmap_)) {
      return false;
    }
    for (std::size_t row = 0; scaler_.wants_rows(); ++row) {
      if (row % 32 == 0) poll_();
      if (!add_row(row)) return false;
    }
    return true;
  }

  bool is_plain_fax() const {
    const std::optional<Dictionary::Fax>& fax = dictionary_.fax;
    return fax && fax->columns == width_ &&
           (fax->rows == 0 || (fax->rows >= height_ && fax->rows <= 65535)) &&
           dictionary_.bits == 1 && dictionary_.space == Space::gray &&
           dictionary_.decode != Decode::other;
  }

  bool draw_fax() {
    const Dictionary::Fax fax = dictionary_.fax.value_or(Dictionary::Fax());
    const auto data = read_data(image_.object, pdfium::FPDFImageObj_GetImageDataRaw);
    FaxDecoder decoder(data, width_, fax.byte_aligned);
    const bool inverted = dictionary_.decode == Decode::inverted;
    return scale(1, inverted ? Samples::inverted_bits : Samples::bits, [&](std::size_t) {
      if (!decoder.next_row()) return false;
      scaler_.add_changes(decoder.changes(), fax.black_is_1 ? 0 : 255);
      return true;
    });
  }

  // The first bytes of the image's own ICC profile, if it is of an ordinary size.
  std::string_view profile() {
    std::size_t size = 0;
    pdfium::FPDFImageObj_GetIccProfileDataDecoded(image_.object, image_.page, nullptr, 0, &size);
    profile_.resize(size <= 65536 ? size : 0);
    pdfium::FPDFImageObj_GetIccProfileDataDecoded(image_.object, image_.page,
                                                  reinterpret_cast<std::uint8_t*>(profile_.data()),
                                                  profile_.size(), &size);
    return profile_;
  }

  // Inks are left out: overprinting and /DefaultCMYK would act on them unnoticed.
  bool has_known_space(const pdfium::ImageMetadata& metadata) {
    switch (metadata.colour_space) {
      case pdfium::space_gray:
      case pdfium::space_rgb:
      case pdfium::space_calibrated_gray:
      case pdfium::space_calibrated_rgb:
      case pdfium::space_indexed: return true;
      case pdfium::space_icc:
        return profile().size() > 20 &&
               (profile_.substr(16, 4) == "RGB " || profile_.substr(16, 4) == "GRAY");
      default: return false;
    }
  }

  // Whether PDFium shows the JPEG's samples as they are. It knows sRGB by this size and name.
  bool has_jpeg_colours(const pdfium::ImageMetadata& metadata) const {
    if (dictionary_.decode != Decode::plain || dictionary_.has_parameters) return false;
    if (metadata.colour_space == pdfium::space_gray) return metadata.bits_per_pixel == 8;
    const bool is_srgb = metadata.colour_space == pdfium::space_icc && profile_.size() == 3144 &&
                         profile_.substr(400).starts_with("sRGB IEC61966-2.1");
    return metadata.bits_per_pixel == 24 && (metadata.colour_space == pdfium::space_rgb || is_srgb);
  }

  bool draw_jpeg(unsigned bits_per_pixel) {
    const auto data = read_data(image_.object, pdfium::FPDFImageObj_GetImageDataRaw);
    image::JpegReader reader(data);
    const auto& [width, height, colour, unit_width, unit_height] = reader.header();
    if (width != width_ || height != height_ || colour != (bits_per_pixel == 24)) return false;
    // PDFium writes the end marker over the last two bytes, whatever they are.
    constexpr std::array<std::uint8_t, 2> end_marker{0xFF, 0xD9};
    const auto tail = std::span(data).last(std::min<std::size_t>(data.size(), 4));
    if (std::ranges::search(tail, end_marker).empty()) return false;
    const bool in_units = width % unit_width == 0 && height % unit_height == 0;
    const int reduction = in_units ? std::min(oversize(image_.candidate, bitmap_), 8) : 1;
    // PDFium smooths an image of this many bytes in any case.
    if (std::uint64_t{bits_per_pixel} / 8 * area() > 60'000'000) dictionary_.interpolate = true;
    return reader.start(reduction) &&
           scale(reduction, colour ? Samples::bgrx : Samples::gray, [&](std::size_t) {
             if (!reader.read_row(scaler_.row())) return false;
             scaler_.add_row();
             return true;
           });
  }

  std::uint64_t area() const {
    return static_cast<std::uint64_t>(width_) * static_cast<std::uint64_t>(height_);
  }

  // PDFium hands out a byte for a bit, and three for a colour from a palette. By itself it would
  // keep the image as it is, and a copy that is scaled across.
  bool fits_in_memory(unsigned bits_per_pixel, bool gray) const {
    const Placement& place = image_.candidate.place;
    const auto across =
        static_cast<std::uint64_t>(place.turned ? place.visible.height : place.visible.width);
    const std::uint64_t bytes = gray ? 1 : 3;
    const std::uint64_t by_pdfium =
        area() * bits_per_pixel / 8 + bytes * across * static_cast<std::uint64_t>(height_);
    constexpr std::uint64_t tolerated = std::uint64_t{6} << 20U;
    // It never holds all of a very large image.
    return area() * bytes < 50'000'000 && area() * bytes <= by_pdfium + tolerated;
  }

  // PDFium decodes, and applies /Decode, palettes and profiles.
  bool draw_decoded(unsigned bits_per_pixel) {
    const bool plain_gray = dictionary_.space == Space::gray && dictionary_.decode == Decode::plain;
    const bool bits = bits_per_pixel == 1;
    // PDFium applies a palette to bits after it has scaled them.
    if (bits_per_pixel == 0 || (bits && !plain_gray)) return false;
    if (!fits_in_memory(bits_per_pixel, plain_gray && (bits || dictionary_.bits == 8)))
      return false;
    const pdfium::Owned<pdfium::Bitmap> decoded(pdfium::FPDFImageObj_GetBitmap(image_.object));
    const int format = pdfium::FPDFBitmap_GetFormat(decoded.get());
    const bool gray = format == pdfium::bitmap_gray;
    if ((!gray && (bits || format != pdfium::bitmap_bgr)) ||
        pdfium::FPDFBitmap_GetWidth(decoded.get()) != width_ ||
        pdfium::FPDFBitmap_GetHeight(decoded.get()) != height_) {
      return false;
    }
    const auto* pixels =
        static_cast<const std::uint8_t*>(pdfium::FPDFBitmap_GetBuffer(decoded.get()));
    const auto stride = static_cast<std::size_t>(pdfium::FPDFBitmap_GetStride(decoded.get()));
    const auto width = static_cast<std::size_t>(width_);
    if (bits) {
      std::vector<std::int32_t> changes(width);
      return scale(1, Samples::bits, [&](std::size_t row) {
        const std::size_t count =
            kernels()->find_changes(pixels + row * stride, width, changes.data());
        scaler_.add_changes({changes.data(), count}, 255);
        return true;
      });
    }
    return scale(1, gray ? Samples::gray : Samples::bgr, [&](std::size_t row) {
      std::memcpy(scaler_.row(), pixels + row * stride, gray ? width : 3 * width);
      scaler_.add_row();
      return true;
    });
  }

  const PlainImage& image_;
  const image::Bitmap& bitmap_;
  Scaler& scaler_;
  const std::function<void()>& poll_;
  Dictionary dictionary_ = image_.dictionary;
  const int width_ = image_.candidate.width;
  const int height_ = image_.candidate.height;
  std::string profile_;
};

}  // namespace

int oversize(const Outline::Candidate& image, const image::Bitmap& bitmap) {
  const std::size_t times = std::min(static_cast<std::size_t>(image.width) / bitmap.width,
                                     static_cast<std::size_t>(image.height) / bitmap.height);
  return static_cast<int>(std::bit_floor(std::max<std::size_t>(times, 1)));
}

bool draw_image(const PlainImage& image, const image::Bitmap& bitmap, Scaler& scaler,
                const std::function<void()>& poll) {
  return Decoding(image, bitmap, scaler, poll).draw();
}

}  // namespace spool::worker::images
