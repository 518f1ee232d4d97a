#include "pdf/batch/inputs/page_ranges.hpp"

#include <algorithm>
#include <charconv>
#include <string>

#include <spool/pdf/batch.hpp>

#include "base/quote.hpp"
#include "base/text.hpp"
#include "pdf/batch/inputs/text.hpp"

namespace spool::pdf {
namespace batch {
namespace {

/// A number too large for an int lies past the end of every document, and so does the largest int.
int page_number(std::string_view digits, std::string_view item) {
  if (!all_digits(digits)) {
    throw OptionError(
        "pages",
        base::in_quotes(item) + " is not a page or a range; write 1-3,7,10- or last, odd or even");
  }
  int number = std::numeric_limits<int>::max();
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (number == 0) throw OptionError("pages", "there is no page 0; pages count from 1");
  return number;
}

}  // namespace

PageRanges::PageRanges(std::string_view text) : text_(text) {
  if (text.empty()) text = "all";
  for (std::size_t at = 0; at <= text.size();) {
    const std::size_t end = std::min(text.find(',', at), text.size());
    add(base::trim(text.substr(at, end - at)));
    at = end + 1;
  }
  std::sort(ranges_.begin(), ranges_.end(), [](Range a, Range b) { return a.first < b.first; });
}

void PageRanges::add(std::string_view item) {
  const std::string word = base::lower_case(item);
  const std::size_t dash = word.find('-');
  if (word == "all") {
    ranges_.emplace_back();
  } else if (word == "odd") {
    odd_ = true;
  } else if (word == "even") {
    even_ = true;
  } else if (word == "last") {
    last_ = true;
  } else if (dash == std::string::npos || word == "-") {
    const int page = page_number(word, item);
    ranges_.push_back({page, page});
  } else {
    const std::string_view from = base::trim(std::string_view(word).substr(0, dash));
    const std::string_view to = base::trim(std::string_view(word).substr(dash + 1));
    const Range range{from.empty() ? 1 : page_number(from, item),
                      to.empty() || to == "last" ? last_page : page_number(to, item)};
    if (range.first > range.last) {
      throw OptionError("pages",
                        base::in_quotes(item) + " runs backwards; put the lower page first");
    }
    ranges_.push_back(range);
  }
}

std::vector<int> PageRanges::select(int page_count) const {
  std::vector<int> pages;
  auto next = ranges_.begin();
  int covered_to = 0;
  for (int page = 0; page < page_count; ++page) {
    const int number = page + 1;
    for (; next != ranges_.end() && next->first <= number; ++next) {
      covered_to = std::max(covered_to, next->last);
    }
    if (number <= covered_to || (number % 2 == 1 ? odd_ : even_) ||
        (last_ && number == page_count)) {
      pages.push_back(page);
    }
  }
  return pages;
}

std::vector<int> PageRanges::select_some(int page_count, const std::string& file) const {
  std::vector<int> pages = select(page_count);
  if (!pages.empty()) return pages;
  std::string cause =
      "it has " + std::to_string(page_count) + (page_count == 1 ? " page" : " pages");
  if (page_count > 0) cause += ", so " + base::in_quotes(text_) + " chooses none";
  throw Error(ErrorCode::page_out_of_range, std::move(cause), file);
}

}  // namespace batch

std::vector<int> detail::choose_pages(std::string_view pages, int page_count) {
  return batch::PageRanges(pages).select(page_count);
}

}  // namespace spool::pdf
