#include <gtest/gtest.h>

#include <cstddef>
#include <string>

#include "worker/text/open_page.hpp"

namespace spool::test {
namespace {

// Of four words, which only the drawing can make a table.
std::size_t cells_under(const std::string& drawing) {
  const std::string words =
      " 0 g BT /F 10 Tf 105 626 Td (Term) Tj 100 0 Td (Sense) Tj -100 -20 Td (Ebb) Tj "
      "100 0 Td (Falling) Tj ET";
  std::size_t cells = 0;
  const PageText text =
      read_page({.content = "q " + drawing + " Q" + words}, {.wanted = {.blocks = true}});
  for (const pdf::Block& block : text.blocks) cells += block.cells.size();
  return cells;
}

TEST(Artwork, RulesAreSeenHoweverTheyAreDrawn) {
  const std::string boxes =
      " 100 600 100 20 re 200 600 100 20 re 100 620 100 20 re 200 620 100 20 re ";
  EXPECT_EQ(cells_under(boxes + "S"), 4U);
  EXPECT_EQ(cells_under("[2 2] 0 d" + boxes + "S"), 4U);
  EXPECT_EQ(cells_under("100 600 200 1 re 100 620 200 1 re 100 640 200 1 re "
                        "100 600 1 40 re 200 600 1 40 re 300 600 1 40 re f"),
            4U);
  EXPECT_EQ(cells_under("99 599 202 42 re 100 600 99 19 re 200 600 100 19 re "
                        "100 620 99 20 re 200 620 100 20 re f*"),
            4U);
  EXPECT_EQ(cells_under("0.8 g 100 600 200 40 re f 1 G" + boxes + "S"), 4U);

  EXPECT_EQ(cells_under(""), 0U);
  EXPECT_EQ(cells_under("1 G" + boxes + "S"), 0U);
  EXPECT_EQ(cells_under("0 0 50 50 re W n" + boxes + "S"), 0U);
}

TEST(Artwork, ASliverOfAShadedRowIsNoRule) {
  const std::string rows =
      "0.8 g 100 600 99 20 re f 199 600 2 20 re f 201 600 99 20 re f "
      "0.6 g 100 620 99 20 re f 199 620 2 20 re f 201 620 99 20 re f";
  EXPECT_EQ(cells_under(rows), cells_under("0.8 g 100 600 200 20 re f 0.6 g 100 620 200 20 re f"));
}

}  // namespace
}  // namespace spool::test
