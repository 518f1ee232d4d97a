#pragma once

#include "protocol/messages.hpp"
#include "worker/pdfium/document.hpp"
#include "worker/pdfium/page.hpp"

// What a viewer finds its way by: the outline, and each page's label, rotation and links. Both
// calls keep to the limits in protocol/messages.hpp.

namespace spool::worker {

/// An entry that the file reaches twice, as in a circle, is listed once.
protocol::Outline read_outline(const Document& document);

/// Leaves out links that lie off the page, or lead neither to one of its document's pages nor to a
/// URI.
protocol::PageInfo read_page_info(const Document& document, const LoadedPage& page);

}  // namespace spool::worker
