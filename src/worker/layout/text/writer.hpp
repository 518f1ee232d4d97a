#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "worker/layout/text/flow.hpp"

namespace spool::worker::layout {

/// Makes a text in any format, and records where a flow's characters and blocks lie in it.
class TextWriter {
 public:
  /// Records nothing.
  TextWriter() = default;
  explicit TextWriter(const Flow& flow)
      : places_(flow.characters), block_places_(flow.passages.size()) {}

  /// White space and markup.
  void add(std::u32string_view text) { text_ += text; }
  void add(std::size_t count, char32_t c) { text_.append(count, c); }
  /// Writes characters of the flow as they are, from the one with this number on.
  void add_characters(std::size_t first, std::u32string_view text);
  /// Writes something else for a character, such as an entity.
  void add_in_place_of(std::size_t character, std::u32string_view text);
  /// The block of this passage has all that was written from `begin` on, besides its words.
  void end_block(std::size_t passage, std::size_t begin);

  const std::u32string& text() const { return text_; }
  /// Empty if it was not written.
  Range place_of(std::size_t character) const { return places_[character]; }
  /// From the first to the last of those that were written.
  Range place_of(Range characters) const;
  Range place_of_block(std::size_t passage) const { return block_places_[passage]; }

 private:
  std::u32string text_;
  std::vector<Range> places_;
  std::vector<Range> block_places_;
};

/// The least range that holds both. An empty one counts as nothing.
Range hull(Range a, Range b);

/// Writes a space between words, LF between lines and an empty line between blocks.
void write_plain(std::span<const FlowWord> words, TextWriter& writer);

/// Whether a space comes before a word once lines are joined. `word` follows `previous`.
bool follows_space(const FlowWord& previous, const FlowWord& word);

/// The words on one line.
std::u32string joined(std::span<const FlowWord> words);

}  // namespace spool::worker::layout
