#pragma once

#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace spool::pdf::batch {

/// A choice of pages, such as "1-3,7,10-". It is a set: order and repeats in the text mean nothing.
/// Its memory follows the length of the text, never the numbers in it.
class PageRanges {
 public:
  /// Empty text is every page. Throws OptionError.
  explicit PageRanges(std::string_view text = {});

  /// The chosen pages of a document, ascending and counted from 0.
  std::vector<int> select(int page_count) const;
  /// The same, but if there are none it throws the Error of this file.
  std::vector<int> select_some(int page_count, const std::string& file) const;

 private:
  static constexpr int last_page = std::numeric_limits<int>::max();

  /// From 1, both ends included.
  struct Range {
    int first = 1;
    int last = last_page;
  };

  void add(std::string_view item);

  std::string text_;
  std::vector<Range> ranges_;  // Sorted by `first`; they may overlap.
  bool odd_ = false;
  bool even_ = false;
  bool last_ = false;
};

}  // namespace spool::pdf::batch
