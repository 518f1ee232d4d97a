// Pages and files that PDFium by itself draws wrongly, or gives up on.

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <string>

#include "support/files.hpp"
#include "support/pdfs.hpp"
#include "worker/replies.hpp"
#include "worker/shell.hpp"

namespace spool::test {
namespace {

using namespace protocol;
using namespace std::string_literals;

// The picture of pdfs::quadrants() at 72 dpi, encoded by the worker itself.
std::string encoded_quadrants(Format format) {
  WorkerClient worker;
  worker.open(pdfs::quadrants());
  return worker.page({.request = {.dpi = 72, .format = format}}).payload;
}

// The zlib data of a PNG of that picture, which has one chunk of it.
std::string deflated_quadrants() {
  const std::string png = encoded_quadrants(Format::png);
  const std::size_t start = png.find("IDAT") + 4;
  return png.substr(start, png.rfind("IEND") - 8 - start);
}

const std::string png_rows = "/FlateDecode/DecodeParms<</Predictor 15/Colors 3/Columns 612>>";

// A page that is filled by a 612 x 792 image. `nested` turns the page and puts the image in a form.
std::string page_of_image(const std::string& data, const std::string& filter, bool nested = false) {
  PdfBuilder pdf;
  PageSpec page{.content = "612 0 0 792 0 0 cm /X Do"};
  page.resources = "/XObject<</X " +
                   pdf.add_stream(data,
                                  "/Subtype/Image/Width 612/Height 792/ColorSpace/DeviceRGB"
                                  "/BitsPerComponent 8/Filter" +
                                      filter) +
                   ">>";
  if (nested) {
    page = {.content = show_text("Caption") + "0.4 0 0 0.4 300 50 cm /Y Do",
            .keys = "/Rotate 90",
            .resources = "/XObject<</Y " + pdf.add_form(page.content, page.resources) + ">>"};
  }
  pdf.add_page(page);
  return pdf.bytes();
}

std::string with_height(std::string jpeg, const std::string& height) {
  return jpeg.replace(jpeg.find("\xFF\xC0") + 5, 2, height);
}

TEST(WorkerImages, ThatAreSoundGiveNoWarningEvenWhereTheyAreFlat) {
  for (const bool nested : {false, true}) {
    for (const std::string& pdf :
         {page_of_image(encoded_quadrants(Format::jpeg), "/DCTDecode", nested),
          page_of_image(deflated_quadrants(), png_rows, nested)}) {
      WorkerClient worker;
      worker.open(pdf);
      EXPECT_TRUE(draw_pixels(worker).warnings == Warnings{});
      const PageRequest flat_tile{.dpi = 72, .region = {100, 100, 100, 100}};
      EXPECT_TRUE(draw_pixels(worker, {.request = flat_tile}).warnings == Warnings{});
    }
  }
}

TEST(WorkerImages, ThatAreGarbageAreReportedInEachFormat) {
  for (const bool nested : {false, true}) {
    for (const char* filter : {"/DCTDecode", "/JPXDecode", "/JBIG2Decode", "/FlateDecode"}) {
      const Pixels pixels = draw_first_page(page_of_image(std::string(900, '?'), filter, nested));
      EXPECT_TRUE((pixels.warnings == Warnings{Warning::broken_image, Warning::damaged_content}))
          << filter << nested;
    }
  }
}

TEST(WorkerImages, ThatAreCutShortAreReported) {
  const std::string jpeg = encoded_quadrants(Format::jpeg);
  const std::string rows = deflated_quadrants();
  for (const bool nested : {false, true}) {
    for (const std::string& pdf :
         {page_of_image(jpeg.substr(0, jpeg.size() / 2), "/DCTDecode", nested),
          page_of_image(with_height(jpeg, "\1\1"), "/DCTDecode", nested),
          page_of_image(rows.substr(0, rows.size() / 2), png_rows, nested)}) {
      EXPECT_TRUE(draw_first_page(pdf).warnings.contains(Warning::broken_image)) << nested;
    }
  }
}

TEST(WorkerImages, OutsideTheRegionAreNotReported) {
  WorkerClient worker;
  worker.open(page_of_image("garbage", "/DCTDecode", true));
  const auto warns = [&](Region region) {
    return draw_pixels(worker, {.request = {.dpi = 72, .region = region}})
        .warnings.contains(Warning::broken_image);
  };
  EXPECT_FALSE(warns({0, 0, 200, 200}));
  EXPECT_TRUE(warns({100, 350, 50, 50}));
}

TEST(WorkerImages, AJpegWithoutItsHeightIsDrawnAndKeepsItsDictionary) {
  const std::string sound = encoded_quadrants(Format::jpeg);
  const std::string inverted = "/DCTDecode/Decode[1 0 1 0 1 0]";
  const Pixels wanted = draw_first_page(page_of_image(sound, inverted));
  std::string marked = with_height(sound, "\0\0"s);
  marked.insert(marked.size() - 2, "\xFF\xDC\0\4\3\x18"s);
  for (const std::string& jpeg : {marked, with_height(marked, "\x27\x0F"),
                                  with_height(sound, "\0\0"s), with_height(sound, "\xFF\xFF")}) {
    const Pixels pixels = draw_first_page(page_of_image(jpeg, inverted));
    EXPECT_TRUE(pixels.bytes == wanted.bytes);
    EXPECT_TRUE(pixels.warnings == Warnings{});
  }
}

TEST(WorkerMono, KeepsHairlinesWhereverTheyFallBetweenPixels) {
  std::string content = "0.1 w 0.3 G ";
  constexpr int rules = 10;
  for (int rule = 0; rule < rules; ++rule) {
    const std::string y = std::to_string(100 + 20.1 * rule);
    content.append("100 ").append(y).append(" m 500 ").append(y).append(" l S ");
  }
  WorkerClient worker;
  worker.open(make_pdf({{.content = content}}));
  for (const std::uint8_t turns : {std::uint8_t{0}, std::uint8_t{1}}) {
    const Pixels pixels =
        draw_pixels(worker, {.request = {.dpi = 72, .mono = true, .rotate = 90 * turns}});
    for (int along = 105; along < 495; ++along) {
      int black = 0;
      for (int across = 0; across < 792; ++across) {
        const auto pixel = turns == 0 ? pixels.at(along, across) : pixels.at(across, along);
        black += pixel == Pixels::black ? 1 : 0;
      }
      ASSERT_EQ(black, rules) << along;
    }
  }
}

TEST(WorkerMono, LeavesTextAndPaleAreasToTheThreshold) {
  WorkerClient worker;
  worker.open(make_pdf({{.content = show_text("Some text") + "0.7 g 100.5 100.5 200 50 re f"}}));
  const Pixels gray = draw_pixels(worker, {.request = {.dpi = 72, .gray = true}});
  std::string wanted = gray.bytes;
  for (char& byte : wanted) byte = static_cast<unsigned char>(byte) < 128 ? '\0' : '\xFF';
  EXPECT_TRUE(draw_pixels(worker, {.request = {.dpi = 72, .mono = true}}).bytes == wanted);
}

TEST(WorkerFiles, ThatHaveLostTheirEndAreReadAndReported) {
  const std::string whole = pdfs::numbered(2);
  const std::size_t table = whole.rfind("\nxref\n");
  const Pixels wanted = draw_first_page(whole);
  for (const std::string& pdf :
       {whole.substr(0, table), whole.substr(0, table + 50), whole.substr(0, whole.rfind("Page 2")),
        whole + "9 0 obj\n<</Type/Pa"}) {
    const Pixels pixels = draw_first_page(pdf);
    EXPECT_TRUE(pixels.bytes == wanted.bytes);
    EXPECT_TRUE(pixels.warnings == Warning::truncated_file);
  }
  for (const std::string& pdf :
       {whole + std::string(9000, '\0'), whole + "<html>", whole.substr(0, whole.rfind("%%EOF"))}) {
    EXPECT_TRUE(draw_first_page(pdf).warnings == Warnings{});
  }
  const std::string encrypted = pdfs::encrypted();
  EXPECT_EQ(failure_of(WorkerClient().open(encrypted.substr(0, encrypted.rfind("\nxref")))),
            Code::damaged);
}

TEST(WorkerFiles, ThatAreArchivesOfPdfsAreRefused) {
  const ScratchDir scratch;
  scratch.write("a.pdf", pdfs::numbered(1));
  ASSERT_EQ(run_program({"tar", "-C", scratch.path(), "-cf", scratch / "all", "a.pdf"}).status, 0);
  WorkerClient worker;
  const auto failed = as<Failed>(worker.open_file(scratch / "all"));
  EXPECT_EQ(failed.code, Code::not_pdf);
  EXPECT_EQ(failed.message, "not a PDF: the file is an archive (tar); unpack it first");
  EXPECT_EQ(failure_of(worker.open("PK\3\4" + pdfs::numbered(1))), Code::not_pdf);
}

// A sparse file in which the page's content lies beyond 4 GiB.
std::filesystem::path write_huge_file(const ScratchDir& scratch, bool table_is_a_stream) {
  std::ofstream file(scratch / "huge.pdf", std::ios::binary);
  std::string table = "0000000000 65535 f \n";
  std::string stream(6, '\0');
  int number = 0;
  const auto write = [&](const std::string& body) {
    const auto offset = static_cast<std::uint64_t>(file.tellp());
    const std::string digits = std::to_string(offset);
    table += std::string(10 - digits.size(), '0') + digits + " 00000 n \n";
    stream += '\1';
    for (int shift = 32; shift >= 0; shift -= 8) stream += static_cast<char>(offset >> shift);
    file << ++number << " 0 obj\n" << body << "\nendobj\n";
  };
  file << "%PDF-1.7\n";
  write("<</Type/Catalog/Pages 2 0 R>>");
  write("<</Type/Pages/Count 1/Kids[3 0 R]>>");
  write("<</Type/Page/Parent 2 0 R/MediaBox[0 0 9 9]/Contents 4 0 R>>");
  file.seekp((std::streamoff{1} << 32) + 1000);
  write("<</Length 12>>stream\n0 0 9 9 re f\nendstream");
  const auto start = file.tellp();
  if (table_is_a_stream) {
    write("<</Type/XRef/Root 1 0 R/Size 5/W[1 5 0]/Length 30>>stream\n" + stream + "\nendstream");
  } else {
    file << "xref\n0 5\n" << table << "trailer\n<</Root 1 0 R/Size 5>>\n";
  }
  file << "startxref\n" << start << "\n%%EOF\n";
  return scratch / "huge.pdf";
}

TEST(WorkerFiles, Over4GiBAreRightOrRefused) {
  const ScratchDir scratch;
  WorkerClient worker;
  EXPECT_EQ(failure_of(worker.open_file(write_huge_file(scratch, true))), Code::too_large);
  worker.open_file(write_huge_file(scratch, false));
  EXPECT_EQ(draw_pixels(worker).at(4, 4), Pixels::black);
}

TEST(WorkerFiles, OpenWithAPasswordInPdfDocEncoding) {
  const ScratchDir scratch;
  const auto plain = scratch.write("plain.pdf", pdfs::numbered(1));
  WorkerClient worker;
  for (const std::string password : {"€", "Łódz˙ – œuf", "pässe"}) {
    const Finished finished =
        run_program({"qpdf", "--password-mode=unicode", "--encrypt", password, "owner", "128",
                     "--use-aes=y", "--", plain, scratch / "a"});
    ASSERT_EQ(finished.status, 0) << finished.output;
    const Received reply = worker.open_file(scratch / "a", {.passwords = {"™", password}});
    EXPECT_EQ(as<Opened>(reply).password_index, 1) << password;
  }
}

}  // namespace
}  // namespace spool::test
