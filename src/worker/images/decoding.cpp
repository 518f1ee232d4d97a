#include "worker/images/decoding.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <string_view>

#include "image/buffer.hpp"
#include "image/jpeg/reader.hpp"
#include "worker/images/kernels.hpp"
#include "worker/images/parse/fax.hpp"
#include "worker/images/parse/jbig2.hpp"
#include "worker/pdfium/image_data.hpp"

namespace spool::worker::images {
namespace {

using Decode = Dictionary::Decode;
using Samples = Scaler::Samples;
using Space = Dictionary::Space;

// Of a decoded image. PDFium seldom holds all of a much larger one.
constexpr std::uint64_t most_bytes = 50'000'000;

std::uint64_t area_of(const Outline::Candidate& image) {
  return static_cast<std::uint64_t>(image.width) * static_cast<std::uint64_t>(image.height);
}

// When PDFium decodes for us, it hands out a byte for a bit, and three for a colour from a palette.
// By itself it would keep the image as it is, and a copy that is scaled across.
bool fits_in_memory(const Outline::Candidate& image, unsigned bits_per_pixel, bool gray,
                    bool only_if_better) {
  const protocol::Rect visible = image.place.visible;
  const auto across =
      static_cast<std::uint64_t>(image.place.turned ? visible.height : visible.width);
  const std::uint64_t bytes = gray ? 1 : 3;
  const std::uint64_t area = area_of(image);
  const std::uint64_t by_pdfium =
      area * bits_per_pixel / 8 + bytes * across * static_cast<std::uint64_t>(image.height);
  // Bits gain the most time. This lets in a page of them at 300 dpi that is drawn at 150.
  const std::uint64_t tolerated = bits_per_pixel == 1 ? std::uint64_t{4} << 20U : 0;
  return area * bytes < most_bytes && (!only_if_better || area * bytes <= by_pdfium + tolerated);
}

class Decoding {
 public:
  Decoding(const PlainImage& image, int oversize, const image::Bitmap& bitmap, Scaler& scaler,
           const std::function<void()>& poll)
      : image_(image), oversize_(oversize), bitmap_(bitmap), scaler_(scaler), poll_(poll) {}

  bool draw_as_mask() {
    is_mask_ = true;
    return draw();
  }

  bool draw() {
    const int filters = pdfium::FPDFImageObj_GetImageFilterCount(image_.object);
    const std::string codec = filter_of(image_.object, filters - 1);
    if (filters == 1 && codec == "CCITTFaxDecode" && dictionary_.fax &&
        is_plain_fax(*dictionary_.fax))
      return draw_fax(*dictionary_.fax);
    // PDFium decodes an image once for all its uses.
    if (image_.repeated && image_.only_if_better) return false;
    if (filters == 1 && codec == "JBIG2Decode") {
      if (std::optional<Jbig2Image> bits = decode_jbig2()) return draw_jbig2(*bits);
    }
    // A pattern has a bitmap of its own. PDFium decodes for the size of whichever comes first.
    if (is_reducible(image_.candidate, codec) && image_.maybe_in_pattern) return false;
    if (codec == "JPXDecode") {
      // Asking for its depth would decode it.
      return oversize_ == 1 && dictionary_.space != Space::other && dictionary_.bits == 8 &&
             dictionary_.decode == Decode::plain &&
             draw_decoded(dictionary_.space == Space::gray ? 8 : 24);
    }
    pdfium::ImageMetadata metadata;
    pdfium::FPDFImageObj_GetImageMetadata(image_.object, image_.page, &metadata);
    if (!has_known_space(metadata)) return false;
    if (codec == "DCTDecode") {
      if (filters == 1 && has_jpeg_colours(metadata)) return draw_jpeg(metadata.bits_per_pixel);
      return oversize_ == 1 && draw_decoded(metadata.bits_per_pixel);
    }
    constexpr std::array<std::string_view, 8> never_reduced{
        "",          "FlateDecode",     "JBIG2Decode",    "CCITTFaxDecode",
        "LZWDecode", "RunLengthDecode", "ASCIIHexDecode", "ASCII85Decode"};
    return std::ranges::count(never_reduced, codec) != 0 && draw_decoded(metadata.bits_per_pixel);
  }

 private:
  bool scale(int reduction, Samples samples, const auto& add_row) {
    if (!scaler_.start(
            {width_ / reduction, height_ / reduction, samples, dictionary_.interpolate, is_mask_},
            image_.candidate.place, bitmap_)) {
      return false;
    }
    for (std::size_t row = 0; scaler_.wants_rows(); ++row) {
      if (row % 32 == 0) poll_();
      if (!add_row(row)) return false;
    }
    return true;
  }

  bool has_plain_bits() const {
    return dictionary_.bits == 1 && dictionary_.space == Space::gray &&
           dictionary_.decode != Decode::other;
  }

