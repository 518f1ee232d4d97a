#pragma once

#include <spool/pdf/batch.hpp>

#include "pdf/batch/job.hpp"

namespace spool::pdf::batch {

/// Does the work of render_batch and text_batch.
BatchSummary run_pages(Product product, Renderer& renderer, const BatchOptions& options,
                       const PageCallback& on_page);

}  // namespace spool::pdf::batch
