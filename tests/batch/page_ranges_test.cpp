#include "pdf/batch/inputs/page_ranges.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include <random>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "support/processes.hpp"

namespace spool::pdf::batch {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

std::vector<int> numbers_chosen(const std::string& text, int page_count) {
  std::vector<int> pages = PageRanges(text).select(page_count);
  for (int& page : pages) ++page;
  return pages;
}

TEST(PageRanges, ChoosesPagesAsPeopleWriteThem) {
  EXPECT_THAT(numbers_chosen("", 3), ElementsAre(1, 2, 3));
  EXPECT_THAT(numbers_chosen("1-3,7,10-", 11), ElementsAre(1, 2, 3, 7, 10, 11));
  EXPECT_THAT(numbers_chosen("-2, 4 - last", 5), ElementsAre(1, 2, 4, 5));
  EXPECT_THAT(numbers_chosen("LAST", 9), ElementsAre(9));
  EXPECT_THAT(numbers_chosen("odd", 5), ElementsAre(1, 3, 5));
  EXPECT_THAT(numbers_chosen("even,1", 5), ElementsAre(1, 2, 4));
}

TEST(PageRanges, GivesEachPageOnceAndInOrder) {
  EXPECT_THAT(numbers_chosen("3,1,1-2,3,last", 3), ElementsAre(1, 2, 3));
}

TEST(PageRanges, IsClampedToTheDocument) {
  EXPECT_THAT(numbers_chosen("2-100", 3), ElementsAre(2, 3));
  EXPECT_THAT(numbers_chosen("4,10-,even", 1), IsEmpty());
  EXPECT_THAT(numbers_chosen("last", 0), IsEmpty());
}

TEST(PageRanges, AnAbsurdRangeCostsNoMemory) {
  const std::int64_t before = test::memory_figure(::getpid(), "VmHWM");
  EXPECT_THAT(numbers_chosen("2-2000000000,3-" + std::string(500, '9'), 3), ElementsAre(2, 3));
  EXPECT_THAT(numbers_chosen("4294967297", 3), IsEmpty());
  EXPECT_LT(test::memory_figure(::getpid(), "VmHWM") - before, 32 << 20);
}

TEST(PageRanges, SaysWhatIsWrong) {
  const auto refuses = [](const char* text, const char* cause) {
    EXPECT_THAT([&] { PageRanges{text}; }, ThrowsMessage<std::invalid_argument>(HasSubstr(cause)));
  };
  refuses("0", "count from 1");
  refuses("0-3", "count from 1");
  refuses("5-3", "'5-3' runs backwards");
  refuses("1,x", "'x' is not a page");
  for (const char* text : {"-", ",", "1,", "1--2", "1-2-3", "1.5", "+1", "1 2", "last-1"}) {
    refuses(text, "is not a page");
  }
}

TEST(PageRanges, AgreesWithASetOfPages) {
  std::mt19937 random(7);
  const auto pick = [&](int least, int most) {
    return std::uniform_int_distribution(least, most)(random);
  };
  for (int round = 0; round < 2000; ++round) {
    const int page_count = pick(1, 30);
    std::set<int> model;
    std::string text;
    const auto add = [&](const std::string& item, int first, int last, int step) {
      text += (text.empty() ? "" : ",") + item;
      for (int page = first; page <= std::min(last, page_count); page += step) model.insert(page);
    };
    for (int items = pick(1, 5); items > 0; --items) {
      const int first = pick(1, 40);
      const int last = pick(first, 45);
      switch (pick(0, 6)) {
        case 0: add("odd", 1, page_count, 2); break;
        case 1: add("even", 2, page_count, 2); break;
        case 2: add("last", page_count, page_count, 1); break;
        case 3: add(std::to_string(first) + '-', first, page_count, 1); break;
        case 4: add(std::to_string(first), first, first, 1); break;
        default: add(std::to_string(first) + '-' + std::to_string(last), first, last, 1);
      }
    }
    ASSERT_EQ(numbers_chosen(text, page_count), std::vector(model.begin(), model.end())) << text;
  }
}

TEST(PageRanges, RefusesJunkOrStaysInsideTheDocument) {
  std::mt19937 random(8);
  const std::string alphabet = "0123456789,,-- odlast\xff";
  int accepted = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string text(1 + random() % 6, ' ');
    for (char& c : text) c = alphabet[random() % alphabet.size()];
    try {
      const std::vector<int> pages = numbers_chosen(text, 12);
      ASSERT_THAT(pages, testing::Each(testing::AllOf(testing::Ge(1), testing::Le(12)))) << text;
      ++accepted;
    } catch (const std::invalid_argument&) {
    }
  }
  EXPECT_GT(accepted, 100);
}

}  // namespace
}  // namespace spool::pdf::batch
