#pragma once

#include <optional>
#include <string>

#include "protocol/messages.hpp"
#include "worker/parts/page_view.hpp"

// What a viewer finds its way by: the outline, and each page's label and links. These
// calls keep to the limits in protocol/messages.hpp.

namespace spool::worker {

/// An entry that the file reaches twice, as in a circle, is listed once.
protocol::Outline read_outline(Document& document);

std::optional<std::string> read_label(const Document& document, const LoadedPage& page);

/// Sets `links` and `links_truncated`. It leaves out links that are hidden, lie outside the view or
/// lead nowhere.
void read_links(const PageView& view, pdf::PageContent& content);

}  // namespace spool::worker
