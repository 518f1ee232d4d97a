#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>

namespace spool::worker {

/// The characters that a font's codes stand for.
class CodeMap {
 public:
  /// `text` is for `first`. Its last character counts up with the code. A single code comes before
  /// any range, and a later range before an earlier one.
  void add(std::uint32_t first, std::uint32_t last, std::u32string text) {
    if (first > last || text.empty()) return;
    if (first == last) {
      singles_[first] = std::move(text);
      return;
    }
    if (Range rest = range_from(last); rest.last > last) {
      ++rest.text.back();
      ranges_.try_emplace(last + 1, std::move(rest));
    }
    ranges_.erase(ranges_.lower_bound(first), ranges_.upper_bound(last));
    ranges_[first] = {last, std::move(text)};
  }

  /// Empty if the code is not in the map.
  std::u32string find(std::uint32_t code) const {
    const auto single = singles_.find(code);
    return single != singles_.end() ? single->second : range_from(code).text;
  }

 private:
  struct Range {
    std::uint32_t last = 0;
    std::u32string text;
  };

  // What is left of the range that holds the code, or an empty one.
  Range range_from(std::uint32_t code) const {
    auto range = ranges_.upper_bound(code);
    if (range == ranges_.begin() || (--range)->second.last < code) return {};
    Range rest = range->second;
    rest.text.back() += code - range->first;
    return rest;
  }

  std::map<std::uint32_t, std::u32string> singles_;
  std::map<std::uint32_t, Range> ranges_;
};

/// The maps that have been read from a document, by the number and generation of their object.
using CodeMaps = std::map<std::pair<int, int>, std::shared_ptr<const CodeMap>>;

}  // namespace spool::worker
