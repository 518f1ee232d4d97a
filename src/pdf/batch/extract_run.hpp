#pragma once

#include <memory>

#include <spool/pdf/batch.hpp>

#include "pdf/batch/inputs/input.hpp"
#include "pdf/batch/inputs/input_queue.hpp"
#include "pdf/batch/output/reporter.hpp"
#include "pdf/batch/run.hpp"

namespace spool::pdf::batch {

/// The work of a batch with BatchOptions::extract. What it is given must outlive it. It touches no
/// file yet. Throws OptionError.
std::unique_ptr<Run> make_extract_run(Renderer& renderer, const BatchOptions& options,
                                      Reporter& reporter, InputQueue<Input>& added,
                                      const Event& wake);

}  // namespace spool::pdf::batch
