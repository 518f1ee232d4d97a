#pragma once

#include <span>

#include "worker/layout/text/writer.hpp"

namespace spool::worker::layout {

Text write_markdown(std::span<const Block> blocks, Hyphenation& hyphenation);

}  // namespace spool::worker::layout
