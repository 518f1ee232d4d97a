// Annotations and fields that have no stored appearance.

#include <set>
#include <string>

#include <gtest/gtest.h>

#include "support/pdf_builder.hpp"
#include "worker/replies.hpp"

namespace spool::test {
namespace {

using pdf::Warning;

class WorkerAppearances : public testing::Test {
 protected:
  // Its box covers the pixels from (90, 82) to (310, 202).
  Pixels draw(const std::string& keys, const std::string& form_keys = "") {
    PdfBuilder pdf = start;
    const std::string annotation =
        pdf.add_object("<</Type/Annot/Rect[90 590 310 710]" + keys + ">>");
    if (keys.starts_with("/Subtype/Widget")) {
      pdf.add_to_catalog("/AcroForm<</Fields[" + annotation + "]/DA(/Helv 20 Tf 0 g)" + form_keys +
                         "/DR<</Font<</Helv<</Type/Font/Subtype/Type1/BaseFont/Helvetica"
                         "/Encoding/WinAnsiEncoding>>" +
                         fonts + ">>>>>>");
    }
    pdf.add_page({.keys = "/Annots[" + annotation + "]"});
    worker.open(pdf.bytes());
    Pixels first = draw_pixels(worker, {.request = {.dpi = 72}});
    const Pixels again = draw_pixels(worker, {.request = {.dpi = 72}});
    EXPECT_TRUE(first.bytes == again.bytes && first.warnings == again.warnings) << keys;
    return first;
  }

  Pixels draw_in_full(const std::string& keys, const std::string& form_keys = "") {
    Pixels pixels = draw(keys, form_keys);
    EXPECT_TRUE(pixels.warnings == protocol::Warnings{}) << keys;
    EXPECT_FALSE(pixels.blank()) << keys;
    return pixels;
  }

  static std::string note(const std::string& hex) {
    return "/Subtype/FreeText/DA(/Helv 20 Tf)/Border[0 0 0]/Contents<FEFF" + hex + ">";
  }
  static std::string field(const std::string& hex) {
    return "/Subtype/Widget/FT/Tx/F 4/T(a)/V<FEFF" + hex + ">";
  }

  static bool has_ink(const Pixels& pixels, int left, int top, int right, int bottom) {
    for (int y = top; y < bottom; ++y) {
      for (int x = left; x < right; ++x) {
        if (pixels.at(x, y) != Pixels::white) return true;
      }
    }
    return false;
  }

  // Whether the two agree in the columns of the first letter.
  static bool start_alike(const Pixels& one, const Pixels& other) {
    for (int y = 82; y < 202; ++y) {
      for (int x = 90; x < 99; ++x) {
        if (one.at(x, y) != other.at(x, y)) return false;
      }
    }
    return true;
  }

