#pragma once

#include <optional>
#include <string>

#include "protocol/messages.hpp"
#include "worker/pdfium/document.hpp"
#include "worker/pdfium/page.hpp"
#include "worker/text/page/text.hpp"

// What a viewer finds its way by: the outline, and each page's label and links. These
// calls keep to the limits in protocol/messages.hpp.

namespace spool::worker {

/// An entry that the file reaches twice, as in a circle, is listed once.
protocol::Outline read_outline(const Document& document);

std::optional<std::string> read_label(const Document& document, const LoadedPage& page);

/// Sets `links` and `links_truncated`. It leaves out links that lie outside the part that `view`
/// takes, or lead neither to one of the document's pages nor to a URI.
void read_links(const Document& document, const LoadedPage& page, const TextOptions& view,
                pdf::PageContent& content);

}  // namespace spool::worker
