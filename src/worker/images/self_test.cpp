#include "worker/images/self_test.hpp"

#include <array>
#include <cstring>
#include <string>
#include <vector>

#include <qpdf/QPDF.hh>
#include <qpdf/QUtil.hh>

#include "image/encoder.hpp"
#include "worker/images/passes.hpp"

namespace spool::worker::images {
namespace {

constexpr int page_width = 32;
constexpr int page_height = 56;

std::string noise(std::size_t size) {
  std::string bytes(size, '\0');
  std::uint32_t state = 1;
  for (char& byte : bytes) byte = static_cast<char>((state = state * 69069 + 1) >> 24U);
  return bytes;
}

std::string noisy_jpeg(std::size_t width, std::size_t height, image::Colour colour) {
  std::string pixels = noise(width * height * image::Bitmap::pixel_size);
  const image::Buffer file =
      image::encode({reinterpret_cast<std::uint8_t*>(pixels.data()), width, height},
                    {{image::Format::jpeg, 50}, colour});
  std::string bytes(file.bytes().begin(), file.bytes().end());
  // Huge steps for chroma make the DCT overflow, and builds of libjpeg differ in the result.
  if (colour == image::Colour::full) bytes.replace(bytes.find("\xFF\xDB") + 69 + 5, 8, 8, '\xFF');
  return bytes;
}

// 13 by 9. Any bytes will do for its pixels.
std::string noisy_jbig2() {
  using namespace std::string_literals;
  const std::string sides = "\0\0\0\x0D\0\0\0\x09"s + std::string(8, '\0');
  const std::string page = "\0\0\0\0\x30\0\1\0\0\0\x13"s + sides + "\0\0\0"s;
  return page + "\0\0\0\1\x26\0\1\0\0\0\x3C"s + sides + "\0\0\x03\xFF\xFD\xFF\x02\xFE\xFE\xFE"s +
         noise(32) + "\xFF\xAC";
}

// As zlib data of one stored block. It takes under 256 bytes.
std::string stored(const std::string& bytes) {
  std::uint32_t sum = 1;
  std::uint32_t sum_of_sums = 0;
  for (const char byte : bytes) sum_of_sums += sum += static_cast<std::uint8_t>(byte);
  constexpr std::uint32_t modulus = 65521;
  const auto size = static_cast<char>(bytes.size());
  std::string data = std::string{'\x78', 1, 1, size, 0, static_cast<char>(~size), '\xFF'} + bytes;
  for (const std::uint32_t half : {sum_of_sums % modulus, sum % modulus}) {
    data += {static_cast<char>(half >> 8U), static_cast<char>(half)};
  }
  return data;
}

// Five rows of four colours, each with another of PNG's filters.
std::string noisy_filtered_rows() {
  std::string rows = noise(65);
  for (std::size_t row = 0; row < 5; ++row) rows[13 * row] = static_cast<char>(row);
  return stored(rows);
}

std::string in_hex(const std::string& bytes) { return QUtil::hex_encode(bytes) + '>'; }

struct TestImage {
  const char* state;  // It places the image in a cell of the page.
  const char* keys;
  std::string data;
};

constexpr std::size_t images_to_take = 22;

std::string test_file() {
  const char* const rgb = "/ColorSpace/DeviceRGB/BitsPerComponent 8/Width 5/Height 4";
  const std::array<TestImage, 27> images{{
      // To be left alone.
      {"/Half gs 7 0 0 9 0 0 cm", rgb, noise(60)},
      {"/Transfer gs 7 0 0 9 0 0 cm", rgb, noise(60)},
      {"/OC/Hidden BDC 7 0 0 9 0 0 cm", rgb, noise(60)},
      {"EMC 0 0 m 0 9 7 9 7 0 c W n 7 0 0 9 0 0 cm", rgb, noise(60)},
      // JPEG: halved, not halved for its odd size, and grey.
      {"7.3 0 0 9.1 .2 .4 cm",
       "/ColorSpace/DeviceRGB/BitsPerComponent 8/Width 64/Height 112/Filter/DCTDecode",
       noisy_jpeg(64, 112, image::Colour::full)},
      {"-7 0 0 -9 7.5 9.5 cm",
       "/ColorSpace/DeviceRGB/BitsPerComponent 8/Width 72/Height 112/Filter/DCTDecode",
       noisy_jpeg(72, 112, image::Colour::full)},
      {"0 9 -7 0 7 0 cm",
       "/ColorSpace/DeviceGray/BitsPerComponent 8/Width 21/Height 19/Filter/DCTDecode",
       noisy_jpeg(21, 19, image::Colour::gray)},
      // Enlarged: smoothly and clipped, blocky, and smoothly on request.
      {"1.5 1.5 5 7 re W n 7 0 0 9 0 0 cm", rgb, noise(60)},
      {"0 0 7 9 re W n 0 -21 19 0 -5 15 cm", rgb, noise(60)},
      {"0 0 7 9 re W n 19 0 0 21 -5 -5 cm",
       "/ColorSpace/DeviceGray/BitsPerComponent 8/Width 5/Height 4/Interpolate true", noise(20)},
      // The one before is its soft mask.
      {"7.5 0 0 8.5 0 0 cm",
       "/ColorSpace/DeviceRGB/BitsPerComponent 8/Width 9/Height 7/SMask 15 0 R", noise(189)},
      // Bits.
      {"7 .3 .2 9 0 0 cm", "/ColorSpace/DeviceGray/BitsPerComponent 1/Width 24/Height 13",
       noise(39)},
      {"7 0 0 9 0 0 cm",
       "/ColorSpace/DeviceGray/BitsPerComponent 1/Width 11/Height 4/Decode[1 0]"
       "/Filter/CCITTFaxDecode/DecodeParms<</K -1/Columns 11>>",
       "\x30\xF7\x58\xC0"},
      {"7 0 0 7 0 0 cm",
       "/ColorSpace/DeviceGray/BitsPerComponent 1/Width 13/Height 9/Filter/JBIG2Decode",
       noisy_jbig2()},
      // Stencils: in Group 3, inverted and turned, and one that PDFium decodes.
      {".9 .2 .4 rg 7 0 0 9 0 0 cm",
       "/ImageMask true/Width 7/Height 2/Filter/CCITTFaxDecode/DecodeParms<</Columns 7>>",
       std::string("\0\x18\x60\x03\x70", 5)},
      {"0 9 7 0 0 0 cm", "/ImageMask true/Width 16/Height 13/Decode[1 0]", noise(26)},
      {"7 0 0 9 0 0 cm", "/ImageMask true/Width 16/Height 13/Filter/ASCIIHexDecode",
       in_hex(noise(26))},
      // The last two are their masks.
      {"7 0 0 9 0 0 cm", "/ColorSpace/DeviceRGB/BitsPerComponent 8/Width 5/Height 4/Mask 21 0 R",
       noise(60)},
      {"7 0 0 9 0 0 cm", "/ColorSpace/DeviceRGB/BitsPerComponent 8/Width 5/Height 4/Mask 22 0 R",
       noise(60)},
      // Palettes: for bits, for pairs of bits, and for a JPEG behind another filter.
      {"7 0 0 9 0 0 cm",
       "/ColorSpace[/Indexed/DeviceRGB 1<C01020 1020F0>]/BitsPerComponent 1/Width 16/Height 13",
       noise(26)},
      {"7 0 0 9 0 0 cm",
       "/ColorSpace[/Indexed/DeviceRGB 2<C01020 1020F0 80F000>]/BitsPerComponent 2/Width 12/Height "
       "13",
       noise(39)},
      {"7 0 0 9 0 0 cm",
       "/ColorSpace/DeviceGray/Decode[.9 .2]/BitsPerComponent 8/Width 64/Height "
       "112/Filter[/ASCIIHexDecode/DCTDecode]",
       in_hex(noisy_jpeg(64, 112, image::Colour::gray))},
      {"7 0 0 9 0 0 cm",
       "/ColorSpace/DeviceRGB/BitsPerComponent 8/Width 4/Height "
       "5/Filter/FlateDecode/DecodeParms<</Predictor 15/Colors 3/Columns 4>>",
       noisy_filtered_rows()},
      // An opaque mask, and its image.
      {"7 0 0 9 0 0 cm", "/ColorSpace/DeviceGray/BitsPerComponent 8/Width 2/Height 1", "\xFF\xFF"},
      {"7.5 0 0 7.5 0 0 cm",
       "/ColorSpace/DeviceRGB/BitsPerComponent 8/Width 5/Height 4/SMask 29 0 R", noise(60)},
      // Colours that are looked up.
      {"7 0 0 7 0 0 cm",
       "/ColorSpace[/CalRGB<</WhitePoint[1 1 1]>>]/Decode[0 .9 1 0 0 1]/BitsPerComponent 8/Width "
       "5/Height 4",
       noise(60)},
      // PDFium lays this over the others.
      {"/Half gs 7 0 0 7 -3 -3 cm", rgb, noise(60)},
  }};
  std::string content;
  std::string names;
  std::string streams;
  const auto add_stream = [&](std::size_t number, const std::string& keys,
                              const std::string& data) {
    streams += std::to_string(number) + " 0 obj<<" + keys + "/Length " +
               std::to_string(data.size()) + ">>stream\n" + data + "\nendstream endobj\n";
  };
  for (std::size_t i = 0; i < images.size(); ++i) {
    const std::string number = std::to_string(i + 6);
    content.append("q 1 0 0 1 ").append(std::to_string(i % 4 * 8)).append(" ");
    content.append(std::to_string(i / 4 * 8)).append(" cm ").append(images[i].state);
    content.append("/I").append(number).append(" Do Q\n");
    names.append("/I").append(number).append(" ").append(number).append(" 0 R");
    add_stream(i + 6, std::string("/Subtype/Image") + images[i].keys, images[i].data);
  }
  // For fuses_arithmetic(). A float cannot hold the square of 4097.
  content += "0 0 0 0 re W n 4097 0 -4097 1 0 0 cm 4097 4097 0 1 0 0 cm /I6 Do";
  add_stream(5, "", content);
  // Each parser makes the cross-reference table itself.
  return "%PDF-1.7\n"
         "1 0 obj<</Type/Catalog/Pages 2 0 R/OCProperties<</OCGs[4 0 R]/D<</OFF[4 0 "
         "R]>>>>>>endobj\n"
         "2 0 obj<</Type/Pages/Count 1/Kids[3 0 R]>>endobj\n"
         "3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 32 56]/Contents 5 0 R/Resources<<"
         "/ExtGState<</Half<</ca .5>>/Transfer<</TR<</FunctionType 2/Domain[0 1]/N 2>>>>>>"
         "/Properties<</Hidden 4 0 R>>/XObject<<" +
         names + ">>>>>>endobj\n4 0 obj<</Type/OCG/Name()>>endobj\n" + streams +
         "trailer<</Size 40/Root 1 0 R>>\n";
}

// Whether PDFium was compiled to fuse multiplications and additions. That moves edges too rarely
// for a picture to show, but keeps two products in the last image's matrix from cancelling.
bool fuses_arithmetic(pdfium::Page* page) {
  pdfium::Matrix matrix{1, 0, 0, 1, 0, 0};
  pdfium::FPDFPageObj_GetMatrix(
      pdfium::FPDFPage_GetObject(page, pdfium::FPDFPage_CountObjects(page) - 1), &matrix);
  return matrix.a != 0;
}

bool run_self_test() {
  std::string file = test_file();
  const pdfium::Owned<pdfium::Document> document(
      pdfium::FPDF_LoadMemDocument(file.data(), static_cast<int>(file.size()), ""));
  const pdfium::Owned<pdfium::Page> page(pdfium::FPDF_LoadPage(document.get(), 0));
  if (!page || fuses_arithmetic(page.get())) return false;

  const std::vector<std::uint8_t> white(image::Bitmap::pixel_size * page_width * page_height, 0xFF);
  std::vector<std::uint8_t> pixels = white;
  const pdfium::Matrix flip{1, 0, 0, -1, 0, page_height};
  Sheet sheet{{pixels.data(), page_width, page_height}, flip};
  const pdfium::Owned<pdfium::Bitmap> target(
      pdfium::FPDFBitmap_CreateEx(page_width, page_height, pdfium::bitmap_bgrx, pixels.data(),
                                  static_cast<int>(sheet.bitmap.stride())));
  sheet.poll = [] {};
  sheet.draw_pass = [&](bool) {
    pdfium::FPDF_RenderPageBitmap(target.get(), page.get(), 0, 0, page_width, page_height, 0, 0);
  };
  sheet.draw_pass(true);
  const std::vector<std::uint8_t> wanted = pixels;

  std::ranges::copy(white, pixels.begin());
  QPDF parser;
  parser.setSuppressWarnings(true);
  parser.processMemoryFile("self-test", file.data(), file.size());
  const Outline outline = make_outline(page.get(), flip, page_width, page_height);
  const auto facts =
      survey_images(parser.getRoot(), parser.getObjectByID(3, 0), outline, sheet.poll);
  return draw_in_passes(page.get(), sheet, outline, facts, false).size() == images_to_take &&
         pixels == wanted;
}

}  // namespace

bool passes_self_test() {
  static const bool passed = run_self_test();
  return passed;
}

}  // namespace spool::worker::images
