#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "layout/sheet.hpp"
#include "worker/layout/text/markdown.hpp"

namespace spool::test {
namespace {

using layout::BlockKind;
using layout::Format;
using Found = std::vector<std::string>;

// Makes blocks of any kind, whatever the analysis would say.
class Draft {
 public:
  layout::Block& add(BlockKind kind, const std::vector<std::u32string>& lines, int level = 0,
                     std::size_t marker = 0) {
    return blocks_.emplace_back(layout::Block{lines_of(lines), kind, level, marker});
  }
  Draft& item(int level, const std::u32string& text) {
    add(BlockKind::list_item, {text}, level, text.find(U' '));
    return *this;
  }
  void cell(layout::Cell cell, const std::vector<std::u32string>& lines) {
    cell.lines = lines_of(lines);
    blocks_.back().cells.push_back(std::move(cell));
  }

  std::string written(Format format = Format::markdown, const layout::Context& context = {}) const {
    layout::Hyphenation hyphenation(blocks_, {});
    const layout::Flow flow = make_flow(blocks_, layout::BlockStarts(blocks_), hyphenation);
    layout::TextWriter writer(flow);
    format == Format::plain ? write_plain(flow.words, writer)
                            : write_markdown(flow, context, writer);
    return layout::to_utf8(writer.text());
  }

 private:
  std::vector<layout::Line> lines_of(const std::vector<std::u32string>& texts) {
    glyphs_.push_back(Sheet().write_lines(0, 0, texts).glyphs);
    prepare_glyphs(glyphs_.back());
    spans_.push_back(layout::make_spans(glyphs_.back()));
    std::vector<layout::Line> lines;
    for (const layout::Row& row : layout::rows_as_drawn(pointers_to(spans_.back()))) {
      lines.emplace_back(row).words = layout::words_of(row, false);
    }
    return lines;
  }

