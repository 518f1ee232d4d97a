#include <gtest/gtest.h>

#include <algorithm>

#include "layout/sheet.hpp"

namespace spool::test {
namespace {

TEST(LayoutWords, HaveBoxesLinesAndBlocks) {
  Sheet sheet;
  sheet.write_lines(100, 50, {U"one two", U"three"}).write(100, 100, U"four");
  const layout::Text text = lay_out(sheet.glyphs, layout::Order::reading);
  EXPECT_EQ(text.text, "one two\nthree\n\nfour");
  EXPECT_EQ(text.words, (std::vector<layout::Word>{{"one", {100, 42, 115, 52}, 0, 0},
                                                   {"two", {120, 42, 135, 52}, 0, 0},
                                                   {"three", {100, 54, 125, 64}, 1, 0},
                                                   {"four", {100, 92, 120, 102}, 2, 1}}));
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

TEST(LayoutWords, ADrawnSpaceSplitsEvenWithNoGap) {
  Sheet sheet;
  sheet.write(0, 0, U"ab").write(10, 0, U"\u00A0").write(10, 0, U"cd");
  EXPECT_EQ(sheet.text(), "ab cd");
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
  const auto words =
      lay_out(Sheet().write_lines(0, 8, {U"sun-", U"set"}).glyphs, layout::Order::reading).words;
  EXPECT_EQ(words, (std::vector<layout::Word>{{"sun", {0, 0, 20, 10}, 0, 0},
                                              {"set", {0, 12, 15, 22}, 1, 0}}));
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
