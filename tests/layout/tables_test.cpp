#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

#include "layout/sheet.hpp"

namespace spool::test {
namespace {

using Records = std::vector<std::vector<std::u32string>>;
using Places = std::vector<float>;

class RuledSheet : public Sheet {
 public:
  RuledSheet& records(const Places& xs, float y, float pitch, const Records& rows) {
    for (const auto& row : rows) {
      for (std::size_t at = 0; at < row.size(); ++at) write(xs[at], y, row[at]);
      y += pitch;
    }
    return *this;
  }

  RuledSheet& levels(float from, float to, const Places& ys) {
    for (const float y : ys) artwork.rules.push_back({from, y - 0.25F, to, y + 0.25F});
    return *this;
  }

  RuledSheet& uprights(float from, float to, const Places& xs) {
    for (const float x : xs) artwork.rules.push_back({x - 0.25F, from, x + 0.25F, to});
    return *this;
  }

  RuledSheet& lattice(const Places& xs, const Places& ys) {
    return levels(xs.front(), xs.back(), ys).uprights(ys.front(), ys.back(), xs);
  }

  /// Of all that is written so far.
  RuledSheet& bold() {
    static const layout::Font font{.bold = true};
    for (layout::Glyph& glyph : glyphs) glyph.font = &font;
    return *this;
  }

  RuledSheet& stripes(float right, const Places& tops) {
    for (const float y : tops) artwork.fills.push_back({{0, y, right, y + 14}, 0xCCEEFF});
    return *this;
  }

  void turn_a_quarter() {
    turn(90);
    for (layout::Box& box : artwork.rules) box = {-box.bottom, box.left, -box.top, box.right};
  }

  layout::Text laid_out() const { return lay_out(glyphs, {.blocks = true}, {artwork}); }

  /// Such as "[a|b<2x1>/c|d|e]", where b spans two columns and one row.
  std::string tables() const {
    std::string out;
    for (const pdf::Block& block : laid_out().blocks) {
      int row = -1;
      for (const pdf::Cell& cell : block.cells) {
        out += row < 0 ? '[' : cell.row > row ? '/' : '|';
        row = cell.row;
        out += cell.text;
        if (cell.row_span * cell.column_span == 1) continue;
        out += '<' + std::to_string(cell.column_span) + 'x' + std::to_string(cell.row_span) + '>';
      }
      if (row >= 0) out += ']';
    }
    std::ranges::replace(out, '\n', ' ');
    return out;
  }

  std::string read() const {
    std::string out;
    for (const pdf::Word& word : laid_out().words) out += (out.empty() ? "" : " ") + word.text;
    return out;
  }

