#include "worker/draw/broken_images.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "image/damage/codecs.hpp"
#include "image/damage/inflate.hpp"
#include "worker/draw/page_matrix.hpp"
#include "worker/pdfium/image_data.hpp"

namespace spool::worker {
namespace {

// Parts of an image, in its own unit square. They keep clear of its edges, which are blended.
constexpr pdfium::Rect inner_part{.left = 0.1F, .top = 0.9F, .right = 0.9F, .bottom = 0.1F};
constexpr pdfium::Rect last_rows{.left = 0.1F, .top = 0.04F, .right = 0.9F, .bottom = 0.02F};

// Where one image lies on the bitmap.
class Place {
 public:
  Place(const image::Bitmap& bitmap, const pdfium::Matrix& matrix)
      : bitmap_(bitmap), matrix_(matrix) {}

  bool is_in_view() const {
    const auto& [a, b, c, d, e, f] = matrix_;
    const auto overlaps = [](float start, float one, float other, std::size_t size) {
      return start + std::max(one, 0.F) + std::max(other, 0.F) > 0 &&
             start + std::min(one, 0.F) + std::min(other, 0.F) < static_cast<float>(size);
    };
    return overlaps(e, a, c, bitmap_.width) && overlaps(f, b, d, bitmap_.height);
  }

  /// The colour that all of a grid of points in the part have, if there is one.
  std::optional<std::uint32_t> flat_colour(pdfium::Rect part) const {
    const int columns = points_along(std::hypot(matrix_.a, matrix_.b) * (part.right - part.left));
    const int rows = points_along(std::hypot(matrix_.c, matrix_.d) * (part.top - part.bottom));
    std::optional<std::uint32_t> colour;
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column) {
        const auto here = colour_at(std::lerp(part.left, part.right, share(column, columns)),
                                    std::lerp(part.bottom, part.top, share(row, rows)));
        if (colour && here && here != colour) return std::nullopt;
        if (here) colour = here;
      }
    }
    return colour;
  }

 private:
  // Every other pixel, but few enough that a blank part costs little.
  static int points_along(float pixels) {
    return pixels < 256 ? 1 + static_cast<int>(pixels / 2) : 128;
  }
  static float share(int index, int count) {
    return (static_cast<float>(index) + 0.5F) / static_cast<float>(count);
  }

  std::optional<std::uint32_t> colour_at(float u, float v) const {
    const float x = matrix_.a * u + matrix_.c * v + matrix_.e;
    const float y = matrix_.b * u + matrix_.d * v + matrix_.f;
    if (!(x >= 0 && y >= 0 && x < static_cast<float>(bitmap_.width) &&
          y < static_cast<float>(bitmap_.height))) {
      return std::nullopt;
    }
    const std::uint8_t* pixel = bitmap_.row(static_cast<std::size_t>(y)) +
                                static_cast<std::size_t>(x) * image::Bitmap::pixel_size;
    return std::uint32_t{pixel[2]} << 16U | std::uint32_t{pixel[1]} << 8U | pixel[0];
  }

  const image::Bitmap& bitmap_;
  pdfium::Matrix matrix_;
};

// This starts the decoder, which for all formats but JPEG 2000 reads only the header.
bool cannot_start_decoding(pdfium::Object* image, pdfium::Page* page) {
  pdfium::ImageMetadata metadata;
  return pdfium::FPDFImageObj_GetImageMetadata(image, page, &metadata) != 0 &&
         metadata.bits_per_pixel == 0;
}

bool cannot_decode(pdfium::Object* image) {
  return !pdfium::Owned<pdfium::Bitmap>(pdfium::FPDFImageObj_GetBitmap(image));
}

bool inflates_to_its_end(std::span<const std::uint8_t> data) {
  return image::inflate(data, nullptr, SIZE_MAX) != image::Inflation::broken;
}

bool is_broken(PageImage& image, pdfium::Page* page, const Place& place) {
  pdfium::Object* object = image.object;
  unsigned width = 0;
  unsigned height = 0;
  if (pdfium::FPDFImageObj_GetImagePixelSize(object, &width, &height) == 0) return false;
  // Some files draw rules and shades with thousands of tiny images.
  if (std::uint64_t{width} * height <= 64) return false;

  const int filters = pdfium::FPDFImageObj_GetImageFilterCount(object);
  const std::string codec = filter_of(object, filters - 1);
  const auto encoded = [&] {
    return read_data(object, filters == 1 ? pdfium::FPDFImageObj_GetImageDataRaw
                                          : pdfium::FPDFImageObj_GetImageDataDecoded);
  };
  if (codec == "DCTDecode") {
    image.known_sound =
        !image::is_suspect_jpeg(encoded(), height) && !cannot_start_decoding(object, page);
    return !image.known_sound;
  }
  if (codec == "JPXDecode" && !image::starts_like_jpeg_2000(encoded())) return true;

  const bool empty = place.flat_colour(inner_part).has_value();
  if (codec == "JPXDecode" || codec == "JBIG2Decode") {
    if (!empty) return false;
    image.known_sound = !cannot_decode(object);
    return !image.known_sound;
  }
  // Where compressed data gives out, PDFium draws the remaining rows as zeros, which are black.
  if (!empty && place.flat_colour(last_rows) != 0U) return false;
  image.known_sound = !cannot_start_decoding(object, page) &&
                      (codec != "FlateDecode" || filters != 1 || inflates_to_its_end(encoded()));
  return !image.known_sound;
}

}  // namespace

bool has_broken_image(LoadedPage& page, const protocol::Layout& layout, int quarter_turns,
                      const image::Bitmap& bitmap) {
  if (page.images().empty()) return false;
  pdfium::Matrix to_bitmap =
      page_to_pixels(page.handle(), layout.page_width, layout.page_height, quarter_turns);
  to_bitmap.e -= static_cast<float>(layout.output.x);
  to_bitmap.f -= static_cast<float>(layout.output.y);
  return std::ranges::any_of(page.images(), [&](PageImage& image) {
    const Place place(bitmap, image.to_page * to_bitmap);
    return !image.known_sound && place.is_in_view() && is_broken(image, page.handle(), place);
  });
}

}  // namespace spool::worker
