#include "worker/draw/jpeg_2000.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "image/damage/codecs.hpp"
#include "worker/draw/page_matrix.hpp"
#include "worker/pdfium/image_data.hpp"

namespace spool::worker {
namespace {

// How many pixels of a bitmap's side an image spans, whose edges have these lengths along it.
float pixels_spanned(float start, float one, float other, float side) {
  return std::ceil(std::min(start + std::max(one, 0.F) + std::max(other, 0.F), side)) -
         std::floor(std::max(start + std::min(one, 0.F) + std::min(other, 0.F), 0.F));
}

// PDFium goes by the side that is reduced least, so one row is enough.
void draw_onto_one_row(pdfium::Page* page, const PageImage& image, float width) {
  std::vector<std::uint32_t> row(static_cast<std::size_t>(width));
  const auto pixels = static_cast<int>(row.size());
  const pdfium::Owned<pdfium::Bitmap> bitmap(
      pdfium::FPDFBitmap_CreateEx(pixels, 1, pdfium::bitmap_bgrx, row.data(), pixels * 4));
  // PDFium applies a caller's matrix after its own, so this one undoes that first.
  const pdfium::Matrix matrix = inverse_of(image.to_page * matrix_to_shown_points(page, 0)) *
                                pdfium::Matrix{width, 0, 0, 1, 0, 0};
  const pdfium::Rect clip{0, 0, width, 1};
  pdfium::FPDF_RenderPageBitmapWithMatrix(bitmap.get(), page, &matrix, &clip, 0);
}

}  // namespace

void decode_shallow_jpeg_2000(LoadedPage& page, const pdfium::Matrix& page_to_bitmap,
                              pdfium::Size bitmap) {
  constexpr int spare_halvings = 2;     // A clip may make a group smaller than its image.
  constexpr float widest_row = 30'000;  // In pixels. PDFium's coordinates end soon after.
  for (const PageImage& image : page.images()) {
    const int filters = pdfium::FPDFImageObj_GetImageFilterCount(image.object);
    if (filter_of(image.object, filters - 1) != "JPXDecode") continue;
    const auto [a, b, c, d, e, f] = image.to_page * page_to_bitmap;
    const float across = pixels_spanned(e, a, c, bitmap.width);
    const float down = pixels_spanned(f, b, d, bitmap.height);
    if (!(across > 0 && down > 0 && std::isnormal(a * d - b * c))) continue;
    unsigned width = 0;
    unsigned height = 0;
    pdfium::FPDFImageObj_GetImagePixelSize(image.object, &width, &height);
    const float reduction =
        std::min(static_cast<float>(width) / across, static_cast<float>(height) / down);
    if (reduction < 2) continue;
    const int halvings = image::jpeg_2000_halvings(
        read_data(image.object, filters == 1 ? pdfium::FPDFImageObj_GetImageDataRaw
                                             : pdfium::FPDFImageObj_GetImageDataDecoded));
    if (std::ldexp(reduction, -halvings) < 2) continue;
    const float row = std::ldexp(static_cast<float>(width), spare_halvings - halvings);
    draw_onto_one_row(page.handle(), image, std::min(std::ceil(row), widest_row));
  }
}

}  // namespace spool::worker
