#include "protocol/geometry.hpp"

#include <gtest/gtest.h>

#include <random>
#include <utility>

namespace spool::protocol {
namespace {

constexpr PageSize letter{612, 792};

std::pair<int, int> sides(PageSize page, const Geometry& geometry) {
  const Rect output = lay_out(page, geometry).output;
  return {output.width, output.height};
}

TEST(Layout, RoundsUpButNotForRoundingError) {
  EXPECT_EQ(sides(letter, {.dpi = 150}), std::pair(1275, 1650));
  EXPECT_EQ(sides(letter, {.dpi = 300}), std::pair(2550, 3300));
  EXPECT_EQ(sides({595.276F, 841.89F}, {.dpi = 150}), std::pair(1241, 1754));
  EXPECT_EQ(sides(letter, {.dpi = 1e-9}), std::pair(1, 1));
}

TEST(Layout, FitsTheTurnedPageInABox) {
  EXPECT_EQ(sides(letter, {.width = 306}), std::pair(306, 396));
  EXPECT_EQ(sides(letter, {.width = 396, .height = 396}), std::pair(306, 396));
  EXPECT_EQ(sides(letter, {.width = 396, .quarter_turns = 1}), std::pair(396, 306));
  EXPECT_DOUBLE_EQ(lay_out(letter, {.height = 396}).dpi, 36);
}

TEST(Layout, MaxSideOnlyShrinks) {
  EXPECT_EQ(sides(letter, {.dpi = 72, .max_side = 5000}), std::pair(612, 792));
  EXPECT_EQ(sides(letter, {.dpi = 1e30, .max_side = 396}), std::pair(306, 396));
}

TEST(Layout, AnyPageTouchesItsBoxAndStaysInside) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> points(1, 20000);
  std::uniform_int_distribution<int> pixels(1, 50000);
  for (int round = 0; round < 10000; ++round) {
    const PageSize page{points(random), points(random)};
    const Geometry box{.width = pixels(random), .height = pixels(random)};
    const auto [width, height] = sides(page, box);
    ASSERT_TRUE(width <= box.width && height <= box.height) << round;
    ASSERT_TRUE(width == box.width || height == box.height) << round;
  }
}

TEST(Layout, CutsARegionToThePage) {
  EXPECT_EQ(sides(letter, {.dpi = 72, .region = Rect{600, 700, INT32_MAX, 50}}), std::pair(12, 50));
  EXPECT_EQ(lay_out(letter, {.dpi = 72, .region = Rect{612, 0, 1, 1}}).verdict,
            Layout::Verdict::region_outside);
}

TEST(Layout, LimitsThePixelsOfTheOutput) {
  const auto verdict = [](const Geometry& geometry) { return lay_out(letter, geometry).verdict; };
  EXPECT_EQ(verdict({.dpi = 72, .max_pixels = 484'704}), Layout::Verdict::ok);
  EXPECT_EQ(verdict({.dpi = 72, .max_pixels = 484'703}), Layout::Verdict::too_large);
  EXPECT_EQ(verdict({.dpi = 1e5, .region = Rect{0, 0, 9, 9}}), Layout::Verdict::ok);
  EXPECT_EQ(verdict({.dpi = 1e300, .region = Rect{0, 0, 9, 9}}), Layout::Verdict::too_large);
}

}  // namespace
}  // namespace spool::protocol