  std::vector<std::vector<layout::Glyph>> glyphs_;
  std::vector<std::vector<layout::Span>> spans_;
  std::vector<layout::Block> blocks_;
};

std::string paragraph_of(const std::vector<std::u32string>& lines,
                         const layout::Context& context = {}) {
  Draft draft;
  draft.add(BlockKind::paragraph, lines);
  return draft.written(Format::markdown, context);
}

Found matches_in(const std::vector<std::u32string>& lines, const std::string& phrase) {
  Found found;
  for (const pdf::Match& match :
       lay_out(Sheet().write_lines(0, 8, lines).glyphs, {.find = {phrase}}).matches) {
    found.push_back(match.text);
  }
  return found;
}

TEST(TextParts, ALigatureIsSplitAndALetterKeepsItsMarks) {
  Sheet sheet;
  sheet.write(0, 8, U"aXq");
  sheet.glyphs[1].text = U"fi";
  sheet.glyphs[2].text = U"q\u0323";
  EXPECT_EQ(lay_out(sheet.glyphs, {.characters = true}).characters,
            (std::vector<pdf::Character>{{"a", {0, 0, 5, 10}, 0},
                                         {"f", {5, 0, 7.5, 10}, 1},
                                         {"i", {7.5, 0, 10, 10}, 2},
                                         {"q\u0323", {10, 0, 15, 10}, 3}}));
}

TEST(TextParts, RightToLeftCharactersRunFromTheRight) {
  Sheet sheet;
  sheet.write(0, 8, reversed(U"سXم"));
  sheet.glyphs[1].text = U"لا";
  EXPECT_EQ(lay_out(sheet.glyphs, {.characters = true}).characters,
            (std::vector<pdf::Character>{{"س", {10, 0, 15, 10}, 0},
                                         {"ل", {7.5, 0, 10, 10}, 1},
                                         {"ا", {5, 0, 7.5, 10}, 2},
                                         {"م", {0, 0, 5, 10}, 3}}));
}

TEST(TextParts, AMirroredPageHasItsBoxesWhereTheyShow) {
  Sheet sheet;
  sheet.write(-100, 8, U"ab");
  for (layout::Glyph& glyph : sheet.glyphs) {
    glyph.origin.x *= -1;
    glyph.direction.x = -1;
    glyph.ink = box_at(glyph.origin);
    glyph.mirrored = true;
  }
  const layout::Text text =
      lay_out(sheet.glyphs, {.blocks = true, .characters = true, .find = {"b"}});
  EXPECT_EQ(text.blocks.at(0).box, (pdf::Bounds{90, 0, 100, 10}));
  EXPECT_EQ(text.characters.at(0).box, (pdf::Bounds{95, 0, 100, 10}));
  EXPECT_EQ(text.matches.at(0).boxes.at(0), (pdf::Bounds{90, 0, 95, 10}));
}

TEST(TextParts, PlacesCountCharactersInEachFormat) {
  Sheet sheet;
  sheet.write_lines(0, 8, {U"é 𝛼 *a* light-", U"house"}).write(200, 8, U"far");
  for (const Format format : {Format::plain, Format::layout, Format::markdown}) {
    const layout::Text text = lay_out(sheet.glyphs, {.format = format, .characters = true});
    std::vector<std::string> split;
    for (const char byte : text.text) {
      if ((byte & 0xC0) != 0x80) split.emplace_back();
      split.back() += byte;
    }
    for (const pdf::Character& each : text.characters) {
      EXPECT_EQ(split.at(std::size_t(each.start)), each.text);
    }
    EXPECT_EQ(text.characters.size(), format == Format::layout ? 19U : 18U);
    EXPECT_TRUE(std::ranges::is_sorted(text.words, {}, &pdf::Word::start));
    EXPECT_TRUE(std::ranges::is_sorted(text.words, {}, &pdf::Word::line));
    EXPECT_EQ(text.words.back().end, std::ssize(split) - (format == Format::layout ? 1 : 0));
  }
}

TEST(Find, IgnoresCaseFormsAndKindsOfSign) {
  EXPECT_EQ(matches_in({U"Straße STRASSE"}, "strasse"), (Found{"Straße", "STRASSE"}));
  EXPECT_EQ(matches_in({U"ΟΔΟΣ İzmir"}, "οδος  izmir"), Found{"ΟΔΟΣ İzmir"});
  EXPECT_EQ(matches_in({U"cafe café"}, "CAFE\u0301"), Found{"café"});
  EXPECT_EQ(matches_in({U"cafe café"}, "cafe"), Found{"cafe"});
  EXPECT_EQ(matches_in({U"“it’s” 1–2 office"}, "\"it's\"\u00A01-2 oﬃce"),
            Found{"“it’s” 1–2 office"});
  EXPECT_EQ(matches_in({U"480² m²"}, "4802"), Found{});
  EXPECT_EQ(matches_in({U"480² m²"}, "m2"), Found{"m²"});
  EXPECT_EQ(matches_in({U"Total : 5 %"}, "total: 5%"), Found{"Total : 5 %"});
  EXPECT_EQ(matches_in({U"aaaaa"}, "aa"), (Found{"aa", "aa"}));
  EXPECT_EQ(matches_in({U"a b"}, "\u200B"), Found{});
}

TEST(Find, CrossesLineEnds) {
  for (const char* phrase : {"lighthouse", "light-house", "light house"}) {
    EXPECT_EQ(matches_in({U"a light-", U"house"}, phrase), Found{"lighthouse"}) << phrase;
  }
  for (const char* phrase : {"Rhine-Main", "rhinemain"}) {
    EXPECT_EQ(matches_in({U"Rhine-", U"Main"}, phrase), Found{"Rhine-Main"}) << phrase;
  }
  EXPECT_EQ(matches_in({U"a light-", U"house"}, "-"), Found{});
  EXPECT_EQ(matches_in({U"one", U"two"}, "one two"), Found{"one\ntwo"});
  EXPECT_EQ(matches_in({U"one", U"two"}, "onetwo"), Found{});
  EXPECT_EQ(matches_in({U"on pages 12 to 14 and 1-", U"2"}, "and 12"), Found{});
  EXPECT_EQ(matches_in({U"これは日本", U"語の文です"}, "日本語"), Found{"日本\n語"});
  const std::u32string line(70, U'x');
  EXPECT_EQ(matches_in({line, line}, std::string(70, 'x') + " x").size(), 1U);
}

TEST(Find, GivesABoxForEachLineAndSeesNoMarkup) {
  const Sheet sheet = Sheet().write_lines(0, 8, {U"say *one*", U"two three"});
  const auto text =
      lay_out(sheet.glyphs, {.format = Format::markdown, .find = {"ne* tw", "NE* TW", "\\"}});
  EXPECT_EQ(text.matches,
            (std::vector<pdf::Match>{{"ne\\* tw", 7, 14, {{30, 0, 45, 10}, {0, 12, 10, 22}}}}));
}

TEST(Markdown, EscapesWhatWouldBeMarkupAndNothingElse) {
  for (const char32_t* same : {U"5* and snake_case_name, 2 * 3 * 4", U"$5 or $6, ~7 or ~8 [1] #1",
                               U"AT&T a<b | C:\\dir 1.5 ____", U"https://a.org/_x?b=1&c=~"}) {
    EXPECT_EQ(paragraph_of({same}), layout::to_utf8(same));
  }
  EXPECT_EQ(paragraph_of({U"# <script> [a](b) &amp; `c` $x$"}),
            R"(\# \<script> [a\](b) \&amp; \`c\` \$x\$)");
  EXPECT_EQ(paragraph_of({U"1. one"}), "1\\. one");
  EXPECT_EQ(paragraph_of({U"---"}), "\\---");
}

TEST(Markdown, JoinsLinesUnlessTheyWereBrokenOnPurpose) {
  EXPECT_EQ(paragraph_of({U"a road that leads to", U"Rome"}), "a road that leads to Rome");
  EXPECT_EQ(paragraph_of({U"See the notes to The Arabian", U"Nights"}),
            "See the notes to The Arabian Nights");
  EXPECT_EQ(paragraph_of({U"これは日本", U"語の文です"}), "これは日本語の文です");
  EXPECT_EQ(paragraph_of({U"Ann Lee", U"12 Harbour Street", U"Leeds"}),
            "Ann Lee  \n12 Harbour Street  \nLeeds");
}

TEST(Markdown, AWordThatIsBrokenBetweenBlocksStaysWhole) {
  Draft draft;
  draft.add(BlockKind::heading, {U"Light-"}, 2);
  draft.add(BlockKind::paragraph, {U"house on the sea-"});
  draft.add(BlockKind::paragraph, {U"shore now"});
  EXPECT_EQ(draft.written(), "## Lighthouse\n\non the seashore now");
}

TEST(Markdown, ABrokenWordDoesNotGoOnInTheFoot) {
  const std::u32string line = U"the tide came in over the sand and inter-";
  const auto over = [&](float y, const std::u32string& next) {
    return Sheet().write_lines(0, 0, {U"so it was", line}).write(0, y, next).words();
  };
  EXPECT_TRUE(over(32, U"page 3").ends_with("inter- page 3"));
  EXPECT_TRUE(over(32, U"iv").ends_with("inter- iv"));
  EXPECT_TRUE(over(90, U"draft of May").ends_with("inter- draft of May"));
  EXPECT_NE(over(200, U"rupted all the games that we had begun").find("interrupted"),
            std::string::npos);
}

TEST(Markdown, CodeKeepsAMinusAtTheEndOfALine) {
  const layout::Font courier{.monospaced = true};
  const auto typed = [&](const std::vector<std::u32string>& lines) {
    Sheet sheet;
    for (layout::Glyph& glyph : sheet.write_lines(0, 0, lines).glyphs) glyph.font = &courier;
    return sheet;
  };
  EXPECT_EQ(typed({U"total = count-", U"offset;"}).words(), "total = count- offset;");
  EXPECT_EQ(typed({U"a typed docu-", U"ment"}).words(), "a typed document");
  EXPECT_EQ(typed({U"return count-", U"offset"}).write_lines(0, 40, {U"a", U"b", U"c"}).words(),
            "return count- offset a b c");
}

TEST(Markdown, AStarOrAMinusIsNoBullet) {
  EXPECT_EQ(Draft().item(1, U"• Tea").item(1, U"* With tax").written(), "- Tea\n\n\\* With tax");
  EXPECT_EQ(Draft().item(1, U"• 9*").item(1, U"* Net").item(1, U"* New").written(),
            "- 9*\n\n\\* Net\n\n\\* New");
  EXPECT_EQ(Draft().item(1, U"* Tea").item(1, U"* Milk").written(), "\\* Tea\n\n\\* Milk");
  EXPECT_EQ(Draft().item(1, U"– 5 °C").item(1, U"– 9 °C").written(), "– 5 °C\n\n– 9 °C");
  EXPECT_EQ(Draft().item(1, U"– Salt").item(1, U"– 2 eggs").written(), "- Salt\n- 2 eggs");
  EXPECT_EQ(Draft().item(1, U"※ Note").written(), "- ※ Note");
}

TEST(Markdown, ScriptsWithoutSpacesOrCaseRunOn) {
  EXPECT_EQ(paragraph_of({U"ภาษา", U"ไทย"}), "ภาษาไทย");
  const std::u32string line = U"潮水漫过沙滩海鸥飞向远处的沙丘";
  const auto with_foot = [&](const std::u32string& foot) {
    Sheet sheet;
    sheet.write_lines(0, 0, {line, line, line, foot}).write_lines(200, 0, {line, line, line, line});
    return lay_out(sheet.glyphs, {.format = Format::markdown}).text;
  };
  EXPECT_EQ(with_foot(line).find('\n'), std::string::npos);
  EXPECT_NE(with_foot(line + U"。").find("。\n\n"), std::string::npos);
}

TEST(Markdown, ASentenceGoesOnInTheNextColumn) {
  const auto with_foot = [](const std::u32string& foot) {
    const std::u32string line = U"the tide came in over the sand and";
    Sheet sheet;
    sheet.write_lines(0, 0, {line, line, line, foot}).write_lines(200, 0, {line, line, line, line});
    return lay_out(sheet.glyphs, {.format = Format::markdown}).text;
  };
  EXPECT_EQ(with_foot(U"the gulls flew off to the dunes as").find('\n'), std::string::npos);
  EXPECT_NE(with_foot(U"the gulls flew off to their dunes.").find(".\n\nthe"), std::string::npos);
}

TEST(Markdown, ListsKeepTheirDepthsAndNumbers) {
  Draft draft;
  draft.item(1, U"9. a").item(1, U"10. b").item(2, U"• c").item(3, U"(i) d").item(2, U"3) e");
  draft.item(1, U"1. f").item(1, U"☒ g");
  EXPECT_EQ(draft.written(),
            "9. a\n10. b\n    - c\n      - (i) d\n\n    3) e\n<!-- -->\n1. f\n- ☒ g");
}

TEST(Markdown, AMarkerTakesNothingFromANumber) {
  Draft draft;
  draft.item(1, U"§ 7 applies").item(1, U"- 5 less");
  draft.add(BlockKind::list_item, {U"-5 degrees"}, 1, 1);
  draft.add(BlockKind::list_item, {U"1.5 litres"}, 1, 2);
  EXPECT_EQ(draft.written(), "- § 7 applies\n- 5 less\n- -5 degrees\n- 1.5 litres");
}

TEST(Markdown, CodeKeepsItsSpaces) {
  Draft draft;
  draft.add(BlockKind::code, {U"if a:", U"    b  = '```'", U"", U"# *c*"});
  EXPECT_EQ(draft.written(), "````\nif a:\n    b  = '```'\n\n# *c*\n````");
}

TEST(Markdown, ATableHasPipesUnlessItHasSpans) {
  Draft draft;
  draft.add(BlockKind::table, {});
  draft.cell({.head = true}, {});
  draft.cell({.column = 1, .head = true}, {U"a|b"});
  draft.cell({.row = 1}, {U"x<y"});
  draft.cell({.row = 1, .column = 1}, {U"two", U"lines"});
  EXPECT_EQ(draft.written(), "| | a\\|b |\n| --- | --- |\n| x<y | two lines |");
  EXPECT_EQ(draft.written(Format::plain), "a|b\nx<y two\nlines");
  draft.cell({.row = 2, .column_span = 2}, {U"&"});
  EXPECT_EQ(draft.written(),
            "<table>\n<tr><th></th><th>a|b</th></tr>\n<tr><td>x&lt;y</td><td>two lines</td></tr>\n"
            "<tr><td colspan=\"2\">&amp;</td></tr>\n</table>");
}

TEST(Markdown, LinksLeadOnlyToTheWebAndToMail) {
  const auto linked = [](const std::u32string& text, const std::string& uri) {
    return paragraph_of({text}, {.links = {{{20, -8, 200, 2}, uri}}});
  };
  EXPECT_EQ(linked(U"see [a] b", "https://a.org/(x y)"),
            R"(see [\[a\] b](https://a.org/%28x%20y%29))");
  EXPECT_EQ(linked(U"see https://a.org.", "https://a.org/"), "see https://a.org.");
  EXPECT_EQ(linked(U"see this", "javascript:alert(1)"), "see this");
}

TEST(Markdown, StressesWholeWords) {
  const layout::Font bold{.bold = true};
  const layout::Font italic{.italic = true};
  Sheet sheet;
  sheet.write(0, 0, U"Note: (Nature), x is unbold in it as we see");
  const auto set = [&](std::size_t from, std::size_t to, const layout::Font& font) {
    while (from < to) sheet.glyphs[from++].font = &font;
  };
  set(0, 5, bold);
  set(6, 12, italic);
  set(19, 23, bold);
  EXPECT_EQ(lay_out(sheet.glyphs, {.format = Format::markdown}).text,
            "**Note:** (*Nature*), x is unbold in it as we see");
}

TEST(Markdown, SaysThatAPageNeedsOcr) {
  EXPECT_EQ(layout::lay_out({}, {.format = Format::markdown}, {.needs_ocr = true}).text,
            "> This page needs OCR.");
  EXPECT_EQ(layout::lay_out({}, {}, {.needs_ocr = true}).text, "");
}

TEST(LayoutFormat, KeepsColumnsInPlace) {
  Sheet sheet;
  sheet.write(50, 0, U"Item").write(150, 0, U"Price");
  sheet.write(50, 12, U"日本語").write(165, 12, U"12");
  sheet.write(60, 36, U"tea-").write(150, 36, U"3").write(60, 48, U"pot");
  EXPECT_EQ(
      lay_out(sheet.glyphs, {.format = Format::layout}).text,
      "Item                Price\n日本語                 12\n\n  tea-              3\n  pot\n");
}

TEST(LayoutFormat, SmallTypePushesTheNextColumnInEveryRow) {
  Sheet sheet;
  sheet.write(0, 0, U"abcdefghijkl", 5).write(40, 0, U"right side");
  sheet.write(0, 12, U"left").write(40, 12, U"also right");
  EXPECT_EQ(lay_out(sheet.glyphs, {.format = Format::layout}).text,
            "abcdefghijkl  right side\nleft          also right\n");
}

TEST(LayoutFormat, AmountsEndInOneColumn) {
  Sheet sheet;
  sheet.write(0, 0, U"bread and butter").write(102, 0, U"1,000.00", 12);
  sheet.write(0, 14, U"tea with lemon").write(126, 14, U"2.50", 12);
  EXPECT_EQ(lay_out(sheet.glyphs, {.format = Format::layout}).text,
            "bread and butter     1,000.00\ntea with lemon           2.50\n");
}

TEST(LayoutFormat, AVastPageGivesLittleWhiteSpace) {
  const Sheet sheet = Sheet().write(0, 0, U"a", 0.1F).write(1e5F, 1e5F, U"b", 0.1F);
  EXPECT_LT(lay_out(sheet.glyphs, {.format = Format::layout}).text.size(), 510U);
}

}  // namespace
}  // namespace spool::test
