#include "worker/images/decoding.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <string_view>
#include <utility>

#include "image/buffer.hpp"
#include "image/jpeg/reader.hpp"
#include "worker/images/excerpts.hpp"
#include "worker/images/kernels.hpp"
#include "worker/images/parse/fax.hpp"
#include "worker/images/parse/flate.hpp"
#include "worker/images/parse/jbig2.hpp"
#include "worker/objects/streams.hpp"
#include "worker/pdfium/image_data.hpp"

namespace spool::worker::images {
namespace {

using Codec = Dictionary::Codec;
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

// The row starts with 1, and changes at each of the columns that this gives. It needs slack.
std::size_t find_changes_in_bits(const std::uint8_t* row, int width, std::int32_t* changes) {
  std::size_t count = 0;
  std::uint64_t before = 1;
  for (int x = 0; x < width; x += 64, row += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, row, sizeof word);
    if constexpr (std::endian::native == std::endian::little) word = __builtin_bswap64(word);
    for (std::uint64_t changed = word ^ (before << 63U | word >> 1U); changed != 0;
         changed ^= std::bit_floor(changed)) {
      if (const int at = x + std::countl_zero(changed); at < width) changes[count++] = at;
    }
    before = word & 1U;
  }
  return count;
}

bool has_only_grays(const std::vector<std::uint32_t>& palette) {
  return std::ranges::all_of(palette,
                             [](std::uint32_t rgb) { return rgb == rgb % 256 * 0x010101; });
}

bool is_gray_ramp(const std::vector<std::uint32_t>& palette) {
  std::uint32_t gray = 0;
  return palette.size() == 256 &&
         std::ranges::all_of(palette, [&](std::uint32_t rgb) { return rgb == gray++ * 0x010101; });
}

// Brings one image's samples to the scaler, from our own decoder if there is one, else from
// PDFium's.
class Decoding {
 public:
  Decoding(const PlainImage& image, int oversize, const Scaler::Target& target, Scaler& scaler,
           const std::function<void()>& poll)
      : image_(image), oversize_(oversize), target_(target), scaler_(scaler), poll_(poll) {}

  Drawn draw() {
    if (!decode_and_scale()) return Drawn::no;
    return found_sound_ ? Drawn::and_found_sound : Drawn::yes;
  }

 private:
  bool decode_and_scale() {
    const Codec codec = keys_.codec;
    const bool own = keys_.usual && !(keys_.wrapped && (is_mask() || codec == Codec::flate));
    const bool has_palette = !keys_.palette.empty();
    const bool bits = keys_.bits == 1 && has_palette;
    const bool fax = own && bits && codec == Codec::fax;
    // PDFium decodes an image once for all its uses.
    if (image_.facts.repeated && image_.only_if_better && !(fax && keys_.space == Space::gray))
      return false;
    if (fax) return draw_fax();
    if (own && bits && codec == Codec::jbig2 && area_of(image_.candidate) / 8 < most_bytes) {
      std::optional<Jbig2Image> decoded = Jbig2Image::decode(data(), width_, height_, poll_);
      if (decoded) return draw_jbig2(*decoded);
    }
    // A pattern has a bitmap of its own. PDFium decodes for the size of whichever comes first.
    if (image_.facts.maybe_in_pattern &&
        (codec == Codec::jpeg_2000 || (codec == Codec::jpeg && is_reducible(image_.candidate)))) {
      return false;
    }
    if (codec == Codec::jpeg_2000) {
      // Asking for its depth would decode it.
      return !is_mask() && oversize_ == 1 && keys_.space != Space::other && keys_.bits == 8 &&
             keys_.decode == Decode::plain && draw_decoded(keys_.space == Space::gray ? 8 : 24);
    }
    pdfium::ImageMetadata metadata;
    if (!is_mask() && !keys_.stencil) {
      pdfium::FPDFImageObj_GetImageMetadata(image_.object, image_.page, &metadata);
      if (!has_known_space(metadata)) return false;
    }
    // Our decoders take a copy of the data.
    if (std::cmp_greater(objects::integer_of(objects::entry(keys_.stream, "/Length")), most_bytes))
      return false;
    if (own && (has_palette || has_plain_rgb(metadata))) {
      if (codec == Codec::none) return draw_bare();
      if (codec == Codec::flate) return draw_flate();
      if (codec == Codec::jpeg && keys_.bits == 8) return draw_jpeg();
    }
    if (own && !keys_.grays.empty() && draw_by_table()) return true;
    if (is_mask()) return draw_mask_by_pdfium();
    return (codec != Codec::jpeg || oversize_ == 1) &&
           draw_decoded(keys_.stencil ? 1 : metadata.bits_per_pixel);
  }

