#pragma once

#include <optional>

#include <spool/pdf/renderer.hpp>

#include "cli/arguments/settings.hpp"
#include "cli/io/console.hpp"
#include "cli/io/output.hpp"

namespace spool::cli {

/// Carries out `spool fill`, into the `stream` if there is one. Throws OutputError.
pdf::BatchSummary fill_input(pdf::Renderer& renderer, const Settings& settings,
                             const std::optional<Output>& stream, Console& console);

}  // namespace spool::cli
