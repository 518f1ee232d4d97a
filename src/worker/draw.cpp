#include "worker/draw.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

#include "worker/failure.hpp"

namespace spool::worker {
namespace {

// PDFium moves any point that lies further than this from a bitmap's corner.
constexpr int coordinate_limit = 32000;
// Short, so that a shape may reach far out of its band and still keep its form.
constexpr int band_length = 4096;

int band_for(int side) { return side > coordinate_limit ? band_length : side; }

void draw_band(const LoadedPage& page, const Drawing& drawing, const image::Bitmap& bitmap,
               protocol::Rect band) {
  std::uint8_t* corner = bitmap.row(static_cast<std::size_t>(band.y)) +
                         static_cast<std::size_t>(band.x) * image::Bitmap::pixel_size;
  const pdfium::Owned<pdfium::Bitmap> target(pdfium::FPDFBitmap_CreateEx(
      band.width, band.height, bitmap.alpha ? pdfium::bitmap_bgra : pdfium::bitmap_bgrx, corner,
      static_cast<int>(bitmap.stride())));
  if (!target) throw Failure(protocol::Code::too_large, "the image is more than PDFium can draw");

  const protocol::Layout& layout = drawing.layout;
  const int x = -(layout.output.x + band.x);
  const int y = -(layout.output.y + band.y);
  const int flags = drawing.annotations ? pdfium::draw_annotations : 0;
  pdfium::Pause pause{.wanted = [](pdfium::Pause* self) -> int {
                        return static_cast<const Drawing*>(self->user)->cancelled() ? 1 : 0;
                      },
                      .user = &drawing};
  int status =
      pdfium::FPDF_RenderPageBitmap_Start(target.get(), page.handle(), x, y, layout.page_width,
                                          layout.page_height, drawing.quarter_turns, flags, &pause);
  while (status == pdfium::render_to_be_continued && !drawing.cancelled()) {
    status = pdfium::FPDF_RenderPage_Continue(page.handle(), &pause);
  }
  pdfium::FPDF_RenderPage_Close(page.handle());
  if (status == pdfium::render_to_be_continued || drawing.cancelled()) {
    throw Failure(protocol::Code::cancelled, "cancelled");
  }
  if (status != pdfium::render_done) throw Failure(protocol::Code::damaged, "the page is damaged");
  if (drawing.annotations) {
    pdfium::FPDF_FFLDraw(page.form(), target.get(), page.handle(), x, y, layout.page_width,
                         layout.page_height, drawing.quarter_turns, flags);
  }
}

}  // namespace

void draw(const LoadedPage& page, const Drawing& drawing, const image::Bitmap& bitmap) {
  std::memset(bitmap.pixels, bitmap.alpha ? 0 : 0xFF, bitmap.size());
  const int width = drawing.layout.output.width;
  const int height = drawing.layout.output.height;
  // PDFium counts a bitmap's bytes in an int.
  const int most_rows = std::numeric_limits<int>::max() / static_cast<int>(bitmap.stride());
  const int columns = band_for(width);
  const int rows = std::min(band_for(height), most_rows);
  for (int y = 0; y < height; y += rows) {
    for (int x = 0; x < width; x += columns) {
      draw_band(page, drawing, bitmap,
                {x, y, std::min(columns, width - x), std::min(rows, height - y)});
    }
  }
}

}  // namespace spool::worker
