#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "worker/text/open_page.hpp"

namespace spool::test {
namespace {

// The font /U: Helvetica, whose letters from A on stand for these UTF-16 strings.
std::string font_mapped_to(PdfBuilder& pdf, const std::vector<std::string>& letters) {
  std::string map = std::to_string(letters.size()) + " beginbfchar";
  for (std::size_t at = 0; at < letters.size(); ++at) {
    map += " <4" + std::to_string(at + 1) + "> <" + letters[at] + ">";
  }
  return "/U<</Type/Font/Subtype/Type1/BaseFont/Helvetica/ToUnicode " +
         pdf.add_stream(map + " endbfchar") + ">>";
}

// The font /U: Type 3 with no map. Its glyphs from `first` on are blocks of these heights.
std::string block_font(PdfBuilder& pdf, int first, const std::vector<int>& heights) {
  std::string names;
  std::string glyphs;
  std::string widths;
  for (std::size_t at = 0; at < heights.size(); ++at) {
    const std::string name = "/g" + std::to_string(at);
    const std::string box = "0 0 50 " + std::to_string(heights[at]);
    names += name;
    glyphs += name + " ";
    glyphs += pdf.add_stream(std::string("55 0 ").append(box).append(" d1 ").append(box) + " re f");
    widths += "55 ";
  }
  return "/U<</Type/Font/Subtype/Type3/FontBBox[0 0 55 70]/FontMatrix[.01 0 0 .01 0 0]/FirstChar " +
         std::to_string(first) + "/LastChar 255/Widths[" + widths + "]/Encoding<</Differences[" +
         std::to_string(first) + names + "]>>/CharProcs<<" + glyphs + ">>>>";
}

std::string in_font_u(const std::string& shown) {
  return "BT /U 24 Tf 72 600 Td (" + shown + ") Tj ET ";
}

std::string field(PdfBuilder& pdf, const std::string& keys, const std::string& shown,
                  const std::string& matrix = "1 0 0 1 0 0") {
  const std::string look = pdf.add_stream(
      show_text(shown, 2, 8),
      "/Subtype/Form/BBox[0 0 150 30]/Matrix[" + matrix +
          "]/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>");
  return pdf.add_object("<</Type/Annot" + keys + "/AP<</N " + look + ">>>>") + " ";
}

TEST(PageText, RightToLeftWordsAndLigaturesAreInLogicalOrder) {
  PdfBuilder pdf;
  const std::string hebrew = font_mapped_to(pdf, {"05D0", "05D1", "05D2", "05D3"});
  expect_text(pdf, in_font_u("DC 12 \\(BA\\) CBA"), hebrew, "אבג (אב) 12 גד");
  for (const char* lam_alef : {"06440627", "FEFC"}) {
    const std::string arabic = font_mapped_to(pdf, {"FEB3", lam_alef, "0645", "0641064A"});
    expect_text(pdf, in_font_u("CBA D"), arabic, "في سلام");
  }
}

TEST(PageText, HyphensAreJudgedOnAnyPage) {
  expect_text({}, "BT /F 12 Tf 14 TL 72 600 Td (Model T-) Tj (800 is water-) ' (proof) ' ET", "",
              "Model T-800 is waterproof");
}

TEST(PageText, CharacterSpacingMakesCellsButNotOfAHeading) {
  expect_text({}, "BT /F 12 Tf 2 Tc 72 600 Td (TOTALS) Tj 40 Tc 0 -14 Td (591) Tj ET", "",
              "TOTALS\n5 9 1");
}

TEST(PageText, AWordThatIsSpacedOutWithinALineStaysWhole) {
  expect_text(
      {}, "BT /F 12 Tf 72 600 Td (it is said to be ) Tj 3 Tc (very) Tj 0 Tc ( old by now) Tj ET",
      "", "it is said to be very old by now");
  expect_text({}, "BT /F 12 Tf 3 Tr 72 600 Td 8 Tc (of) Tj 0 Tc ( the scan) Tj ET", "",
              "of the scan");
}

TEST(PageText, TurnedAndMirroredLinesAreReadFromTheirOwnStart) {
  for (const std::string matrix : {"-1 0 0 -1", "-1 0 0 1", "1 0 0 -1", "0 1 1 0"}) {
    expect_text({},
                "BT /F 12 Tf " + matrix +
                    " 300 400 Tm (first) Tj 30 0 Td (line) Tj -30 -14 Td (second) Tj ET",
                "", "first line\nsecond");
  }
}

TEST(PageText, AccentsAreComposed) {
  expect_text({}, "BT /F 12 Tf 72 600 Td [(Sen) 445 (\\304) -112 (or)] TJ ET", "", "Señor");
}

TEST(PageText, ActualTextStandsForItsGlyphs) {
  expect_text(
      {},
      "BT /F 12 Tf 72 600 Td (a ) Tj /Span<</ActualText(big)>>BDC (X) Tj (Y) Tj EMC (ger ) Tj "
      "/Span<</ActualText<FEFF05D005D1>>>BDC (Z) Tj EMC ( one) Tj ET",
      "", "a bigger אב one");
}

TEST(PageText, LacksWhatIsClippedAwayOrOffThePage) {
  expect_text({},
              show_text("in", 72, 600) + show_text("off", -1500, 600) + " 0 0 300 300 re W n " +
                  show_text("cut", 72, 500),
              "", "in");
  const std::string pdf = make_pdf({{.content = show_text("outer") + show_text("inner", 200, 300),
                                     .keys = "/CropBox[100 100 400 400]"}});
  EXPECT_EQ(OpenPage(pdf).read().text, "inner");
  EXPECT_EQ(OpenPage(pdf, protocol::Box::media).read().text, "outer\n\ninner");
}

TEST(PageText, LacksLayersThatAreOff) {
  PdfBuilder pdf;
  const std::string on = pdf.add_object("<</Type/OCG/Name(a)>>");
  const std::string off = pdf.add_object("<</Type/OCG/Name(a)>>");
  pdf.add_to_catalog("/OCProperties<</OCGs[" + on + " " + off + "]/D<</OFF[" + off + "]>>>>");
  std::string content = "q 1 g -30000 -30000 60000 60000 re f Q /OC/On BDC " + show_text("shown") +
                        " EMC /OC/Off BDC /Z Do EMC ";
  for (int n = 0; n < 600; ++n) content += "/OC/Off BDC " + show_text("no", 72, n) + " EMC ";
  expect_text(pdf, content, "", "shown",
              "/Properties<</On " + on + "/Off " + off + ">>/XObject<</Z " +
                  pdf.add_form(show_text("form", 300, 300)) + ">>");
}

TEST(PageText, HasWhatAnnotationsShowBesideTheirLabels) {
  PdfBuilder pdf;
  const std::string widget = "/Subtype/Widget/FT/Tx";
  const std::string fields =
      field(pdf, widget + "/T(b)/V(1000)/Rect[200 652 350 682]", "1,000.00") +
      field(pdf, widget + "/T(a)/V(Ida)/Rect[200 712 350 742]", "Ida") +
      field(pdf, widget + "/T(c)/F 2/V(no)/Rect[200 500 350 530]", "no");
  const std::string note = field(pdf, "/Subtype/FreeText/Rect[72 300 222 330]", "Urgent");
  pdf.add_to_catalog("/AcroForm<</Fields[" + fields + "]>>");
  pdf.add_page({.content = show_text("Name") + show_text("Sum", 72, 660) + " 3 0 0 3 0 0 cm q q",
                .keys = "/Annots[" + note + fields + "]"});
  const OpenPage page(pdf.bytes());
  EXPECT_EQ(page.read().text, "Name Ida\nSum 1,000.00\n\nUrgent");
  EXPECT_EQ(page.read({.annotations = false}).text, "Name\nSum");
}

TEST(PageText, HasTheValueOfAFieldWithNoAppearance) {
  PdfBuilder pdf;
  const std::string widget = pdf.add_object(
      "<</Type/Annot/Subtype/Widget/FT/Tx/T(a)/V(Made up)/DA(/Helv 12 Tf)/Rect[72 600 272 630]>>");
  pdf.add_to_catalog("/AcroForm<</Fields[" + widget + "]>>");
  pdf.add_page({.keys = "/Annots[" + widget + "]"});
  EXPECT_EQ(OpenPage(pdf.bytes()).read().text, "Made up");
}

TEST(PageText, UnmappedGlyphsAreReplacedAndOnlyLettersAreCauseForAWarning) {
  PdfBuilder pdf;
  const std::string font = block_font(pdf, 'a', {70, 45, 70, 45, 70});
  const auto read = [&](const std::string& shown) {
    PdfBuilder copy = pdf;
    copy.add_page({.content = show_text("A sound line") + in_font_u(shown), .fonts = font});
    return OpenPage(copy.bytes()).read();
  };
  const PageText word = read("abcde");
  EXPECT_EQ(word.text, "A sound line\n\n\uFFFD\uFFFD\uFFFD\uFFFD\uFFFD");
  EXPECT_EQ(word.facts.unmapped_chars, 5U);
  EXPECT_TRUE(word.facts.unmapped_letters && word.facts.needs_ocr);
  const PageText bullet = read("a");
  EXPECT_EQ(bullet.facts.unmapped_chars, 1U);
  EXPECT_FALSE(bullet.facts.unmapped_letters || bullet.facts.needs_ocr);
}

TEST(PageText, CodesAreTakenForAsciiIfTheGlyphsHaveItsHeights) {
  PdfBuilder pdf;
  const std::string font = block_font(pdf, 'a', {45, 70, 45, 70, 45});
  expect_text(pdf, in_font_u("decade"), font, "decade");
}

TEST(PageText, ALongLineThatIsDrawnBackwardsComesWhole) {
  std::string content = "BT /F 0.2 Tf 600 400 Td ";
  std::string expected;
  for (int n = 0; n < 3000; ++n) {
    const auto digit = static_cast<char>('0' + n % 10);
    content += std::string("-0.1112 0 Td (") + digit + ") Tj ";
    expected.insert(expected.begin(), digit);
  }
  const OpenPage page(make_pdf({{.content = content + "ET"}}));
  EXPECT_EQ(page.read().text, expected);
  EXPECT_EQ(page.read().text, expected);
}

TEST(PageWords, BoxesHoldTheInkUnderEveryTurnAndCrop) {
  for (const char* rotate : {"0", "90", "180", "270"}) {
    PdfBuilder pdf;
    const std::string note =
        field(pdf, "/Subtype/FreeText/Rect[330 160 360 310]", "Note", "0 1 -1 0 0 0");
    const std::string form = pdf.add_form(show_text("Form", 0, 10));
    pdf.add_page(
        {.content = show_text("Jumpy fig", 120, 350) +
                    " BT /F 20 Tf -1 0 0 -1 300 300 Tm (Over) Tj "
                    ".8 .6 -.6 .8 220 130 Tm (Up) Tj ET 1.5 0 0 1.5 110 200 cm /X Do",
         .keys = std::string("/CropBox[100 110 380 400]/Annots[" + note + "]/Rotate ") + rotate,
         .resources = "/XObject<</X " + form + ">>"});
    OpenPage page(pdf.bytes());
    for (std::uint8_t turns = 0; turns < 4; ++turns) {
      SCOPED_TRACE(std::string(rotate) + " and " + std::to_string(turns));
      const auto drawn_before = page.ink(turns).size();
      const auto words = page.read({.quarter_turns = turns}).words;
      auto ink = page.ink(turns);
      EXPECT_EQ(ink.size(), drawn_before);
      ASSERT_EQ(words.size(), 6U);
      for (const pdf::Word& word : words) {
        const std::string& text = word.text;
        const Box box{float(word.box.x0), float(word.box.y0), float(word.box.x1),
                      float(word.box.y1)};
        const Box wider{box.left - 1, box.top - 1, box.right + 1, box.bottom + 1};
        const auto inside =
            std::partition(ink.begin(), ink.end(), [&](auto p) { return !wider.contains(p); });
        ASSERT_NE(inside, ink.end()) << text;
        Box extent = box_at(*inside);
        std::for_each(inside, ink.end(), [&](auto p) { extent = united(extent, box_at(p)); });
        EXPECT_GT(extent.width(), 0.5F * box.width()) << text;
        EXPECT_GT(extent.height(), 0.5F * box.height()) << text;
        ink.erase(inside, ink.end());
      }
      EXPECT_EQ(ink.size(), 0U);
    }
  }
}

TEST(PageWords, AreBoundedButKeepThePagesCoordinates) {
  const PageSpec page{.content = show_text("left") + show_text("right", 400, 400)};
  const auto whole = read_page(page).words;
  const PageText part = read_page(page, {.bounds = Box{300, 300, 900, 500}});
  ASSERT_EQ(part.words.size(), 1U);
  EXPECT_EQ(part.text, "right");
  EXPECT_EQ(part.words[0].box, whole.at(1).box);
  EXPECT_EQ(read_page(page, {.bounds = Box{700, 0, 900, 500}}).text, "");
}

// /I is an image of 850 x 1100 pixels.
worker::PageFacts facts_of(const std::string& content, const TextOptions& options = {}) {
  PdfBuilder pdf;
  const std::string image = pdf.add_stream(
      std::string(std::size_t{107} * 1100, '\xFF'),
      "/Subtype/Image/Width 850/Height 1100/BitsPerComponent 1/ColorSpace/DeviceGray");
  pdf.add_page({.content = "/X Do",
                .resources = "/XObject<</X " +
                             pdf.add_form(content, "/XObject<</I " + image + ">>") + ">>"});
  return OpenPage(pdf.bytes()).read(options).facts;
}

const std::string scan = "q 612 0 0 792 0 0 cm /I Do Q ";

TEST(PageFacts, AScanNeedsOcrAlsoWithAStampedHeader) {
  const std::string header = "BT /F 8 Tf 20 770 Td (" + std::string(90, 'x') + ") Tj ET";
  for (const std::string& content : {scan, scan + header, scan + show_text("COPY", 300, 400)}) {
    const auto facts = facts_of(content);
    EXPECT_TRUE(facts.needs_ocr);
    EXPECT_EQ(facts.image_coverage, 1);
    EXPECT_NEAR(facts.image_dpi.value_or(0), 100, 0.01);
  }
}

TEST(PageFacts, APageThatHasItsTextDoesNot) {
  const auto recognised = facts_of(scan + "3 Tr " + show_text("Read by OCR", 72, 400));
  EXPECT_FALSE(recognised.needs_ocr);
  EXPECT_EQ(recognised.invisible_chars, 9U);
  std::string prose;
  for (int y = 200; y < 600; y += 40) prose += show_text("Words on a background", 72, y);
  EXPECT_FALSE(facts_of(scan + prose).needs_ocr);
  const auto blank = facts_of("");
  EXPECT_FALSE(blank.needs_ocr || blank.image_dpi);
  EXPECT_EQ(blank.image_coverage, 0);
}

TEST(PageFacts, CoverageCountsOverlapsOnceAndOnlyWithinTheBounds) {
  const std::string quarter = "q 306 0 0 396 0 0 cm /I Do Q ";
  const auto facts = facts_of(quarter + quarter + "q 9 0 0 9 0 0 cm /I Do Q");
  EXPECT_EQ(facts.image_coverage, 0.25F);
  EXPECT_NEAR(facts.image_dpi.value_or(0), 200, 0.01);
  EXPECT_EQ(facts_of(quarter, {.bounds = Box{0, 0, 306, 792}}).image_coverage, 0.5F);
}

TEST(PageFacts, LettersThatAreDrawnAsShapesNeedOcr) {
  std::string letter = "0 0 m ";
  for (int n = 1; n < 20; ++n)
    letter += std::to_string(n % 7) + " " + std::to_string(n / 2) + " l ";
  std::string content = "1 0 0 1 50 400 cm ";
  for (int n = 0; n < 50; ++n) content += letter + "f 1 0 0 1 9 0 cm ";
  EXPECT_TRUE(facts_of(content).needs_ocr);
}

}  // namespace
}  // namespace spool::test
