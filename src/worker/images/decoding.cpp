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

// The row starts white, and changes colour at each of the columns that this gives.
void find_changes_in_bits(const std::uint8_t* row, int width, std::vector<std::int32_t>& changes) {
  changes.clear();
  unsigned before = 1;
  for (int x = 0; x < width; x += 8) {
    const unsigned byte = *row++;
    for (auto changed = static_cast<std::uint8_t>(byte ^ (before << 7U | byte >> 1U)); changed != 0;
         changed ^= std::bit_floor(changed)) {
      if (const int at = x + std::countl_zero(changed); at < width) changes.push_back(at);
    }
    before = byte & 1U;
  }
}

class Decoding {
 public:
  Decoding(const PlainImage& image, int oversize, const image::Bitmap& bitmap, Scaler& scaler,
           const std::function<void()>& poll)
      : image_(image), oversize_(oversize), bitmap_(bitmap), scaler_(scaler), poll_(poll) {}

  bool found_sound() const { return found_sound_; }

  bool draw_as_mask(const SoftMask& mask) {
    is_mask_ = true;
    if (const auto fax = plain_fax()) return draw_fax(*fax, mask.raw_data());
    if (is_coded_only("DCTDecode")) {
      return dictionary_.bits == 8 && !dictionary_.has_parameters && draw_jpeg(8, mask.raw_data());
    }
    if (is_plain_jbig2()) {
      const std::vector<std::uint8_t> data = mask.raw_data();
      std::optional<Jbig2Image> bits = Jbig2Image::decode(data, width_, height_, poll_);
      return bits ? draw_jbig2(*bits) : draw_jbig2_mask_by_pdfium(data);
    }
    const auto stride = static_cast<std::size_t>((width_ * dictionary_.bits + 7) / 8);
    const auto samples = mask.samples(stride * static_cast<std::size_t>(height_));
    if (samples.empty()) return false;
    if (dictionary_.bits == 8) return draw_bytes(samples.data(), stride, Samples::gray);
    std::vector<std::int32_t> changes;
    return scale(1, kind_of_bits(), [&](std::size_t row) {
      find_changes_in_bits(&samples[row * stride], width_, changes);
      scaler_.add_changes(changes, 255);
      return true;
    });
  }

