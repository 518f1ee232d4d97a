#include "worker/layout/structure/structure.hpp"

namespace spool::worker::layout {

void find_structure(std::vector<Block>& /*blocks*/, const Artwork& /*artwork*/) {}

}  // namespace spool::worker::layout
