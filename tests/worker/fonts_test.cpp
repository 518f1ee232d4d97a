// Fonts that a file does not embed. The tests need DejaVu Sans, which scripts/setup installs.

#include <gtest/gtest.h>

#include <filesystem>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "support/files.hpp"
#include "support/pdfs.hpp"
#include "worker/replies.hpp"

namespace spool::test {
namespace {

using namespace protocol;

const std::filesystem::path dejavu = "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf";
// Unicode assigns no letter here, so no installed font has one.
constexpr const char* glyph_of_no_font = "uni0378";

// A page whose font /U, which is not embedded, has these keys.
PageSpec page_in_font(const std::string& font, const std::string& shown) {
  return {.content = "BT /U 24 Tf 72 720 Td " + shown + " Tj ET",
          .fonts = "/U<</Type/Font" + font + ">>"};
}

std::string simple_font(const std::string& name, const std::string& glyph_for_a,
                        const std::string& type = "TrueType", int flags = 32) {
  return "/Subtype/" + type + "/BaseFont/" + name + "/FontDescriptor<</Flags " +
         std::to_string(flags) + ">>/Encoding<</BaseEncoding/WinAnsiEncoding/Differences[65/" +
         glyph_for_a + "]>>";
}

std::string font_of_glyph_numbers(const std::string& more = "") {
  return "/Subtype/Type0/BaseFont/NoSuchFont/Encoding/Identity-H/DescendantFonts[<</Type/Font"
         "/Subtype/CIDFontType2/BaseFont/NoSuchFont"
         "/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>>>]" +
         more;
}

Pixels drawn_in(const std::string& font, const std::string& shown, const Start& start = {}) {
  return draw_first_page(make_pdf({page_in_font(font, shown)}), start);
}

// DejaVu Sans under a name that no system has, in both of the name table's encodings.
std::string renamed_font() {
  std::string font = read_file(dejavu);
  for (const std::string& name : {std::string("DejaVu"), std::string("D\0e\0j\0a\0V\0u", 11)}) {
    for (std::size_t at = 0; (at = font.find(name, at)) != std::string::npos;) font[at] = 'Q';
  }
  return font;
}

// One of the DejaVu fonts, whose family `from` becomes `to`. That may not be longer.
std::string as_family(const char* file, const std::string& from, std::string to) {
  std::string font = read_file(dejavu.parent_path() / file);
  to.resize(from.size(), ' ');
  const auto in_utf16 = [](const std::string& text) {
    std::string wide;
    for (const char c : text) wide += {'\0', c};
    return wide;
  };
  for (const auto& [old, name] : {std::pair(from, to), std::pair(in_utf16(from), in_utf16(to))}) {
    for (std::size_t at = 0; (at = font.find(old, at)) != std::string::npos;) {
      font.replace(at, name.size(), name);
    }
  }
  return font;
}

// A text field that has a Cyrillic value and no appearance.
Pixels field_in(const std::string& font, const Start& start) {
  PdfBuilder pdf;
  const std::string field = pdf.add_object(
      "<</Type/Annot/Subtype/Widget/FT/Tx/T(a)/F 4/Rect[72 700 300 740]/DA(/U 24 Tf 0 g)"
      "/V<FEFF041604430433>>>");
  pdf.add_page({.keys = "/Annots[" + field + "]"});
  pdf.add_to_catalog("/AcroForm<</Fields[" + field +
                     "]/DR<</Font<</U<</Type/Font/Subtype/TrueType" +
                     "/Encoding/WinAnsiEncoding/BaseFont/" + font + ">>>>>>>>");
  return draw_first_page(pdf.bytes(), start);
}

TEST(WorkerFonts, JapaneseShowsWithDebiansFontAndIsReportedWithoutOne) {
  const Pixels pixels = draw_first_page(pdfs::cjk_not_embedded());
  EXPECT_EQ(pixels.warnings.contains(Warning::missing_font), pixels.blank());
  if (std::filesystem::exists("/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc")) {
    EXPECT_FALSE(pixels.blank());
  }
}

TEST(WorkerFonts, AStandInThatShowsTheTextIsNoCauseForAWarning) {
  for (const char* name : {"Helvetica", "NoSuchFont"}) {
    const Pixels pixels = drawn_in(simple_font(name, "eacute"), "(A b\\240c) Tj ( )");
    EXPECT_FALSE(pixels.blank());
    EXPECT_FALSE(pixels.warnings.contains(Warning::missing_font));
  }
}

TEST(WorkerFonts, GlyphNamesOfEarlierFilesChangeNoLaterFile) {
  // Faces that are loaded from files come and go, and more names are asked for than are kept.
  const auto file = [](const char* font, int round) {
    std::string names = round % 2 == 0 ? "eacute/one" : "two/germandbls";
    for (int n = 0; n < 180; ++n) names += "/x" + std::to_string(round * 1000 + n);
    return make_pdf({page_in_font(
        simple_font(font, names, "Type1") + "/FirstChar 65/LastChar 66/Widths[600 600]", "(AB)")});
  };
  WorkerClient worker;
  for (int round = 0; round < 7; ++round) {
    for (const char* font : {"Helvetica", "DejaVuSans", "DejaVuSerif", "Symbol"}) {
      worker.open(file(font, round));
      const Pixels pixels = draw_pixels(worker);
      EXPECT_FALSE(pixels.blank());
      if (round < 5) continue;
      EXPECT_TRUE(pixels.bytes == draw_first_page(file(font, round)).bytes) << font;
    }
  }
}

TEST(WorkerFonts, LettersOfOtherScriptsComeFromAnInstalledFont) {
  for (const auto& [name, type, flags] :
       {std::tuple("NoSuchFont", "Type1", 32), std::tuple("ArialMT", "TrueType", 32),
        std::tuple("Times-Bold", "Type1", 34), std::tuple("ArialNarrow", "TrueType", 32),
        std::tuple("ABCDEF+Other,Italic", "TrueType", 4)}) {
    WorkerClient worker;
    std::set<std::string> pictures;
    for (const char* glyph : {"aogonek", "gbreve", "uni0416", "lambda", "uni05D0", "uni0531"}) {
      worker.open(make_pdf({page_in_font(simple_font(name, glyph, type, flags), "(A)")}));
      const Pixels pixels = draw_pixels(worker);
      EXPECT_FALSE(pixels.blank()) << name << ' ' << glyph;
      EXPECT_FALSE(pixels.warnings.contains(Warning::missing_font)) << name << ' ' << glyph;
      EXPECT_TRUE(pictures.insert(pixels.bytes).second) << name << ' ' << glyph;
    }
  }
}

TEST(WorkerFonts, AreMendedInsideAFormOnATurnedPageAndInTheTextAlone) {
  PdfBuilder pdf;
  const PageSpec inner = page_in_font(simple_font("NoSuchFont", "uni0416"), "(A)");
  const std::string form = pdf.add_stream(
      inner.content, "/Subtype/Form/BBox[0 0 612 792]/Resources<</Font<<" + inner.fonts + ">>>>");
  pdf.add_page(
      {.content = "/X Do", .keys = "/Rotate 90", .resources = "/XObject<</X " + form + ">>"});
  WorkerClient worker;
  worker.open(pdf.bytes());
  EXPECT_TRUE(
      worker.page({.request = {.image = false, .text = true}}).content.text->starts_with("Ж"));
  const Pixels pixels = draw_pixels(worker);
  EXPECT_FALSE(pixels.blank());
  EXPECT_FALSE(pixels.warnings.contains(Warning::missing_font));
}

TEST(WorkerFonts, TwoByteCodesWithAUnicodeMapAreMendedToo) {
  PdfBuilder pdf;
  const std::string map = pdf.add_stream(
      "1 begincodespacerange <0000> <FFFF> endcodespacerange 1 beginbfchar <0007> <0416> "
      "endbfchar");
  pdf.add_page(page_in_font(font_of_glyph_numbers("/ToUnicode " + map), "<0007>"));
  const Pixels pixels = draw_first_page(pdf.bytes());
  EXPECT_FALSE(pixels.blank());
  EXPECT_FALSE(pixels.warnings.contains(Warning::missing_font));
}

TEST(WorkerFonts, APageDoesNotInheritTheStandInsOfAnother) {
  PdfBuilder pdf;
  const std::string fonts =
      "/U " + pdf.add_object("<</Type/Font" + simple_font("ArialMT", "uni0416") + ">>");
  pdf.add_page({.content = "BT /U 24 Tf 72 720 Td (plain) Tj ET", .fonts = fonts});
  pdf.add_page({.content = "BT /U 24 Tf 72 720 Td (plain A) Tj ET", .fonts = fonts});
  WorkerClient worker;
  worker.open(pdf.bytes());
  const Page second{.index = 1, .request = {.dpi = 72}};
  const Pixels plain = draw_pixels(worker);
  const Pixels mended = draw_pixels(worker, second);
  EXPECT_FALSE(mended.warnings.contains(Warning::missing_font));
  EXPECT_TRUE(draw_pixels(worker).bytes == plain.bytes);
  EXPECT_TRUE(draw_pixels(worker, second).bytes == mended.bytes);
}

TEST(WorkerFonts, PagesThatNeedManyStandInsLookTheSameInAnyOrder) {
  constexpr int font_count = 4;  // Their 16 mixes are more than the copies that a worker keeps.
  PdfBuilder pdf;
  std::string fonts;
  for (int font = 0; font < font_count; ++font) {
    const std::string name = "Absent" + std::to_string(font);
    fonts += "/" + name + " ";
    fonts += pdf.add_object("<</Type/Font" + simple_font(name, "uni0416") + ">>");
  }
  for (int mix = 0; mix < 1 << font_count; ++mix) {
    std::string content = "BT 9 9 Td ";
    for (int font = 0; font < font_count; ++font) {
      content += "/Absent" + std::to_string(font) + " 20 Tf ";
      content += (mix >> font & 1) != 0 ? "(gA) Tj " : "(g) Tj ";
    }
    pdf.add_page({.content = content + "ET", .width = 200, .height = 40, .fonts = fonts});
  }
  WorkerClient worker;
  const auto draw_page = [&](int index) {
    const Pixels pixels = draw_pixels(worker, {.index = index, .request = {.dpi = 72}});
    EXPECT_FALSE(pixels.warnings.contains(Warning::missing_font)) << index;
    return pixels.bytes;
  };
  std::vector<std::string> alone;
  for (int index = 0; index < 1 << font_count; ++index) {
    worker.open(pdf.bytes());
    alone.push_back(draw_page(index));
  }
  for (std::size_t step = 0; step < 3 * alone.size(); ++step) {
    const std::size_t index = step * step / 3 % alone.size();
    EXPECT_TRUE(draw_page(static_cast<int>(index)) == alone[index]) << step;
  }
}

TEST(WorkerFonts, LettersThatNoFontHasAreReportedUnlessInvisible) {
  const std::string font = simple_font("NoSuchFont", glyph_of_no_font);
  EXPECT_TRUE(drawn_in(font, "(A)").warnings.contains(Warning::missing_font));
  EXPECT_TRUE(drawn_in(font, "(mostly fine, but A)").warnings.contains(Warning::missing_font));
  EXPECT_FALSE(drawn_in(font, "3 Tr (A)").warnings.contains(Warning::missing_font));
  // The stand-in for the second letter has a sign for a missing glyph, which is not the first.
  const std::string mixed =
      simple_font("NoSuchFont", glyph_of_no_font + std::string("/uni0416"), "Type1");
  EXPECT_TRUE(drawn_in(mixed, "(AB)").warnings.contains(Warning::missing_font));
}

TEST(WorkerFonts, GlyphNumbersOfAnAbsentFontAreReported) {
  EXPECT_TRUE(
      drawn_in(font_of_glyph_numbers(), "<002B0048>").warnings.contains(Warning::missing_font));
}

TEST(WorkerFonts, AnAbsentFontOfSignsIsReportedButNotOneThatPdfiumHas) {
  const auto warns = [](const std::string& name, const std::string& shown) {
    const std::string font = "/Subtype/Type1/BaseFont/" + name + "/FontDescriptor<</Flags 4>>";
    return drawn_in(font, shown).warnings.contains(Warning::missing_font);
  };
  EXPECT_TRUE(warns("Wingdings2", "(a)"));
  EXPECT_TRUE(warns("ABCDEF+Webdings", "(a)"));
  EXPECT_FALSE(warns("Wingdings2", "( )"));
  EXPECT_FALSE(warns("ZapfDingbats", "(4)"));
  EXPECT_FALSE(warns("Symbol", "(a)"));
  EXPECT_FALSE(warns("HeadingsBold", "(a)"));
}

TEST(WorkerFonts, AreFoundInAnExtraFolderAlsoThroughALinkAndAmongDanglingOnes) {
  const ScratchDir scratch;
  const auto file = scratch.write("store/q.ttf", renamed_font());
  std::filesystem::create_directory(scratch / "links");
  // A folder lists its entries in no known order, so the font has dangling links on either side.
  for (int link = 0; link < 100; ++link) {
    std::filesystem::create_symlink(link == 50 ? file : scratch / "gone.ttf",
                                    scratch / "links" / (std::to_string(link) + ".ttf"));
  }
  const Pixels wanted = drawn_in(simple_font("DejaVuSansBook", "Q"), "(A)");
  const std::string font = simple_font("QejaVuSansBook", "Q");
  EXPECT_FALSE(drawn_in(font, "(A)").bytes == wanted.bytes);
  for (const char* folder : {"store", "links"}) {
    EXPECT_TRUE(drawn_in(font, "(A)", {.font_dirs = {scratch / folder}}).bytes == wanted.bytes)
        << folder;
  }
}

TEST(WorkerFonts, AFieldHasTheFaceThatItNamesInWindowsFolderOrOneOfItsKind) {
  const ScratchDir windows;
  windows.write("arial.ttf", as_family("DejaVuSans.ttf", "DejaVu Sans", "Arial"));
  windows.write("cour.ttf", as_family("DejaVuSansMono.ttf", "DejaVu Sans Mono", "Courier New"));
  windows.write("georgia.ttf", as_family("DejaVuSerif.ttf", "DejaVu Serif", "Georgia"));
  windows.write("impact.ttf", as_family("DejaVuSans-Bold.ttf", "DejaVu Sans", "Impact"));
  windows.write("cambria.ttf", as_family("DejaVuSerif-Bold.ttf", "DejaVu Serif", "Cambria"));
  const auto drawn = [&](const char* font) {
    return field_in(font, {.font_dirs = {windows.path()}}).bytes;
  };
  std::set<std::string> faces;
  for (const auto& [asked, face] :
       {std::pair("ArialMT", "DejaVuSans"), std::pair("Helvetica", "DejaVuSans"),
        std::pair("CourierNewPSMT", "DejaVuSansMono"), std::pair("Consolas", "DejaVuSansMono"),
        std::pair("ABCDEF+Georgia", "DejaVuSerif"), std::pair("Impact", "DejaVuSans-Bold"),
        std::pair("Cambria", "DejaVuSerif-Bold")}) {
    const std::string wanted = field_in(face, {}).bytes;
    EXPECT_TRUE(drawn(asked) == wanted) << asked;
    faces.insert(wanted);
  }
  EXPECT_EQ(faces.size(), 5U);
}

TEST(WorkerFonts, ChineseHasTheFaceThatItNamesInWindowsFolderOrOneOfItsKind) {
  const ScratchDir windows;
  windows.write("simsun.ttf", as_family("DejaVuSerif.ttf", "DejaVu Serif", "SimSun"));
  windows.write("simhei.ttf", as_family("DejaVuSans.ttf", "DejaVu Sans", "SimHei"));
  windows.write("deng.ttf", as_family("DejaVuSansMono.ttf", "DejaVu Sans Mono", "DengXian"));
  // These fonts have no ideographs, but GB 2312 has Cyrillic too.
  const auto drawn = [&](const std::string& name) {
    const std::string font = "/Subtype/Type0/BaseFont/" + name +
                             "/Encoding/UniGB-UCS2-H/DescendantFonts[<</Type/Font/Subtype"
                             "/CIDFontType2/BaseFont/" +
                             name +
                             "/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>"
                             "/FontDescriptor<</Flags 4>>>>]";
    return drawn_in(font, "<0416>", {.font_dirs = {windows.path()}}).bytes;
  };
  const std::string sun = drawn("SimSun");
  const std::string hei = drawn("SimHei");
  EXPECT_EQ((std::set{sun, hei, drawn("DengXian")}).size(), 3U);
  for (const char* name : {"STSong-Light", "#CB#CE#CC#E5", "#E5#AE#8B#E4#BD#93", "NSimSun"}) {
    EXPECT_TRUE(drawn(name) == sun) << name;
  }
  for (const char* name : {"STHeiti-Regular", "#BA#DA#CC#E5"}) {
    EXPECT_TRUE(drawn(name) == hei) << name;
  }
}

TEST(WorkerFonts, DamagedFilesAndCirclesInAFolderDoNotStopTheSearch) {
  const ScratchDir scratch;
  scratch.write("empty.ttf", "");
  scratch.write("page.otf", pdfs::not_a_pdf());
  scratch.write("cut.ttf", read_file(dejavu).substr(0, 5000));
  std::filesystem::create_directory_symlink(scratch.path(), scratch / "circle");
  const Pixels pixels =
      drawn_in(simple_font("NoSuchFont", "uni0416"), "(A)", {.font_dirs = {scratch.path()}});
  EXPECT_FALSE(pixels.blank());
  EXPECT_FALSE(pixels.warnings.contains(Warning::missing_font));
}

}  // namespace
}  // namespace spool::test