  WorkerClient worker;
  PdfBuilder start;
  std::string fonts;
  const std::string style = "/C[1 0 0]/IC[0 0 1]/Border[0 0 6]";
  const std::string line = "/Subtype/Line/L[100 600 300 600]" + style;
  const std::string corners = "/Vertices[100 600 300 600 300 700 100 700]" + style;
};

TEST_F(WorkerAppearances, LinesAndPolygons) {
  const Pixels straight = draw_in_full(line);
  const Pixels open = draw_in_full("/Subtype/PolyLine" + corners);
  const Pixels closed = draw_in_full("/Subtype/Polygon" + corners);
  for (const Pixels* pixels : {&straight, &open, &closed}) {
    EXPECT_EQ(pixels->at(200, 194), Pixels::red);
  }
  EXPECT_EQ(open.at(100, 140), Pixels::white);
  EXPECT_EQ(closed.at(100, 140), Pixels::red);
  EXPECT_EQ(closed.at(200, 140), Pixels::blue);
  const Pixels cloud = draw_in_full("/Subtype/Polygon/BE<</S/C/I 2>>" + corners);
  EXPECT_EQ(cloud.at(107, 199), Pixels::red);
  EXPECT_NEAR(draw_in_full(line + "/CA .5").at(200, 192) & 0xFFU, 128, 1);
}

TEST_F(WorkerAppearances, BorderStylesEndingsLeadersAndCaptions) {
  const Pixels dashed = draw_in_full(line + "/BS<</W 12/S/D/D[20 10]>>");
  EXPECT_EQ(dashed.at(110, 197), Pixels::red);
  EXPECT_EQ(dashed.at(125, 192), Pixels::white);
  const Pixels arrow = draw_in_full(line + "/LE[/None/ClosedArrow]");
  EXPECT_EQ(arrow.at(274, 184), Pixels::blue);
  EXPECT_EQ(arrow.at(126, 184), Pixels::white);
  std::set<std::string> endings;
  for (const std::string name : {"None", "Square", "Circle", "Diamond", "OpenArrow", "ClosedArrow",
                                 "Butt", "ROpenArrow", "RClosedArrow", "Slash"}) {
    EXPECT_TRUE(endings.insert(draw(line + ("/LE[/" + name + "/None]")).bytes).second) << name;
  }
  const Pixels measure = draw_in_full(line + "/LL 50/Cap true/CP/Top/Contents(200 pt)");
  EXPECT_EQ(measure.at(100, 170), Pixels::red);
  EXPECT_EQ(measure.at(150, 142), Pixels::red);
  EXPECT_EQ(measure.at(150, 192), Pixels::white);
  EXPECT_TRUE(has_ink(measure, 180, 130, 220, 138));
}

TEST_F(WorkerAppearances, NotesAndFieldsShowEachScript) {
  for (const auto make : {note, field}) {
    for (const char* form_keys : {"", "/NeedAppearances true"}) {
      std::set<std::string> pictures{draw_in_full(make("0041"), form_keys).bytes};
      // Turkish, Polish, Vietnamese, Greek, Cyrillic, Armenian, Hebrew, Arabic, Chinese, Korean.
      for (const std::string letter : {"011F", "0130", "0105", "1EC7", "03BB", "0416", "0531",
                                       "05D0", "0628", "65E5", "D55C", "20AC"}) {
        const Pixels pixels = draw_in_full(make("0041" + letter), form_keys);
        EXPECT_TRUE(has_ink(pixels, 105, 82, 130, 202)) << letter;
        EXPECT_TRUE(pictures.insert(pixels.bytes).second) << letter;
      }
    }
  }
}

TEST_F(WorkerAppearances, AValueIsDrawnIfItsStoredAppearanceIsBlank) {
  const std::string blank =
      "/AP<</N " + start.add_stream("/Tx BMC EMC", "/Subtype/Form/BBox[0 0 220 120]") + ">>";
  draw_in_full(field("0041") + blank);
  EXPECT_TRUE(draw_in_full(field("0416") + blank).bytes == draw(field("0416")).bytes);
}

TEST_F(WorkerAppearances, AStoredAppearanceStaysIfItsScriptCannotBeSet) {
  const std::string stored =
      "/AP<</N " + start.add_stream("1 0 0 rg 0 0 9 9 re f", "/Subtype/Form/BBox[0 0 9 9]") + ">>";
  const Pixels hindi = draw(field("0915093F") + stored, "/NeedAppearances true");
  EXPECT_EQ(hindi.at(300, 100), Pixels::red);
  EXPECT_TRUE(hindi.warnings.contains(Warning::missing_annotation)) << "it may be out of date";
  EXPECT_EQ(draw_in_full(field("0915093F") + stored).at(300, 100), Pixels::red);
  EXPECT_EQ(draw_in_full(field("0416") + stored, "/NeedAppearances true").at(300, 100),
            Pixels::white);
}

TEST_F(WorkerAppearances, ATextMayBeAStream) {
  const std::string text = start.add_stream("\xFE\xFF\x01\x1F\x04\x16");
  EXPECT_TRUE(draw_in_full("/Subtype/Widget/FT/Tx/F 4/T(a)/V " + text).bytes ==
              draw(field("011F0416")).bytes);
  EXPECT_TRUE(
      draw_in_full("/Subtype/FreeText/DA(/Helv 20 Tf)/Border[0 0 0]/Contents " + text).bytes ==
      draw(note("011F0416")).bytes);
}

TEST_F(WorkerAppearances, TheFormsOwnFontExcusesOnlyTheLettersThatItHas) {
  fonts =
      "/Own<</Type/Font/Subtype/TrueType/BaseFont/Own/Encoding<</Differences[65/uni0378]>>"
      "/FontDescriptor<</Flags 32/FontFile2 " +
      start.add_stream("") + ">>>>";
  EXPECT_FALSE(
      draw(field("0378") + "/DA(/Own 20 Tf)").warnings.contains(Warning::missing_annotation));
  EXPECT_TRUE(
      draw(field("0379") + "/DA(/Own 20 Tf)").warnings.contains(Warning::missing_annotation));
}

TEST_F(WorkerAppearances, HebrewAndArabicRunToTheLeftAndArabicIsJoined) {
  EXPECT_TRUE(start_alike(draw(note("05D005D1")), draw(note("05D1"))));
  EXPECT_TRUE(start_alike(draw(note("05D0002000310032")), draw(note("05D1002000310037"))));
  EXPECT_TRUE(draw(note("0628062A064A")).bytes == draw(note("FE91FE98FEF2")).bytes);
  EXPECT_TRUE(draw(note("0633064406270645")).bytes == draw(note("FEB3FEFCFEE1")).bytes);
}

TEST_F(WorkerAppearances, TextIsWrappedAlignedAndTurned) {
  std::string words;
  for (int word = 0; word < 6; ++word) words += "0416041604160020";
  EXPECT_TRUE(has_ink(draw(note(words)), 90, 110, 150, 125));
  EXPECT_TRUE(has_ink(draw(field(words) + "/Ff 4096"), 90, 110, 150, 125));
  EXPECT_FALSE(has_ink(draw(field(words)), 90, 82, 310, 125));
  EXPECT_FALSE(has_ink(draw(field("0416") + "/Q 2"), 90, 82, 280, 202));
  EXPECT_TRUE(has_ink(draw(field("04160416") + "/Ff 16777216/MaxLen 2"), 245, 82, 265, 202));
  EXPECT_TRUE(has_ink(draw(field("0416") + "/MK<</R 90>>"), 190, 180, 210, 202));
  EXPECT_EQ(draw(field("0416") + "/MK<</BG[0 0 1]>>").at(300, 100), Pixels::blue);
  const std::string choice = "/Subtype/Widget/FT/Ch/F 4/T(a)/V(b)/Opt[(a)[(b)<FEFF0416>]]";
  EXPECT_TRUE(draw(choice + "/Ff 131072").bytes == draw(field("0416")).bytes);
  EXPECT_NE(draw(choice).at(300, 115), Pixels::white) << "the second row is selected";
}

TEST_F(WorkerAppearances, WhatStaysLeftOutOrWrongIsReportedIfItShouldShow) {
  // The last two are Devanagari, and a code that stands for no letter.
  for (const std::string& keys : {std::string("/Subtype/Stamp/Name/Own"),
                                  std::string("/Subtype/Line"), note("0915093F"), field("0378")}) {
    EXPECT_TRUE(draw(keys).warnings.contains(Warning::missing_annotation)) << keys;
    EXPECT_TRUE(draw_pixels(worker, {.request = {.no_annotations = true}}).warnings ==
                protocol::Warnings{});
  }
  for (const char* keys : {"/Subtype/Stamp/F 2", "/Subtype/Link", "/Subtype/Popup"}) {
    EXPECT_TRUE(draw(keys).warnings == protocol::Warnings{}) << keys;
  }
  for (const char* keys : {"/Subtype/Square/C[1 0 0]", "/Subtype/Text", "/Subtype/Caret",
                           "/Subtype/Stamp/Name/Approved"}) {
    draw_in_full(keys);
  }
  EXPECT_TRUE(draw(field("0416") + "/Ff 8192").bytes == draw(field("03BB") + "/Ff 8192").bytes);
}

}  // namespace
}  // namespace spool::test
