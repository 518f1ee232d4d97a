#include <gtest/gtest.h>

#include <cstddef>
#include <string>
#include <vector>

#include "layout/sheet.hpp"
#include "worker/layout/page/labels.hpp"

namespace spool::test {
namespace {

using Outcome = std::vector<std::string>;

const layout::Font bold_font{.name = "Bold", .bold = true};
const layout::Font code_font{.name = "Code", .monospaced = true};
constexpr layout::Box letter_paper{0, 0, 612, 792};
constexpr const char32_t* full_line =
    U"words that fill the whole of a line from one side to the next";

// A page that is written from the top down.
class Manuscript {
 public:
  Manuscript& line(std::u32string_view text, float size = 10,
                   const layout::Font& font = layout::unknown_font, float indent = 0) {
    const std::size_t first = sheet.glyphs.size();
    y += 1.2F * size;
    sheet.write(72 + indent, y, text, size);
    for (std::size_t at = first; at < sheet.glyphs.size(); ++at) sheet.glyphs[at].font = &font;
    return *this;
  }
  Manuscript& indented(float indent, std::u32string_view text) {
    return line(text, 10, layout::unknown_font, indent);
  }
  Manuscript& skip(float points = 12) {
    y += points;
    return *this;
  }
  Manuscript& at(float top) { return skip(top - y); }
  Manuscript& prose() {
    line(U"Prose has words that fill a line from one side to the next of");
    return line(full_line).line(full_line).line(full_line).line(U"and ends.").skip();
  }

  layout::PageSurvey survey(int index, const layout::Profile& profile) const {
    return survey_page(sheet.glyphs, artwork, place(index, profile));
  }

  /// Each block's kind, level and first word.
  Outcome blocks(int index = 0, const layout::Profile& profile = {}) const {
    const layout::Text text = lay_out(sheet.glyphs, {.blocks = true},
                                      {.artwork = artwork, .place = place(index, profile)});
    Outcome found;
    for (const pdf::Block& block : text.blocks) {
      std::string entry = names(block.kind).at(static_cast<std::size_t>(block.kind));
      if (block.level) entry += std::to_string(*block.level);
      found.push_back(
          entry.append(" ").append(block.text.substr(0, block.text.find_first_of(" \n"))));
    }
    return found;
  }

  Sheet sheet;
  layout::Artwork artwork{.page = letter_paper};
  float y = 100;

