#pragma once

// What "the same input with the same options" means. Changing either hash makes every page that
// has been recorded stale.

#include <cstdint>
#include <optional>

#include <spool/pdf/batch.hpp>

#include "pdf/batch/input.hpp"
#include "pdf/batch/job.hpp"

namespace spool::pdf::batch {

/// From the file's size, its modification time, and the 64 KiB at each end, so that its cost does
/// not grow with the file. Nothing for a pipe, or a file that cannot be read.
std::optional<std::uint64_t> fingerprint_of(const Input& input);

/// From the options that bear on a page's bytes, and no others: no password goes into it.
std::uint64_t fingerprint_of(Product product, const BatchOptions& options,
                             const RendererOptions& renderer);

}  // namespace spool::pdf::batch
