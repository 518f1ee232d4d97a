#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "worker/layout/geometry.hpp"

namespace spool::worker::layout {

enum class Role : std::uint8_t {
  group,   ///< Holds blocks, as Document, Sect and Div do.
  phrase,  ///< Lies within a line, as Span and Link do. So does each piece of marked content.
  aside,
  paragraph,
  heading,
  entry,  ///< Of a table of contents.
  list,
  item,
  label,
  table,
  table_head,
  row,
  cell,
  head_cell,
  figure,
  caption,
  formula,
  code,
  note,
  field,
  artifact,   ///< Marked as no part of the content.
  pagination  ///< Likewise, and with properties, as running heads have.
};

/// An element of the structure tree.
struct Tag {
  Role role = Role::group;
  std::uint32_t parent = 0;
  int level = 0;  ///< Of a heading, from 1.
  int row_span = 1;
  int column_span = 1;
  std::optional<Box> area{};  ///< Of its own images and paths, or of a field's widget.
};

/// The part of a document's structure tree that lies on one page.
struct Tags {
  /// Each is followed by its descendants, and the first is the root. Empty if the page has none.
  std::vector<Tag> all{};
  /// Whether the document marks its headings, so that a paragraph is known to be none.
  /// It is asked only where kinds are wanted.
  std::function<bool()> has_headings{};
};

}  // namespace spool::worker::layout
