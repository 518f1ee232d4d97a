#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "protocol/messages.hpp"
#include "worker/layout/text/layout.hpp"
#include "worker/pdfium/page.hpp"
#include "worker/text/page/facts.hpp"

namespace spool::worker {

/// Positions are in points from the top left of the page as it is shown: after its own /Rotate,
/// and after `quarter_turns`.
struct TextOptions {
  layout::Options wanted{};
  std::optional<layout::Box> bounds{};  ///< Keeps the glyphs whose middle lies inside.
  int quarter_turns = 0;                ///< Clockwise, 0 to 3.
  bool annotations = true;              ///< Form fields too.
  bool hidden_text = false;
  std::function<const layout::Profile&()> profile{};  ///< See layout::PagePlace.
  std::vector<layout::WebLink> links{};               ///< For Markdown.
};

struct PageText : layout::Text {
  PageFacts facts{};
  bool damaged = false;  ///< Some of it could not be read.
};

/// The text that goes with the picture of a request: turned alike, and bounded by its region.
TextOptions text_options_for(const protocol::Page& asked, protocol::PageSize size);

/// The part of the page that the options take.
layout::Box taken_part(protocol::PageSize size, const TextOptions& options);

/// A box of which cutting may have left nothing, as a result has it.
pdf::Bounds bounds_of(const layout::Box& box);

/// Leaves the page as it was, so that it draws the same afterwards. Throws Failure.
PageText read_text(const LoadedPage& page, const TextOptions& options);

}  // namespace spool::worker
