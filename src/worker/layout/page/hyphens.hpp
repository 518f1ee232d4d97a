#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "worker/layout/page/blocks.hpp"
#include "worker/layout/page/spellings.hpp"

namespace spool::worker::layout {

/// Gives the spellings of other pages. It is called only if a page cannot tell, and may be empty.
using SpellingSample = std::function<const Spellings&()>;

/// Whether the last word of a line goes on in the first word of the next.
enum class Join : std::uint8_t { no, with_hyphen, without_hyphen };

/// Whether it has gaps as a table's row does, whose last cell does not go on in the next line.
bool has_cells(const Line& line);

/// Tells the hyphens that break a word from those that are its own.
class Hyphenation {
 public:
  /// `page` must outlive it. Its words are read on first need.
  Hyphenation(std::span<const Block> page, SpellingSample sample)
      : page_(page), sample_(std::move(sample)) {}

  Join join_of(const Line& upper, const Line& lower, bool same_block);

 private:
  const Spellings& on_page();
  bool is_code(const Line& upper, const Line& lower);
  bool is_own_hyphen(std::u32string_view head, std::u32string_view tail);

  std::span<const Block> page_;
  SpellingSample sample_;
  std::optional<Spellings> on_page_;
  std::optional<bool> is_typewritten_;
};

}  // namespace spool::worker::layout
