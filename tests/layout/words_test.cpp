#include <gtest/gtest.h>

#include <algorithm>

#include "layout/sheet.hpp"

namespace spool::test {
namespace {

TEST(LayoutWords, HaveBoxesLinesAndBlocks) {
  Sheet sheet;
  sheet.write_lines(100, 50, {U"one two", U"three"}).write(100, 100, U"four");
  const layout::Text text = lay_out(sheet.glyphs, {});
  EXPECT_EQ(text.text, "one two\nthree\n\nfour");
  EXPECT_EQ(text.words, (std::vector<pdf::Word>{
                            {"one", {100, 42, 115, 52}, 0, 0, "", 10, false, false, 0, 3},
                            {"two", {120, 42, 135, 52}, 0, 0, "", 10, false, false, 4, 7},
                            {"three", {100, 54, 125, 64}, 1, 0, "", 10, false, false, 8, 13},
                            {"four", {100, 92, 120, 102}, 2, 1, "", 10, false, false, 15, 19}}));
  EXPECT_EQ(Sheet().text(), "");
}

TEST(LayoutWords, DoubleSpacedLinesAreOneBlock) {
  EXPECT_EQ(Sheet().write(0, 0, U"a").write(0, 24, U"b").write(0, 48, U"c").text(), "a\nb\nc");
}

TEST(LayoutWords, ASpacedHeadingIsWordsAndSpacedCellsAreNot) {
  EXPECT_EQ(Sheet().write(0, 0, U"ANNUAL REPORT 2031", 10, 3).text(), "ANNUAL REPORT 2031");
  EXPECT_EQ(Sheet().write(0, 0, U"4096", 10, 3).text(), "4 0 9 6");
  EXPECT_EQ(Sheet().write(0, 0, U"YNYY", 10, 30).text(), "Y N Y Y");
}

TEST(LayoutWords, ADrawnSpaceSplitsUnlessItIsSteppedOver) {
  const auto with_gap = [](float gap) {
    return Sheet().write(0, 0, U"ab\u00A0").write(10 + gap, 0, U"cd").text();
  };
  EXPECT_EQ(with_gap(0.8F), "ab cd");
  EXPECT_EQ(with_gap(0), "abcd");
  EXPECT_EQ(with_gap(-4), "ab cd");  // A cell that runs into the next.
}

TEST(LayoutWords, RaisedAndLoweredDigitsStayApartFromANumber) {
  const auto with_script = [](std::u32string_view base, std::u32string_view script, float drop,
                              float degrees) {
    const float end = 5 * static_cast<float>(base.size());
    return Sheet().write(0, 0, base).write(end, drop, script, 7).turn(degrees).text();
  };
  for (const float degrees : {0.0F, 30.0F, 90.0F, 180.0F}) {
    EXPECT_EQ(with_script(U"$480", U"2", -4, degrees), "$480²");
    EXPECT_EQ(with_script(U"in 2019.", U"14", -4, degrees), "in 2019.¹⁴");
    EXPECT_EQ(with_script(U"10", U"\u221212", -4, degrees), "10⁻¹²");
    EXPECT_EQ(with_script(U"1011", U"2", 2, degrees), "1011₂");
    EXPECT_EQ(with_script(U"21", U"st", -4, degrees), "21st");
    EXPECT_EQ(with_script(U"12", U"50", 0, degrees), "1250");
    EXPECT_EQ(with_script(U"४८०", U"२", -4, degrees), "४८० २");
  }
  EXPECT_EQ(Sheet().write(0, -4, U"3", 7).write(3.5F, 0, U"25 ships").text(), "³25 ships");
  EXPECT_EQ(Sheet().write(0, 0, U"x").write(5, -4, U"2", 7).write(5, 2, U"1", 7).text(), "x²₁");
  EXPECT_EQ(Sheet().write(0, 0, U"10").write(10, -4, U"6").text(), "10 6");
  EXPECT_EQ(Sheet().write(0, 0, U"x").write(5, -4, U"123", 7).write(5, 2, U"45", 7).text(),
            "x¹²³₄₅");
  Sheet superior = Sheet().write(0, 0, U"4802");
  superior.glyphs.back().ink = {15, -8, 18, -4};
  EXPECT_EQ(superior.text(), "480²");
}

TEST(LayoutWords, ASlashNegatesTheRelationUnderIt) {
  EXPECT_EQ(Sheet().write(0, 0, U"i\u0338").write(5, 0, U"=j").text(), "i≠j");
  EXPECT_EQ(Sheet().write(0, 0, U"x∈A").write(5, 0, U"/").text(), "x∉A");
  EXPECT_EQ(Sheet().write(0, 0, U"a = b for all").write(10, 0, U"/").text(), "a ≠ b for all");
  EXPECT_EQ(Sheet().write(0, 0, U"</a> x/=2").text(), "</a> x/=2");
}

TEST(LayoutWords, ASoftHyphenWithinALineIsNothing) {
  EXPECT_EQ(Sheet().write(0, 0, U"ware\u00ADhouse at 20").text(), "warehouse at 20");
}

TEST(LayoutWords, AnExponentWithADigitIsRaisedWhole) {
  const auto power = [](std::u32string_view base, std::u32string_view script) {
    return Sheet()
        .write(0, 0, base)
        .write(5 * static_cast<float>(base.size()), -4, script, 7)
        .text();
  };
  EXPECT_EQ(power(U"10", U"2x"), "10²ˣ");
  EXPECT_EQ(power(U"2", U"n+1"), "2ⁿ⁺¹");
  EXPECT_EQ(power(U"10", U"3/2"), "10³/²");
  EXPECT_EQ(power(U"$480", U"*2"), "$480*²");
  EXPECT_EQ(power(U"2011", U"[1]"), "2011[1]");
  EXPECT_EQ(power(U"12%", U"4"), "12%⁴");
  EXPECT_EQ(Sheet()
                .write(0, 0, U"5")
                .write(5, -4, U"3", 7)
                .write(8.5F, 0, U"/")
                .write(13.5F, 0, U"16", 7)
                .text(),
            "5³/₁₆");
}

TEST(LayoutWords, AMinusAfterAnAmountOrAGradeStaysOnItsLine) {
  const std::vector<std::u32string> lines{U"rent for the month of May 120.00-", U"02.05 fee 75-",
                                          U"300 Tax 9-", U"Rating AA-", U"Outlook"};
  EXPECT_EQ(Sheet().write_lines(0, 0, lines).text(),
            "rent for the month of May 120.00-\n02.05 fee 75-\n300 Tax 9-\nRating AA-\nOutlook");
  EXPECT_EQ(Sheet().write_lines(0, 0, {U"as it was in 1914-", U"1918"}).text(),
            "as it was in 1914-1918");
  EXPECT_EQ(Sheet().write_lines(0, 0, {U"call 555-123-", U"4567"}).text(), "call 555-123-4567");
}

TEST(LayoutWords, TextInCapitalsKeepsItsHyphensUnlessThePageHasTheWord) {
  EXPECT_EQ(Sheet().write_lines(0, 0, {U"WITHOUT WAR-", U"RANTY, NO WARRANTY"}).text(),
            "WITHOUT WARRANTY, NO WARRANTY");
  EXPECT_EQ(Sheet().write_lines(0, 0, {U"OF ANY THIRD-", U"PARTY AT ALL"}).text(),
            "OF ANY THIRD-PARTY AT ALL");
  EXPECT_EQ(Sheet().write_lines(0, 0, {U"on a CD-", U"ROM disc"}).text(), "on a CD-ROM disc");
}

TEST(LayoutWords, AQuotationOfRightToLeftWordsCloses) {
  EXPECT_EQ(Sheet().write(0, 0, U"the word “" + reversed(U"ספר") + U"“ means “book”").text(),
            "the word “ספר” means “book”");
}

TEST(LayoutWords, ASpaceUnderAGlyphSplitsNothing) {
  EXPECT_EQ(Sheet().write(0.1F, 0, U"\u00A0").write(0, 0, U"." + reversed(U"ספר")).text(), "ספר.");
}

TEST(LayoutWords, WordsThatOverlapOnAnEqualLetterBothKeepIt) {
  Sheet sheet = Sheet().write(0, 0, U"une").write(10.2F, 0, U"et");
  EXPECT_EQ(std::ranges::count(sheet.text(), 'e'), 2);
}

TEST(LayoutWords, AColumnOfSingleSignsIsNoVerticalLine) {
  Sheet table;
  table.write_lines(0, 0, {U"Ann", U"Bob", U"Eve"})
      .write_lines(60, 0, {U"女", U"男", U"女"})
      .write_lines(120, 0, {U"31", U"42", U"53"});
  EXPECT_EQ(table.words().find("女男"), std::string::npos);
  EXPECT_EQ(Sheet().write_lines(0, 0, {U"\U00011C00", U"\U00011C01"}).text(),
            "\U00011C00\n\U00011C01");
}

TEST(LayoutWords, AVowelThatIsDrawnFirstFollowsItsConsonants) {
  const std::pair<std::u32string_view, std::string_view> drawn_and_typed[] = {
      {U"\u093Fकताब", "किताब"},
      {U"\u093Fस्थर", "स्थिर"},
      {U"\u093Fह\u0902दी", "हिंदी"},
      {U"\u09C7ল\u09BEক", "লোক"},
      {U"\u0A3Fਦਨ", "ਦਿਨ"},
      {U"\u0BC6க\u0BBEடு", "கொடு"},
      {U"\u0D47കരളം", "കേരളം"},
      {U"\u0DD9ක\u0DCA", "කේ"},
      {U"\u1031\u103Cမ", "မြေ"},
      {U"\u17C1ក\u17B6", "កោ"},
      {U"เด็ก", "เด็ก"},
      {U"किताब कवि", "किताब कवि"},  // Drawn as it is typed.
  };
  for (const auto& [drawn, typed] : drawn_and_typed) {
    EXPECT_EQ(Sheet().write(0, 0, drawn).text(), typed);
    EXPECT_EQ(Sheet().write(0, 0, drawn).turn(90).text(), typed);
  }
  Sheet reph = Sheet().write(0, 0, U"धमर");
  reph.glyphs.back().text = U"र्";
  reph.glyphs.back().advance = 0;
  EXPECT_EQ(reph.text(), "धर्म");
}

TEST(LayoutWords, ADropCapStartsItsWordWheneverItIsDrawn) {
  const std::vector<std::u32string> lines{U"nce upon", U"a time", U"it was"};
  for (const float degrees : {0.0F, 90.0F}) {
    EXPECT_EQ(Sheet().write_lines(26, 0, lines).write(0, 24, U"O", 40).turn(degrees).text(),
              "Once upon\na time\nit was");
    EXPECT_EQ(Sheet().write(0, 12, U"O", 26).write_lines(18, 0, lines).turn(degrees).text(),
              "Once upon\na time\nit was");
  }
  EXPECT_EQ(Sheet().write(0, 12, U"A", 26).write_lines(15, 0, {U" long road", U"led on"}).words(),
            "A long road led on");
  EXPECT_EQ(
      Sheet().write(0, 24, U"T", 40).write_lines(22, 0, {U"o    be", U"or not", U"to be"}).words(),
      "To be or not to be");
  EXPECT_EQ(Sheet().write(0, 12, U"I", 26).write_lines(20, 0, {U"went on", U"foot"}).words(),
            "I went on foot");
  EXPECT_EQ(Sheet().write(0, 12, U"B", 26).write_lines(18, 0, {U"Bake, 4", U"Boil, 9"}).words(),
            "B Bake, 4 Boil, 9");
  EXPECT_EQ(Sheet().write(0, 12, U"B", 26).write_lines(18, 0, {U"BAKER", U"BROWN"}).words(),
            "B BAKER BROWN");
}

TEST(LayoutWords, AShortHeadingTakesNothingFromTheLineUnderIt) {
  EXPECT_EQ(Sheet().write(0, 0, U"42", 36).write(0, 16, U"1st quarter").words(), "42 1st quarter");
  EXPECT_EQ(Sheet().write(0, 0, U"7", 36).write(16, 14, U"5 days").words(), "7 5 days");
}

TEST(LayoutWords, OverprintedWordsAndGlyphsComeOnce) {
  EXPECT_EQ(Sheet().write(0, 0, U"Code:").write(0.3F, 0, U"Code: 300").text(), "Code: 300");
  Sheet by_glyphs;
  float x = 0;
  for (const char32_t c : std::u32string_view(U"Hill 1100")) {
    for (const float shift : {0.0F, 0.3F, 0.15F}) by_glyphs.write(x + shift, shift, {&c, 1});
    x += 5;
  }
  EXPECT_EQ(by_glyphs.text(), "Hill 1100");
  EXPECT_EQ(Sheet().write(0, 0, U"450.00").write(0, 0, U"520.00").text(), "450.00 520.00");
}

TEST(LayoutWords, AWordKeepsItsOwnHyphen) {
  const auto joined = [](const std::u32string& first, const std::u32string& second) {
    return Sheet().write_lines(0, 0, {first, second}).words();
  };
  EXPECT_EQ(joined(U"Well-known, well-", U"known"), "Well-known, well-known");
  EXPECT_EQ(joined(U"кто-то и кто-", U"то"), "кто-то и кто-то");
  EXPECT_EQ(joined(U"real time, real-", U"time"), "real time, real-time");
  EXPECT_EQ(joined(U"in to in-", U"to"), "in to into");
  EXPECT_EQ(joined(U"PostScript Post-", U"Script"), "PostScript PostScript");
  EXPECT_EQ(joined(U"an e-", U"mail"), "an e-mail");
  EXPECT_EQ(joined(U"the closed-", U"form"), "the closed-form");
  EXPECT_EQ(joined(U"the embed-", U"ding"), "the embedding");
  EXPECT_EQ(joined(U"die Mitglied-", U"schaft"), "die Mitgliedschaft");
  EXPECT_EQ(joined(U"pre-", U"and post-war"), "pre- and post-war");
  EXPECT_EQ(joined(U"a col-", U"or chart"), "a color chart");
  EXPECT_EQ(joined(U"to ops-", U"team@example.org"), "to ops-team@example.org");
  EXPECT_EQ(joined(U"example.org/my-", U"page"), "example.org/my-page");
  EXPECT_EQ(joined(U"with (--dry-", U"run)"), "with (--dry-run)");
  EXPECT_EQ(joined(U"input/out-", U"put"), "input/output");
}

TEST(LayoutWords, OtherPagesAreAskedOnlyIfThePageCannotTell) {
  layout::Spellings elsewhere;
  elsewhere.add(U"a sea-level gauge");
  elsewhere.finish();
  int asked = 0;
  const auto text_of = [&](const std::u32string& first) {
    return lay_out(Sheet().write_lines(0, 0, {first, U"level"}).glyphs, {},
                   {.spellings = [&]() -> const layout::Spellings& { return ++asked, elsewhere; }})
        .text;
  };
  EXPECT_EQ(text_of(U"sealevel sea-"), "sealevel sealevel");
  EXPECT_EQ(asked, 0);
  EXPECT_EQ(text_of(U"at sea-"), "at sea-level");
}

TEST(LayoutWords, DigitsAcrossAVerticalLineAreReadInTheirPlace) {
  Sheet sheet;
  sheet.write_lines(100, 0, {U"昭", U"和", U"38", U"年", U"春"})
      .write_lines(80, 0, {U"12", U"月", U"に", U"は"});
  EXPECT_EQ(sheet.text(), "昭和38年春\n12月には");
}

TEST(LayoutWords, ScriptsAndDropCapsStayInTheirWord) {
  Sheet formula;
  formula.write(0, 0, U"H")
      .write(5, 2, U"2", 7)
      .write(8.5F, 0, U"O is wet")
      .write(48.5F, -4, U"1", 7);
  EXPECT_EQ(formula.text(), "H2O is wet1");
  Sheet story;
  story.write(0, 24, U"O", 40).write_lines(21, 0, {U"nce upon", U"a time", U"there was"});
  EXPECT_EQ(story.text(), "Once upon\na time\nthere was");
}

TEST(LayoutWords, TextThatIsPrintedTwiceComesOnce) {
  EXPECT_EQ(Sheet().write(0, 0, U"Bold hill").write(0.4F, 0.3F, U"Bold hill").text(), "Bold hill");
}

TEST(LayoutWords, TextsOnTopOfEachOtherAreNotMixed) {
  EXPECT_EQ(Sheet().write(0, 0, U"________").write(7, 0, U"Ann").text(), "________ Ann");
}

TEST(LayoutWords, ALineMayBeDrawnInPasses) {
  EXPECT_EQ(Sheet().write(0, 0, U"d j  vu").write(5, 0, U"é à").text(), "déjà vu");
  EXPECT_EQ(Sheet().write(0, 0, U"CO  rose").write(10, 2, U"2", 7).text(), "CO2 rose");
  EXPECT_EQ(Sheet().write(0, 0, U"na ve").write(10, 0, U"ï").text(), "naïve");
}

TEST(LayoutWords, AHyphenGoesOnlyWhereItSplitsAWord) {
  const auto joined = [](const std::u32string& first, const std::u32string& second) {
    return Sheet().write_lines(0, 0, {first, second}).text();
  };
  EXPECT_EQ(joined(U"a light-", U"house"), "a lighthouse");
  EXPECT_EQ(joined(U"пере-", U"нос"), "перенос");
  EXPECT_EQ(joined(U"NEW\u00AD", U"TON"), "NEWTON");
  EXPECT_EQ(joined(U"Rhine-", U"Main"), "Rhine-Main");
  EXPECT_EQ(joined(U"Санкт-", U"Петербург"), "Санкт-Петербург");
  EXPECT_EQ(joined(U"type B-", U"52"), "type B-52");
  EXPECT_EQ(joined(U"a 3-", U"fold"), "a 3-fold");
  EXPECT_EQ(joined(U"and so -", U"on"), "and so -\non");
}

TEST(LayoutWords, EachHalfOfABrokenWordHasItsOwnBox) {
  const auto words = lay_out(Sheet().write_lines(0, 8, {U"sun-", U"set"}).glyphs, {}).words;
  EXPECT_EQ(words,
            (std::vector<pdf::Word>{{"sun", {0, 0, 20, 10}, 0, 0, "", 10, false, false, 0, 3},
                                    {"set", {0, 12, 15, 22}, 1, 0, "", 10, false, false, 3, 6}}));
}

TEST(LayoutWords, AnAccentJoinsTheLetterUnderIt) {
  EXPECT_EQ(Sheet().write(0, 0, U"n´").write(5, 0, U"ee").text(), "née");
  EXPECT_EQ(Sheet().write(0, 0, U"na\u0131f").write(10, 0, U"¨").text(), "naïf");
  EXPECT_EQ(Sheet().write(0, -2.5F, U"ˇ").write(0, 0, U"Cech").text(), "Čech");
  EXPECT_EQ(Sheet().write(0, 0, U"мои").write(10, 0, U"\u0306").text(), "мой");
  EXPECT_EQ(Sheet().write(0, 0, U"x^n `a´").text(), "x^n `a´");
}

TEST(LayoutWords, RightToLeftTextIsInLogicalOrderFromWhicheverEndItIsDrawn) {
  for (const layout::Order order : {layout::Order::reading, layout::Order::content}) {
    Sheet sheet;
    sheet.write(
        0, 0,
        U"." + reversed(U"דפים") + U" 250 " + reversed(U"יש") + U" PDF " + reversed(U"בקובץ"));
    EXPECT_EQ(sheet.text(order), "בקובץ PDF יש 250 דפים.");
    std::ranges::reverse(sheet.glyphs);
    EXPECT_EQ(sheet.text(order), "בקובץ PDF יש 250 דפים.");
  }
  EXPECT_EQ(Sheet().write(0, 0, U"They say " + reversed(U"صباح الخير") + U" each morning").text(),
            "They say صباح الخير each morning");
}

TEST(LayoutWords, RightToLeftBracketsOpenFirstHoweverTheFileNamesThem) {
  EXPECT_EQ(Sheet().write(0, 0, reversed(U"ספר (חדש) כאן")).text(), "ספר (חדש) כאן");
  EXPECT_EQ(Sheet().write(0, 0, reversed(U"ספר )חדש( כאן")).text(), "ספר (חדש) כאן");
}

TEST(LayoutWords, RightToLeftBracketsWithinAWordPairUp) {
  EXPECT_EQ(Sheet().write(0, 0, reversed(U"ספר)ים(ים כאן")).text(), "ספר(ים)ים כאן");
}

TEST(LayoutWords, ADoubleLetterIsNoRepeatInAFontThatOverstatesItsSize) {
  Sheet sheet = Sheet().write(0, 0, U"will");
  for (layout::Glyph& glyph : sheet.glyphs) glyph.size = 60;
  EXPECT_EQ(sheet.text(), "will");
}

TEST(LayoutWords, VerticalLinesAreReadFromTheRight) {
  Sheet sheet;
  sheet.write_lines(85, 0, {U"山", U"は", U"高", U"い"})
      .write_lines(100, 0, {U"海", U"は", U"広", U"い"});
  EXPECT_EQ(sheet.text(), "海は広い\n山は高い");
}

TEST(LayoutWords, JustifiedChineseGetsNoSpaces) {
  EXPECT_EQ(Sheet().write(0, 0, U"今天").write(23, 0, U"天气很好").text(), "今天天气很好");
}

}  // namespace
}  // namespace spool::test