 private:
  layout::PagePlace place(int index, const layout::Profile& profile) const {
    return {artwork.page, index, [&]() -> const layout::Profile& { return profile; }};
  }
};

TEST(Paragraphs, SplitAtIndentsAndShortLines) {
  Manuscript page;
  page.line(U"First of the words that fill a line from one side to the next").line(full_line);
  page.line(U"words that fill the whole of a line from one side to the end.");
  page.indented(15, U"Second with words that fill a line from a side to the next").line(full_line);
  page.line(U"and it ends.")
      .line(U"Third of the words that fill a line, up to the very full stop.");
  page.line(U"Still the third.");
  EXPECT_EQ(page.blocks(), (Outcome{"paragraph First", "paragraph Second", "paragraph Third"}));
}

TEST(Headings, RankBySizeThenWeightOnAPageTurnedAnyWay) {
  for (const float degrees : {0.0F, 90.0F, 180.0F, 270.0F}) {
    Manuscript page;
    page.line(U"Title that is wrapped", 20).skip(6).line(U"over two lines", 20).skip().prose();
    page.line(U"Section", 14).skip(4).prose().line(U"Touching", 10, bold_font).prose();
    page.sheet.turn(degrees);
    page.artwork.page = {-800, -800, 800, 800};
    EXPECT_EQ(page.blocks(), (Outcome{"heading1 Title", "paragraph Prose", "heading2 Section",
                                      "paragraph Prose", "heading3 Touching", "paragraph Prose"}))
        << degrees;
  }
}

TEST(Headings, TakeTheirLevelsFromTheirNumbers) {
  Manuscript page;
  page.line(U"2 Methods", 10, bold_font).skip().line(U"2.1 Samples", 10, bold_font).skip(4).prose();
  page.line(U"2.1.1 Plain type").skip(4).prose();
  EXPECT_EQ(page.blocks(), (Outcome{"heading1 2", "heading2 2.1", "paragraph Prose",
                                    "heading3 2.1.1", "paragraph Prose"}));
}

TEST(Headings, AreNotWhatOnlyLooksLikeOne) {
  for (const char32_t* text :
       {U"Results . . . . . . . . 12", U"Energy = mass times light", U"This is a whole sentence.",
        U"and the end of one", U"Table 3: Results", U"name@example.org", U"Dear reader,",
        U"Note:"}) {
    Manuscript page;
    page.prose().line(text, 10, bold_font).skip().prose();
    for (const std::string& block : page.blocks())
      EXPECT_FALSE(block.starts_with("heading")) << block;
  }
}

TEST(Headings, TakeInTheirNumberAndMayStandFarAboveTheText) {
  EXPECT_EQ(Manuscript().line(U"4", 30).skip().line(U"Fields", 18).skip().prose().blocks(),
            (Outcome{"heading1 4", "paragraph Prose"}));
  EXPECT_EQ(Manuscript().line(U"Our approach", 10, bold_font).skip(80).prose().blocks(),
            (Outcome{"heading1 Our", "paragraph Prose"}));
}

TEST(Headings, AreNotAuthors) {
  Manuscript page;
  page.line(U"Title", 20).skip().line(U"Ann Smith, Bo Li, Cy Young", 12, bold_font).skip().prose();
  EXPECT_EQ(page.blocks(), (Outcome{"heading1 Title", "paragraph Ann", "paragraph Prose"}));
}

TEST(Headings, NeedNoCaseAndNoSpaces) {
  Manuscript page;
  const std::u32string text(30, U'文');
  page.line(U"第2章 方法", 16)
      .skip()
      .line(U"2.1 試料", 10, bold_font)
      .line(text)
      .line(text)
      .line(U"文。");
  EXPECT_EQ(page.blocks(), (Outcome{"heading1 第2章", "heading2 2.1",
                                    "paragraph " + layout::to_utf8(text + text + U"文。")}));
}

TEST(Headings, FollowTheOutline) {
  Manuscript page;
  page.prose().line(U"4 in plain type, and").line(U"wrapped").prose();
  const layout::Profile profile({{5, {{U"In Plain Type and Wrapped", 3}}}});
  EXPECT_EQ(page.blocks(5, profile), (Outcome{"paragraph Prose", "heading3 4", "paragraph Prose"}));
}

TEST(Lists, NestAndKeepTheirLaterLines) {
  Manuscript page;
  page.prose().line(U"1. An item whose words fill the line from one side to the next");
  page.indented(15, U"Goes on")
      .indented(20, U"• inner")
      .indented(40, U"(a) one")
      .indented(40, U"(b) two");
  page.line(U"2. Another").skip().prose();
  EXPECT_EQ(page.blocks(),
            (Outcome{"paragraph Prose", "list_item1 1.", "list_item2 •", "list_item3 (a)",
                     "list_item3 (b)", "list_item1 2.", "paragraph Prose"}));
}

TEST(Lists, MayHaveDrawnBullets) {
  Manuscript page;
  page.prose();
  for (const char32_t* item : {U"One", U"Two"}) {
    page.indented(20, item).artwork.shapes.push_back({80, page.y - 5, 83, page.y - 2});
  }
  EXPECT_EQ(page.blocks(), (Outcome{"paragraph Prose", "list_item1 One", "list_item1 Two"}));
}

TEST(Lists, NeedNoSignAfterTheirNumbersIfATabFollows) {
  Manuscript page;
  page.prose().line(U"1  First step").line(U"2  Second step").indented(15, U"a  inner step");
  EXPECT_EQ(page.blocks(),
            (Outcome{"paragraph Prose", "list_item1 1", "list_item1 2", "list_item2 a"}));
}

TEST(Lists, DoNotStartAtAnInitial) {
  Manuscript page;
  page.line(U"A. Smith has words that fill a line from one side to the next").line(full_line);
  EXPECT_EQ(page.blocks(), Outcome{"paragraph A."});
}

TEST(Figures, HoldTheirLabelsAndHaveCaptions) {
  Manuscript page;
  page.prose()
      .at(200)
      .line(U"Sales", 10, bold_font, 60)
      .at(300)
      .line(U"Figure 1: Bars")
      .skip()
      .prose();
  page.artwork.rules = {{80, 190, 81, 290}, {80, 289, 300, 290}, {80, 190, 300, 191}};
  for (const float x : {100.0F, 150.0F, 200.0F, 250.0F})
    page.artwork.fills.push_back({{x, 280 - x / 5, x + 20, 290}});
  page.artwork.images = {{72, 500, 300, 600}};
  EXPECT_EQ(page.blocks(), (Outcome{"paragraph Prose", "figure Sales", "caption Figure",
                                    "paragraph Prose", "figure "}));
}

TEST(Figures, AreNotScansOrGrounds) {
  Manuscript page;
  page.prose().artwork.images = {letter_paper};
  page.artwork.shapes.assign(5, {60, 90, 400, 200});
  EXPECT_EQ(page.blocks(), Outcome{"paragraph Prose"});
}

TEST(Figures, MayHaveAHundredThousandPaths) {
  Manuscript page;
  page.prose();
  for (int at = 0; at < 100'000; ++at) {
    const auto x = static_cast<float>(72 + at % 400);
    const auto y = static_cast<float>(300 + at % 399);
    page.artwork.shapes.push_back({x, y, x + 9, y + 4});
  }
  EXPECT_EQ(page.blocks(), (Outcome{"paragraph Prose", "figure "}));
}

TEST(Code, IsOneBlockAcrossEmptyLines) {
  Manuscript page;
  page.prose().line(U"int one();", 10, code_font).line(U"- x;", 10, code_font).skip();
  page.line(U"int two();", 10, code_font).skip().prose();
  EXPECT_EQ(page.blocks(), (Outcome{"paragraph Prose", "code int", "paragraph Prose"}));
}

TEST(Footnotes, LieUnderTheTextAndOverThePageNumber) {
  Manuscript page;
  page.prose().prose().at(650).line(U"1 A note on the text.", 8).at(740).indented(200, U"17");
  EXPECT_EQ(page.blocks(),
            (Outcome{"paragraph Prose", "paragraph Prose", "footnote 1", "footer 17"}));
}

Manuscript with_head(std::u32string_view head, float size = 9) {
  Manuscript page;
  page.at(40).line(head, size).at(100).prose();
  return page;
}

layout::Profile profile_of(const std::vector<Manuscript>& pages) {
  layout::Profile profile;
  std::vector<layout::PageSurvey> surveys;
  surveys.reserve(pages.size());
  for (const Manuscript& page : pages)
    surveys.push_back(page.survey(static_cast<int>(surveys.size()), profile));
  profile.learn(surveys);
  return profile;
}

TEST(RunningHeads, AreKnownByTheirPlace) {
  const layout::Profile profile =
      profile_of({with_head(U"one chapter"), with_head(U"one chapter")});
  EXPECT_EQ(with_head(U"another chapter").blocks(9, profile),
            (Outcome{"header another", "paragraph Prose"}));
  EXPECT_EQ(with_head(U"another chapter").blocks(),
            (Outcome{"paragraph another", "paragraph Prose"}));
}

TEST(RunningHeads, AreNotTheFirstLinesOfLikeLetters) {
  Manuscript letter;
  letter.at(72).line(U"Dear customer,").skip(8).prose();
  EXPECT_EQ(letter.blocks(1, profile_of({letter, letter})),
            (Outcome{"paragraph Dear", "paragraph Prose"}));
}

TEST(RunningHeads, AreNotTitles) {
  const Manuscript slide = with_head(U"Results", 20);
  const Outcome expected{"heading1 Results", "paragraph Prose"};
  EXPECT_EQ(slide.blocks(), expected);
  EXPECT_EQ(
      slide.blocks(2, profile_of({with_head(U"Aims", 20), slide, slide, with_head(U"End", 20)})),
      expected);
}

TEST(RunningHeads, MayBeAMastheadOverTheTitleOfEachPage) {
  std::vector<Manuscript> pages;
  for (const char32_t* title : {U"Aims", U"Means", U"Ends"})
    pages.push_back(
        Manuscript().at(40).line(U"Gazette", 40).at(200).line(title, 20).skip().prose());
  const layout::Profile profile = profile_of(pages);
  EXPECT_EQ(pages[0].blocks(0, profile).front(), "heading1 Gazette");
  const Outcome second = pages[1].blocks(1, profile);
  EXPECT_EQ(second.front(), "header Gazette");
  EXPECT_TRUE(second.at(1).starts_with("heading")) << second.at(1);
}

TEST(Headings, AreNotTheNotesOfADrawing) {
  Manuscript page;
  page.line(U"Power supply", 13).skip(30);
  for (int at = 0; at < 20; ++at) page.line(U"GROUND", 5).skip(10);
  page.skip(30).line(U"Drawn by Ann Smith", 8.5F);
  const Outcome found = page.blocks();
  EXPECT_EQ(found.front(), "heading1 Power");
  EXPECT_EQ(found.back(), "paragraph Drawn");
}

TEST(Headings, AreNotANumberedLineThatNamesASpeaker) {
  EXPECT_EQ(Manuscript().prose().line(U"15 WITNESS:").skip(4).prose().blocks().at(1),
            "paragraph 15");
}

// Whether any of the pages, which are all in the sample, has a header or a footer.
bool has_running_heads(const std::vector<Manuscript>& pages) {
  const layout::Profile profile = profile_of(pages);
  int index = 0;
  for (const Manuscript& page : pages) {
    for (const std::string& block : page.blocks(index++, profile)) {
      if (block.starts_with("header") || block.starts_with("footer")) return true;
    }
  }
  return false;
}

Manuscript with_foot(std::u32string_view foot) { return Manuscript().prose().at(730).line(foot); }

TEST(RunningHeads, HaveNoNumbersThatChangeButThatOfThePage) {
  EXPECT_TRUE(has_running_heads({with_foot(U"Report 2020, 1"), with_foot(U"Report 2020, 2")}));
  EXPECT_TRUE(has_running_heads({with_foot(U"Manual 1-9"), with_foot(U"Manual 2-1")}));
  EXPECT_FALSE(has_running_heads({with_head(U"Invoice 4711"), with_head(U"Invoice 4712")}));
  EXPECT_FALSE(has_running_heads(
      {with_foot(U"Due: 9.50 EUR"), with_foot(U"Due: 9.50 EUR"), with_foot(U"Due: 7.10 EUR")}));
}

TEST(RunningHeads, AreNotValuesOrLastRows) {
  EXPECT_FALSE(has_running_heads({with_foot(U"Units:      120")}));
  EXPECT_FALSE(
      has_running_heads({Manuscript().prose().at(650).line(U"Units:").skip().line(U"42")}));
  EXPECT_FALSE(has_running_heads({Manuscript().prose().at(690).line(U"Parts").line(U"1 | Bolt")}));
}

TEST(RunningHeads, AreNotAnAxisOrTheLastOfTheContents) {
  EXPECT_FALSE(has_running_heads({with_foot(U"0      50      100")}));
  Manuscript contents;
  contents.at(600);
  for (const char32_t* entry : {U"Aims      3", U"Means     8", U"Ends     12", U"Index    20"})
    contents.skip(20).line(entry);
  EXPECT_FALSE(has_running_heads({contents}));
}

TEST(RunningHeads, NeedARepeatOrAPageNumberAndAreNeverVeryLarge) {
  EXPECT_FALSE(has_running_heads({with_head(U"Ward closed"), with_head(U"Dose doubled")}));
  EXPECT_FALSE(has_running_heads(std::vector(4, with_head(U"Results", 24))));
}

TEST(PageNumbers, StayOnTheirSideOrCountWithThePages) {
  const layout::Profile profile = profile_of({with_foot(U"1"), with_foot(U"2")});
  EXPECT_EQ(Manuscript().prose().skip(40).line(U"8").blocks(7, profile).back(), "footer 8");
  EXPECT_EQ(Manuscript().prose().skip(40).line(U"9").blocks(7, profile).back(), "paragraph 9");
  Manuscript slide;
  slide.at(670).prose().skip(-12).indented(200, U"55").line(full_line);
  for (const std::string& block : slide.blocks(7, profile))
    EXPECT_FALSE(block.starts_with("footer")) << block;
}

TEST(Headings, MayHaveATabAfterANamedNumber) {
  EXPECT_EQ(
      Manuscript().prose().line(U"Item 1A.         Risks", 10, bold_font).skip().prose().blocks(),
      (Outcome{"paragraph Prose", "heading1 Item", "paragraph Prose"}));
}

TEST(Headings, MayEndThePageIfSetAsOthersAre) {
  Manuscript page;
  page.line(U"First", 11, bold_font).prose().line(U"Second", 11, bold_font);
  EXPECT_EQ(page.blocks(), (Outcome{"heading1 First", "paragraph Prose", "heading1 Second"}));
}

TEST(Headings, AreNotAddresses) {
  Manuscript page;
  page.line(U"Ann Smith", 13).line(U"27 High Street", 13).line(U"1025 Town", 13).skip().prose();
  EXPECT_EQ(page.blocks(), (Outcome{"paragraph Ann", "paragraph Prose"}));
}

TEST(Code, MayOutweighTheText) {
  Manuscript page;
  page.prose();
  for (int line = 0; line < 12; ++line) page.line(full_line, 10, code_font);
  EXPECT_EQ(page.blocks(), (Outcome{"paragraph Prose", "code words"}));
}

TEST(Code, FollowsAFullLineAndHasCommentsInAnyScript) {
  Manuscript page;
  page.prose().line(full_line).line(
      U"words that fill the whole of a line from one side to the end.");
  page.line(U"int one();", 10, code_font).line(U"two(); //", 10, code_font);
  page.sheet.write(130, page.y, U"文文文文文文");
  page.line(U"three();", 10, code_font);
  EXPECT_EQ(page.blocks(), (Outcome{"paragraph Prose", "paragraph words", "code int"}));
}

TEST(Paragraphs, MayBeOneFullLine) {
  Manuscript page;
  page.indented(15, U"First of the words that fill a line from a side to the end.");
  page.indented(15, U"Second with words that fill a line from a side to the next").line(full_line);
  EXPECT_EQ(page.blocks(), (Outcome{"paragraph First", "paragraph Second"}));
}

TEST(Paragraphs, EndAtATypedRule) {
  Manuscript page;
  page.line(full_line).line(std::u32string(60, U'=')).line(full_line);
  EXPECT_EQ(page.blocks().size(), 3U);
}

TEST(Headings, KeepTheirLevelsOnOtherPages) {
  const auto section = [](float size) {
    return Manuscript().at(200).line(U"Name", size).skip().prose();
  };
  const layout::Profile profile = profile_of({section(24), section(18), section(14)});
  EXPECT_EQ(section(14).blocks(7, profile)[0], "heading3 Name");
  EXPECT_EQ(section(18).blocks(8, profile)[0], "heading2 Name");
  EXPECT_EQ(section(12).blocks(9, profile)[0], "heading4 Name");
}

TEST(Headings, KeepTheirLevelsOnAPageOfAnotherScale) {
  Manuscript page;
  page.at(200).line(U"3 Methods", 14).skip().prose().line(U"3.1 Samples", 12).skip().prose();
  const layout::Profile profile = profile_of({page, page});
  EXPECT_EQ(Manuscript().line(U"1 Scope", 13).skip().prose().blocks(5, profile)[0], "heading1 1");
  EXPECT_EQ(Manuscript().line(U"1. Stir", 13).skip().prose().blocks(5, profile)[0], "heading2 1.");
}

TEST(Labels, AreToldFromProse) {
  EXPECT_EQ(layout::caption_label_of(U"Fig. 2.1: Bars"), 9U);
  EXPECT_GT(layout::caption_label_of(U"表1 結果"), 0U);
  EXPECT_EQ(layout::caption_label_of(U"Table 2 shows that"), 0U);
  EXPECT_EQ(layout::caption_label_of(U"Table of Contents"), 0U);
  EXPECT_EQ(layout::section_number_of(U"B.2 Proofs").depth, 2);
  EXPECT_EQ(layout::section_number_of(U"A Proof").depth, 0);
  EXPECT_EQ(layout::section_number_of(U"2019 was").depth, 0);
  EXPECT_EQ(layout::marker_of(U"3.5 metres").length, 0U);
  EXPECT_EQ(layout::marker_of(U"(iv) four").value, 4);
  EXPECT_TRUE(layout::is_page_number(U"Page 3 of 5"));
  EXPECT_FALSE(layout::is_page_number(U"3.50"));
}

}  // namespace
}  // namespace spool::test
