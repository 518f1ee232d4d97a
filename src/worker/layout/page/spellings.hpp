#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace spool::worker::layout {

/// How a text spells its words: solid, with a hyphen, or as two. It keeps 8 bytes for each, and
/// ignores case and a final s.
class Spellings {
 public:
  enum class Compound : std::uint8_t { unknown, solid, hyphenated };

  /// Takes running text, or the next word of it.
  void add(std::u32string_view text);
  /// Must follow the last add().
  void finish();

  bool has_word(std::u32string_view letters) const;
  /// How the text mostly writes these two runs of letters when they meet.
  Compound compound_of(std::u32string_view left, std::u32string_view right) const;

 private:
  std::vector<std::uint64_t> hashes_;  // Of each word, and of each with the one before it.
  std::uint64_t previous_ = 0;         // The word before, or 0 after punctuation.
};

}  // namespace spool::worker::layout
