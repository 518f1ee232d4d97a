#include "worker/layout/tables/tables.hpp"

namespace spool::worker::layout {

std::vector<Block> blocks_with_tables(const Spans& spans, const Artwork& /*artwork*/,
                                      std::deque<Span>& /*pieces*/) {
  return blocks_as_read(spans);
}

}  // namespace spool::worker::layout
