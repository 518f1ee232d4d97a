#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

#include "worker/text/open_page.hpp"

namespace spool::test {
namespace {

// "Secret" runs from x = 200 to 270, on the baseline y = 600.
const std::string name_and_secret = show_text("Name", 120, 600) + show_text("Secret", 200, 600);
const std::string secrets_box = " 196 592 80 30 re ";

std::string gray_image(PdfBuilder& pdf, int width, const std::string& pixels,
                       const std::string& keys = {}) {
  return pdf.add_stream(pixels, "/Subtype/Image/BitsPerComponent 8/ColorSpace/DeviceGray/Width " +
                                    std::to_string(width) + "/Height " +
                                    std::to_string(static_cast<int>(pixels.size()) / width) + keys);
}

// A checkered image, which stands for writing.
std::string busy_image(PdfBuilder& pdf, int width, int height) {
  std::string pixels;
  for (int at = 0; at < width * height; ++at) {
    pixels += (at % width / 3 + at / width / 3) % 2 == 0 ? '\0' : '\xFF';
  }
  return gray_image(pdf, width, pixels);
}

std::string paints(PdfBuilder& pdf) {
  const std::string black(std::size_t{80} * 30, '\0');
  const std::string mask =
      pdf.add_stream("0.5 g 0 0 612 792 re f",
                     "/Subtype/Form/BBox[0 0 612 792]/Group<</S/Transparency/CS/DeviceGray>>");
  const std::string shading =
      "<</ShadingType 2/ColorSpace/DeviceGray/Coords[0 0 612 0]"
      "/Function<</FunctionType 2/Domain[0 1]/C0[0]/C1[.4]/N 1>>>>";
  const std::string hatching = pdf.add_stream(
      "0 0 m 8 8 l S",
      "/PatternType 1/PaintType 1/TilingType 1/BBox[0 0 8 8]/XStep 8/YStep 8/Resources<<>>");
  const std::string clear = gray_image(pdf, 80, black, "/SMask " + gray_image(pdf, 80, black));
  return "/XObject<</Black " + gray_image(pdf, 80, black) + "/Dot " + gray_image(pdf, 1, "\xFF") +
         "/Clear " + clear + "/Busy " + busy_image(pdf, 80, 30) + "/Scan " +
         busy_image(pdf, 400, 500) + ">>/Shading<</Dusk " + shading + ">>/Pattern<</Hatch " +
         hatching + "/Dusk<</PatternType 2/Shading " + shading +
         ">>>>/ExtGState<</Half<</ca .5>>/Faint<</ca "
         ".01>>/Marker<</BM/Multiply>>/Masked<</SMask<</S/Luminosity/G " +
         mask + ">>>>>>";
}

void expect_painted(const std::string& content, const std::string& expected) {
  SCOPED_TRACE(content);
  PdfBuilder pdf;
  const std::string resources = paints(pdf);
  for (const char* turn : {"0", "90"}) {
    PdfBuilder copy = pdf;
    const std::string form = copy.add_stream(
        content, "/Subtype/Form/BBox[0 0 612 792]/Resources<<" + resources +
                     "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>");
    copy.add_page({.content = turn[0] == '0' ? "/X Do" : "0 .9 -.9 0 650 100 cm /X Do",
                   .keys = std::string("/Rotate ") + turn,
                   .resources = "/XObject<</X " + form + ">>"});
    EXPECT_EQ(OpenPage(copy.bytes()).read().text, expected) << turn;
  }
}

std::string over_secret(const std::string& image) {
  return " q 80 0 0 30 196 592 cm /" + image + " Do Q ";
}

TEST(HiddenText, WhatIsCoveredIsLeftOut) {
  expect_text({}, name_and_secret + secrets_box + "f", "", "Name");
  for (const std::string& cover : std::vector<std::string>{
           " 1 g" + secrets_box + "f",
           " 20 20 50 50 re" + secrets_box + "400 700 50 50 re f*",
           " 200 592 m 272 592 l 280 592 280 622 272 622 c 200 622 l 192 622 192 592 200 592 c f",
           " 1 .05 -.05 1 30 -14 cm 194 588 86 38 re f",
           " 28 w 196 608 m 276 608 l S",
           " 198 600 74 15 re f",
           " 196 592 26 30 re f 222 592 54 30 re f",
           " 196 592 80 16 re f 196 608 80 14 re f",
           " /Marker gs" + secrets_box + "f",
           secrets_box + "W n /Dusk sh",
           over_secret("Black"),
           over_secret("Dot"),
       }) {
    expect_painted(name_and_secret + cover, "Name");
  }
  expect_painted(show_text("Name Secret here", 129, 600) + " 197 592 76 30 re f", "Name here");
  expect_painted(
      "/Span<</ActualText(Name Secret)>>BDC " + name_and_secret + " EMC" + secrets_box + "f",
      "Name");
}

TEST(HiddenText, SoIsWhatHasTheColourOfItsGround) {
  expect_painted(secrets_box + "f" + ' ' + name_and_secret, "Name");
  expect_text({}, show_text("Name") + " 1 g " + show_text("Secret", 200, 600), "", "Name");
  const std::string secret = show_text("Secret", 200, 600);
  expect_painted(over_secret("Dot") + "1 g " + secret, "");
  expect_painted(over_secret("Dot") + secret, "Secret");
  expect_painted("1 g q /Half gs 0 0 612 792 re f Q " + secret, "");
  expect_painted("/Faint gs " + secret, "");
  expect_painted("1 g 0 0 612 792 re f .99 g BT /F 1 Tf 72 72 Td (Secret) Tj ET", "");
}

TEST(HiddenText, SoIsWhatTheShapeOfAClipOrAMaskRemoves) {
  for (const char* clip :
       {"100 590 90 40 re 400 500 50 200 re W n ", "0 0 612 792 re 196 592 80 30 re W* n ",
        "100 500 m 195 500 l 195 700 l 500 750 l 100 750 l W n "}) {
    expect_painted(clip + name_and_secret, "Name");
  }
  expect_painted("0 0 612 792 re 196 592 80 30 re W n " + name_and_secret, "Name Secret");
  expect_painted("/Masked gs " + name_and_secret, "Name Secret");
  expect_painted(
      "0 603 m 612 603 l 612 700 l 0 700 l h 0 0 9 9 re W n " + show_text("1,250.75", 72, 600),
      "1,250.75");
  PdfBuilder pdf;
  const std::string mask =
      pdf.add_stream("1 g 0 0 190 792 re f",
                     "/Subtype/Form/BBox[0 0 612 792]/Group<</S/Transparency/CS/DeviceGray>>");
  expect_text(pdf, "/M gs " + name_and_secret, "", "Name",
              "/ExtGState<</M<</SMask<</S/Luminosity/G " + mask + ">>>>>>");
}

TEST(HiddenText, FineTextOnAHugePageStays) {
  PageSpec page{.content = "/B gs .7 g BT /F 2 Tf 9 9 Td (il) Tj 13900 13900 Td (il) Tj ET",
                .resources = "/ExtGState<</B<</BM/Multiply>>>>"};
  page.width = page.height = 14'000;
  EXPECT_EQ(read_page(page).facts.hidden_chars, 0);
}

TEST(HiddenText, SoIsWhatBlockGlyphsCover) {
  const auto read = [](const std::string& blocks) {
    return read_page({.content = name_and_secret + " BT /Z 48 Tf -14 Tc " + blocks + " Tj ET",
                      .fonts = "/Z<</Type/Font/Subtype/Type1/BaseFont/ZapfDingbats>>"});
  };
  EXPECT_EQ(read("190 592 Td (nnnn)").facts.hidden_chars, 6);
  EXPECT_EQ(read("190 500 Td (nnnn)").facts.hidden_chars, 0);
  EXPECT_EQ(read("1 1 0 rg 1 Tr 190 592 Td (nnnn)").facts.hidden_chars, 0);
}

TEST(HiddenText, UnderABlendModeItGoesByThePicture) {
  for (const std::string ground : {"", ".9 g 0 0 612 792 re f 0 g "}) {
    for (const char* mode : {"Difference", "Screen", "Multiply"}) {
      const std::string cover = " /B gs 1 g" + secrets_box + "f";
      const auto page = [&](const std::string& text) {
        return make_pdf({{.content = std::string(ground).append(text).append(cover),
                          .resources = std::string("/ExtGState<</B<</BM/") + mode + ">>>>"}});
      };
      OpenPage with(page(show_text("Secret", 200, 600)));
      const bool shows = with.ink().size() != OpenPage(page("")).ink().size();
      EXPECT_EQ(with.read().text, shows ? "Secret" : "") << ground << mode;
    }
  }
}

TEST(HiddenText, WhatShowsThroughStays) {
  for (const std::string& cover : std::vector<std::string>{
           secrets_box + "S",
           " 186 582 100 50 re" + secrets_box + "f*",
           " /Half gs" + secrets_box + "f",
           " /Marker gs 1 1 0 rg" + secrets_box + "f",
           " /Masked gs" + secrets_box + "f",
           " /Pattern cs /Hatch scn" + secrets_box + "f",
           " 196 606 80 3 re f",
           " 196 592 80 17 re f",
           " 0 0 m 612 0 l 612 792 l W n" + secrets_box + "f",
           over_secret("Clear"),
       }) {
    expect_painted(name_and_secret + cover, "Name Secret");
  }
}

TEST(HiddenText, TextOnOrUnderItsOwnOutlinesStays) {
  const std::string letter = show_text("H", 200, 600);
  std::string outline =
      " 201 599 m 205 599 l 205 607 l 212 607 l 212 599 l 216.5 599 l 216.5 618 l 212 618 l "
      "212 611 l 205 611 l 205 618 l 201 618 l h ";
  for (const int others : {0, 500}) {
    for (int n = 0; n < others; ++n) outline += std::to_string(n) + " 700 .5 9 re ";
    expect_painted(std::string(outline).append("f ").append(letter), "H");
    expect_painted(std::string(letter).append(outline).append("f"), "H");
  }
}

TEST(HiddenText, WhiteTextUnderItsOwnOutlinesStays) {
  const std::string ring = " 0 g 201 599 17 19 re 204 602 11 13 re f*";
  expect_painted("1 g " + show_text("O", 200, 600) + ring, "O");
  expect_painted("1 g 0 0 612 792 re f " + show_text("O", 200, 600) + ring, "O");
}

TEST(HiddenText, TextThatIsPaintedAsAClipStays) {
  for (const char* mode : {"4", "5", "6", "7"}) {
    const std::string clip =
        std::string("q 1 g 1 G ") + mode + " Tr " + show_text("Gilt", 200, 600);
    for (const std::string& paint :
         {" 0 g" + secrets_box + "f", std::string(" /Dusk sh"), over_secret("Black")}) {
      expect_painted(std::string(clip).append(paint).append(" Q"), "Gilt");
    }
    expect_painted(std::string(clip).append(" Q").append(secrets_box).append("f"), "");
  }
}

TEST(HiddenText, WhiteTextOnADarkGroundStays) {
  const std::string white = " 1 g " + show_text("Light", 200, 600);
  for (const std::string& ground : std::vector<std::string>{
           secrets_box + "f", "/Dusk sh", "/Pattern cs /Dusk scn" + secrets_box + "f",
           "28 w 196 608 m 276 608 l S", over_secret("Black"), "1 Tr", "2 Tr"}) {
    expect_painted(ground + white, "Light");
  }
}

TEST(HiddenText, AnOcrLayerStaysButNotWhereItsScanIsBlackedOut) {
  const std::string scan = " q 612 0 0 792 0 0 cm /Scan Do Q ";
  const std::string recognised = " q 3 Tr " + name_and_secret + " Q ";
  const std::string bar = secrets_box + "f ";
  expect_painted(name_and_secret + scan, "Name Secret");
  expect_painted(name_and_secret + over_secret("Busy"), "Name Secret");
  expect_painted(recognised + " 1 g 0 0 612 792 re f" + scan, "Name Secret");
  expect_painted(scan + recognised, "Name Secret");
  expect_painted(scan + recognised + bar, "Name");
  expect_painted(scan + bar + recognised, "Name");
  expect_painted(name_and_secret + scan + bar, "Name");
}

const std::string corrected = show_text("Due 450.00", 148, 600) + " q 1 g" + secrets_box + "f Q " +
                              show_text("490.00", 200, 600);

TEST(HiddenText, ACorrectedValueIsTheNewOne) {
  expect_text({}, corrected, "", "Due 490.00");
  expect_painted(corrected + over_secret("Clear"), "Due 490.00");
}

TEST(HiddenText, IsCountedAndKeptOnRequest) {
  OpenPage page(make_pdf({{.content = name_and_secret + secrets_box + "f"}}));
  EXPECT_EQ(page.read().facts.hidden_chars, 6);
  const PageText all = page.read({.hidden_text = true});
  EXPECT_EQ(all.text, "Name Secret");
  EXPECT_EQ(all.facts.hidden_chars, 6);
  EXPECT_EQ(page.read({.bounds = Box{0, 0, 190, 792}}).facts.hidden_chars, 0);
}

TEST(HiddenText, LookingForItLeavesThePictureAsItWas) {
  OpenPage page(
      make_pdf({{.content = name_and_secret + " 0 0 m 612 0 l 612 792 l W n" + secrets_box +
                            "f 1 g " + show_text("x", 9, 3),
                 .keys = "/Annots[<</Subtype/Square/C[0 0 0]/Rect[100 500 400 700]>>]"}}));
  const auto ink = page.ink().size();
  page.read();
  EXPECT_EQ(page.ink().size(), ink);
}

TEST(HiddenText, AGlyphThatNoFontHasIsHiddenOnlyByWhatWouldHideAnother) {
  const std::string font =
      "/A<</Type/Font/Subtype/TrueType/BaseFont/Absent/FirstChar 97/LastChar 98/Widths[600 600]"
      "/FontDescriptor<</Flags 32/FontName/Absent>>/Encoding<</Differences[97/uni1C5A/uni1C5B]>>>>";
  const auto read = [&](const std::string& before, const std::string& after,
                        const std::string& annotation = {}) {
    PdfBuilder pdf;
    pdf.add_page({.content = before + " BT /A 24 Tf 200 600 Td (ab) Tj ET " + after,
                  .keys = "/Annots[" + annotation + "]",
                  .resources = paints(pdf),
                  .fonts = font});
    return OpenPage(pdf.bytes()).read().text;
  };
  EXPECT_EQ(read("", "", "<</Subtype/Square/C[1 0 0]/Rect[100 500 400 700]>>"), "ᱚᱛ");
  EXPECT_EQ(read("", over_secret("Clear")), "ᱚᱛ");
  EXPECT_EQ(read("", "/Masked gs" + secrets_box + "f"), "ᱚᱛ");
  EXPECT_EQ(read(over_secret("Dot"), ""), "ᱚᱛ");
  EXPECT_EQ(read("", "", "<</Subtype/Square/IC[1 1 1]/Rect[100 500 400 700]>>"), "");
  EXPECT_EQ(read("", secrets_box + "f"), "");
  EXPECT_EQ(read("1 g", ""), "");
}

TEST(HiddenText, IsFoundAmongManyPaths) {
  std::string content = name_and_secret + secrets_box + "f ";
  for (int n = 0; n < 20'000; ++n) {
    content += std::to_string(n % 200 * 3) + " " + std::to_string(n / 200 * 5) + " 2 4 re f ";
  }
  EXPECT_EQ(read_page({.content = content}).text, "Name");
}

PageText read_annotated(PdfBuilder pdf, const std::string& content,
                        const std::vector<std::string>& annotations,
                        const TextOptions& options = {}, const std::string& form_keys = {}) {
  std::string all;
  std::string fields;
  for (const std::string& keys : annotations) {
    const std::string added = pdf.add_object("<</Type/Annot/F 4" + keys + ">>") + " ";
    all += added;
    if (keys.starts_with("/Subtype/Widget")) fields += added;
  }
  if (!fields.empty()) pdf.add_to_catalog("/AcroForm<</Fields[" + fields + "]" + form_keys + ">>");
  pdf.add_page({.content = content, .keys = "/Annots[" + all + "]"});
  return OpenPage(pdf.bytes()).read(options);
}

std::string appearance(PdfBuilder& pdf, const std::string& content) {
  return pdf.add_stream(content,
                        "/Subtype/Form/BBox[0 0 80 30]/Resources<</Font<</F<</Type/Font/Subtype"
                        "/Type1/BaseFont/Helvetica>>>>>>");
}

const std::string at_secret = "/Rect[196 592 276 622]";

TEST(HiddenText, AnnotationsCoverToo) {
  PdfBuilder pdf;
  const std::string quad = at_secret + "/QuadPoints[196 622 276 622 196 592 276 592]";
  const std::string black = "/AP<</N " + appearance(pdf, "0 0 80 30 re f") + ">>";
  const auto text_under = [&](const std::string& keys, const TextOptions& options = {}) {
    return read_annotated(pdf, name_and_secret, {keys}, options).text;
  };
  EXPECT_EQ(text_under("/Subtype/Square/IC[0 0 0]" + at_secret), "Name");
  EXPECT_EQ(text_under("/Subtype/Redact" + at_secret + black), "Name");
  EXPECT_EQ(text_under("/Subtype/Polygon/IC[0 0 0]/Vertices[196 592 276 592 276 622 196 622]" +
                       at_secret),
            "Name");
  EXPECT_EQ(text_under("/Subtype/Highlight/C[0 0 0]" + quad), "Name");
  const auto under_stamp = [&](const std::string& content) {
    return text_under("/Subtype/Stamp" + at_secret + "/AP<</N " + appearance(pdf, content) + ">>");
  };
  EXPECT_EQ(under_stamp("13 w 31 0 m 47 30 l S"), "Name Secret");
  EXPECT_EQ(under_stamp("33 0 13 30 re f"), "Name Se ret");
  std::string stripes;
  for (int x = 0; x < 80; x += 6) stripes += std::to_string(x) + " 0 4.5 30 re f ";
  EXPECT_EQ(under_stamp(stripes), "Name Secret");
  EXPECT_EQ(text_under("/Subtype/Highlight/C[1 1 0]" + quad), "Name Secret");
  EXPECT_EQ(text_under("/Subtype/Square/C[1 0 0]" + at_secret), "Name Secret");
  EXPECT_EQ(text_under("/Subtype/Square/IC[0 0 0]/CA .5" + at_secret), "Name Secret");
  EXPECT_EQ(text_under("/Subtype/Stamp" + at_secret + black, {.annotations = false}),
            "Name Secret");
}

TEST(HiddenText, AFrameChangesNothingWithinIt) {
  const std::string frame = "/Subtype/Square/C[1 0 0]/Rect[100 500 400 700]";
  EXPECT_EQ(read_annotated({}, corrected, {frame}).text, "Due 490.00");
  const std::string recognised = "3 Tr " + show_text("1.234", 200, 600);
  EXPECT_EQ(read_annotated({}, recognised, {frame}).text, "1.234");
  EXPECT_EQ(read_annotated({}, recognised, {"/Subtype/Square/IC[0 0 0]" + at_secret}).text, "");
}

TEST(HiddenText, FormsAndAnnotationsFollowTheirLayers) {
  PdfBuilder start;
  const std::string on = start.add_object("<</Type/OCG/Name(a)>>");
  const std::string off = start.add_object("<</Type/OCG/Name(b)>>");
  const std::string both = on + " " + off;
  start.add_to_catalog("/OCProperties<</OCGs[" + both + "]/D<</OFF[" + off + "]>>>>");
  const std::vector<std::pair<std::string, bool>> layers{
      {on, true},
      {off, false},
      {"<</Type/OCMD/OCGs[" + both + "]>>", true},
      {"<</Type/OCMD/P/AllOn/OCGs[" + both + "]>>", false},
      {"<</Type/OCMD/P/AllOff/OCGs[" + off + "]>>", true},
      {"<</Type/OCMD/VE[/And " + on + "[/Not " + off + "]]>>", true},
      {"<</Type/OCMD/VE[/Or " + off + "[/Not " + on + "]]>>", false}};
  for (const auto& [layer, shows] : layers) {
    SCOPED_TRACE(layer);
    PdfBuilder pdf = start;
    const std::string expected = shows ? "Name Plan" : "Name";
    const std::string name = show_text("Name", 120, 600);
    const std::string form =
        pdf.add_stream(show_text("Plan", 200, 600), "/Subtype/Form/BBox[0 0 612 792]/OC " + layer);
    const std::string forms = "/XObject<</A " + pdf.add_form(name) + "/B " + form + ">>";
    expect_text(pdf, "/A Do /B Do", "", expected, forms);
    expect_text(pdf, name + " /OC/L BDC " + show_text("Plan", 200, 600) + " EMC", "", expected,
                "/Properties<</L " + layer + ">>");

    const std::string look = "/AP<</N " + appearance(pdf, show_text("Plan", 4, 8)) + ">>";
    for (const std::string& kind :
         {"/Subtype/Stamp" + look, std::string("/Subtype/FreeText/Contents(Plan)")}) {
      const std::string keys = std::string(kind).append(at_secret).append("/OC ").append(layer);
      const PageText read = read_annotated(pdf, name, {keys});
      EXPECT_EQ(read.words.size(), shows ? 2U : 1U);
      EXPECT_EQ(read.facts.hidden_chars, shows ? 0 : 4);
      EXPECT_EQ(read_annotated(pdf, name, {keys}, {.hidden_text = true}).words.size(), 2U);
    }
    pdf.add_page({.keys = std::string("/Annots[<</Subtype/Stamp/OC ")
                              .append(layer)
                              .append(at_secret)
                              .append(look)
                              .append(">>]")});
    EXPECT_EQ(OpenPage(pdf.bytes()).ink().empty(), !shows);
  }
}

TEST(ClippedText, AClipDecidesForWholeWordsAndLines) {
  const std::string line = show_text("Pay 1,250.75 by May", 72, 600);
  expect_text({}, "0 604 612 99 re W n " + line, "", "Pay 1,250.75 by May");
  expect_text({}, "0 500 612 103 re W n " + line, "", "");
  expect_text({}, "0 500 150 200 re W n " + line, "", "Pay 1,250.75");
  expect_text({}, "q 0 0 150 792 re W n " + line + " Q 150 0 400 792 re W n " + line, "",
              "Pay 1,250.75 by May");
}

TEST(ClippedText, ALongRunWithoutSpacesIsCutWhereItsClipEnds) {
  expect_text({}, "0 500 142 200 re W n " + show_text("Name:Jane.Doe/123-45-6789", 72, 600), "",
              "Name:");
  const std::string chinese =
      "/C<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<<"
      "/Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)"
      "/Ordering(GB1)/Supplement 2>>/FontDescriptor<</Flags 6/FontName/STSong-Light>>>>]>>";
  expect_text({}, "0 500 96 200 re W n BT /C 12 Tf 72 600 Td <516C5F0079D85BC6> Tj ET", chinese,
              "公开");
}

TEST(ClippedText, AClippedCopyStandsForACoveredOne) {
  expect_text({},
              show_text("Secret.", 200, 600) + " q .8 g 190 590 99 40 re f Q 0 602 612 99 re W n " +
                  show_text("Secret", 200, 600),
              "", "Secret");
}

TEST(RecognisedText, ComesOnceOverRealText) {
  const std::string real = show_text("Payment due", 72, 600);
  expect_text({},
              real +
                  " BT 3 Tr /F 19 Tf 126 Tz 73 601 Td (Payrnent ) Tj 100 0 Td (due) Tj "
                  "100 Tz /F 24 Tf 50 -1 Td (today) Tj ET",
              "", "Payment due today");
}

TEST(RecognisedText, StaysIfItHasOtherDigits) {
  const auto read = [](const std::string& recognised) {
    return read_page({.content =
                          show_text("450.00", 72, 600) + " 3 Tr " + show_text(recognised, 73, 601)})
        .text;
  };
  EXPECT_EQ(read("450,00"), "450.00");
  for (const char* other : {"980.00", "50.00", "450.08"}) {
    EXPECT_EQ(read(other).size(), std::string("450.00 ").append(other).size()) << read(other);
  }
}

TEST(FieldText, ComesThoughThePagesContentIsLeftOpen) {
  PdfBuilder pdf;
  const std::string look = at_secret + "/AP<</N " + appearance(pdf, show_text("Jane", 2, 8)) + ">>";
  for (const char* end : {" (open", " <41", " [1", " BI /W 9/H 9/BPC 8/CS/G ID a"}) {
    const std::string content = show_text("Name", 120, 600) + end;
    EXPECT_EQ(read_annotated(pdf, content, {"/Subtype/Widget/FT/Tx/T(a)/V(Jane)" + look}).text,
              "Name Jane");
    const PageText stamped = read_annotated(pdf, content, {"/Subtype/Stamp" + look});
    EXPECT_EQ(stamped.text, "Name");
    EXPECT_TRUE(stamped.damaged);
  }
}

TEST(FieldText, AValueComesThoughItsAppearanceIsBlank) {
  for (const char* blank : {"", "/Tx BMC EMC", "1 g 0 0 80 30 re f /Tx BMC BT () Tj ET EMC"}) {
    PdfBuilder pdf;
    const std::string field =
        "/Subtype/Widget/FT/Tx/T(a)/V(0)" + at_secret + "/AP<</N " + appearance(pdf, blank) + ">>";
    EXPECT_EQ(read_annotated(pdf, "", {field}).text, "0") << blank;
    EXPECT_EQ(read_annotated(pdf, show_text("0", 210, 600), {field}).text, "0") << blank;
    EXPECT_EQ(read_annotated(pdf, "", {field + "/Ff 8192"}).text, "");
    EXPECT_EQ(read_annotated(pdf, "", {field + "/AA<</F<</S/JavaScript/JS()>>>>"}).text, "");
  }
}

TEST(FieldText, AWhiteValueNeedsADarkGround) {
  PdfBuilder pdf;
  const std::string field = "/Subtype/Widget/FT/Tx/T(a)/V(Jane)" + at_secret + "/AP<</N " +
                            appearance(pdf, "1 g " + show_text("Jane", 2, 8)) + ">>";
  const PageText on_paper = read_annotated(pdf, "", {field});
  EXPECT_EQ(on_paper.text, "");
  EXPECT_EQ(on_paper.facts.hidden_chars, 4);
  EXPECT_EQ(read_annotated(pdf, secrets_box + "f", {field}).text, "Jane");
  EXPECT_EQ(read_annotated(pdf, "", {"/Subtype/Square/IC[0 0 0]" + at_secret, field}).text, "Jane");
  const auto button = [&](const std::string& caption) {
    return "/Subtype/Widget/FT/Btn/Ff 65536/T(b)" + at_secret + "/AP<</N " +
           appearance(pdf, "0 0 80 30 re f 1 g " + caption) + ">>";
  };
  const std::string clear = button(show_text("Clear", 2, 8));
  const std::string dark = button("");
  EXPECT_EQ(read_annotated(pdf, "", {clear}).text, "Clear");
  EXPECT_EQ(read_annotated(pdf, "", {dark, field}).text, "Jane");
}

TEST(FieldText, AValueInAShapedScriptComesThoughItsAppearanceIsKept) {
  PdfBuilder pdf;
  const std::string field = "/Subtype/Widget/FT/Tx/T(a)/V<FEFF0915093F>" + at_secret + "/AP<</N " +
                            appearance(pdf, show_text("Old", 2, 8)) + ">>";
  EXPECT_EQ(read_annotated(pdf, "", {field}, {}, "/NeedAppearances true").text, "कि");
}

TEST(FieldText, AValueIsWholeThoughItsBoxCutsIt) {
  PdfBuilder pdf;
  const std::string look = "/AP<</N " + appearance(pdf, show_text("30 5075 0094 67", 2, 8)) + ">>";
  const std::string name = show_text("Name", 120, 600);
  EXPECT_EQ(read_annotated(pdf, name, {"/Subtype/Widget/FT/Tx/T(a)" + at_secret + look}).text,
            "Name 30 5075 0094 67");
  EXPECT_EQ(read_annotated(pdf, name, {"/Subtype/Stamp" + at_secret + look}).text, "Name 30 5075");
}

TEST(FieldText, BoxesAndButtonsShowTheirState) {
  PdfBuilder pdf;
  const std::string looks = "/AP<</N<</Ja " + appearance(pdf, show_text("4", 2, 8)) + ">>>>";
  const std::string labels = "BT /F 12 Tf 14 TL 90 600 Td (one) Tj (two) ' (three) ' ET";
  const std::string button = "/Subtype/Widget/FT/Btn" + looks;
  EXPECT_EQ(read_annotated(pdf, labels,
                           {button + "/T(a)/AS/Off/Rect[72 598 84 610]",
                            button + "/T(b)/V/Ja/AS/Ja/Rect[72 584 84 596]",
                            button + "/T(c)/Ff 32768/V/Ja/AS/Ja/Rect[72 570 84 582]"})
                .text,
            "☐ one\n☒ two\n☒ three");
  EXPECT_EQ(read_annotated(pdf, "", {button + "/T(a)/V/Off/AS/Yes" + at_secret}).text, "☐");
}

TEST(FieldText, StampsAndCaptionsThatSpoolDrawsAreInTheText) {
  EXPECT_EQ(read_annotated({}, "", {"/Subtype/Stamp/Name/TopSecret" + at_secret}).text,
            "TOP SECRET");
  const std::string line = "/Subtype/Line/L[196 600 276 600]/Contents(12.5 m)" + at_secret;
  EXPECT_EQ(read_annotated({}, "", {line + "/Cap true"}).text, "12.5 m");
  EXPECT_EQ(read_annotated({}, "", {line}).text, "");
}

TEST(FieldText, NotesAndValuesWithoutAppearanceComeInAnyScript) {
  const std::vector<std::pair<std::string, std::string>> texts{
      {"(Paid in cash)", "Paid in cash"},  {"<FEFF041D04350020003500300030>", "Не 500"},
      {"<FEFF0130015F011F0131>", "İşğı"},  {"<FEFF05D005D1002005D205D3002000310032>", "אב גד 12"},
      {"<FEFF0633064406270645>", "سلام"},  {"<FEFF0915093F0924093E092C>", "किताब"},
      {"<FEFF65E5672CD842DFB7>", "日本𠮷"}};
  const std::string place = "/DA(/Helv 12 Tf)/Rect[72 600 272 620]";
  for (const auto& [stored, text] : texts) {
    EXPECT_EQ(read_annotated(
                  {}, "", {std::string("/Subtype/FreeText/Contents").append(stored).append(place)})
                  .text,
              text);
    const std::string field =
        std::string("/Subtype/Widget/FT/Tx/T(a)/V").append(stored).append(place);
    EXPECT_EQ(read_annotated({}, "", {field}).text, text);
    EXPECT_EQ(read_annotated({}, "", {field}, {}, "/NeedAppearances true").text, text);
  }
  EXPECT_EQ(
      read_annotated({}, "",
                     {"/Subtype/Widget/FT/Ch/Ff 131072/T(a)/V(r)/Opt[[(r)<FEFF04140430>]]" + place})
          .text,
      "Да");
  const PageText password =
      read_annotated({}, "", {"/Subtype/Widget/FT/Tx/Ff 8192/T(a)/V<FEFF04140430>" + place});
  EXPECT_EQ(password.text.find("Да"), std::string::npos);
}

// Calls `square` for each cell of six lines of made-up letters, all of one size, in cells of 2
// points.
void write_in_cells(const auto& square) {
  for (int letter = 0; letter < 120; ++letter) {
    constexpr int width = 5;
    constexpr int height = 7;
    for (int cell = 0; cell < width * height; ++cell) {
      const int x = cell % width;
      const int y = cell / width;
      if (x == letter % width || y == letter % height)
        square(60 + letter % 20 * 7 + x, 150 + letter / 20 * 12 + y);
    }
  }
}

TEST(NeedsOcr, WritingIsFoundUnderAStampInAPatternAndInOutlines) {
  std::string pixels(std::size_t{612} * 792, '\xFF');
  std::string outlines;
  write_in_cells([&](int x, int y) {
    for (const int row : {2 * y, 2 * y + 1})
      pixels.replace(static_cast<unsigned>(row * 612 + 2 * x), 2, 2, '\0');
    outlines += std::to_string(2 * x) + " " + std::to_string(2 * y) + " 2 2 re ";
  });
  PdfBuilder start;
  const std::string images = "/XObject<</Scan " + gray_image(start, 612, pixels) + ">>";
  const std::string scan = " q 612 0 0 792 0 0 cm /Scan Do Q ";
  const auto tile = [&](const std::string& content, const std::string& size) {
    return start.add_stream(
        content, "/PatternType 1/PaintType 1/TilingType 1" + size + "/Resources<<" + images + ">>");
  };
  const std::string patterns = "/Pattern<</Scan " +
                               tile(scan, "/BBox[0 0 612 792]/XStep 612/YStep 792") + "/Ring " +
                               tile("2 2 6 6 re S", "/BBox[0 0 12 12]/XStep 12/YStep 12") + ">>";
  const std::string form = start.add_stream(
      scan, "/Subtype/Form/BBox[0 0 612 792]/Group<</S/Transparency/CS/DeviceGray>>/Resources<<" +
                images + ">>");
  const std::string mask = "/ExtGState<</M<</SMask<</S/Luminosity/G " + form + ">>>>>>";
  const auto needs_ocr = [&](const std::string& content, const std::string& keys = {}) {
    PdfBuilder pdf = start;
    pdf.add_page({.content = content, .keys = keys, .resources = images + patterns + mask});
    return OpenPage(pdf.bytes()).read().facts.needs_ocr;
  };
  std::string stamp;
  for (int y = 120; y < 220; y += 30) stamp += show_text("A certified copy of the entry", 72, y);
  EXPECT_TRUE(needs_ocr(scan + stamp));
  EXPECT_TRUE(needs_ocr(scan + stamp + " BT /F 180 Tf 60 250 Td (COPY) Tj ET"));
  EXPECT_FALSE(needs_ocr(stamp + scan));
  EXPECT_TRUE(needs_ocr(scan + "3 Tr " + show_text("ABC0001234", 200, 200)));
  EXPECT_TRUE(needs_ocr("/M gs 0 0 612 792 re f"));
  EXPECT_TRUE(needs_ocr("", "/Annots[<</Subtype/Stamp/Rect[0 0 612 792]/AP<</N " + form + ">>>>]"));
  EXPECT_FALSE(
      needs_ocr("q 612 0 0 792 0 0 cm 0 .3 1 .3 re W n /Scan Do Q q 612 0 0 792 0 0 cm 0 .7 1 .3 "
                "re W n /Scan Do Q" +
                (" " + stamp)));
  EXPECT_TRUE(needs_ocr("/Pattern cs /Scan scn 0 0 612 792 re f"));
  EXPECT_FALSE(needs_ocr("/Pattern cs /Ring scn 0 0 612 792 re f"));
  EXPECT_TRUE(needs_ocr(outlines + "f"));
  std::string bars;
  for (int n = 0; n < 120; ++n) {
    bars += std::to_string(5 * n) + " 300 3 " + std::to_string(4 + n % 23) + " re ";
  }
  EXPECT_FALSE(needs_ocr(bars + "f"));
  std::string markers;
  for (int n = 0; n < 150; ++n) {
    const double x = 20 + n % 15 * 37.3;
    const double y = 100 + n * 3.7;
    const double side = 3 + n % 4;
    const auto at = [](double across, double up) {
      return std::to_string(across) + " " + std::to_string(up);
    };
    markers += at(x - side, y) + " m " + at(x, y + side) + " l " + at(x + side, y) + " l " +
               at(x, y - side) + " l h ";
  }
  EXPECT_FALSE(needs_ocr(markers + "f"));
}

}  // namespace
}  // namespace spool::test