  bool draw() {
    if (const auto fax = plain_fax()) return draw_fax(*fax, raw_data());
    // PDFium decodes an image once for all its uses.
    if (image_.facts.repeated && image_.only_if_better) return false;
    if (is_plain_jbig2()) {
      std::optional<Jbig2Image> bits = Jbig2Image::decode(raw_data(), width_, height_, poll_);
      if (bits) return draw_jbig2(*bits);
    }
    const std::string codec = dictionary_.filters.empty() ? "" : dictionary_.filters.back();
    // A pattern has a bitmap of its own. PDFium decodes for the size of whichever comes first.
    if (is_reducible(image_.candidate, codec) && image_.facts.maybe_in_pattern) return false;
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
      if (is_coded_only(codec) && has_jpeg_colours(metadata)) {
        return draw_jpeg(metadata.bits_per_pixel, raw_data());
      }
      return oversize_ == 1 && draw_decoded(metadata.bits_per_pixel);
    }
    constexpr std::array<std::string_view, 8> never_reduced{
        "",          "FlateDecode",     "JBIG2Decode",    "CCITTFaxDecode",
        "LZWDecode", "RunLengthDecode", "ASCIIHexDecode", "ASCII85Decode"};
    return std::ranges::count(never_reduced, codec) != 0 && draw_decoded(metadata.bits_per_pixel);
  }

 private:
  std::vector<std::uint8_t> raw_data() const {
    return read_data(image_.object, pdfium::FPDFImageObj_GetImageDataRaw);
  }

  bool is_coded_only(std::string_view codec) const {
    return dictionary_.filters.size() == 1 && dictionary_.filters[0] == codec;
  }

  bool scale(int reduction, Samples samples, const auto& add_row) {
    if (!scaler_.start(
            {width_ / reduction, height_ / reduction, samples, dictionary_.interpolate, is_mask_},
            image_.candidate.place, bitmap_)) {
      return false;
    }
    for (; scaler_.wants_rows(); ++rows_read_) {
      if (rows_read_ % 32 == 0) poll_();
      if (!add_row(static_cast<std::size_t>(rows_read_))) return false;
    }
    return true;
  }

  // Whether the rows that are out of view decode too.
  bool read_rest(int reduction, const auto& read_row) {
    for (; rows_read_ < height_ / reduction; ++rows_read_) {
      if (rows_read_ % 32 == 0) poll_();
      if (!read_row()) return false;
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

  std::optional<Dictionary::Fax> plain_fax() const {
    const std::optional<Dictionary::Fax>& fax = dictionary_.fax;
    const bool plain = fax && is_coded_only("CCITTFaxDecode") && fax->columns == width_ &&
                       (fax->rows == 0 || (fax->rows >= height_ && fax->rows <= 65535)) &&
                       has_plain_bits();
    return plain ? fax : std::nullopt;
  }

  bool draw_fax(const Dictionary::Fax& fax, const std::vector<std::uint8_t>& data) {
    FaxDecoder decoder(data, width_, fax.byte_aligned);
    const bool drawn = scale(1, kind_of_bits(), [&](std::size_t) {
      if (!decoder.next_row()) return false;
      scaler_.add_changes(decoder.changes(), fax.black_is_1 ? 0 : 255);
      return true;
    });
    found_sound_ = drawn && read_rest(1, [&] { return decoder.next_row(); });
    return drawn;
  }

  bool is_plain_jbig2() const {
    return is_coded_only("JBIG2Decode") && has_plain_bits() && !dictionary_.has_parameters &&
           area_of(image_.candidate) / 8 < most_bytes;
  }

  bool draw_jbig2(Jbig2Image& bits) {
    found_sound_ = true;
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

  bool draw_jpeg(unsigned bits_per_pixel, const std::vector<std::uint8_t>& data) {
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
    const bool drawn = reader.start(reduction) &&
                       scale(reduction, colour ? Samples::bgrx : Samples::gray, [&](std::size_t) {
                         if (!reader.read_row(scaler_.row())) return false;
                         scaler_.add_row();
                         return true;
                       });
    found_sound_ = drawn && read_rest(reduction, [&] { return reader.read_row(scaler_.row()); }) &&
                   reader.finish();
    return drawn;
  }

  // PDFium decodes, and applies /Decode, palettes and profiles.
  bool draw_decoded(unsigned bits_per_pixel) {
    const bool plain_gray = dictionary_.space == Space::gray && dictionary_.decode == Decode::plain;
    const bool bits = bits_per_pixel == 1;
    // PDFium applies a palette to bits after it has scaled them.
    if (bits_per_pixel == 0 || (bits && !plain_gray)) return false;
    if (!fits_in_memory(image_.candidate, bits_per_pixel,
                        plain_gray && (bits || dictionary_.bits == 8), image_.only_if_better))
      return false;
    return draw_bitmap_of(image_.object, bits);
  }

  // Scans in layers have masks made of symbols, which only PDFium decodes. It gives no mask's
  // pixels, so the mask becomes the only image of a new document.
  bool draw_jbig2_mask_by_pdfium(const std::vector<std::uint8_t>& data) {
    if (!fits_in_memory(image_.candidate, 1, true, image_.only_if_better)) return false;
    std::string file =
        "%PDF-1.7\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        "2 0 obj<</Type/Pages/Count 1/Kids[3 0 R]>>endobj\n"
        "3 0 obj<</Type/Page/Contents 4 0 R/Resources<</XObject<</X 5 0 R>>>>>>endobj\n"
        "4 0 obj<</Length 5>>stream\n/X Do\nendstream endobj\n"
        "5 0 obj<</Subtype/Image/ColorSpace/DeviceGray/BitsPerComponent 1/Filter/JBIG2Decode";
    file += "/Width " + std::to_string(width_) + "/Height " + std::to_string(height_) + "/Length " +
            std::to_string(data.size()) + ">>stream\n";
    file.append(data.begin(), data.end()).append("\nendstream endobj\ntrailer<</Root 1 0 R>>\n");
    const pdfium::Owned<pdfium::Document> document(
        pdfium::FPDF_LoadMemDocument(file.data(), static_cast<int>(file.size()), ""));
    const pdfium::Owned<pdfium::Page> page(pdfium::FPDF_LoadPage(document.get(), 0));
    return draw_bitmap_of(pdfium::FPDFPage_GetObject(page.get(), 0), true);
  }

  bool draw_bitmap_of(pdfium::Object* object, bool bits) {
    poll_();
    const pdfium::Owned<pdfium::Bitmap> decoded(pdfium::FPDFImageObj_GetBitmap(object));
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
      return scale(1, kind_of_bits(), [&](std::size_t row) {
        const std::size_t count =
            kernels()->find_changes(pixels + row * stride, width, changes.data());
        scaler_.add_changes({changes.data(), count}, 255);
        return true;
      });
    }
    return draw_bytes(pixels, stride, gray ? Samples::gray : Samples::bgr);
  }

  bool draw_bytes(const std::uint8_t* pixels, std::size_t stride, Samples samples) {
    const auto size = static_cast<std::size_t>(samples == Samples::gray ? width_ : 3 * width_);
    return scale(1, samples, [&](std::size_t row) {
      std::memcpy(scaler_.row(), pixels + row * stride, size);
      scaler_.add_row();
      return true;
    });
  }

  const PlainImage& image_;
  const int oversize_;
  const image::Bitmap& bitmap_;
  Scaler& scaler_;
  const std::function<void()>& poll_;
  Dictionary dictionary_ = image_.facts.dictionary;
  const int width_ = image_.candidate.width;
  const int height_ = image_.candidate.height;
  std::string profile_;
  bool is_mask_ = false;
  int rows_read_ = 0;
  bool found_sound_ = false;
};

// PDFium scales the image and its mask on a bitmap of their own, and then blends that in. Nothing
// reaches the page before all has gone well.
bool draw_masked(PlainImage& image, const SoftMask& mask, const image::Bitmap& bitmap,
                 Scaler& scaler, const std::function<void()>& poll) {
  const Dictionary& keys = mask.dictionary;
  const bool inverted_bits = keys.bits == 1 && keys.decode == Decode::inverted;
  if (bitmap.alpha || (keys.bits != 1 && keys.bits != 8) ||
      (keys.decode != Decode::plain && !inverted_bits) || std::min(keys.width, keys.height) < 1 ||
      std::max(keys.width, keys.height) > 65535 || (image.facts.repeated && image.only_if_better)) {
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
  if (area_of(mask_shape) / 8 * static_cast<unsigned>(keys.bits) >= most_bytes) return false;

  image::Bitmap layer{nullptr, static_cast<std::size_t>(all.width),
                      static_cast<std::size_t>(all.height)};
  image::Buffer memory;
  layer.pixels = memory.room(layer.size() + Kernels::slack);
  std::memset(layer.pixels + layer.size(), 0, Kernels::slack);
  PlainImage alpha{
      .candidate = mask_shape, .facts = {keys}, .only_if_better = image.only_if_better};
  alpha.facts.dictionary.interpolate = image.facts.dictionary.interpolate;  // Its own is ignored.
  if (!Decoding(image, oversize(image.candidate, bitmap), layer, scaler, poll).draw() ||
      !Decoding(alpha, 1, layer, scaler, poll).draw_as_mask(mask)) {
    return false;
  }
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

Drawn draw_image(PlainImage image, const image::Bitmap& bitmap, Scaler& scaler,
                 const std::function<void()>& poll) {
  if (const std::optional<SoftMask>& mask = image.facts.soft_mask) {
    return draw_masked(image, *mask, bitmap, scaler, poll) ? Drawn::yes : Drawn::no;
  }
  Decoding decoding(image, oversize(image.candidate, bitmap), bitmap, scaler, poll);
  if (!decoding.draw()) return Drawn::no;
  return decoding.found_sound() ? Drawn::and_found_sound : Drawn::yes;
}

}  // namespace spool::worker::images
