#pragma once

#include <span>
#include <string>
#include <vector>

#include "worker/layout/text/clusters.hpp"

namespace spool::worker::layout {

/// Where the phrases are among the clusters of a flow, in order. The matches of one phrase do not
/// overlap. The phrases are UTF-8, and the time is that of a pass over the clusters for each.
std::vector<Range> find_phrases(std::span<const Cluster> clusters,
                                std::span<const std::string> phrases);

}  // namespace spool::worker::layout