  layout::Artwork artwork{.page = {-5000, -5000, 5000, 5000}};
};

const Records harvest{{U"Fruit", U"Tons", U"Price"},
                      {U"Red apple", U"98 452", U"1.20"},
                      {U"Pear", U"", U"0.95"},
                      {U"Plum", U"7", U"2.10"}};
constexpr const char* harvest_table =
    "[Fruit|Tons|Price/Red apple|98 452|1.20/Pear||0.95/Plum|7|2.10]";

RuledSheet harvest_sheet() { return RuledSheet().records({5, 85, 165}, 14, 20, harvest); }

TEST(Tables, AreFoundWithAnyRulesOrNoneAtAnyRightAngle) {
  const Places xs{0, 80, 160, 240};
  for (RuledSheet sheet : {harvest_sheet(), harvest_sheet().lattice(xs, {0, 20, 40, 60, 80}),
                           harvest_sheet().lattice(xs, {0, 20, 80}),
                           harvest_sheet().lattice({0, 80, 240}, {0, 20, 40, 60, 80}),
                           harvest_sheet().levels(0, 240, {0, 20, 80}),
                           harvest_sheet().levels(0, 240, {20, 40, 60})}) {
    for (int turns = 0; turns < 4; ++turns, sheet.turn_a_quarter()) {
      EXPECT_EQ(sheet.tables(), harvest_table) << sheet.artwork.rules.size() << " rules, " << turns;
    }
  }
}

TEST(Tables, OnlyTheFirstRowIsTheHead) {
  const std::vector<pdf::Cell> cells = harvest_sheet().laid_out().blocks.at(0).cells;
  ASSERT_EQ(cells.size(), 12U);
  for (const pdf::Cell& cell : cells) EXPECT_EQ(cell.head, cell.row == 0);
}

TEST(Tables, ShadingAndDotsServeAsRules) {
  const Records words{
      {U"Term", U"Sense"}, {U"Ebb", U"Falling"}, {U"Neap", U"Weak"}, {U"Bore", U"Wave"}};
  const auto plain = [&] { return RuledSheet().records({5, 85}, 14, 20, words); };
  RuledSheet striped = plain();
  striped.artwork.fills = {{{0, 0, 160, 20}, 0xCCCCCC}, {{0, 40, 160, 60}, 0xCCCCCC}};
  RuledSheet dotted = plain();
  for (int x = 0; x < 160; x += 2) {
    dotted.levels(static_cast<float>(x), static_cast<float>(x) + 0.5F, {0, 20, 40, 60, 80});
  }
  EXPECT_EQ(plain().tables(), "");
  for (const RuledSheet& sheet : {striped, dotted}) {
    EXPECT_EQ(sheet.tables(), "[Term|Sense/Ebb|Falling/Neap|Weak/Bore|Wave]");
  }
}

TEST(Tables, CellsSpanWhereRulesAreMissing) {
  RuledSheet sheet;
  sheet.lattice({0, 60, 180}, {0, 40, 80}).levels(60, 180, {20, 60}).uprights(20, 80, {120});
  sheet.write(5, 24, U"Port").write(65, 14, U"Ships").write(5, 64, U"Oslo");
  sheet.records({65, 125}, 34, 20, {{U"In", U"Out"}, {U"1", U"2"}, {U"3", U"4"}});
  EXPECT_EQ(sheet.tables(), "[Port<1x2>|Ships<2x1>/In|Out/Oslo<1x2>|1|2/3|4]");
}

TEST(Tables, AHeadSpansTheColumnsThatItsRuleDoes) {
  RuledSheet sheet;
  sheet.levels(0, 300, {0, 40, 80}).levels(70, 165, {18}).levels(190, 290, {18});
  sheet.write(105, 12, U"Men").write(225, 12, U"Women");
  sheet.records({0, 75, 135, 195, 255}, 34, 18,
                {{U"Town", U"Young", U"Old", U"Young", U"Old"},
                 {U"Bath", U"11", U"12", U"13", U"14"},
                 {U"York", U"21", U"22", U"23", U"24"}});
  EXPECT_EQ(
      sheet.tables(),
      "[Town<1x2>|Men<2x1>|Women<2x1>/Young|Old|Young|Old/Bath|11|12|13|14/York|21|22|23|24]");
}

TEST(Tables, ALabelMidwayBetweenTwoRulesSpansItsRows) {
  RuledSheet sheet;
  sheet.levels(0, 200, {0, 20, 54, 88}).write(5, 40, U"Small").write(5, 74, U"Large");
  sheet.records({5, 85, 165}, 14, 0, {{U"Size", U"Method", U"Score"}});
  sheet.records({85, 165}, 33, 14, {{U"Ours", U"0.91"}, {U"Theirs", U"0.82"}});
  sheet.records({85, 165}, 67, 14, {{U"Ours", U"0.95"}, {U"Theirs", U"0.88"}});
  EXPECT_EQ(
      sheet.tables(),
      "[Size|Method|Score/Small<1x2>|Ours|0.91/Theirs|0.82/Large<1x2>|Ours|0.95/Theirs|0.88]");
}

TEST(Tables, WrappedLabelsStayOneCellAndHeadingsGetARow) {
  RuledSheet sheet;
  sheet.records({0, 170, 190, 240}, 0, 12,
                {{U"", U"", U"2024", U"2023"},
                 {U"Assets:"},
                 {U"Cash at the bank and", U"$", U"1,200", U"900"},
                 {U"in hand"},
                 {U"Debts that are due in"},
                 {U"one year", U"", U"(350)", U"410"},
                 {U"Total", U"$", U"850", U"1,310"}});
  EXPECT_EQ(sheet.tables(),
            "[|2024|2023/Assets:||/Cash at the bank and in hand|$ 1,200|900/"
            "Debts that are due in one year|(350)|410/Total|$ 850|1,310]");
}

TEST(Tables, ACentredCellDoesNotMergeTheLinesBesideIt) {
  RuledSheet sheet;
  sheet.lattice({0, 60, 180}, {0, 30, 60});
  sheet.write_lines(65, 12, {U"upper half", U"lower half"}).write(5, 18, U"One");
  sheet.write_lines(65, 42, {U"top line", U"last line"}).write(5, 48, U"Two");
  EXPECT_EQ(sheet.tables(), "[One|upper half lower half/Two|top line last line]");
}

TEST(Tables, RulesPartCellsOfOneLetter) {
  RuledSheet sheet;
  sheet.lattice({0, 11, 22, 33}, {0, 14, 28})
      .write(3, 10, U"ABC", 10, 6)
      .write(3, 24, U"DEF", 10, 6);
  EXPECT_EQ(sheet.tables(), "[A|B|C/D|E|F]");
}

TEST(Tables, ARightToLeftTableStartsOnTheRight) {
  RuledSheet sheet;
  sheet.records({5, 85}, 14, 20,
                {{reversed(U"מחיר"), reversed(U"פרי")}, {U"12", reversed(U"תפוח")}});
  EXPECT_EQ(sheet.lattice({0, 80, 160}, {0, 20, 40}).tables(), "[פרי|מחיר/תפוח|12]");
}

TEST(Tables, AreFoundInTheJitterOfAScan) {
  std::mt19937 random(3);
  const auto jitter = [&] { return static_cast<float>(random() % 21) / 10 - 1; };
  for (int scan = 0; scan < 20; ++scan) {
    RuledSheet sheet;
    for (std::size_t cell = 0; cell < 12; ++cell) {
      const std::size_t row = cell / 3;
      sheet.write(80 * static_cast<float>(cell % 3) + jitter(),
                  16 * static_cast<float>(row) + jitter(), harvest[row][cell % 3], 10 + jitter());
    }
    sheet.turn(jitter());
    EXPECT_EQ(sheet.tables(), harvest_table) << scan;
  }
}

TEST(Tables, CaptionAndNotesInTheFrameStayOutside) {
  RuledSheet sheet = harvest_sheet();
  sheet.lattice({0, 240}, {-20, 100}).lattice({0, 80, 160, 240}, {0, 20, 40, 60, 80});
  sheet.write(5, -6, U"Table 3: Fruit").write(5, 94, U"Source: our own count in May");
  EXPECT_EQ(sheet.tables(), harvest_table);
  EXPECT_TRUE(sheet.read().starts_with("Table 3: Fruit Fruit Tons"));
  EXPECT_TRUE(sheet.read().ends_with("2.10 Source: our own count in May"));
}

TEST(Tables, KeepTheirPlaceInOneOfTwoColumns) {
  const std::u32string left = U"and so the first column of it ran on and on";
  for (const bool ruled : {false, true}) {
    RuledSheet sheet;
    sheet.write_lines(5, -60, std::vector(4, left));
    sheet.records({5, 85, 165}, 14, 20, harvest);
    sheet.write_lines(5, 110, {left, left, U"to its end."});
    sheet.write_lines(260, -60,
                      std::vector<std::u32string>(17, U"while the second one went its own way"));
    if (ruled) sheet.levels(0, 240, {0, 20, 80});
    EXPECT_EQ(sheet.tables(), harvest_table);
    EXPECT_NE(sheet.read().find("on Fruit Tons"), std::string::npos);
    EXPECT_NE(sheet.read().find("2.10 and so"), std::string::npos);
    EXPECT_NE(sheet.read().find("to its end. while"), std::string::npos);
  }
}

TEST(Tables, ContentsListsProseAndFormulaeAreNone) {
  const std::u32string prose = U"and so it all went on as before";
  for (const Records& rows :
       {Records{{U"Preface", U"1"}, {U"The voyage", U"9"}, {U"Landfall", U"40"}, {U"Index", U"77"}},
        Records{
            {U"1.", U"Mix the flour"}, {U"2.", U"Add eggs"}, {U"3.", U"Stir"}, {U"4.", U"Bake"}},
        Records{{U"area = x + y", U"(1)"}, {U"mass = 2 y", U"(2)"}, {U"time = 3 z", U"(3)"}},
        Records(8, {prose, prose})}) {
    RuledSheet sheet;
    EXPECT_EQ(sheet.records({5, 180}, 14, 12, rows).tables(), "");
    EXPECT_EQ(sheet.levels(0, 350, {0, 18 + 12 * static_cast<float>(rows.size())}).tables(), "");
  }
}

TEST(Tables, MayHaveARisingLastColumnOrLimits) {
  const Records plans{{U"Plan", U"Region", U"Seats"},
                      {U"Solo", U"North", U"5"},
                      {U"Team", U"South", U"20"},
                      {U"Firm", U"West", U"50"}};
  EXPECT_EQ(RuledSheet().records({5, 85, 165}, 14, 14, plans).tables(),
            "[Plan|Region|Seats/Solo|North|5/Team|South|20/Firm|West|50]");
  const Records limits{{U"Test", U"Found", U"Limit"},
                       {U"Lead", U"1.2", U"≤ 5.0"},
                       {U"Zinc", U"0.4", U"≤ 2.0"},
                       {U"Iron", U"9.1", U"≥ 3.5"}};
  EXPECT_EQ(RuledSheet().records({5, 85, 165}, 14, 14, limits).tables(),
            "[Test|Found|Limit/Lead|1.2|≤ 5.0/Zinc|0.4|≤ 2.0/Iron|9.1|≥ 3.5]");
}

const Records costs{
    {U"Rent", U"310", U"325"}, {U"Wages", U"950", U"870"}, {U"Fuel", U"120", U"115"}};

TEST(Tables, StripedAccountsKeepTheHeadAboveTheirFirstHeading) {
  RuledSheet sheet;
  sheet.write(225, 0, U"Year-to-September", 8)
      .write(222, 12, U"2024", 8)
      .write(282, 12, U"2025", 8);
  sheet.bold().write(2, 26, U"Costs:");
  sheet.records({8, 220, 280}, 40, 14, costs).stripes(320, {30, 58});
  EXPECT_EQ(
      sheet.tables(),
      "[<1x2>|Year-to-September<2x1>/2024|2025/Costs:||/Rent|310|325/Wages|950|870/Fuel|120|115]");
}

TEST(Tables, ANoteAndANewHeadPartTwoStripedTables) {
  const Places xs{2, 220, 280};
  RuledSheet sheet;
  for (const float y : {0.F, 90.F}) sheet.records(xs, y, 14, {{U"Cost", U"Plan", U"Fact"}});
  sheet.bold().write(2, 64, U"(1) Rent is for all of the land we use.");
  for (const float y : {0.F, 90.F})
    sheet.records(xs, y + 14, 14, costs).stripes(320, {y + 4, y + 32});
  const std::string one = "[Cost|Plan|Fact/Rent|310|325/Wages|950|870/Fuel|120|115]";
  EXPECT_EQ(sheet.tables(), one + one);
}

TEST(Tables, GoOnAfterABlankRowBetweenStripes) {
  RuledSheet sheet;
  sheet.records({2, 220, 280}, 10, 14, costs)
      .records({2, 220, 280}, 66, 14, {{U"Tax", U"12", U"14"}});
  EXPECT_EQ(sheet.stripes(320, {0, 28, 56}).tables(),
            "[Rent|310|325/Wages|950|870/Fuel|120|115/Tax|12|14]");
}

TEST(Tables, ALongSecondLineStaysInItsColumn) {
  RuledSheet sheet;
  sheet.records({5, 60, 170, 220}, 14, 20,
                {{U"No", U"Item", U"Count", U"Sum"}, {U"A1", U"Paper", U"20", U"9.90"}});
  sheet.write(60, 45, U"Code:4012345001235");
  sheet.records({5, 60, 170, 220}, 65, 20, {{U"B2", U"Ink", U"50", U"5.50"}})
      .levels(0, 260, {0, 20, 72});
  EXPECT_EQ(sheet.tables(),
            "[No|Item|Count|Sum/A1|Paper Code:4012345001235|20|9.90/B2|Ink|50|5.50]");
}

TEST(Tables, DoNotCutAnAddressBesideThem) {
  const Records rows{{U"Acme", U"Order", U"Date"},
                     {U"Quay 1", U"17", U"May"},
                     {U"Leith", U"18", U"June"},
                     {U"Scotland", U"19", U"July"}};
  RuledSheet sheet;
  sheet.records({0, 205, 285}, 14, 20, rows).lattice({200, 280, 360}, {0, 20, 40, 60, 80});
  EXPECT_EQ(sheet.read(), "Acme Quay 1 Leith Scotland Order Date 17 May 18 June 19 July");
}

TEST(Rules, OneAcrossThePageAboveAHeadingEndsTheColumns) {
  const auto column = [](char32_t name) {
    return std::vector(4, name + std::u32string(U" and so it all went on"));
  };
  RuledSheet sheet;
  sheet.write_lines(0, 0, column(U'a')).write(0, 70, U"Next", 16).write_lines(0, 90, column(U'c'));
  sheet.write_lines(200, 0, column(U'b')).write_lines(200, 90, column(U'd'));
  sheet.levels(0, 320, {50});
  for (int turns = 0; turns < 4; ++turns, sheet.turn_a_quarter())
    EXPECT_LT(sheet.read().rfind("b and"), sheet.read().find("Next")) << turns;
}

TEST(Rules, AMapMayHaveAHundredThousand) {
  RuledSheet map;
  // Streets that cross, in a town of 250 by 200 blocks.
  for (int row = 0; row < 200; ++row) {
    for (int column = 0; column < 250; ++column) {
      const auto x = static_cast<float>(18 * column + row % 7);
      const auto y = static_cast<float>(18 * row + column % 5);
      map.levels(x, x + 13, {y}).uprights(y - 4, y + 9, {x + 5});
      if (row % 20 == 0 && column % 25 == 0) map.write(x, y + 8, U"Inn");
    }
  }
  EXPECT_EQ(map.laid_out().words.size(), 100U);
}

TEST(Tables, FramesAndChartsAreNone) {
  const std::vector<std::u32string> column(30, U"and so it all went on as before");
  RuledSheet page;
  page.lattice({0, 180, 360}, {0, 20, 400}).write(5, 14, U"News").write(185, 14, U"Sport");
  page.write_lines(5, 34, column).write_lines(185, 34, column);
  EXPECT_EQ(page.tables(), "");

  RuledSheet chart;
  chart.lattice({0, 60, 120, 180}, {0, 30, 60, 90});
  chart.records({5, 65, 125}, 20, 30,
                {{U"", U"9.1", U"8.4"}, {U"5.2", U"", U"4.4"}, {U"1.0", U"2.2"}});
  chart.artwork.shapes.push_back({10, 12, 170, 80});
  EXPECT_EQ(chart.tables(), "");
}

TEST(Tables, MayHaveTenThousandCells) {
  for (const bool ruled : {false, true}) {
    Places xs;
    Places ys;
    for (int at = 0; at <= 100; ++at) {
      xs.push_back(40 * static_cast<float>(at));
      ys.push_back(14 * static_cast<float>(at) - 10);
    }
    Records rows(100, std::vector<std::u32string>(100, U"1.5"));
    rows[0].assign(100, U"Head");
    RuledSheet sheet;
    sheet.records(xs, 0, 14, rows);
    for (float& x : xs) x -= 5;
    if (ruled) sheet.lattice(xs, ys);
    EXPECT_EQ(sheet.laid_out().blocks.at(0).cells.size(), 10'000U);
  }
}

// Each glyph is a different ideograph, or a digit, so any loss or repeat shows.
TEST(Tables, KeepEveryGlyphOnceAndCoverTheirGrid) {
  std::mt19937 random(22);
  const auto below = [&](unsigned limit) { return static_cast<float>(random() % limit); };
  std::size_t tables = 0;
  for (int page = 0; page < 150; ++page) {
    RuledSheet sheet;
    std::string all;
    char32_t next = 0x4E00;
    for (int phrase = 0; phrase < page; ++phrase) {
      std::u32string text(1 + random() % 5, U'7');
      if (random() % 2 == 0) std::ranges::generate(text, [&] { return next++; });
      const auto [row, column] = std::div(phrase, 6);
      if (random() % 5 == 0) continue;
      sheet.write(50 * static_cast<float>(column) + 3 + below(page % 3 == 0 ? 30 : 1),
                  16 * static_cast<float>(row) + 12 + below(page % 4 == 0 ? 9 : 1), text,
                  7 + below(3));
      all += layout::to_utf8(text);
    }
    for (int rule = 0; rule < page % 7 * 6; ++rule) {
      sheet.levels(50 * below(2), 300 - 50 * below(2), {16 * below(20)});
      if (page % 2 == 0) sheet.uprights(16 * below(4), 320 - 16 * below(12), {50 * below(7)});
    }
    if (page % 5 == 0) sheet.turn_a_quarter();
    const layout::Text text = sheet.laid_out();
    std::string found;
    for (const pdf::Word& word : text.words) found += word.text;
    std::ranges::sort(found);
    std::ranges::sort(all);
    EXPECT_EQ(found, all) << page;
    for (const pdf::Block& block : text.blocks) {
      std::vector<std::pair<int, int>> slots;
      for (const pdf::Cell& cell : block.cells) {
        for (int at = 0; at < cell.row_span * cell.column_span; ++at) {
          slots.emplace_back(cell.row + at / cell.column_span, cell.column + at % cell.column_span);
        }
      }
      if (slots.empty()) continue;
      ++tables;
      std::ranges::sort(slots);
      const int columns = slots.back().second + 1;
      for (std::size_t at = 0; at < slots.size(); ++at) {
        const auto [row, column] = std::div(static_cast<int>(at), columns);
        ASSERT_EQ(slots[at], std::pair(row, column)) << page;
      }
    }
  }
  EXPECT_GT(tables, 30U);
}

}  // namespace
}  // namespace spool::test
