#pragma once

#include <algorithm>
#include <deque>
#include <string>
#include <utility>

#include "pdf/view/column.hpp"
#include "pdf/view/load.hpp"

namespace spool::pdf::view {

/// What is selected. Its ends are points, so it can be made before the text of its pages has come.
struct Selection {
  enum class Unit { nothing, characters, words, range, document };

  Unit unit = Unit::nothing;
  PagePoint anchor{};
  PagePoint focus{};
  /// For Unit::range: the start and end in the text of its one page.
  std::pair<int, int> range{};

  int first_page() const { return std::min(anchor.page, focus.page); }
  int last_page() const { return std::max(anchor.page, focus.page); }
  /// The start and end in the text of a page, which has characters and words if an end is on it.
  std::pair<int, int> range_on(int page, const Page& content) const;
};

/// Reads the text of a selection, a few pages at a time.
class Copy {
 public:
  explicit Copy(const Selection& selection)
      : selection_(selection), next_(selection.first_page()) {}

  /// Takes the pages that have come, and asks for more. True once it is over.
  bool update(const PageSupply& supply);

  /// Which pages could not be read, and why. Empty if all could.
  std::string error() const;

  std::string text;

 private:
  Selection selection_;
  int next_;
  std::deque<Load> loads_;  // Of the pages just before `next_`.
  int left_out_ = 0;
  int first_left_out_ = 0;
  std::string first_error_;
};

}  // namespace spool::pdf::view
