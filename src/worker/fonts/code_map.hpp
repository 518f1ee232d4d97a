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
  /// `text` is for `first`. Its last character counts up with the code.
  void add(std::uint32_t first, std::uint32_t last, std::u32string text) {
    if (first > last || text.empty()) return;
    (first == last ? singles_ : ranges_)[first] = {last, std::move(text)};
  }

  /// Empty if the code is not in the map.
  std::u32string find(std::uint32_t code) const {
    if (const auto single = singles_.find(code); single != singles_.end()) {
      return single->second.text;
    }
    auto range = ranges_.upper_bound(code);
    if (range == ranges_.begin() || (--range)->second.last < code) return {};
    std::u32string text = range->second.text;
    text.back() += code - range->first;
    return text;
  }

 private:
  struct Range {
    std::uint32_t last = 0;
    std::u32string text;
  };
  std::map<std::uint32_t, Range> singles_;
  std::map<std::uint32_t, Range> ranges_;
};

/// The maps that have been read from a document, by the number and generation of their object.
using CodeMaps = std::map<std::pair<int, int>, std::shared_ptr<const CodeMap>>;

}  // namespace spool::worker
