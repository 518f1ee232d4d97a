#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace spool::worker::layout {

/// Where in a Markdown document some text stands.
enum class Setting : std::uint8_t { paragraph, heading, pipe_cell, html_cell };

/// A character of a paragraph, a heading or a cell.
struct Sign {
  static constexpr std::size_t ours = SIZE_MAX;

  char32_t code = 0;
  std::size_t character = ours;  ///< Its number in the flow, unless it is white space or markup.
  bool in_link = false;
  bool escaped = false;
};

/// A letter, a digit or a mark, in any script.
bool is_word_character(char32_t c);

/// Marks the page's characters that a parser of GitHub's Markdown could take for markup. Those that
/// cannot be, such as a lone * or the _ in a name, stay as they are.
void mark_escapes(std::span<Sign> signs, Setting setting);

}  // namespace spool::worker::layout
