#include "pdf/view/search.hpp"

#include <algorithm>

namespace spool::pdf::view {

Search::Search(const Phrases& phrase, int page_count, int from_page)
    : phrase_(phrase),
      counts_(static_cast<std::size_t>(page_count), unknown),
      unasked_(page_count),
      frontier_(from_page),
      steps_(page_count > 0 ? 1 : 0),
      waiting_at_(from_page) {}

int Search::beside(int page, int direction) const {
  const int pages = static_cast<int>(counts_.size());
  return (page + direction + pages) % pages;
}

void Search::step(bool backwards) {
  if (!current_) return;  // The first match is still to come.
  const int direction = backwards ? -1 : 1;
  if (direction != direction_) {
    steps_ = 0;
    waiting_at_.reset();
  }
  direction_ = direction;
  steps_ += direction;
  frontier_ = current_->page;
}

// False while it waits for a page.
bool Search::take_step() {
  if (current_ && !waiting_at_) {
    const int next = current_->match + direction_;
    if (next >= 0 && next < count(current_->page)) {
      current_->match = next;
      return true;
    }
    waiting_at_ = beside(current_->page, direction_);
  }
  int page = waiting_at_.value_or(0);
  for (std::size_t seen = 0; count(page) == 0 && seen < counts_.size(); ++seen) {
    page = beside(page, direction_);
  }
  waiting_at_ = page;
  if (count(page) == 0) steps_ = 0;  // No page has any.
  if (count(page) <= 0) return false;
  current_ = {page, direction_ > 0 ? 0 : count(page) - 1};
  waiting_at_.reset();
  return true;
}

bool Search::update(const PageSupply& supply, std::size_t most_loads) {
  const auto take = [this](const auto& entry) {
    const auto& [page, load] = entry;
    if (!load.done()) return false;
    total_ += count(page) = static_cast<int>(load.page().matches().size());
    failed_ += load.page() ? 0 : 1;
    return true;
  };
  std::erase_if(loads_, take);
  for (; unasked_ > 0 && loads_.size() < most_loads; --unasked_) {
    while (count(frontier_) != unknown || loads_.contains(frontier_)) {
      frontier_ = beside(frontier_, direction_);
    }
    loads_.try_emplace(frontier_, supply, frontier_, PageRequest{.image = false, .find = phrase_},
                       Priority::low);
    std::erase_if(loads_, take);  // One that was refused.
  }
  bool moved = false;
  for (; steps_ != 0 && take_step(); steps_ -= direction_) moved = true;
  return moved;
}

void Search::describe(ViewState& state) const {
  state.searching = unasked_ > 0 || !loads_.empty();
  state.matches = total_;
  state.unsearched = failed_;
  if (!current_) return;
  state.match = current_->match;
  for (std::size_t page = 0; page < static_cast<std::size_t>(current_->page); ++page) {
    state.match += std::max(counts_[page], 0);
  }
}

}  // namespace spool::pdf::view
