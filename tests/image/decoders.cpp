#include "image/decoders.hpp"

#include <png.h>
#include <tiffio.h>
#include <unistd.h>
#include <webp/decode.h>

#include <cstdio>  // jpeglib.h needs it first.

#include <jpeglib.h>

#include <algorithm>
#include <stdexcept>

#include "os/memory_file.hpp"

namespace spool::image::test {
namespace {

template <class T>
T tiff_field(TIFF* tiff, std::uint32_t tag) {
  T value{};
  if (TIFFGetField(tiff, tag, &value) != 1) throw std::runtime_error("a TIFF field is missing");
  return value;
}

// By hand, because libtiff's RGBA interface multiplies the alpha in.
Decoded decode_tiff_page(TIFF* tiff) {
  Decoded out{.width = tiff_field<std::uint32_t>(tiff, TIFFTAG_IMAGEWIDTH),
              .height = tiff_field<std::uint32_t>(tiff, TIFFTAG_IMAGELENGTH),
              .channels = tiff_field<std::uint16_t>(tiff, TIFFTAG_SAMPLESPERPIXEL),
              .bits = tiff_field<std::uint16_t>(tiff, TIFFTAG_BITSPERSAMPLE),
              .dpi = tiff_field<float>(tiff, TIFFTAG_XRESOLUTION),
              .tiff_compression = tiff_field<std::uint16_t>(tiff, TIFFTAG_COMPRESSION)};
  const auto photometric = tiff_field<std::uint16_t>(tiff, TIFFTAG_PHOTOMETRIC);
  const auto channels = static_cast<std::size_t>(out.channels);
  std::vector<std::uint8_t> row(static_cast<std::size_t>(TIFFScanlineSize(tiff)));
  const auto sample = [&](std::size_t at) {
    const int value = out.bits == 8 ? row[at] : (row[at / 8] >> (7 - at % 8) & 1) * 255;
    return static_cast<std::uint8_t>(photometric == PHOTOMETRIC_MINISWHITE ? 255 - value : value);
  };
  for (std::uint32_t y = 0; y < out.height; ++y) {
    if (TIFFReadScanline(tiff, row.data(), y) != 1) throw std::runtime_error("a bad TIFF row");
    for (std::size_t at = 0; at < out.width * channels; at += channels) {
      for (std::size_t i = 0; i < 3; ++i) {
        out.rgba.push_back(sample(photometric == PHOTOMETRIC_RGB ? at + i : at));
      }
      out.rgba.push_back(channels % 2 == 0 ? sample(at + channels - 1) : 255);
    }
  }
  return out;
}

}  // namespace

Decoded decode_png(FileBytes file) {
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  png_set_benign_errors(png, 0);
  png_set_read_fn(png, &file, [](png_structp reader, png_bytep out, std::size_t count) {
    FileBytes& rest = *static_cast<FileBytes*>(png_get_io_ptr(reader));
    if (count > rest.size()) png_error(reader, "cut short");
    std::copy_n(rest.begin(), count, out);
    rest = rest.subspan(count);
  });
  png_read_info(png, info);
  Decoded out{.width = png_get_image_width(png, info),
              .height = png_get_image_height(png, info),
              .channels = png_get_channels(png, info),
              .bits = png_get_bit_depth(png, info),
              .dpi = png_get_pixels_per_meter(png, info) * 0.0254};
  png_set_gray_to_rgb(png);
  png_set_add_alpha(png, 255, PNG_FILLER_AFTER);
  out.rgba.resize(out.width * out.height * 4);
  for (std::size_t y = 0; y < out.height; ++y) {
    png_read_row(png, &out.rgba[y * out.width * 4], nullptr);
  }
  png_read_end(png, info);
  png_destroy_read_struct(&png, &info, nullptr);
  return out;
}

Decoded decode_jpeg(FileBytes file) {
  jpeg_decompress_struct jpeg{};
  jpeg_error_mgr errors{};
  jpeg.err = jpeg_std_error(&errors);
  jpeg_create_decompress(&jpeg);
  jpeg_mem_src(&jpeg, file.data(), file.size());
  jpeg_read_header(&jpeg, TRUE);
  Decoded out{.width = jpeg.image_width,
              .height = jpeg.image_height,
              .channels = jpeg.num_components,
              .dpi = jpeg.density_unit == 1 ? jpeg.X_density : 0.0};
  out.rgba.resize(out.width * out.height * 4);
  jpeg.out_color_space = JCS_EXT_RGBA;
  jpeg_start_decompress(&jpeg);
  while (jpeg.output_scanline < jpeg.output_height) {
    JSAMPROW row = &out.rgba[jpeg.output_scanline * out.width * 4];
    jpeg_read_scanlines(&jpeg, &row, 1);
  }
  jpeg_finish_decompress(&jpeg);
  jpeg_destroy_decompress(&jpeg);
  if (errors.num_warnings != 0) throw std::runtime_error("a damaged JPEG");
  return out;
}

Decoded decode_webp(FileBytes file) {
  WebPBitstreamFeatures features{};
  WebPGetFeatures(file.data(), file.size(), &features);
  Decoded out{.width = static_cast<std::size_t>(features.width),
              .height = static_cast<std::size_t>(features.height),
              .channels = features.has_alpha != 0 ? 4 : 3};
  out.rgba.resize(out.width * out.height * 4);
  if (WebPDecodeRGBAInto(file.data(), file.size(), out.rgba.data(), out.rgba.size(),
                         features.width * 4) == nullptr) {
    throw std::runtime_error("a bad WebP file");
  }
  return out;
}

std::vector<Decoded> decode_tiff(FileBytes file) {
  os::Fd memory = os::make_memory_file("tiff");
  os::write_all(memory.get(), std::as_bytes(file));
  ::lseek(memory.get(), 0, SEEK_SET);
  TIFF* tiff = TIFFFdOpen(memory.release(), "test", "r");
  if (tiff == nullptr) throw std::runtime_error("a bad TIFF file");
  std::vector<Decoded> pages;
  do {
    pages.push_back(decode_tiff_page(tiff));
  } while (TIFFReadDirectory(tiff) == 1);
  TIFFClose(tiff);
  return pages;
}

}  // namespace spool::image::test
