// Each glyph that a page draws must reach layout, with the right characters.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "worker/fonts/glyph_names.hpp"
#include "worker/objects/font_encoding.hpp"
#include "worker/text/open_page.hpp"

namespace spool::test {
namespace {

std::string shown_in(const std::string& font, const std::string& operand, int y = 600) {
  return "BT /" + font + " 20 Tf 72 " + std::to_string(y) + " Td [" + operand + "] TJ ET ";
}

// A Type 3 font of blocks of these heights, or all alike, from the code `first`.
std::string type3_with_names(PdfBuilder& pdf, int first, const std::vector<std::string>& names,
                             const std::string& keys = {}, const std::vector<int>& heights = {}) {
  std::string differences;
  std::string glyphs;
  std::string widths;
  for (std::size_t at = 0; at < names.size(); ++at) {
    const std::string box = "0 0 50 " + std::to_string(at < heights.size() ? heights[at] : 70);
    differences.append("/").append(names[at]);
    glyphs.append("/").append(names[at]).append(" ");
    glyphs += pdf.add_stream(std::string("55 0 ").append(box).append(" d1 ").append(box) + " re f");
    widths += "55 ";
  }
  const std::string from = std::to_string(first);
  return pdf.add_object(
      "<</Type/Font/Subtype/Type3/FontBBox[0 0 55 70]/FontMatrix[.01 0 0 .01 0 0]/FirstChar " +
      from + "/LastChar 255/Widths[" + widths + "]/Encoding<</Differences[" + from + differences +
      "]>>/CharProcs<<" + glyphs + ">>" + keys + ">>");
}

// The font /U, whose codes from 1 stand for these UTF-16 strings. An empty one is left unmapped.
std::string type3_mapped_to(PdfBuilder& pdf, const std::vector<std::string>& letters,
                            const std::string& name = "Blocks") {
  std::vector<std::string> names;
  std::string map;
  for (const std::string& letter : letters) {
    names.push_back("g" + std::to_string(names.size()));
    if (letter.empty()) continue;
    map.append("1 beginbfchar <0").append(std::to_string(names.size())).append("> <");
    map.append(letter).append("> endbfchar ");
  }
  return "/U " +
         type3_with_names(pdf, 1, names, "/BaseFont/" + name + "/ToUnicode " + pdf.add_stream(map));
}

PageText read_mapped(const std::vector<std::string>& letters, const std::string& content,
                     const std::string& name = "Blocks") {
  PdfBuilder pdf;
  const std::string fonts = type3_mapped_to(pdf, letters, name);
  pdf.add_page({.content = show_text("A sound line of some length") + content, .fonts = fonts});
  return OpenPage(pdf.bytes()).read();
}

TEST(GlyphNames, FollowAdobesRulesAndKnowTeXs) {
  using worker::characters_named;
  EXPECT_EQ(characters_named("A"), U"A");
  EXPECT_EQ(characters_named("zukatakana"), U"ズ");
  EXPECT_EQ(characters_named("afii10024"), U"Ж");
  EXPECT_EQ(characters_named("f_f_i.alt"), U"ffi");
  EXPECT_EQ(characters_named("uni04160031"), U"Ж1");
  EXPECT_EQ(characters_named("u1F642"), U"\U0001F642");
  EXPECT_EQ(characters_named("summationdisplay"), U"∑");
  EXPECT_EQ(characters_named("angbracketleftBigg"), U"⟨");
  for (const char* name : {"", ".notdef", "g12", "uniD800", "uni004", "u110000", "A_", "f_g12"}) {
    EXPECT_EQ(characters_named(name), std::string_view(name) == "A_" ? U"A" : U"") << name;
  }
}

TEST(UnicodeMaps, AreReadWhateverTheirCounts) {
  const auto map = worker::objects::parse_unicode_map(
      "1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfchar <01> <0041> <02> <00660069>"
      " endbfchar 9 beginbfrange <10> <12> <0030> <20> <21> [<0416> <0417>] <30> <31> <0061>"
      " endbfrange");
  EXPECT_EQ(map.find(2), U"fi");
  EXPECT_EQ(map.find(0x12), U"2");
  EXPECT_EQ(map.find(0x21), U"З");
  EXPECT_EQ(map.find(0x31), U"b");
  EXPECT_EQ(map.find(0) + map.find(0x13) + map.find(0x32), U"");
}

TEST(UnicodeMaps, ARangeMayLieWithinAnother) {
  const auto inner_last =
      worker::objects::parse_unicode_map("beginbfrange <00> <FF> <0000> <10> <12> <0041>");
  EXPECT_EQ(inner_last.find(0x11) + inner_last.find(0x30), U"B0");
  const auto outer_last =
      worker::objects::parse_unicode_map("beginbfrange <10> <12> <0041> <00> <FF> <0000>");
  EXPECT_EQ(outer_last.find(0x30), U"0");
}

TEST(UnicodeMaps, AnyTokensLeaveTheEntriesBeforeThem) {
  constexpr std::array pieces{
      "beginbfchar ", "beginbfrange ", "endbfchar ", "[", "]",   "<>",  "<", "<FFFFFFFFFF>",
      "<0000>",       "<D800>",        "(",          ")", "/a ", "ID ", "9 "};
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    std::string cmap = "beginbfchar <4321> <0041> endbfchar ";
    for (int count = 0; count < 30; ++count) cmap += pieces.at(random() % pieces.size());
    EXPECT_EQ(worker::objects::parse_unicode_map(cmap).find(0x4321), U"A") << cmap;
  }
}

TEST(Glyphs, Type3FontsGiveTheLettersThatTheyName) {
  PdfBuilder pdf;
  // Nothing but the content tells these two apart.
  std::string fonts = "/U " + type3_with_names(pdf, 0, {"uni0416", "afii10085", "afii10076"});
  fonts += "/V " + type3_with_names(pdf, 0, {"fi", "v", "e"});
  expect_text(pdf, shown_in("U", "<000102>") + shown_in("V", "<000102>", 576), fonts, "Жук\nfive");
}

TEST(Glyphs, ALetterMayHaveTheCodeOfASpaceOrOfAHyphen) {
  PdfBuilder pdf;
  const std::string fonts =
      "/U " +
      type3_with_names(pdf, 32,
                       {"l", "a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "m", "n"}) +
      "/V " + type3_with_names(pdf, 44, {"a", "n"});
  expect_text(pdf, shown_in("U", "<212020> -400 <2025> -400 <22252020252D>"), fonts,
              "all le bellen");
}

TEST(Glyphs, AType3FontThatIsSmallForItsSizeKeepsItsRepeats) {
  PdfBuilder pdf;
  const std::string block = pdf.add_stream("40 0 0 0 36 60 d1 0 0 36 60 re f");
  const std::string fonts =
      "/U<</Type/Font/Subtype/Type3/FontBBox[0 0 40 60]/FontMatrix[.001 0 0 .001 0 0]/FirstChar 48"
      "/LastChar 49/Widths[40 40]/Encoding<</Differences[48/zero/one]>>/CharProcs<</zero " +
      block + "/one " + block + ">>>>";
  expect_text(pdf, "BT /U 200 Tf 72 600 Td (110001) Tj ET", fonts, "110001");
}

TEST(Glyphs, NamesThatOnlyNumberTheGlyphsAreNotTrusted) {
  PdfBuilder pdf;
  const std::string fonts = "/U " + type3_with_names(pdf, 1, {"AD", "AE", "AF"});
  expect_text(pdf, shown_in("U", "<010203>"), fonts, "\uFFFD\uFFFD\uFFFD");
}

TEST(Glyphs, AMapWithAWrongCountAndTheNameOfALigatureAreRead) {
  PdfBuilder pdf;
  const std::string map = pdf.add_stream("1 beginbfchar <01> <0037> <02> <0035> endbfchar");
  const std::string fonts =
      "/U " + type3_with_names(pdf, 1, {"g1", "g2"}, "/ToUnicode " + map) +
      "/V<</Type/Font/Subtype/Type1/BaseFont/Helvetica/FirstChar 1/LastChar 1/Widths[500]"
      "/Encoding<</Differences[1/T_h]>>>>";
  expect_text(pdf, shown_in("U", "<0102>") + shown_in("V", "<01>", 576), fonts, "75\nTh");
}

TEST(FontEncodings, WinAnsiIsKnownWhateverTheFontProgram) {
  worker::CodeMaps known;
  const worker::objects::FontEncoding encoding(
      worker::objects::Object::parse("<</Subtype/TrueType/Encoding/WinAnsiEncoding>>"), known);
  EXPECT_EQ(
      encoding.characters_of(0x80) + encoding.characters_of(0x9F) + encoding.characters_of(0xE9),
      U"€Ÿé");
}

TEST(Glyphs, CodesAreTakenForLatin1OnlyIfTheGlyphsHaveItsHeights) {
  const std::vector<std::string> names{"a232", "a233", "a234", "a235", "a236"};
  PdfBuilder pdf;
  const std::string accented = "/U " + type3_with_names(pdf, 232, names);
  expect_text(pdf, shown_in("U", "<E8E9EAEBEC>"), accented, "èéêëì");
  const std::string cyrillic = "/U " + type3_with_names(pdf, 232, names, "", {45, 66, 45, 45, 45});
  expect_text(pdf, shown_in("U", "<E8E9EAEBEC>"), cyrillic, "\uFFFD\uFFFD\uFFFD\uFFFD\uFFFD");
}

TEST(Glyphs, LookAlikesAndPrivateVariantsBecomeTheUsualCharacters) {
  const auto expect = [](const std::vector<std::string>& letters, const std::string& name,
                         const std::string& expected) {
    PdfBuilder pdf;
    const std::string fonts = type3_mapped_to(pdf, letters, name);
    expect_text(pdf, shown_in("U", "<010203>"), fonts, expected);
  };
  expect({"2F47", "672C", "2ED1"}, "Gothic", "日本長");
  expect({"00AD", "0032", "0030"}, "Sans", "-20");
  expect({"F731", "F739", "F761"}, "Expert", "19a");
  for (const char* name : {"Symbol", "ABCDEF+SymbolMT", "Symbol,Bold"}) {
    expect({"F0B1", "F035", "F06D"}, name, "±5μ");
    expect({"00B3", "0035", "0057"}, name, "≥5Ω");
  }
  expect({"00B3", "0035", "0057"}, "SegoeUISymbol", "³5W");
}

TEST(Glyphs, AnIconWithTheCodeOfAVariantIsNoDigit) {
  const std::string content = "BT /U 20 Tf 72 600 Td <01> Tj /F 20 Tf (25) Tj ET";
  EXPECT_TRUE(read_mapped({"F737"}, content).text.ends_with("\uF73725"));
  EXPECT_TRUE(read_mapped({"F737"}, content, "Minion-Expert").text.ends_with("725"));
  EXPECT_TRUE(read_mapped({"F737", "F731"}, shown_in("U", "<0102>")).text.ends_with("71"));
}

TEST(Glyphs, ASpaceThatIsAnObjectOfItsOwnEndsAWordInTightText) {
  PdfBuilder pdf;
  const std::string block = pdf.add_stream("50 0 0 0 45 70 d1 0 0 45 70 re f");
  const std::string fonts =
      "/U<</Type/Font/Subtype/Type3/FontBBox[0 0 50 70]/FontMatrix[.01 0 0 .01 0 0]/FirstChar 97"
      "/LastChar 99/Widths[50 50 25]/Encoding<</Differences[97/a/b/space]>>/CharProcs<</a " +
      block + "/b " + block + "/space " + pdf.add_stream("25 0 0 0 0 0 d1") + ">>>>";
  expect_text(pdf, "BT /U 20 Tf 72 600 Td (ab) Tj 17 0 Td (c) Tj 5 0 Td (ba) Tj ET", fonts,
              "ab ba");
}

TEST(Glyphs, AStandInThatIsWiderThanItsFontSplitsNoWord) {
  std::string fonts =
      "/U<</Type/Font/Subtype/TrueType/BaseFont/Arial/FirstChar 65/LastChar 90/Widths[";
  for (char letter = 'A'; letter <= 'Z'; ++letter) fonts += "400 ";
  expect_text({}, "BT /U 20 Tf 130 Tz 72 600 Td (DRAWN) Tj ET", fonts + "]>>", "DRAWN");
}

TEST(Glyphs, ARightToLeftLetterKeepsItsMarkAfterIt) {
  PdfBuilder pdf;
  const std::string fonts = type3_mapped_to(pdf, {"0643", "062A064E0628", "0645064F", "0627"});
  expect_text(pdf, shown_in("U", "<04030201>"), fonts,
              "\u0643\u062A\u064E\u0628\u0645\u064F\u0627");
}

TEST(Glyphs, AReplacementTextMayLiePastTheBasicPlane) {
  expect_text({},
              "BT /F 20 Tf 72 600 Td (Well ) Tj /Span<</ActualText<FEFFD83DDE42>>> BDC (x) Tj EMC"
              " ( done) Tj ET",
              "", "Well \U0001F642 done");
}

TEST(Glyphs, AnUnknownGlyphIsWarnedOfIfItMayChangeANumber) {
  const auto warns = [](const std::string& operators, const std::string& letter = "",
                        const std::string& name = "Blocks") {
    return read_mapped({letter, "0030"}, "BT 72 600 Td " + operators + " ET", name)
        .facts.unmapped_letters;
  };
  for (const char* letter : {"", "E001", "FFFD"}) {
    EXPECT_TRUE(warns("/U 20 Tf <020102> Tj", letter));
    EXPECT_TRUE(warns("/U 20 Tf <01> Tj /F 20 Tf (20) Tj", letter));
    EXPECT_TRUE(warns("/F 20 Tf (5 ) Tj /U 20 Tf <01> Tj /F 20 Tf (g) Tj", letter));
    EXPECT_FALSE(warns("/U 20 Tf <01> Tj /F 20 Tf ( 20 eggs) Tj", letter));
  }
  EXPECT_FALSE(warns("/U 20 Tf <01> Tj /F 20 Tf (20) Tj", "F0A8", "Wingdings"));
}

TEST(Glyphs, PrivateCharactersNeedOcrIfTheyAreWriting) {
  const std::vector<std::string> letters{"E000", "E007", "E00E"};
  EXPECT_TRUE(read_mapped(letters, shown_in("U", "<010203>")).facts.needs_ocr);
  EXPECT_FALSE(read_mapped(letters, shown_in("U", "<0101010102>")).facts.needs_ocr);
  EXPECT_FALSE(read_mapped(letters, shown_in("U", "<010203>"), "Icons").facts.needs_ocr);
}

TEST(Glyphs, ThatOverlapEqualOnesSurviveTheOnesThatAreHidden) {
  const auto at = [](const std::string& text) { return shown_in("F", "(" + text + ")"); };
  const auto clipped = [&](const std::string& text) {
    return "q 0 0 9 9 re W n " + at(text) + "Q ";
  };
  expect_text({}, clipped("450.00") + at("520.00"), "", "520.00");
  expect_text({}, clipped("450.00") + at("450.00"), "", "450.00");
  expect_text({}, clipped("450") + clipped("451") + at("459"), "", "459");
}

TEST(Glyphs, ThatArePrintedAgainComeOnce) {
  std::string bold;
  for (const char* letter : {"f", "i", "l", "l"}) {
    bold.append("(")
        .append(letter)
        .append(") Tj .4 0 Td (")
        .append(letter)
        .append(") Tj 4.4 0 Td ");
  }
  expect_text({}, "BT /F 20 Tf 72 600 Td " + bold + "ET", "", "fill");
  expect_text({}, "BT /F 20 Tf 72 600 Td (1100) Tj 1 -1 Td (1100) Tj ET", "", "1100");
  expect_text({}, "BT /F 20 Tf 72 600 Td (123) Tj 22.24 0 Td (345) Tj ET", "", "12345");
}

TEST(Glyphs, ReadingThemAgainLeavesThePictureAsItWas) {
  OpenPage page(make_pdf({{.content = "0 w BT /F 20 Tf .8 .6 -.6 .8 72 600 Tm 2 Tc [(45) 90 (0)] TJ"
                                      " 0 0 Td [(45) 90 (9)] TJ ( ) Tj ET"}}));
  const auto before = page.ink();
  page.read();
  EXPECT_TRUE(std::ranges::equal(before, page.ink(),
                                 [](auto a, auto b) { return a.x == b.x && a.y == b.y; }));
}

// Unicode assigns nothing to U+0378 and U+0379, so that no host has a font for them.
TEST(Glyphs, NeedNoInstalledFont) {
  for (const char* writing : {"H", "V"}) {
    PdfBuilder pdf;
    const std::string fonts =
        std::string("/U<</Type/Font/Subtype/Type0/BaseFont/Absent/Encoding/Identity-") + writing +
        "/DescendantFonts[<</Type/Font/Subtype/CIDFontType0/BaseFont/Absent/CIDSystemInfo"
        "<</Registry(Adobe)/Ordering(Japan1)/Supplement 2>>>>]/ToUnicode " +
        pdf.add_stream("2 beginbfchar <7001> <0378> <7002> <0379> endbfchar") + ">>";
    pdf.add_page({.content = "0 w BT /U 20 Tf 72 600 Td <7001> Tj <7001> Tj <70027002> Tj ET",
                  .fonts = fonts});
    std::string text = OpenPage(pdf.bytes()).read().text;
    std::erase(text, '\n');
    EXPECT_EQ(text, "\u0378\u0378\u0379\u0379") << writing;
  }
}

}  // namespace
}  // namespace spool::test
