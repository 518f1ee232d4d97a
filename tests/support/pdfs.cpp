#include "support/pdfs.hpp"

#include <cstdlib>
#include <random>
#include <sstream>
#include <stdexcept>

#include "support/files.hpp"

namespace spool::test::pdfs {
namespace {

std::string repeated(std::string_view text, int count) {
  std::string result;
  for (int i = 0; i < count; ++i) result += text;
  return result;
}

std::string label(int page) { return show_text("Page " + std::to_string(page)); }

std::string xobject(const std::string& reference) { return "/XObject<</X " + reference + ">>"; }

std::string between_easy_pages(PdfBuilder& pdf, const PageSpec& middle) {
  pdf.add_page({.content = label(1)});
  pdf.add_page(middle);
  pdf.add_page({.content = label(3)});
  return pdf.bytes();
}

// PDFium builds a form's objects anew for each use, so a small file multiplies out.
std::string repeated_form(const std::string& content, int uses) {
  PdfBuilder pdf;
  return between_easy_pages(
      pdf, {.content = repeated("/X Do\n", uses), .resources = xobject(pdf.add_form(content))});
}

std::string translucent_fills(int count) {
  return "/Half gs 0.2 0.4 0.8 rg\n" + repeated("0 0 612 792 re f\n", count);
}

std::string triangle(int x, int y) {
  return "q 1 0 0 1 " + std::to_string(x) + " " + std::to_string(y) +
         " cm -10 -10 m 10 -10 l 0 10 l h f Q\n";
}

std::string one_page_with_catalog(PdfBuilder& pdf, const std::string& text,
                                  const std::string& keys) {
  pdf.add_page({.content = show_text(text)});
  pdf.add_to_catalog(keys);
  return pdf.bytes();
}

}  // namespace

std::string text(const std::vector<std::string>& pages) {
  PdfBuilder pdf;
  for (const std::string& page : pages) {
    std::istringstream lines(page);
    std::string content;
    int y = 720;
    for (std::string line; std::getline(lines, line); y -= 30) content += show_text(line, 72, y);
    pdf.add_page({.content = content});
  }
  return pdf.bytes();
}

std::string numbered(int pages) {
  PdfBuilder pdf;
  for (int page = 1; page <= pages; ++page) pdf.add_page({.content = label(page)});
  return pdf.bytes();
}

std::string many(int pages) {
  // Each page's image is another window on one stretch of noise.
  constexpr std::size_t image_bytes = std::size_t{200} * 100;
  std::minstd_rand random(1);
  std::string noise(image_bytes + static_cast<std::size_t>(pages), '\0');
  for (char& byte : noise) byte = static_cast<char>(random() >> 8);

  PdfBuilder pdf;
  for (int page = 1; page <= pages; ++page) {
    const std::string image =
        pdf.add_stream(std::string_view(noise).substr(static_cast<std::size_t>(page), image_bytes),
                       "/Type/XObject/Subtype/Image/Width 200/Height "
                       "100/ColorSpace/DeviceGray/BitsPerComponent 8");
    pdf.add_page(
        {.content = label(page) + "400 0 0 200 72 480 cm /X Do\n", .resources = xobject(image)});
  }
  return pdf.bytes();
}

std::string grey_steps() {
  PdfBuilder pdf;
  for (int page = 1; page <= 12; ++page) {
    // A little over the level, which then comes out whether PDFium rounds or truncates.
    pdf.add_page({.content = std::to_string((20 * page + 0.1) / 255) + " g 0 0 612 792 re f\n"});
  }
  return pdf.bytes();
}

std::string quadrants() {
  return make_pdf({{.content = "1 0 0 rg 0 396 306 396 re f 0 1 0 rg 306 396 306 396 re f "
                               "0 0 1 rg 0 0 306 396 re f"}});
}

std::string drawing() {
  std::string content = "0.8 0.1 0.2 RG 1.3 w\n";
  for (int y = 20; y < 792; y += 45) {
    content += "q 1 0 0 1 0 " + std::to_string(y) + " cm 5 0 m 607 37 l S ";
    content += "5 9 m 200 90 400 -70 607 11 c S Q\n";
    content += show_text("Sphinx of black quartz, judge my vow at once", 30, y);
  }
  return make_pdf({{.content = content}});
}

std::string slow_middle() { return repeated_form(translucent_fills(50'000), 1); }

std::string slow_steps() { return repeated_form(translucent_fills(1), 20'000); }

std::string hungry_middle() {
  return repeated_form(repeated("9 9 m 11 9 l 10 11 l f\n", 2000), 2500);
}

std::string giant_middle() {
  PdfBuilder pdf;
  return between_easy_pages(
      pdf, {.content = "720 720 m 13680 720 l 7200 13680 l f", .width = 14400, .height = 14400});
}

std::string tall() {
  std::string content;
  for (const int mark : triangle_marks) content += triangle(20, 70000 - mark);
  return make_pdf({{.content = content, .width = 40, .height = 70000}});
}

std::string wide() {
  std::string content;
  for (const int mark : triangle_marks) content += triangle(mark, 20);
  return make_pdf({{.content = content, .width = 70000, .height = 40}});
}

std::string crop_box() {
  return make_pdf({{.content = "1 0 0 rg 0 0 595 842 re f 0 0 1 rg 100 200 328 380 re f",
                    .width = 595,
                    .height = 842,
                    .keys = "/CropBox[100 200 428 580]"}});
}

std::string form(bool need_appearances) {
  PdfBuilder pdf;
  const std::string fonts = "<</Font<</Helv " +
                            pdf.add_object("<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>") +
                            ">>>>";
  std::string appearance;
  if (!need_appearances) {
    appearance = "/AP<</N " +
                 pdf.add_stream("/Tx BMC BT /Helv 24 Tf 2 10 Td (Filled in) Tj ET EMC",
                                "/Type/XObject/Subtype/Form/BBox[0 0 300 40]/Resources" + fonts) +
                 ">>";
  }
  const std::string field = pdf.add_object(
      "<</Type/Annot/Subtype/Widget/FT/Tx/F 4/T(name)/V(Filled in)/DA(/Helv 24 Tf 0 g)"
      "/Rect[72 692 372 732]" +
      appearance + ">>");
  pdf.add_page({.keys = "/Annots[" + field + "]"});
  pdf.add_to_catalog("/AcroForm<</Fields[" + field + "]/DR" + fonts +
                     (need_appearances ? "/NeedAppearances true>>" : ">>"));
  return pdf.bytes();
}

std::string annotated() {
  PdfBuilder pdf;
  const std::string square = pdf.add_object(
      "<</Type/Annot/Subtype/Square/F 4/Rect[72 620 172 720]/AP<</N " +
      pdf.add_stream("1 0 0 rg 0 0 100 100 re f", "/Type/XObject/Subtype/Form/BBox[0 0 100 100]") +
      ">>>>");
  pdf.add_page({.keys = "/Annots[" + square + "]"});
  return pdf.bytes();
}

std::string transparency() {
  return make_pdf({{.content = "/Half gs 1 0 0 rg 72 620 100 100 re f",
                    .keys = "/Group<</S/Transparency/CS/DeviceRGB/I true>>"}});
}

std::string cjk_not_embedded() {
  return make_pdf(
      {{.content = "BT /J 48 Tf 72 700 Td <65E5672C8A9E> Tj ET",
        .fonts = "/J<</Type/Font/Subtype/Type0/BaseFont/HeiseiKakuGo-W5/Encoding/UniJIS-UCS2-H"
                 "/DescendantFonts[<</Type/Font/Subtype/CIDFontType0/BaseFont/HeiseiKakuGo-W5"
                 "/CIDSystemInfo<</Registry(Adobe)/Ordering(Japan1)/Supplement 2>>"
                 "/FontDescriptor<</Type/FontDescriptor/FontName/HeiseiKakuGo-W5/Flags 4"
                 "/FontBBox[0 -200 1000 900]/ItalicAngle 0/Ascent 800/Descent -200"
                 "/CapHeight 700/StemV 100>>>>]>>"}});
}

std::string xfa() {
  PdfBuilder pdf;
  const std::string packet = pdf.add_stream("<xdp:xdp><template/></xdp:xdp>");
  return one_page_with_catalog(pdf, "Please wait...",
                               "/NeedsRendering true/AcroForm<</Fields[]/XFA " + packet + ">>");
}

std::string portfolio() {
  PdfBuilder pdf;
  const std::string file = pdf.add_stream(numbered(1), "/Type/EmbeddedFile");
  return one_page_with_catalog(
      pdf, "This is a portfolio",
      "/Collection<</Type/Collection>>/Names<</EmbeddedFiles<</Names[(a.pdf)"
      "<</Type/Filespec/F(a.pdf)/EF<</F " +
          file + ">>>>]>>>>");
}

std::string with_metadata() {
  PdfBuilder pdf;
  pdf.set_info("/Title(Caf\\351 report)/Author(The spool tests)");
  pdf.add_page({.content = label(1)});
  return pdf.bytes();
}

std::string encrypted(const std::string& pdf, const std::string& user, const std::string& owner) {
  // qpdf reads its arguments one to a line, so no password meets the shell.
  const ScratchDir scratch;
  scratch.write("in.pdf", pdf);
  scratch.write("arguments", "--encrypt\n" + user + "\n" + owner + "\n256\n--\nin.pdf\nout.pdf\n");
  if (std::system(("cd '" + scratch.path().string() + "' && qpdf @arguments").c_str()) != 0) {
    throw std::runtime_error("qpdf could not encrypt a PDF; run: scripts/setup test");
  }
  return read_file(scratch / "out.pdf");
}

std::string not_a_pdf() {
  return "<!DOCTYPE html>\n<title>Gone</title>\n<p>This page has moved.\n";
}

std::string cut_short() {
  return "%PDF-1.7\n1 0 obj\n<</Type/Catalog/Pages 2 0 R>>\nendobj\n2 0 obj\n<</Ty";
}

}  // namespace spool::test::pdfs
