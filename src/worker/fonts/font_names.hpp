#pragma once

#include <string_view>

#include "worker/layout/glyphs.hpp"

namespace spool::worker {

/// What a font's name tells of it. The name may have any bytes, and the tag of a subset.
layout::Font font_named(std::string_view name);

/// Whether the name is a mere code, such as F1 or AdvP4DF60E, which tells nothing of the weight.
bool is_code_name(std::string_view name);

}  // namespace spool::worker
