#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "worker/layout/glyphs.hpp"

namespace spool::worker::layout {

/// How a glyph that is raised or lowered is written.
enum class Script : std::uint8_t {
  none,  ///< As any other.
  raised,
  lowered,
  apart,  ///< After a space: Unicode has no such form of it, or it may be another number.
};

/// Finds the raised and lowered digits of a word that would otherwise change a number beside them,
/// as a footnote mark after $480 would. Gives an entry for each glyph, or nothing if there are
/// none.
std::vector<Script> scripts_beside_numbers(std::span<const Glyph* const> word, float line_size);

/// Such as U+00B2 for a raised 2. The character itself if it has no such form.
char32_t script_form(char32_t c, Script script);

}  // namespace spool::worker::layout
