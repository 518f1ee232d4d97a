#include "worker/objects/page_tree.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <span>
#include <utility>

namespace spool::worker::objects {
namespace {

constexpr std::size_t deepest_page = 1024;  // As in PDFium.
constexpr int most_branches = 1 << 21;      // Branches that share kids can multiply without end.
constexpr double largest_user_unit = 75'000;

int length_of(Object kids) { return kids.isArray() ? kids.getArrayNItems() : 0; }

bool is_branch(const Object& node) { return entry(node, "/Kids").isArray(); }

Object node_at(Object node, std::span<const int> path) {
  for (const int place : path) {
    Object kids = entry(node, "/Kids");
    node = place < length_of(kids) ? kids.getArrayItem(place) : Object::newNull();
  }
  return node;
}

std::optional<std::int64_t> count_under(Object node, std::set<ObjectId>& seen, std::size_t depth) {
  Object kids = entry(node, "/Kids");
  if (!kids.isArray()) return node.isDictionary() ? 1 : 0;
  if (depth == deepest_page || (node.isIndirect() && !seen.insert(node.getObjGen()).second)) {
    return std::nullopt;
  }
  // A row of pages that agrees with its count is believed, so that a sound file's pages stay
  // unread. The root's is read if it is short: tools that merge files put branches among pages.
  constexpr int longest_short_row = 64;
  const int length = length_of(kids);
  if (length > (depth == 0 ? longest_short_row : 0) &&
      integer_of(entry(node, "/Count")) == length && !is_branch(kids.getArrayItem(0)) &&
      !is_branch(kids.getArrayItem(length - 1))) {
    return length;
  }
  std::int64_t count = 0;
  for (int place = 0; place < length; ++place) {
    const auto more = count_under(kids.getArrayItem(place), seen, depth + 1);
    if (!more) return std::nullopt;
    count += *more;
  }
  return count;
}

}  // namespace

void PageTree::reach(int index) {
  if (index < size() || is_complete()) return;
  Object root = entry(parser_.catalog(), "/Pages");
  if (!is_branch(root)) {
    path_.clear();
    if (root.isDictionary()) add(root);
  }
  while (size() <= index && !is_complete()) {
    Object kids = entry(node_at(root, std::span(path_).first(path_.size() - 1)), "/Kids");
    if (path_.back() >= length_of(kids)) {
      path_.pop_back();
    } else if (Object kid = kids.getArrayItem(path_.back()); !is_branch(kid)) {
      add(kid);
    } else if (path_.size() == deepest_page || ++branches_ > most_branches) {
      path_.clear();
    } else if (!kid.isIndirect() ||
               !(kid.getObjGen() ==
                 node_at(root, std::span(path_).first(path_.size() - 1)).getObjGen())) {
      path_.push_back(-1);  // PDFium passes over a branch that is its own kid.
    }
    if (!path_.empty()) ++path_.back();
  }
}

void PageTree::add(Object page) {
  if (!page.isDictionary()) {
    first_lost_ = std::min(first_lost_, size());
  } else if (!page.isIndirect()) {
    direct_pages_[size()] = path_;
  }
  Object unit = entry(page, "/UserUnit");
  const double value = unit.isNumber() ? unit.getNumericValue() : 1;
  const auto rounded = static_cast<float>(std::clamp(value, 0.0, largest_user_unit));
  pages_.push_back({page.getObjGen(), rounded > 0 ? rounded : 1});
}

Object PageTree::page(int index) {
  reach(index);
  if (index >= size()) return Object::newNull();
  const auto direct = direct_pages_.find(index);
  Object page = direct == direct_pages_.end()
                    ? parser_.object(pages_[static_cast<std::size_t>(index)].id)
                    : node_at(entry(parser_.catalog(), "/Pages"), direct->second);
  return page.isDictionary() ? page : Object::newNull();
}

ObjectId PageTree::id_of(int index) const {
  return index < size() ? pages_[static_cast<std::size_t>(index)].id : ObjectId();
}

float PageTree::user_unit(int index) const {
  return index < size() ? pages_[static_cast<std::size_t>(index)].user_unit : 1;
}

int count_pages(const Object& root) {
  std::set<ObjectId> seen;
  return static_cast<int>(std::min<std::int64_t>(count_under(root, seen, 0).value_or(0),
                                                 std::numeric_limits<int>::max()));
}

}  // namespace spool::worker::objects
