#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "worker/layout/box_tree.hpp"
#include "worker/layout/text/escapes.hpp"
#include "worker/layout/text/layout.hpp"
#include "worker/layout/text/writer.hpp"

namespace spool::worker::layout {

/// What a block or a cell of Markdown holds.
struct Inline {
  std::span<const FlowWord> words{};
  Setting setting = Setting::paragraph;
  std::size_t skipped = 0;  ///< Characters of the first word that a list's marker has taken.
  /// The words before which the line is broken, in order.
  std::span<const FlowWord* const> breaks{};
};

/// Writes words as Markdown, with their links and emphasis. They stay text, whatever they say.
class InlineWriter {
 public:
  InlineWriter(const Flow& flow, std::span<const WebLink> links, TextWriter& writer);

  void write(const Inline& content);

 private:
  using Style = std::uint8_t;  // The number of asterisks: 1 is italic, 2 bold and 3 both.
  struct Letter {
    Sign sign{};
    const Glyph* glyph = nullptr;  // Null for white space.
    Style style = 0;
  };
  struct Wrap {
    Range letters{};
    std::u32string before{};
    std::u32string after{};
  };

  void read(const Inline& content);
  Range unit_at(std::size_t at) const;
  void find_links(Setting setting);
  void find_emphasis();
  std::size_t with_punctuation(std::size_t edge, bool forwards, Style style) const;
  void write_signs(Setting setting);

  TextWriter& writer_;
  std::vector<std::u32string> targets_;
  BoxTree link_boxes_;
  Style usual_ = 0;  // That of most of the page, which stresses nothing.
  // Of the content that is being written.
  std::vector<Letter> letters_;
  std::vector<Wrap> wraps_;
  std::vector<Sign> signs_;
};

}  // namespace spool::worker::layout