  bool is_mask() const { return image_.object == nullptr; }

  // What the codec reads. No call of PDFium gives a mask's.
  std::vector<std::uint8_t> data() const {
    if (!is_mask()) {
      return read_data(image_.object, keys_.wrapped ? pdfium::FPDFImageObj_GetImageDataDecoded
                                                    : pdfium::FPDFImageObj_GetImageDataRaw);
    }
    const std::string raw = objects::raw_data_of(keys_.stream, most_bytes).value_or("");
    return {raw.begin(), raw.end()};
  }

  bool scale(int reduction, Samples samples, const auto& add_row) {
    Scaler::Source source{width_ / reduction, height_ / reduction, samples, keys_.interpolate};
    if (samples == Samples::bits) {
      source.colours = {keys_.palette[0], keys_.palette[1]};
    } else {
      // PDFium smooths an image that it has decoded to more than this many bytes in any case.
      constexpr std::int64_t huge = 60'000'000;
      const int bytes = keys_.components == 1 ? 1 : 3;
      if (std::int64_t{source.width} * source.height * bytes > huge) source.interpolate = true;
    }
    if (!scaler_.start(source, image_.candidate.place, target_)) return false;
    for (rows_read_ = 0; scaler_.wants_rows(); ++rows_read_) {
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

  // A stencil covers where its bits are 0, unless it is inverted. PDFium sees to that as it
  // decodes, and to a palette after it has scaled.
  void add_changes(std::span<const std::int32_t> changes, bool starts_with_1 = true) {
    const bool flipped = keys_.stencil && keys_.decode == Decode::plain;
    scaler_.add_changes(changes, starts_with_1 != flipped ? 255 : 0);
  }

  // Each `next_row()` gives samples as the standard packs them, with slack, or null.
  bool draw_rows(int reduction, const auto& next_row) {
    if (table_) {
      return scale(1, Samples::bgrx, [&](std::size_t) {
        const std::uint8_t* const row = next_row();
        if (row == nullptr ||
            !table_->translate(row, static_cast<std::size_t>(width_), scaler_.row()))
          return false;
        scaler_.add_row(scaler_.row());
        return true;
      });
    }
    const auto scale_as = [&](Samples samples, const auto& add) {
      return scale(reduction, samples, [&](std::size_t) {
        const std::uint8_t* const row = next_row();
        if (row != nullptr) add(row);
        return row != nullptr;
      });
    };
    const std::vector<std::uint32_t>& palette = keys_.palette;
    if (palette.empty() || is_gray_ramp(palette)) {
      return scale_as(palette.empty() ? Samples::rgb : Samples::gray,
                      [&](const std::uint8_t* row) { scaler_.add_row(row); });
    }
    if (keys_.bits == 1) {
      std::vector<std::int32_t> changes(static_cast<std::size_t>(width_));
      return scale_as(Samples::bits, [&](const std::uint8_t* row) {
        add_changes({changes.data(), find_changes_in_bits(row, width_, changes.data())});
      });
    }
    const bool gray = has_only_grays(palette);
    return scale_as(gray ? Samples::gray : Samples::bgrx, [&](const std::uint8_t* row) {
      const auto count = static_cast<std::size_t>(width_ / reduction);
      gray ? look_up<1>(row, count) : look_up<4>(row, count);
      scaler_.add_row(scaler_.row());
    });
  }

  // Puts `size` bytes of each value's colour in the scaler's row, blue first.
  template <std::size_t size>
  void look_up(const std::uint8_t* in, std::size_t count) {
    const std::uint32_t* const palette = keys_.palette.data();
    const auto bits = static_cast<unsigned>(keys_.bits);
    std::uint8_t* const out = scaler_.row();
    const auto put = [=](std::size_t x, std::size_t value) {
      std::memcpy(out + size * x, &palette[value], size);
    };
    if (bits == 8) {
      for (std::size_t x = 0; x < count; ++x) put(x, in[x]);
      return;
    }
    for (std::size_t x = 0, bit = 0; x < count; ++x, bit += bits) {
      put(x, unsigned{in[bit / 8]} >> (8 - bits - bit % 8) & ((1U << bits) - 1));
    }
  }

  std::size_t row_size() const {
    return static_cast<std::size_t>((width_ * keys_.components * keys_.bits + 7) / 8);
  }

  bool draw_bare() {
    const std::vector<std::uint8_t> samples = data();
    return samples.size() >= row_size() * static_cast<std::size_t>(height_) &&
           draw_rows_at(samples.data(), row_size());
  }

  // These have no slack.
  bool draw_rows_at(const std::uint8_t* samples, std::size_t stride) {
    std::vector<std::uint8_t> row(row_size() + Kernels::slack);
    return draw_rows(1, [&] {
      std::memcpy(row.data(), samples + static_cast<std::size_t>(rows_read_) * stride, row_size());
      return row.data();
    });
  }

  // Only the checksum shows that PDFium's zlib would give the same.
  bool draw_flate() {
    static_assert(FlateRows::slack >= Kernels::slack);
    const std::vector<std::uint8_t> deflated = data();
    FlateRows rows(deflated, row_size(), static_cast<std::size_t>(height_),
                   keys_.predicted ? keys_.components : 0);
    found_sound_ = draw_rows(1, [&] { return rows.next(); }) &&
                   read_rest(1, [&] { return rows.next() != nullptr; }) && rows.finish();
    return found_sound_;
  }

  // If the image has more than greys, a second round draws over the first.
  bool draw_by_table() {
    if (image_.only_if_better && !is_worth_an_excerpt(keys_)) return false;
    const auto draw_once = [&] { return keys_.codec == Codec::flate ? draw_flate() : draw_bare(); };
    ColourTable& table = table_.emplace(keys_);
    return draw_once() && (!table.has_met_new() || (table.learn() && draw_once()));
  }

  bool draw_fax() {
    const std::vector<std::uint8_t> coded = data();
    FaxDecoder decoder(coded, keys_.fax);
    const bool drawn = scale(1, Samples::bits, [&](std::size_t) {
      if (!decoder.next_row()) return false;
      std::span<const std::int32_t> changes = decoder.changes();
      while (!changes.empty() && changes.back() >= width_)
        changes = changes.first(changes.size() - 1);
      add_changes(changes, !keys_.black_is_1);
      return true;
    });
    found_sound_ = drawn && read_rest(1, [&] { return decoder.next_row(); });
    return drawn;
  }

  bool draw_jbig2(Jbig2Image& bits) {
    found_sound_ = true;
    return scale(1, Samples::bits, [&](std::size_t row) {
      add_changes(bits.changes(row));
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

  // Whether PDFium shows three bytes as they are. It knows sRGB by this size and name.
  bool has_plain_rgb(const pdfium::ImageMetadata& metadata) const {
    const bool is_srgb = metadata.colour_space == pdfium::space_icc && profile_.size() == 3144 &&
                         profile_.substr(400).starts_with("sRGB IEC61966-2.1");
    return keys_.components == 3 && keys_.bits == 8 && keys_.decode == Decode::plain &&
           metadata.bits_per_pixel == 24 && (metadata.colour_space == pdfium::space_rgb || is_srgb);
  }

  bool draw_jpeg() {
    std::vector<std::uint8_t> file = data();
    if (file.size() < 4) return false;
    // PDFium writes the end marker over the last two bytes, whatever they are.
    const std::string_view bytes(reinterpret_cast<const char*>(file.data()), file.size());
    const bool ends = bytes.find("\xFF\xD9", bytes.size() - 4) != bytes.npos;
    file[file.size() - 2] = 0xFF;
    file.back() = 0xD9;
    image::JpegReader reader(file);
    const auto& [width, height, colour, unit_width, unit_height] = reader.header();
    if (width != width_ || height != height_ || colour != (keys_.components == 3)) return false;
    const bool in_units = width % unit_width == 0 && height % unit_height == 0;
    const int reduction = in_units ? std::min(oversize_, 8) : 1;
    if (!reader.start(reduction)) return false;
    std::vector<std::uint32_t> room(1 + static_cast<std::size_t>(width_) + Kernels::slack);
    // libjpeg-turbo writes past the cache if the row is aligned for its vectors.
    auto* const row = reinterpret_cast<std::uint8_t*>(&room[1]);
    const auto read_row = [&] { return reader.read_row(row); };
    const bool drawn = colour ? scale(reduction, Samples::bgrx,
                                      [&](std::size_t) {
                                        if (!read_row()) return false;
                                        scaler_.add_row(row);
                                        return true;
                                      })
                              : draw_rows(reduction, [&] { return read_row() ? row : nullptr; });
    found_sound_ = drawn && ends && read_rest(reduction, read_row) && reader.finish();
    return drawn;
  }

  // PDFium decodes, and applies /Decode, palettes and profiles.
  bool draw_decoded(unsigned bits_per_pixel) {
    const bool plain_gray =
        keys_.space == Space::gray && (keys_.stencil || keys_.decode == Decode::plain);
    const bool bits = bits_per_pixel == 1;
    // PDFium applies a palette to bits after it has scaled them.
    if (bits_per_pixel == 0 || (bits && (!plain_gray || keys_.bits != 1)) ||
        !fits_in_memory(image_.candidate, bits_per_pixel, plain_gray && (bits || keys_.bits == 8),
                        image_.only_if_better)) {
      return false;
    }
    poll_();
    const pdfium::Owned<pdfium::Bitmap> decoded(pdfium::FPDFImageObj_GetBitmap(image_.object));
    const Pixels pixels = pixels_of(decoded.get(), width_, height_);
    if (pixels.start == nullptr || (bits && pixels.size != 1)) return false;
    if (bits) return draw_bytes_as_bits(pixels);
    return scale(1, pixels.size == 1 ? Samples::gray : Samples::bgr, [&](std::size_t row) {
      std::memcpy(scaler_.row(), pixels.start + row * pixels.stride,
                  pixels.size * static_cast<std::size_t>(width_));
      scaler_.add_row(scaler_.row());
      return true;
    });
  }

  // Such as a mask made of JBIG2 symbols, as scans in layers have.
  bool draw_mask_by_pdfium() {
    // PDFium takes the depth from an image's codec, whatever the dictionary says.
    const bool bits = keys_.bits == 1 && keys_.codec != Codec::jpeg;
    const bool bytes = keys_.bits == 8 && keys_.codec != Codec::fax && keys_.codec != Codec::jbig2;
    // It keeps a document's shared symbols, which we would decode for each page.
    if (keys_.palette.empty() || (!bits && !bytes) ||
        (keys_.codec == Codec::jbig2 && !keys_.usual) ||
        !fits_in_memory(image_.candidate, static_cast<unsigned>(keys_.bits), true,
                        image_.only_if_better)) {
      return false;
    }
    poll_();
    const pdfium::Owned<pdfium::Bitmap> decoded = decode_as_grays(keys_);
    const Pixels pixels = pixels_of(decoded.get(), width_, height_);
    if (pixels.size != 1) return false;
    if (bits) return draw_bytes_as_bits(pixels);
    return draw_rows_at(pixels.start, pixels.stride);
  }

  bool draw_bytes_as_bits(const Pixels& pixels) {
    std::vector<std::int32_t> changes(static_cast<std::size_t>(width_));
    return scale(1, Samples::bits, [&](std::size_t row) {
      const std::size_t count = kernels()->find_changes(pixels.start + row * pixels.stride,
                                                        changes.size(), changes.data());
      scaler_.add_changes({changes.data(), count}, 255);
      return true;
    });
  }

  const PlainImage& image_;
  const int oversize_;
  const Scaler::Target target_;
  Scaler& scaler_;
  const std::function<void()>& poll_;
  const Dictionary& keys_ = image_.facts.dictionary;
  const int width_ = image_.candidate.width;
  const int height_ = image_.candidate.height;
  std::string profile_;
  std::optional<ColourTable> table_;
  int rows_read_ = 0;
  bool found_sound_ = false;
};

Scaler::Target target_on(const image::Bitmap& bitmap, protocol::Rect visible) {
  return {bitmap.row(static_cast<std::size_t>(visible.y)) +
              static_cast<std::size_t>(visible.x) * image::Bitmap::pixel_size,
          bitmap.stride()};
}

// Pixels that wait beside the page, since PDFium could not cover what a failure left of a blend.
class Layer {
 public:
  Layer(protocol::Rect part, bool alphas)
      : stride_(static_cast<std::size_t>(part.width) * (alphas ? 1 : image::Bitmap::pixel_size)),
        alphas_(alphas) {
    const std::size_t size = stride_ * static_cast<std::size_t>(part.height);
    std::memset(memory_.room(size + Kernels::slack) + size, 0, Kernels::slack);
    memory_.resize(size);
  }

  Scaler::Target target() const { return {memory_.data(), stride_, alphas_}; }

  // The other two are for alphas.
  bool is_opaque() const {
    const std::uint8_t* const all = memory_.data();
    return all[0] == 255 && std::memcmp(all, all + 1, memory_.size() - 1) == 0;
  }

  void blend(const Scaler::Target& colours, const Scaler::Target& page) const {
    for (std::size_t y = 0; y < memory_.size() / stride_; ++y) {
      kernels()->blend(colours.corner + y * colours.stride, memory_.data() + y * stride_, stride_,
                       page.corner + y * page.stride);
    }
  }

 private:
  std::size_t stride_;
  bool alphas_;
  image::Buffer memory_;
};

Drawn draw_stencil(const PlainImage& image, const image::Bitmap& bitmap, Scaler& scaler,
                   const std::function<void()>& poll) {
  const protocol::Rect visible = image.candidate.place.visible;
  const Layer alphas(visible, true);
  const Drawn drawn = Decoding(image, 1, alphas.target(), scaler, poll).draw();
  if (drawn == Drawn::no) return drawn;
  std::vector<std::uint32_t> row(static_cast<std::size_t>(visible.width) + Kernels::slack,
                                 image.candidate.fill.value_or(0));
  alphas.blend({reinterpret_cast<std::uint8_t*>(row.data())}, target_on(bitmap, visible));
  return drawn;
}

// PDFium scales the image and its mask on a bitmap of their own, and then blends that in.
Drawn draw_masked(PlainImage& image, const Dictionary& mask, const image::Bitmap& bitmap,
                  Scaler& scaler, const std::function<void()>& poll) {
  if (image.facts.repeated && image.only_if_better) return Drawn::no;
  const protocol::Rect visible = image.candidate.place.visible;
  const protocol::Rect all{0, 0, visible.width, visible.height};
  pdfium::Matrix shifted = image.candidate.to_pixels;
  shifted.e -= static_cast<float>(visible.x);
  shifted.f -= static_cast<float>(visible.y);
  const std::optional<Placement> place = place_image(shifted, all);
  if (!place || place->visible != all) return Drawn::no;
  image.candidate.place = *place;
  PlainImage alpha{.candidate = {.width = mask.width, .height = mask.height, .place = *place},
                   .facts = {mask},
                   .only_if_better = image.only_if_better};
  alpha.facts.dictionary.interpolate = image.facts.dictionary.interpolate;  // Its own is ignored.
  const Layer alphas(all, true);
  if (Decoding(alpha, 1, alphas.target(), scaler, poll).draw() == Drawn::no) return Drawn::no;

  const Scaler::Target page = target_on(bitmap, visible);
  const int times = oversize(image.candidate, bitmap);
  // Some writers give every image a mask.
  if (alphas.is_opaque()) return Decoding(image, times, page, scaler, poll).draw();
  const Layer colours(all, false);
  const Drawn drawn = Decoding(image, times, colours.target(), scaler, poll).draw();
  if (drawn != Drawn::no) alphas.blend(colours.target(), page);
  return drawn;
}

}  // namespace

int oversize(const Outline::Candidate& image, const image::Bitmap& bitmap) {
  const std::size_t times = std::min(static_cast<std::size_t>(image.width) / bitmap.width,
                                     static_cast<std::size_t>(image.height) / bitmap.height);
  return static_cast<int>(std::bit_floor(std::max<std::size_t>(times, 1)));
}

bool is_reducible(const Outline::Candidate& jpeg) {
  return jpeg.width % 8 == 0 && jpeg.height % 8 == 0;
}

Drawn draw_image(PlainImage image, const image::Bitmap& bitmap, Scaler& scaler,
                 const std::function<void()>& poll) {
  const std::optional<Dictionary>& mask = image.facts.mask;
  const bool stencil = image.facts.dictionary.stencil;
  if (bitmap.alpha && (mask || stencil)) return Drawn::no;
  if (mask) return draw_masked(image, *mask, bitmap, scaler, poll);
  if (stencil) return draw_stencil(image, bitmap, scaler, poll);
  return Decoding(image, oversize(image.candidate, bitmap),
                  target_on(bitmap, image.candidate.place.visible), scaler, poll)
      .draw();
}

}  // namespace spool::worker::images
