#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "worker/layout/tags/tags.hpp"
#include "worker/objects/parser.hpp"

namespace spool::worker::objects {

struct PageStructure {
  std::vector<layout::Tag> tags{};  ///< As in layout::Tags, without areas.
  /// The tag of marked content, by the number of its form XObject (0 in the page) and its MCID.
  std::map<std::pair<int, std::int64_t>, std::uint32_t> contents{};
  std::vector<std::pair<std::uint32_t, Object>> widgets{};
};

/// Reads the structure tree of one document, a page at a time. It holds no Object, so the parser
/// may forget those.
class StructureTree {
 public:
  static bool exists(Parser& parser);

  /// `forms` are those that the page draws and that have marked content. The time is in proportion
  /// to the page's own elements.
  PageStructure read(Parser& parser, int index, std::span<const Object> forms);

  /// Judged by the start of the document.
  bool has_headings(Parser& parser);

 private:
  class Reader;

  /// For an element with many kids, the place of each by its object number.
  std::map<ObjectId, std::unordered_map<int, int>> places_;
  std::optional<bool> has_headings_;
};

}  // namespace spool::worker::objects
