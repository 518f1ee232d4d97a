#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include <spool/pdf/view.hpp>

#include "pdf/view/load.hpp"

namespace spool::pdf::view {

/// A search of a whole document. It keeps only how many matches each page has, since the pages in
/// view bring their own boxes.
class Search {
 public:
  struct Position {
    int page = 0;
    int match = 0;

    friend bool operator==(const Position&, const Position&) = default;
  };

  /// No search.
  Search() = default;
  Search(const Phrases& phrase, int page_count, int from_page);

  const Phrases& phrase() const { return phrase_; }
  const std::optional<Position>& current() const { return current_; }
  /// Asks for the match after or before the current one. update() gets there.
  void step(bool backwards);
  /// Takes the pages that have come, and asks for more until `most_loads` are under way. True if it
  /// has made a match current.
  bool update(const PageSupply& supply, std::size_t most_loads);
  std::size_t loads() const { return loads_.size(); }
  void describe(ViewState& state) const;

 private:
  static constexpr int unknown = -1;

  int& count(int page) { return counts_[static_cast<std::size_t>(page)]; }
  int beside(int page, int direction) const;
  bool take_step();

  Phrases phrase_;
  std::vector<int> counts_;
  std::map<int, Load> loads_;
  int unasked_ = 0;
  int frontier_ = 0;  // Where to look for the next page to ask for.
  int direction_ = 1;
  int failed_ = 0;
  std::int64_t total_ = 0;
  std::optional<Position> current_;
  // Steps that are still to be taken, backwards if negative, and how far the first of them has got.
  int steps_ = 0;
  std::optional<int> waiting_at_;
};

}  // namespace spool::pdf::view
