#pragma once

#include <limits>
#include <map>
#include <vector>

#include "worker/objects/parser.hpp"

namespace spool::worker::objects {

/// Lists a file's pages as far as they are asked for, and as PDFium does: it ignores /Count and
/// /Type, and takes a lost kid for one page. It holds no Object, so the parser may forget those.
class PageTree {
 public:
  explicit PageTree(Parser& parser) : parser_(parser) {}

  /// Lists the pages up to this one, or all if there are fewer.
  void reach(int index);
  int size() const noexcept { return static_cast<int>(pages_.size()); }
  bool is_complete() const noexcept { return path_.empty(); }

  /// Null if there is none.
  Object page(int index);
  /// Each of these three is for a page that has been reached.
  ObjectId id_of(int index) const;
  float user_unit(int index) const;
  bool follows_a_loss(int index) const noexcept { return first_lost_ < index; }

 private:
  using Path = std::vector<int>;  // The place among the kids at each level.
  struct Page {
    ObjectId id{};
    float user_unit = 1;
  };

  void add(Object page);

  Parser& parser_;
  std::vector<Page> pages_;
  std::map<int, Path> direct_pages_;  // Those with no number of their own.
  Path path_{0};                      // Of the next node.
  int branches_ = 0;
  int first_lost_ = std::numeric_limits<int>::max();
};

/// How many pages the tree under `root` holds, whatever its /Count says. 0 if it has a loop.
int count_pages(const Object& root);

}  // namespace spool::worker::objects
