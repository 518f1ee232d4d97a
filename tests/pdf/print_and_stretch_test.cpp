// PageRequest::print and stretch.

#include "pdf/fixtures.hpp"

namespace spool::pdf {
namespace {

class AsPrinted : public WithRenderer {
 protected:
  /// Which of the squares at x = 0, 20, 40 and so on are black, as in "x..x".
  std::string squares(const Document& document, int count, PageRequest request) {
    request.dpi = 72;
    const Image image{renderer->page(document, 0, request).get()};
    std::string seen;
    for (int at = 0; at < count; ++at)
      seen += pixel(image, 20 * at + 5, 5) == 0xFF000000 ? 'x' : '.';
    return seen;
  }

  std::string square_annotation(int at, const std::string& keys) {
    const std::string look = pdf.add_stream("0 0 10 10 re f", "/Subtype/Form/BBox[0 0 10 10]");
    return pdf.add_object("<<" + keys + "/Rect[" + std::to_string(20 * at) + " 782 " +
                          std::to_string(20 * at + 10) + " 792]/AP<</N " + look + ">>>>") +
           ' ';
  }

  /// Layers for the screen alone and for paper alone.
  std::pair<std::string, std::string> add_layers() {
    const std::string screen =
        pdf.add_object("<</Type/OCG/Name(a)/Usage<</Print<</PrintState/OFF>>>>>>");
    const std::string paper =
        pdf.add_object("<</Type/OCG/Name(b)/Usage<</Print<</PrintState/ON>>>>>>");
    pdf.add_to_catalog("/OCProperties<</OCGs[" + screen + " " + paper + "]/D<</OFF[" + paper +
                       "]>>>>");
    return {screen, paper};
  }

  test::PdfBuilder pdf;
};

TEST_F(AsPrinted, DrawsTheAnnotationsAndFieldsOfPaperAndLeavesThoseOfTheScreen) {
  const auto [screen, paper] = add_layers();
  std::string marks;
  std::string fields;
  int at = 0;
  for (const std::string& flags : std::vector<std::string>{
           "/F 0", "/F 4", "/F 36", "/F 6", "/F 4/OC " + screen, "/F 4/OC " + paper}) {
    marks += square_annotation(at, "/Subtype/Square" + flags);
    fields +=
        square_annotation(6 + at, "/Subtype/Widget/FT/Tx/T(" + std::to_string(at) + ")" + flags);
    ++at;
  }
  pdf.add_to_catalog("/AcroForm<</Fields[" + fields + "]>>");
  pdf.add_page({.keys = "/Annots[" + marks + fields + "]"});
  const Document document = open(pdf.bytes());
  for (const Region region : {Region{}, Region{0, 0, 300, 20}}) {
    EXPECT_EQ(squares(document, 12, {.region = region, .print = true}), ".xx..x.xx..x");
    EXPECT_EQ(squares(document, 12, {.region = region}), "xx..x.xx..x.");
  }
  EXPECT_EQ(squares(document, 12, {.no_annotations = true, .print = true}), "............");
}

TEST_F(AsPrinted, WarnsOfADamagedAnnotationOnlyWhereItIsDrawn) {
  const std::string paper = add_layers().second;
  const std::string look =
      pdf.add_stream("not deflated", "/Subtype/Form/BBox[0 0 10 10]/Filter/FlateDecode");
  for (const std::string& keys : {std::string("/F 0"), "/F 4/OC " + paper}) {
    std::string annotations = "/Annots[<</Subtype/Square/Rect[0 0 9 9]/AP<</N " + look;
    pdf.add_page({.keys = annotations.append(">>").append(keys).append(">>]")});
  }
  const Document document = open(pdf.bytes());
  for (const int page : {0, 1}) {
    for (const bool print : {false, true}) {
      const Page drawn = renderer->page(document, page, {.dpi = 9, .print = print}).get();
      EXPECT_EQ(drawn.warnings().empty(), print != (page == 1)) << page << print;
    }
  }
}

TEST_F(AsPrinted, DrawsTheLayersOfPaper) {
  const auto [screen, paper] = add_layers();
  pdf.add_page({.content = "/OC/S BDC 0 782 10 10 re f EMC /OC/P BDC 20 782 10 10 re f EMC",
                .resources = "/Properties<</S " + screen + "/P " + paper + ">>"});
  const Document document = open(pdf.bytes());
  EXPECT_EQ(squares(document, 2, {.print = true}), ".x");
  EXPECT_EQ(squares(document, 2, {}), "x.");
}

TEST_F(AsPrinted, TheTextIsThatOfThePicture) {
  const auto [screen, paper] = add_layers();
  const auto note = [&](const std::string& word, int y, const std::string& keys) {
    return pdf.add_object("<</Subtype/FreeText/Rect[0 0 612 792]" + keys + "/AP<</N " +
                          pdf.add_form(test::show_text(word, 72, y)) + ">>>>") +
           ' ';
  };
  pdf.add_page({.content = "/OC/S BDC " + test::show_text("screen") + " EMC /OC/P BDC " +
                           test::show_text("paper", 72, 620) + " EMC",
                .keys = "/Annots[" + note("help", 500, "/F 0") + note("copy", 400, "/F 36") +
                        note("void", 300, "/F 4/OC " + paper) + "]",
                .resources = "/Properties<</S " + screen + "/P " + paper + ">>"});
  const Document document = open(pdf.bytes());
  EXPECT_EQ(renderer->page(document, 0, {.print = true, .text = true}).get().text(),
            "paper\n\ncopy\n\nvoid");
  EXPECT_EQ(text_of(document), "screen\n\nhelp");
}

using Stretching = WithRenderer;

TEST_F(Stretching, MeetsBothSidesWithThePictureAndItsBoxes) {
  const Document quadrants = open(pdfs::quadrants());
  const Image image{
      renderer->page(quadrants, 0, {.width = 301, .height = 20, .stretch = true}).get()};
  ASSERT_EQ(std::pair(image.width(), image.height()), std::pair(301, 20));
  EXPECT_EQ(pixel(image, 299, 1), 0xFF00FF00);
  EXPECT_EQ(pixel(image, 1, 18), 0xFF0000FF);

  const Document text = open(pdfs::numbered(1));
  const Bounds points =
      renderer->page(text, 0, {.image = false, .parts = Part::words}).get().words()[0].box;
  const Bounds pixels =
      renderer->page(text, 0, {.width = 1224, .height = 396, .stretch = true, .parts = Part::words})
          .get()
          .words()[0]
          .box;
  EXPECT_NEAR(pixels.x1, points.x1 * 2, 1e-3);
  EXPECT_NEAR(pixels.y1, points.y1 / 2, 1e-3);
}

TEST_F(Stretching, AFileHasBothResolutions) {
  const Document document = open(pdfs::numbered(1));
  const Page page =
      renderer
          ->page(document, 0,
                 {.width = 1734, .height = 1078, .stretch = true, .format = Format::jpeg})
          .get();
  // In the JFIF header.
  EXPECT_EQ(page.bytes()[15], std::byte{204});
  EXPECT_EQ(page.bytes()[17], std::byte{98});
}

TEST_F(Stretching, NeedsBothSidesAndNoOtherLimit) {
  EXPECT_THROW(validate({.width = 9, .height = 9, .stretch = true, .crop = {0, 0, 5, 5}}),
               OptionError);
  EXPECT_THROW(validate({.width = 10, .stretch = true}), OptionError);
  EXPECT_THROW(validate({.width = 10, .height = 10, .stretch = true, .max_side = 5}), OptionError);
}

}  // namespace
}  // namespace spool::pdf
