#pragma once

#include <array>

namespace spool::pdf {

enum class BlockKind {
  heading,
  paragraph,
  list_item,
  table,
  figure,  ///< Its text is what is written in it, and may be empty.
  caption,
  code,
  footnote,
  header,  ///< A running head.
  footer   ///< A running foot.
};
constexpr auto names(BlockKind /*unused*/) {
  return std::array{"heading", "paragraph", "list_item", "table",  "figure",
                    "caption", "code",      "footnote",  "header", "footer"};
}

}  // namespace spool::pdf
