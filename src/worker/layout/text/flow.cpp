#include "worker/layout/text/flow.hpp"

#include <algorithm>
#include <utility>

namespace spool::worker::layout {
namespace {

class FlowMaker {
 public:
  FlowMaker(const BlockStarts& starts, Hyphenation& hyphenation)
      : starts_(starts), hyphenation_(hyphenation) {}

  Flow make(std::span<const Block> blocks) && {
    std::size_t count = 0;
    for (const Block& block : blocks) {
      for (const Line& line : block.lines) count += line.words.size();
    }
    flow_.words.reserve(count);
    flow_.passages.reserve(blocks.size());
    for (const Block& block : blocks) {
      Passage passage{&block, {flow_.words.size()}};
      for (const Line& line : block.lines) {
        add_line(line, starts_.contains(line) ? Break::block : Break::line);
      }
      if (!block.cells.empty()) add_table(passage);
      passage.words.end = flow_.words.size();
      flow_.passages.push_back(std::move(passage));
    }
    return std::move(flow_);
  }

 private:
  // A row is one line. A cell of several lines stays whole, and ends its line.
  void add_table(Passage& table) {
    const Cell* last = nullptr;
    for (const Cell& cell : table.block->cells) {
      const std::size_t begin = flow_.words.size();
      above_ = nullptr;
      if (!cell.lines.empty()) {
        const bool goes_on = last != nullptr && last->row == cell.row && last->lines.size() == 1;
        Break before = goes_on ? Break::space : last != nullptr ? Break::line : Break::block;
        for (const Line& line : cell.lines) add_line(line, std::exchange(before, Break::line));
        last = &cell;
      }
      table.cells.push_back({begin, flow_.words.size()});
    }
    above_ = nullptr;
    owed_ = Break::block;
  }

  void add_line(const Line& line, Break before) {
    before = std::max(before, owed_);
    const Join join =
        above_ != nullptr ? hyphenation_.join_of(*above_, line, before != Break::block) : Join::no;
    if (join == Join::without_hyphen) {
      FlowWord& half = flow_.words.back();
      half.text = half.text.substr(0, half.source->text.size() - 1);
    }
    owed_ = before;
    for (const RowWord& word : line.words) {
      std::u32string_view text = word.text;
      if (text.ends_with(soft_hyphen)) text.remove_suffix(1);
      if (text.empty()) continue;
      before = std::exchange(owed_, Break::space);
      if (before >= Break::line) ++line_number_;
      if (before == Break::block) ++block_number_;
      if (flow_.words.empty() || (join != Join::no && &word == line.words.data())) {
        before = Break::none;
      }
      flow_.words.push_back(
          {&word, &line, text, flow_.characters, line_number_, block_number_, before});
      flow_.characters += word.text.size();
    }
    above_ = &line;
  }

  const BlockStarts& starts_;
  Hyphenation& hyphenation_;
  Flow flow_;
  const Line* above_ = nullptr;  // The line whose last word may go on in the next.
  Break owed_ = Break::block;    // The least that the next word has before it.
  int line_number_ = -1;
  int block_number_ = -1;
};

}  // namespace

BlockStarts::BlockStarts(std::span<const Block> blocks) {
  for (const Block& block : blocks) {
    if (!block.lines.empty()) glyphs_.push_back(block.lines.front().words.front().first);
  }
  std::ranges::sort(glyphs_);
}

bool BlockStarts::contains(const Line& line) const {
  return std::ranges::binary_search(glyphs_, line.words.front().first);
}

Flow make_flow(std::span<const Block> blocks, const BlockStarts& starts, Hyphenation& hyphenation) {
  return FlowMaker(starts, hyphenation).make(blocks);
}

}  // namespace spool::worker::layout
