#pragma once

#include <vector>

#include "worker/layout/tables/grid.hpp"

namespace spool::worker::layout {

/// Tells a table from what else has rows and columns: a chart, a frame, columns of prose, a list, a
/// table of contents, code or formulae. `shapes` are the curves and pictures that reach into it.
bool is_table(const Grid& grid, const std::vector<Box>& shapes);

/// Whether the first rows name the columns, and are not records like the others.
bool names_its_columns(const Grid& grid);

}  // namespace spool::worker::layout
