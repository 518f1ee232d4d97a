#pragma once

#include <string_view>

#include "worker/fonts/code_map.hpp"

namespace spool::worker {

/// Maps to itself each character for which a TrueType program has an outline. The codes of a symbol
/// font count as characters. It takes any bytes, which stb_truetype does not.
CodeMap letters_of_truetype(std::string_view program);

}  // namespace spool::worker
