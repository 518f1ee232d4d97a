#include "cli/picture.hpp"

#include <cstdio>  // Before jpeglib.h, which needs it.

#include <jpeglib.h>
#include <png.h>
#include <tiffio.h>
#include <webp/decode.h>

#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>

#include "support/files.hpp"

namespace spool::test {
namespace {

void expect_readable(bool readable) {
  if (!readable) throw std::runtime_error("the image cannot be read");
}

std::uint32_t pack_pixel(std::uint32_t red, std::uint32_t green, std::uint32_t blue,
                         std::uint32_t alpha = 0xFF) {
  return red << 24 | green << 16 | blue << 8 | alpha;
}

void add_rgba(Picture& picture, const std::uint8_t* bytes, int pixels) {
  for (int i = 0; i < pixels; ++i, bytes += 4) {
    picture.pixels.push_back(pack_pixel(bytes[0], bytes[1], bytes[2], bytes[3]));
  }
}

// With no error handler set, libpng and libjpeg end the test on a bad file.

Picture read_png(const std::filesystem::path& path) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  expect_readable(file != nullptr);
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  png_init_io(png, file.get());
  png_set_add_alpha(png, 0xFF, PNG_FILLER_AFTER);
  png_read_png(png, info, PNG_TRANSFORM_EXPAND | PNG_TRANSFORM_GRAY_TO_RGB, nullptr);
  Picture picture{.width = static_cast<int>(png_get_image_width(png, info)),
                  .height = static_cast<int>(png_get_image_height(png, info)),
                  .dpi = png_get_pixels_per_meter(png, info) * 0.0254};
  for (int y = 0; y < picture.height; ++y)
    add_rgba(picture, png_get_rows(png, info)[y], picture.width);
  png_destroy_read_struct(&png, &info, nullptr);
  return picture;
}

Picture read_jpeg(const std::string& bytes) {
  jpeg_error_mgr errors{};
  jpeg_decompress_struct jpeg{};
  jpeg.err = jpeg_std_error(&errors);
  jpeg_create_decompress(&jpeg);
  jpeg_mem_src(&jpeg, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  jpeg_read_header(&jpeg, TRUE);
  jpeg.out_color_space = JCS_EXT_RGBA;
  jpeg_start_decompress(&jpeg);
  Picture picture{.width = static_cast<int>(jpeg.output_width),
                  .height = static_cast<int>(jpeg.output_height),
                  .dpi = jpeg.density_unit == 1 ? jpeg.X_density : 0.0};
  std::vector<std::uint8_t> row(std::size_t{4} * jpeg.output_width);
  for (std::uint8_t* rows = row.data(); jpeg.output_scanline < jpeg.output_height;) {
    jpeg_read_scanlines(&jpeg, &rows, 1);
    add_rgba(picture, row.data(), picture.width);
  }
  jpeg_finish_decompress(&jpeg);
  jpeg_destroy_decompress(&jpeg);
  expect_readable(errors.num_warnings == 0);
  return picture;
}

Picture read_webp(const std::string& bytes) {
  Picture picture;
  std::uint8_t* rgba = WebPDecodeRGBA(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                      bytes.size(), &picture.width, &picture.height);
  expect_readable(rgba != nullptr);
  add_rgba(picture, rgba, picture.width * picture.height);
  WebPFree(rgba);
  return picture;
}

std::vector<Picture> read_tiff(const std::filesystem::path& path) {
  const std::unique_ptr<TIFF, void (*)(TIFF*)> tiff(TIFFOpen(path.c_str(), "r"), TIFFClose);
  expect_readable(tiff != nullptr);
  std::vector<Picture> pages;
  do {
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    std::uint16_t compression = 0;
    float dpi = 0;
    TIFFGetField(tiff.get(), TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(tiff.get(), TIFFTAG_IMAGELENGTH, &height);
    TIFFGetField(tiff.get(), TIFFTAG_COMPRESSION, &compression);
    TIFFGetField(tiff.get(), TIFFTAG_XRESOLUTION, &dpi);
    std::vector<std::uint32_t> pixels(std::size_t{width} * height);
    expect_readable(TIFFReadRGBAImageOriented(tiff.get(), width, height, pixels.data(),
                                              ORIENTATION_TOPLEFT, 1) == 1);
    for (std::uint32_t& p : pixels)
      p = pack_pixel(TIFFGetR(p), TIFFGetG(p), TIFFGetB(p), TIFFGetA(p));
    pages.push_back({static_cast<int>(width), static_cast<int>(height), std::move(pixels), dpi,
                     compression == COMPRESSION_CCITTFAX4});
  } while (TIFFReadDirectory(tiff.get()) == 1);
  return pages;
}

Picture read_netpbm(std::istream& stream, const std::string& expected_kind) {
  std::string kind;
  Picture picture;
  int white = 255;
  stream >> kind >> picture.width >> picture.height;
  if (kind != "P4") stream >> white;
  expect_readable(kind == expected_kind && white == 255 && stream.get() == '\n');
  const auto next = [&] { return static_cast<std::uint32_t>(stream.get()); };
  std::uint32_t bits = 0;
  for (int i = 0; i < picture.width * picture.height; ++i) {
    const int bit = i % picture.width % 8;
    if (kind == "P4" && bit == 0) bits = next();
    const std::uint32_t red = kind != "P4" ? next() : (bits & 0x80U >> bit) != 0 ? 0 : 255;
    const std::uint32_t green = kind == "P6" ? next() : red;
    picture.pixels.push_back(pack_pixel(red, green, kind == "P6" ? next() : red));
  }
  expect_readable(stream.good());
  return picture;
}

}  // namespace

std::uint32_t Picture::at(int x, int y) const {
  return pixels.at(static_cast<std::size_t>(std::int64_t{y} * width + x));
}

std::vector<Picture> read_pictures(const std::filesystem::path& file) {
  const std::filesystem::path extension = file.extension();
  if (extension == ".png") return {read_png(file)};
  if (extension == ".jpg") return {read_jpeg(read_file(file))};
  if (extension == ".webp") return {read_webp(read_file(file))};
  if (extension == ".tiff") return read_tiff(file);
  std::vector<Picture> pages;
  const char* const kind = extension == ".pbm" ? "P4" : extension == ".pgm" ? "P5" : "P6";
  for (std::istringstream stream(read_file(file)); stream.peek() != EOF;) {
    pages.push_back(read_netpbm(stream, kind));
  }
  return pages;
}

}  // namespace spool::test
