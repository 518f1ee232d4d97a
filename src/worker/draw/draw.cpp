#include "worker/draw/draw.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

#include "base/assert.hpp"
#include "os/mapping.hpp"
#include "worker/draw/annotations.hpp"
#include "worker/draw/broken_images.hpp"
#include "worker/draw/jpeg_2000.hpp"
#include "worker/draw/long_paths.hpp"
#include "worker/draw/page_matrix.hpp"
#include "worker/draw/thin_rules.hpp"
#include "worker/file/failure.hpp"
#include "worker/images/large_images.hpp"

namespace spool::worker {
namespace {

using image::Bitmap;
using protocol::Rect;

// Bands are much shorter than the limit on coordinates, so that a shape may reach far out of its
// band and keep its form.
constexpr int band_length = 4096;
constexpr std::size_t largest_sheet_for_fields = std::size_t{64} << 20U;

// The parts of a bitmap that PDFium can draw at a time. Usually that is all of it. The page's sides
// decide, because its shapes may reach far out of a region.
Rect band_size(const protocol::Layout& layout, int width, int height) {
  const auto along = [](int page_side, int side) {
    return page_side > coordinate_limit ? std::min(side, band_length) : side;
  };
  // PDFium counts a bitmap's bytes in an int.
  const int most_rows = std::numeric_limits<int>::max() / (width * int{Bitmap::pixel_size});
  return {0, 0, along(layout.page_width, width),
          std::min(along(layout.page_height, height), most_rows)};
}

std::uint8_t* pixel_at(const Bitmap& bitmap, int x, int y) {
  return bitmap.row(static_cast<std::size_t>(y)) + static_cast<std::size_t>(x) * Bitmap::pixel_size;
}

pdfium::Owned<pdfium::Bitmap> window(const Bitmap& bitmap, Rect part) {
  pdfium::Owned<pdfium::Bitmap> target(pdfium::FPDFBitmap_CreateEx(
      part.width, part.height, bitmap.alpha ? pdfium::bitmap_bgra : pdfium::bitmap_bgrx,
      pixel_at(bitmap, part.x, part.y), static_cast<int>(bitmap.stride())));
  if (!target) throw Failure(protocol::Code::too_large, "the image is more than PDFium can draw");
  return target;
}

int flags_of(const LoadedPage& page, const Drawing& drawing) {
  return (drawing.annotations ? pdfium::draw_annotations : 0) | page.layer_flags();
}

void stop_if_cancelled(const Drawing& drawing) {
  if (drawing.cancelled()) throw Failure(protocol::Code::cancelled, "cancelled");
}

// Here and in draw_fields(), the target's top left corner lies at pixel (x, y) of the page.
void draw_content(const LoadedPage& page, const Drawing& drawing, pdfium::Bitmap* target, int x,
                  int y) {
  pdfium::Pause pause{.wanted = [](pdfium::Pause* self) -> int {
                        return static_cast<const Drawing*>(self->user)->cancelled() ? 1 : 0;
                      },
                      .user = &drawing};
  int status = pdfium::FPDF_RenderPageBitmap_Start(
      target, page.handle(), -x, -y, drawing.layout.page_width, drawing.layout.page_height,
      drawing.quarter_turns, flags_of(page, drawing), &pause);
  while (status == pdfium::render_to_be_continued && !drawing.cancelled()) {
    status = pdfium::FPDF_RenderPage_Continue(page.handle(), &pause);
  }
  pdfium::FPDF_RenderPage_Close(page.handle());
  stop_if_cancelled(drawing);
  if (status != pdfium::render_done) throw Failure(protocol::Code::damaged, "the page is damaged");
}

void draw_fields(const LoadedPage& page, const Drawing& drawing, pdfium::Bitmap* target, int x,
                 int y) {
  if (!drawing.annotations) return;
  pdfium::FPDF_FFLDraw(page.form(), target, page.handle(), -x, -y, drawing.layout.page_width,
                       drawing.layout.page_height, drawing.quarter_turns, flags_of(page, drawing));
}

void draw_bands(const LoadedPage& page, const Drawing& drawing, const Bitmap& bitmap) {
  const Rect output = drawing.layout.output;
  const Rect band = band_size(drawing.layout, output.width, output.height);
  for (int y = 0; y < output.height; y += band.height) {
    for (int x = 0; x < output.width; x += band.width) {
      const auto target = window(bitmap, {x, y, std::min(band.width, output.width - x),
                                          std::min(band.height, output.height - y)});
      draw_content(page, drawing, target.get(), output.x + x, output.y + y);
      draw_fields(page, drawing, target.get(), output.x + x, output.y + y);
    }
  }
}

// The survey of large images knows only which layers the screen shows.
bool prints_layers(const LoadedPage& page) {
  return page.is_printed() &&
         !objects::entry(page.owner().parser().catalog(), "/OCProperties").isNull();
}

// Only here does spool draw large images itself. For tiles, PDFium keeps what it has decoded.
void draw_whole(LoadedPage& page, const Drawing& drawing, const Bitmap& bitmap) {
  const Rect whole = drawing.layout.output;
  const auto target = window(bitmap, whole);
  Drawing content = drawing;
  const auto draw_pass = [&](bool last) {
    content.annotations = drawing.annotations && last;
    draw_content(page, content, target.get(), 0, 0);
  };
  drawing.large_images->draw(
      page,
      {bitmap, page_to_pixels(page.handle(), whole.width, whole.height, drawing.quarter_turns),
       drawing.annotations, draw_pass, [&] { stop_if_cancelled(drawing); }});
  draw_fields(page, drawing, target.get(), 0, 0);
}

// Shifting the page under a tile would change how its coordinates round, and glyphs and images
// would jump by a pixel from one tile to the next. So the page is drawn unshifted and clipped, on a
// bitmap of its full size (the sheet) in which only the tile's rows take memory. PDFium cannot
// pause in such a render.
void draw_tile(const LoadedPage& page, const Drawing& drawing, const Bitmap& bitmap) {
  const protocol::Layout& layout = drawing.layout;
  const Rect tile = layout.output;
  Bitmap sheet{.width = static_cast<std::size_t>(layout.page_width),
               .height = static_cast<std::size_t>(layout.page_height),
               .alpha = bitmap.alpha};
  // Smoothing text blends neighbours, so the clip's own edge comes out differently.
  constexpr int margin = 2;
  const int top = std::max(tile.y - margin, 0);
  const int bottom = std::min(tile.y + tile.height + margin, layout.page_height);
  // PDFium cannot clip form fields, so all of the sheet must be writable for them. If it is too
  // large for that, they are drawn shifted, straight onto the tile.
  const bool fields_on_sheet = drawing.annotations && sheet.size() <= largest_sheet_for_fields &&
                               pdfium::FPDFPage_GetAnnotCount(page.handle()) > 0;
  const os::Mapping memory =
      fields_on_sheet
          ? os::Mapping::sparse(sheet.size(), 0, sheet.size())
          : os::Mapping::sparse(sheet.size(), static_cast<std::size_t>(top) * sheet.stride(),
                                static_cast<std::size_t>(bottom - top) * sheet.stride());
  sheet.pixels = reinterpret_cast<std::uint8_t*>(memory.bytes().data());
  for (int y = 0; y < tile.height; ++y) {
    std::memcpy(pixel_at(sheet, tile.x, tile.y + y), pixel_at(bitmap, 0, y), bitmap.stride());
  }

  const pdfium::Matrix matrix = matrix_for_whole_page(page.handle(), layout.page_width,
                                                      layout.page_height, drawing.quarter_turns);
  const pdfium::Rect clip{
      static_cast<float>(std::max(tile.x - margin, 0)), static_cast<float>(top),
      static_cast<float>(std::min(tile.x + tile.width + margin, layout.page_width)),
      static_cast<float>(bottom)};
  const auto target = window(sheet, {0, 0, layout.page_width, layout.page_height});
  pdfium::FPDF_RenderPageBitmapWithMatrix(target.get(), page.handle(), &matrix, &clip,
                                          flags_of(page, drawing));
  stop_if_cancelled(drawing);
  if (fields_on_sheet) draw_fields(page, drawing, target.get(), 0, 0);

  for (int y = 0; y < tile.height; ++y) {
    std::memcpy(pixel_at(bitmap, 0, y), pixel_at(sheet, tile.x, tile.y + y), bitmap.stride());
  }
  if (fields_on_sheet) return;
  draw_fields(page, drawing, window(bitmap, {0, 0, tile.width, tile.height}).get(), tile.x, tile.y);
}

}  // namespace

void draw(LoadedPage& page, const Drawing& drawing, const Bitmap& bitmap,
          protocol::Warnings& warnings) {
  SPOOL_ASSERT(std::cmp_equal(bitmap.width, drawing.layout.output.width));
  SPOOL_ASSERT(std::cmp_equal(bitmap.height, drawing.layout.output.height));
  warnings.set(pdf::Warning::missing_annotation, drawing.annotations && !supply_appearances(page));
  const Rect whole{0, 0, drawing.layout.page_width, drawing.layout.page_height};
  const pdfium::Matrix to_pixels =
      page_to_pixels(page.handle(), whole.width, whole.height, drawing.quarter_turns);
  const pdfium::Size sides{static_cast<float>(whole.width), static_cast<float>(whole.height)};
  split_long_paths(page.handle(), to_pixels, sides);
  const Rect part = drawing.layout.output;
  decode_shallow_jpeg_2000(page,
                           to_pixels * pdfium::Matrix{1, 0, 0, 1, static_cast<float>(-part.x),
                                                      static_cast<float>(-part.y)},
                           {static_cast<float>(part.width), static_cast<float>(part.height)});
  const bool one_band = band_size(drawing.layout, whole.width, whole.height) == whole;
  if (one_band && drawing.layout.output != whole) {
    draw_tile(page, drawing, bitmap);
  } else if (one_band && drawing.large_images != nullptr && !prints_layers(page)) {
    draw_whole(page, drawing, bitmap);
  } else {
    draw_bands(page, drawing, bitmap);
  }
  warnings.set(pdf::Warning::missing_font, page.lacks_a_font());
  warnings.set(pdf::Warning::broken_image,
               has_broken_image(page, drawing.layout, drawing.quarter_turns, bitmap));
  if (drawing.mono) darken_thin_rules(bitmap);
  if (drawing.overlay) drawing.overlay(bitmap);
}

}  // namespace spool::worker
