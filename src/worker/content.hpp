#pragma once

#include <vector>

#include <spool/pdf/parts.hpp>

#include "protocol/messages.hpp"
#include "worker/pdfium/document.hpp"
#include "worker/pdfium/page.hpp"

namespace spool::worker {

/// Reads all that a request asks of a page but its picture, and sets the warnings that concern it.
/// Boxes are in points, on the page as the request turns it. Throws Failure.
pdf::PageContent read_content(const Document& document, const LoadedPage& page,
                              const protocol::Page& asked, protocol::Warnings& warnings);

/// The blocks that PageRequest::show_blocks draws. Throws Failure.
std::vector<pdf::Block> read_blocks(const LoadedPage& page, const protocol::Page& asked);

}  // namespace spool::worker
