#include "pdf/view/selection.hpp"

#include <algorithm>
#include <limits>

#include <spool/pdf/selection.hpp>

namespace spool::pdf::view {
namespace {

constexpr int end_of_text = std::numeric_limits<int>::max();

// What one end of a selection covers by itself on a page.
std::pair<int, int> reach_of(const PagePoint& end, bool by_words, int page, const Page& content) {
  if (end.page < page) return {0, 0};
  if (end.page > page) return {end_of_text, end_of_text};
  const Character* const under = by_words ? character_at(content, end.x, end.y) : nullptr;
  if (under != nullptr) {
    for (const Word& word : content.words()) {
      if (word.start <= under->start && under->start < word.end) return {word.start, word.end};
    }
  }
  const int place = place_at(content, end.x, end.y);
  return {place, place};
}

}  // namespace

std::pair<int, int> Selection::range_on(int page, const Page& content) const {
  if (unit == Unit::nothing || page < first_page() || page > last_page()) return {0, 0};
  if (unit == Unit::document) return {0, end_of_text};
  if (unit == Unit::range) return range;
  const auto one = reach_of(anchor, unit == Unit::words, page, content);
  const auto other = reach_of(focus, unit == Unit::words, page, content);
  return {std::min(one.first, other.first), std::max(one.second, other.second)};
}

std::string Copy::error() const {
  if (left_out_ == 0) return {};
  const std::string others = left_out_ > 1 ? " and " + std::to_string(left_out_ - 1) + " more" : "";
  return "page " + std::to_string(first_left_out_ + 1) + others +
         " could not be read: " + first_error_;
}

bool Copy::update(const PageSupply& supply) {
  while (true) {
    for (; next_ <= selection_.last_page() && loads_.size() < background_loads(supply); ++next_) {
      const bool has_an_end = next_ == selection_.first_page() || next_ == selection_.last_page();
      const Parts parts = has_an_end ? Part::characters | Part::words : Parts();
      loads_.emplace_back(supply, next_, PageRequest{.image = false, .text = true, .parts = parts},
                          Priority::normal);
    }
    if (loads_.empty() || !loads_.front().done()) return loads_.empty();

    const Load& load = loads_.front();
    const int page = next_ - static_cast<int>(loads_.size());
    if (!load.page() && left_out_++ == 0) {
      first_left_out_ = page;
      first_error_ = load.error();
    }
    const auto [start, end] = selection_.range_on(page, load.page());
    const std::string_view part = text_between(load.page(), start, end);
    if (!part.empty() && !text.empty() && text.back() != '\n') text += '\n';
    text += part;
    loads_.pop_front();
  }
}

}  // namespace spool::pdf::view