  Samples kind_of_bits() const {
    return dictionary_.decode == Decode::inverted ? Samples::inverted_bits : Samples::bits;
  }

  bool is_plain_fax(const Dictionary::Fax& fax) const {
    return fax.columns == width_ && (fax.rows == 0 || (fax.rows >= height_ && fax.rows <= 65535)) &&
           has_plain_bits();
  }

  bool draw_fax(const Dictionary::Fax& fax) {
    const auto data = read_data(image_.object, pdfium::FPDFImageObj_GetImageDataRaw);
    FaxDecoder decoder(data, width_, fax.byte_aligned);
    return scale(1, kind_of_bits(), [&](std::size_t) {
      if (!decoder.next_row()) return false;
      scaler_.add_changes(decoder.changes(), fax.black_is_1 ? 0 : 255);
      return true;
    });
  }

  std::optional<Jbig2Image> decode_jbig2() const {
    if (!has_plain_bits() || dictionary_.has_parameters ||
        area_of(image_.candidate) / 8 >= most_bytes) {
      return std::nullopt;
    }
    return Jbig2Image::decode(read_data(image_.object, pdfium::FPDFImageObj_GetImageDataRaw),
                              width_, height_, poll_);
  }

  bool draw_jbig2(Jbig2Image& bits) {
    return scale(1, kind_of_bits(), [&](std::size_t row) {
      scaler_.add_changes(bits.changes(row), 255);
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
    const std::string_view bytes(reinterpret_cast<const char*>(data.data()), data.size());
    if (bytes.find("\xFF\xD9", bytes.size() - 4) == bytes.npos) return false;
    const bool in_units = width % unit_width == 0 && height % unit_height == 0;
    const int reduction = in_units ? std::min(oversize_, 8) : 1;
    // PDFium smooths an image that it has decoded to this many bytes in any case.
    const std::int64_t pixels = std::int64_t{width / reduction} * (height / reduction);
    if (pixels * (colour ? 3 : 1) > 60'000'000) dictionary_.interpolate = true;
    return reader.start(reduction) &&
           scale(reduction, colour ? Samples::bgrx : Samples::gray, [&](std::size_t) {
             if (!reader.read_row(scaler_.row())) return false;
             scaler_.add_row();
             return true;
           });
  }

  // PDFium decodes, and applies /Decode, palettes and profiles.
  bool draw_decoded(unsigned bits_per_pixel) {
    // A mask comes without its /Decode.
    const bool inverted = is_mask_ && dictionary_.decode == Decode::inverted;
    const bool plain_gray =
        dictionary_.space == Space::gray && (dictionary_.decode == Decode::plain || inverted);
    const bool bits = bits_per_pixel == 1;
    // PDFium applies a palette to bits after it has scaled them.
    if (bits_per_pixel == 0 || (bits ? !plain_gray : inverted)) return false;
    if (!fits_in_memory(image_.candidate, bits_per_pixel,
                        plain_gray && (bits || dictionary_.bits == 8), image_.only_if_better))
      return false;
    poll_();
    const pdfium::Owned<pdfium::Bitmap> decoded(pdfium::FPDFImageObj_GetBitmap(image_.object));
    const int format = pdfium::FPDFBitmap_GetFormat(decoded.get());
    const bool gray = format == pdfium::bitmap_gray;
    if ((!gray && (bits || is_mask_ || format != pdfium::bitmap_bgr)) ||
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
      return scale(1, kind_of_bits(), [&](std::size_t row) {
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
  const int oversize_;
  const image::Bitmap& bitmap_;
  Scaler& scaler_;
  const std::function<void()>& poll_;
  Dictionary dictionary_ = image_.dictionary;
  const int width_ = image_.candidate.width;
  const int height_ = image_.candidate.height;
  std::string profile_;
  bool is_mask_ = false;
};

// No call of PDFium gives a mask's pixels, so the mask becomes the only image of a new document.
std::string document_of(const SoftMask& mask, const std::string& coding) {
  const Dictionary& keys = mask.dictionary;
  const std::array<std::string, 5> objects{
      "<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Count 1/Kids[3 0 R]>>",
      "<</Type/Page/MediaBox[0 0 1 1]/Contents 4 0 R/Resources<</XObject<</X 5 0 R>>>>>>",
      "<</Length 5>>stream\n/X Do\nendstream",
      "<</Subtype/Image/ColorSpace/DeviceGray/Width " + std::to_string(keys.width) + "/Height " +
          std::to_string(keys.height) + "/BitsPerComponent " + std::to_string(keys.bits) + coding +
          "/Length " + std::to_string(mask.data.size()) + ">>stream\n"};
  std::string file = "%PDF-1.7\n";
  std::string table = "xref\n0 6\n0000000000 65535 f \n";
  for (std::size_t i = 0; i < objects.size(); ++i) {
    table.append(std::to_string(10'000'000'000 + file.size()), 1).append(" 00000 n \n");
    file.append(std::to_string(i + 1)).append(" 0 obj").append(objects[i]);
    if (i + 1 < objects.size()) file += " endobj\n";
  }
  constexpr std::string_view end = "\nendstream endobj\n";
  const std::size_t table_at = file.size() + mask.data.size() + end.size();
  table += "trailer<</Size 6/Root 1 0 R>>\nstartxref\n" + std::to_string(table_at) + "\n%%EOF\n";
  file.reserve(table_at + table.size());
  file.append(mask.data).append(end).append(table);
  return file;
}

// PDFium scales the image and its mask on a bitmap of their own, and then blends that in. Nothing
// reaches the page before all has gone well.
bool draw_masked(PlainImage& image, const SoftMask& mask, const image::Bitmap& bitmap,
                 Scaler& scaler, const std::function<void()>& poll) {
  const Dictionary& keys = mask.dictionary;
  if (!keys.coding) return false;
  const std::string& coding = *keys.coding;
  const bool inverted_bits = keys.bits == 1 && keys.decode == Decode::inverted;
  // The worker mends JPEGs as PDFium reads them, which this copy has missed. For JPEG 2000 the
  // depth need not be the stated one.
  const auto is_coded = [&](const char* name) { return coding.find(name) != std::string::npos; };
  if (is_coded("DCT") || is_coded("JPX") || bitmap.alpha || keys.space != Space::gray ||
      keys.soft_mask != 0 || (keys.bits != 1 && keys.bits != 8) ||
      (keys.decode != Decode::plain && !inverted_bits) || std::min(keys.width, keys.height) < 1 ||
      std::max(keys.width, keys.height) > 65535 || mask.data.starts_with("\xFF\xD8") ||
      (image.repeated && image.only_if_better)) {
    return false;
  }
  const protocol::Rect visible = image.candidate.place.visible;
  const protocol::Rect all{0, 0, visible.width, visible.height};
  pdfium::Matrix shifted = image.candidate.to_pixels;
  shifted.e -= static_cast<float>(visible.x);
  shifted.f -= static_cast<float>(visible.y);
  const std::optional<Placement> place = place_image(shifted, all);
  if (!place || place->visible != all) return false;
  image.candidate.place = *place;
  const Outline::Candidate mask_shape{.width = keys.width, .height = keys.height, .place = *place};
  if (!is_coded("CCITT") &&
      !fits_in_memory(mask_shape, static_cast<unsigned>(keys.bits), true, image.only_if_better))
    return false;

  image::Bitmap layer{nullptr, static_cast<std::size_t>(all.width),
                      static_cast<std::size_t>(all.height)};
  image::Buffer memory;
  layer.pixels = memory.room(layer.size() + Kernels::slack);
  std::memset(layer.pixels + layer.size(), 0, Kernels::slack);
  if (!Decoding(image, oversize(image.candidate, bitmap), layer, scaler, poll).draw()) return false;

  const std::string file = document_of(mask, coding);
  const pdfium::Owned<pdfium::Document> document(
      pdfium::FPDF_LoadMemDocument(file.data(), static_cast<int>(file.size()), ""));
  const pdfium::Owned<pdfium::Page> page(pdfium::FPDF_LoadPage(document.get(), 0));
  PlainImage alpha{page.get(), pdfium::FPDFPage_GetObject(page.get(), 0), mask_shape, keys,
                   image.only_if_better};
  alpha.dictionary.interpolate = image.dictionary.interpolate;  // The mask's own is ignored.
  if (!Decoding(alpha, 1, layer, scaler, poll).draw_as_mask()) return false;

  for (std::size_t y = 0; y < layer.height; ++y) {
    kernels()->blend(layer.row(y), layer.width,
                     bitmap.row(static_cast<std::size_t>(visible.y) + y) +
                         static_cast<std::size_t>(visible.x) * image::Bitmap::pixel_size);
  }
  return true;
}

}  // namespace

int oversize(const Outline::Candidate& image, const image::Bitmap& bitmap) {
  const std::size_t times = std::min(static_cast<std::size_t>(image.width) / bitmap.width,
                                     static_cast<std::size_t>(image.height) / bitmap.height);
  return static_cast<int>(std::bit_floor(std::max<std::size_t>(times, 1)));
}

bool is_reducible(const Outline::Candidate& image, std::string_view codec) {
  return codec == "JPXDecode" ||
         (codec == "DCTDecode" && image.width % 8 == 0 && image.height % 8 == 0);
}

bool draw_image(PlainImage image, const image::Bitmap& bitmap, Scaler& scaler,
                const std::function<void()>& poll) {
  if (image.soft_mask) return draw_masked(image, *image.soft_mask, bitmap, scaler, poll);
  return Decoding(image, oversize(image.candidate, bitmap), bitmap, scaler, poll).draw();
}

}  // namespace spool::worker::images
