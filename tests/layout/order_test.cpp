#include <gtest/gtest.h>

#include <algorithm>
#include <iterator>
#include <numeric>
#include <random>

#include "layout/sheet.hpp"

namespace spool::test {
namespace {

using Lines = std::vector<std::u32string>;

// Six lines of prose, each 105 pt wide and each its own.
Lines story(char32_t name) {
  Lines lines;
  for (char32_t n = U'a'; n < U'g'; ++n)
    lines.push_back(U"and so " + std::u32string{name, n} + U" went on by");
  return lines;
}

std::string joined(const std::vector<Lines>& parts) {
  std::u32string all;
  for (const Lines& lines : parts) {
    for (const std::u32string& line : lines) all += (all.empty() ? U"" : U" ") + line;
  }
  return layout::to_utf8(all);
}

enum class Drawn { by_columns, by_rows, backwards, shuffled };

Sheet grid(const std::vector<Lines>& columns, float step, Drawn drawn) {
  std::vector<std::pair<std::size_t, std::size_t>> cells;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    for (std::size_t row = 0; row < columns[column].size(); ++row) cells.emplace_back(row, column);
  }
  if (drawn == Drawn::by_rows) std::ranges::sort(cells);
  if (drawn == Drawn::backwards) std::ranges::reverse(cells);
  if (drawn == Drawn::shuffled) std::ranges::shuffle(cells, std::mt19937(7));
  Sheet sheet;
  for (const auto& [row, column] : cells) {
    sheet.write(step * static_cast<float>(column), 100 + 12 * static_cast<float>(row),
                columns[column][row]);
  }
  return sheet;
}

class LayoutGrid : public testing::TestWithParam<Drawn> {};
INSTANTIATE_TEST_SUITE_P(, LayoutGrid,
                         testing::Values(Drawn::by_columns, Drawn::by_rows, Drawn::backwards,
                                         Drawn::shuffled));

TEST_P(LayoutGrid, ColumnsFollowTheirTitleAtAnyAngle) {
  const std::vector<Lines> columns{story(U'a'), story(U'b'), story(U'c')};
  for (const float degrees : {0.0F, 2.0F, 45.0F, 90.0F, 180.0F, 270.0F}) {
    Sheet sheet = grid(columns, 117, GetParam());
    sheet.write(0, 75, U"A title that spans all the columns", 18)
        .write(0, 200, U"Foot")
        .write(320, 200, U"7");
    EXPECT_EQ(sheet.turn(degrees).words(),
              "A title that spans all the columns " + joined(columns) + " Foot 7")
        << degrees;
  }
}

TEST(LayoutOrder, ColumnsMayDifferInLength) {
  std::vector<Lines> columns{story(U'a'), story(U'b'), story(U'c')};
  columns[2].resize(2);
  for (const Drawn drawn : {Drawn::by_columns, Drawn::by_rows, Drawn::backwards}) {
    EXPECT_EQ(grid(columns, 130, drawn).words(), joined(columns));
  }
}

TEST_P(LayoutGrid, RightToLeftColumnsStartOnTheRight) {
  const Lines right(5, U"אבג דהו זחט יכל מנס");
  const Lines left(5, U"עפצ קרש תאב גדה וזח");
  EXPECT_EQ(
      grid({Lines(5, reversed(left[0])), Lines(5, reversed(right[0]))}, 115, GetParam()).words(),
      joined({right, left}));
}

TEST_P(LayoutGrid, ATableIsReadByRows) {
  const Sheet sheet = grid({{U"Fruit", U"Red apple", U"Pear", U"Wild plum"},
                            {U"From", U"Kent", U"Anjou", U"Serbia"},
                            {U"Price", U"1.20", U"0.95", U"2.10"}},
                           90, GetParam());
  EXPECT_EQ(sheet.text(),
            "Fruit From Price\nRed apple Kent 1.20\nPear Anjou 0.95\nWild plum Serbia 2.10");
}

TEST(LayoutOrder, ColumnsOfShortParagraphsAreStillColumns) {
  Lines column;
  for (int n = 0; n < 5; ++n) {
    column.insert(column.end(),
                  {U"Heading", U"It all began as it had", U"to do and so went on", U"again."});
  }
  EXPECT_EQ(grid({column, column}, 130, Drawn::by_rows).words(), joined({column, column}));
}

TEST(LayoutOrder, NarrowCellsOfSeveralLinesStayWhole) {
  const std::vector<Lines> cells{{U"Mean", U"body", U"weight", U"(g)"},
                                 {U"Share", U"of", U"controls", U"(%)"}};
  EXPECT_EQ(grid(cells, 60, Drawn::by_columns).words(), joined(cells));
}

TEST(LayoutOrder, ATableOfLongPhrasesIsReadByRows) {
  const Lines names{U"North Sea Oil Company", U"Old Mill Flour Works", U"Blue Lake Boat Hire",
                    U"High Peak Wool Traders"};
  const Lines places{U"Port of Great Yarmouth", U"Vale of White Horse", U"Isle of North Uist",
                     U"Forest of Dean West"};
  Lines rows;
  for (std::size_t at = 0; at < names.size(); ++at) rows.push_back(names[at] + U" " + places[at]);
  EXPECT_EQ(grid({names, places}, 130, Drawn::by_rows).words(), joined({rows}));
}

TEST(LayoutOrder, CellsOfSeveralLinesStayWholeAlsoUnderAHeadThatIsDrawnLast) {
  Sheet sheet;
  for (const float y : {30.0F, 70.0F, 110.0F}) {
    sheet.write(0, y + 6, U"Key")
        .write_lines(50, y, {U"upper half", U"lower half"})
        .write(150, y + 6, U"9");
  }
  sheet.write(0, 10, U"A").write(50, 10, U"B").write(150, 10, U"C");
  EXPECT_EQ(sheet.words(), "A B C " + joined({Lines(3, U"Key upper half lower half 9")}));
}

TEST(LayoutOrder, AnIndexIsReadByColumns) {
  const std::vector<Lines> columns{{U"ant, 4", U"bee, 12", U"cow, 7", U"dog, 31"},
                                   {U"eel, 9", U"fox, 2", U"gnu, 18", U"hen, 5"}};
  EXPECT_EQ(grid(columns, 120, Drawn::by_columns).words(), joined(columns));
}

TEST(LayoutOrder, ColumnsStartAfreshUnderAFigureThatSpansThem) {
  Sheet sheet;
  sheet.write_lines(0, 0, story(U'a')).write_lines(0, 200, story(U'c'));
  sheet.write_lines(120, 0, story(U'b')).write_lines(120, 200, story(U'd'));
  const Lines caption{U"Figure 1: a caption across the page"};
  sheet.write_lines(20, 170, caption);
  EXPECT_EQ(sheet.words(), joined({story(U'a'), story(U'b'), caption, story(U'c'), story(U'd')}));
}

TEST(LayoutOrder, AColumnGoesOnUnderItsOwnFigure) {
  Sheet sheet;
  sheet.write_lines(120, 0, story(U'c'))
      .write_lines(120, 72, story(U'd'))
      .write_lines(120, 144, story(U'e'));
  sheet.write_lines(0, 0, story(U'a')).write_lines(0, 144, story(U'b'));
  EXPECT_EQ(sheet.words(),
            joined({story(U'a'), story(U'b'), story(U'c'), story(U'd'), story(U'e')}));
}

TEST(LayoutOrder, ALineThatRunsIntoTheGutterDoesNotTearTheColumns) {
  Lines left = story(U'a');
  left[3] += U" far";
  EXPECT_EQ(grid({left, story(U'b')}, 122, Drawn::by_columns).words(), joined({left, story(U'b')}));
}

TEST(LayoutOrder, LineNumbersStayOutOfTheirText) {
  Lines lines = story(U'a');
  lines[2] += U" re-";
  for (const bool on_the_left : {true, false}) {
    Sheet sheet;
    for (std::size_t at = 0; at < lines.size(); ++at) {
      const float y = 24 * static_cast<float>(at);
      sheet.write(on_the_left ? 0 : 180, y, std::u32string(1, static_cast<char32_t>(U'1' + at)))
          .write(30, y, lines[at]);
    }
    std::string prose = joined({lines});
    prose.erase(prose.find("- "), 2);
    EXPECT_EQ(sheet.words(), on_the_left ? "1 2 3 4 5 6 " + prose : prose + " 1 2 3 4 5 6");
  }
  EXPECT_EQ(Sheet().write_lines(0, 0, {U"8    we rec-", U"9    ommend"}).text(),
            "8 we rec-\n9 ommend");
}

TEST(LayoutOrder, NumberedItemsKeepTheirNumbers) {
  const Lines items = story(U'a');
  Lines numbers;
  Lines rows;
  for (const std::u32string& item : items) {
    numbers.emplace_back(1, static_cast<char32_t>(U'1' + numbers.size()));
    rows.push_back(numbers.back() + U" " + item);
  }
  EXPECT_EQ(grid({numbers, items}, 30, Drawn::by_rows).words(), joined({rows}));
}

TEST(LayoutOrder, ManyNumbersCountLinesOnlyIfThoseRunOn) {
  const auto check = [](const std::u32string& line, bool runs_on) {
    Lines numbers;
    Lines items;
    Lines rows;
    for (char32_t n = 0; n < 24; ++n) {
      numbers.push_back({U'1' + n / 10, U'0' + n % 10});
      items.push_back(line + std::u32string(n % 4, U'o'));
      rows.push_back(numbers.back() + U" " + items.back());
    }
    EXPECT_EQ(grid({numbers, items}, 30, Drawn::by_rows).words(),
              runs_on ? joined({numbers, items}) : joined({rows}));
  };
  check(U"keep the door closed to", false);
  check(U"came late. Then we went to", true);
}

TEST(LayoutOrder, AWatermarkStaysOutOfTheTextOverIt) {
  for (const float degrees : {0.0F, 90.0F}) {
    EXPECT_EQ(
        Sheet().write(5, 40, U"COPY", 44).write_lines(0, 0, story(U'a')).turn(degrees).words(),
        "COPY " + joined({story(U'a')}));
    EXPECT_EQ(
        Sheet().write_lines(0, 0, story(U'a')).write(5, 40, U"COPY", 44).turn(degrees).words(),
        joined({story(U'a')}) + " COPY");
  }
}

TEST(LayoutOrder, AValueFollowsItsLabel) {
  Sheet sheet;
  sheet.write_lines(0, 0, {U"Name", U"Town"});
  std::uint32_t annotation = 0;
  for (const auto& [y, value] : {std::pair(12.0F, U"Oslo"), std::pair(0.0F, U"Kari")}) {
    const auto before = std::ssize(sheet.glyphs);
    sheet.write(80, y, value);
    ++annotation;
    std::for_each(sheet.glyphs.begin() + before, sheet.glyphs.end(),
                  [&](layout::Glyph& glyph) { glyph.annotation = annotation; });
  }
  EXPECT_EQ(sheet.text(), "Name Kari\nTown Oslo");
}

TEST(LayoutOrder, ContentOrderIsTheFilesOwn) {
  Sheet sheet;
  sheet.write(0, 100, U"last").write(200, 0, U"right").write(0, 0, U"left");
  EXPECT_EQ(sheet.words(layout::Order::content), "last right left");
  EXPECT_EQ(sheet.words(), "left right last");
}

// Each glyph is a different ideograph, so any loss or repeat shows.
TEST(LayoutOrder, KeepsEveryGlyphOfAnyPageOnce) {
  std::mt19937 random(12);
  const auto below = [&](unsigned limit) { return static_cast<float>(random() % limit); };
  for (int page = 0; page < 60; ++page) {
    Sheet sheet;
    std::u32string all;
    for (int phrase = 0; phrase < 5 * page; ++phrase) {
      std::u32string text(1 + random() % 4, U' ');
      for (char32_t& c : text) all += c = static_cast<char32_t>(0x4E00 + all.size());
      sheet.write(25 * below(20), (page % 2 == 0 ? 12.F : 5.F) * below(60), text, 4 + below(12));
      if (random() % 100 == 0) sheet.turn(below(360));
    }
    for (const layout::Order order : {layout::Order::reading, layout::Order::content}) {
      std::vector<std::string> found;
      for (const pdf::Word& word : lay_out(sheet.glyphs, {order}).words) {
        for (std::size_t at = 0; at < word.text.size(); at += 3)
          found.push_back(word.text.substr(at, 3));
      }
      std::ranges::sort(found);
      EXPECT_EQ(std::accumulate(found.begin(), found.end(), std::string()), layout::to_utf8(all))
          << page;
    }
  }
}

}  // namespace
}  // namespace spool::test
