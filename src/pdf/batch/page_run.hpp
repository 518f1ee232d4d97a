#pragma once

#include <cstdint>

#include <spool/pdf/batch.hpp>

#include "pdf/batch/output/batch_item.hpp"
#include "protocol/tiff_joiner.hpp"

namespace spool::pdf::batch {

/// Does the work of render_batch and text_batch. `tiff_limit` is the most bytes in a joined TIFF
/// file.
BatchSummary run_pages(Product product, Renderer& renderer, const BatchOptions& options,
                       const PageCallback& on_page,
                       std::uint32_t tiff_limit = protocol::TiffJoiner::format_limit);

}  // namespace spool::pdf::batch
