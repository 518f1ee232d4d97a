#include "worker/layout/text/parts.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "worker/layout/text/clusters.hpp"
#include "worker/layout/text/find.hpp"
#include "worker/layout/text/spaced.hpp"

namespace spool::worker::layout {
namespace {

void set_place(auto& item, Range place) {
  item.start = static_cast<int>(place.begin);
  item.end = static_cast<int>(place.end);
}

class PartMaker {
 public:
  PartMaker(const Flow& flow, const TextWriter& written, Format format, const ToBounds& to_bounds)
      : flow_(flow), written_(written), spaced_(format == Format::layout), to_bounds_(to_bounds) {}

  std::vector<pdf::Word> words() const {
    constexpr double steps = 100;  // To a point. A size has the errors of its matrices.
    std::vector<pdf::Word> words;
    words.reserve(flow_.words.size());
    for (const FlowWord& word : flow_.words) {
      const Glyph& main = *word.source->main;
      words.push_back({to_utf8(as_written(word)), to_bounds_(word.source->box), word.line_number,
                       word.block_number, main.font->name, std::round(main.size * steps) / steps,
                       main.font->bold, main.font->italic});
      set_place(words.back(), place_of(word));
    }
    if (spaced_) number_as_written(words);
    return words;
  }

  std::vector<pdf::Character> characters() const {
    std::vector<Cluster> clusters;
    clusters.reserve(flow_.characters);
    for (const FlowWord& word : flow_.words) add_clusters(word, as_written(word).size(), clusters);
    std::vector<pdf::Character> characters;
    characters.reserve(clusters.size());
    for (const Cluster& each : clusters) {
      characters.push_back({to_utf8(each.text), to_bounds_(each.box),
                            static_cast<int>(written_.place_of(each.first).begin)});
    }
    if (spaced_) std::ranges::sort(characters, {}, &pdf::Character::start);
    return characters;
  }

  std::vector<pdf::Block> blocks() const {
    std::vector<pdf::Block> blocks;
    std::size_t end = 0;
    for (std::size_t at = 0; at < flow_.passages.size(); ++at) {
      const Passage& passage = flow_.passages[at];
      Range place = written_.place_of_block(at);
      for (const FlowWord& word : flow_.in(passage.words)) place = hull(place, place_of(word));
      if (place.empty()) place = {end, end};
      end = place.end;
      blocks.push_back(block_of(passage));
      set_place(blocks.back(), place);
    }
    if (spaced_) std::ranges::stable_sort(blocks, {}, &pdf::Block::start);
    return blocks;
  }

  std::vector<pdf::Match> matches(std::span<const std::string> phrases) const {
    std::vector<Cluster> clusters;
    clusters.reserve(flow_.characters);
    for (const FlowWord& word : flow_.words) add_clusters(word, word.text.size(), clusters);
    std::vector<pdf::Match> matches;
    for (const Range found : find_phrases(clusters, phrases)) {
      matches.push_back(match_of(std::span(clusters).subspan(found.begin, found.size())));
    }
    if (spaced_) std::ranges::stable_sort(matches, {}, &pdf::Match::start);
    return matches;
  }

 private:
  std::u32string_view as_written(const FlowWord& word) const {
    return spaced_ ? as_printed(word) : word.text;
  }
  Range place_of(const FlowWord& word) const {
    return written_.place_of({word.first, word.first + word.source->text.size()});
  }
  std::u32string_view text_at(Range place) const {
    return std::u32string_view(written_.text()).substr(place.begin, place.size());
  }

  // The layout format has lines and blocks of its own, which run across columns.
  void number_as_written(std::vector<pdf::Word>& words) const {
    std::ranges::sort(words, {}, &pdf::Word::start);
    for (std::size_t at = 0; at < words.size(); ++at) {
      const pdf::Word start{.end = words[at].start};
      const pdf::Word& previous = at > 0 ? words[at - 1] : start;
      const auto breaks = std::ranges::count(text_at({static_cast<std::size_t>(previous.end),
                                                      static_cast<std::size_t>(words[at].start)}),
                                             U'\n');
      words[at].line = previous.line + (breaks > 0 ? 1 : 0);
      words[at].block = previous.block + (breaks > 1 ? 1 : 0);
    }
  }

  std::u32string text_of(const Passage& passage) const {
    const std::span<const FlowWord> words = flow_.in(passage.words);
    TextWriter writer;
    switch (passage.block->kind) {
      case BlockKind::code: write_code(words, writer); break;
      case BlockKind::table:
      case BlockKind::figure: write_plain(words, writer); break;
      default: return joined(words);
    }
    return writer.text();
  }

  pdf::Block block_of(const Passage& passage) const {
    const Block& block = *passage.block;
    std::optional<Box> box;
    if (!block.area.empty()) box = block.area;
    for (const FlowWord& word : flow_.in(passage.words)) {
      box = united(box.value_or(word.source->box), word.source->box);
    }
    pdf::Block out{block.kind, to_utf8(text_of(passage)), to_bounds_(box.value_or(block.area))};
    if (block.kind == BlockKind::heading) out.level = std::clamp(block.level, 1, deepest_heading);
    if (block.kind == BlockKind::list_item) out.level = std::max(block.level, 1);
    for (std::size_t at = 0; at < block.cells.size(); ++at) {
      const Cell& cell = block.cells[at];
      out.cells.push_back({cell.row, cell.column, cell.row_span, cell.column_span, cell.head,
                           to_utf8(joined(flow_.in(passage.cells[at]))), to_bounds_(cell.box)});
    }
    return out;
  }

  pdf::Match match_of(std::span<const Cluster> clusters) const {
    std::vector<Box> boxes;
    std::u32string plain;
    Range place;
    const FlowWord* word = nullptr;
    for (const Cluster& each : clusters) {
      const bool same_line = word != nullptr && word->line_number == each.word->line_number;
      if (!same_line) boxes.push_back(each.box);
      boxes.back() = united(boxes.back(), each.box);
      if (word != nullptr && word != each.word && each.word->before != Break::none) {
        plain += same_line ? U' ' : U'\n';
      }
      plain += each.text;
      place = hull(place, written_.place_of({each.first, each.first + each.text.size()}));
      word = each.word;
    }
    // In the layout format, other columns lie between its lines.
    pdf::Match match{to_utf8(spaced_ && boxes.size() > 1 ? plain : text_at(place))};
    set_place(match, place);
    for (const Box& box : boxes) match.boxes.push_back(to_bounds_(box));
    return match;
  }

  const Flow& flow_;
  const TextWriter& written_;
  bool spaced_;  // The text is not in the order of the flow.
  const ToBounds& to_bounds_;
};

}  // namespace

void add_parts(const Flow& flow, const TextWriter& written, const Options& options,
               const ToBounds& to_bounds, Text& text) {
  const PartMaker maker(flow, written, options.format, to_bounds);
  if (options.words) text.words = maker.words();
  if (options.characters) text.characters = maker.characters();
  if (options.blocks) text.blocks = maker.blocks();
  if (!options.find.empty()) text.matches = maker.matches(options.find);
}

}  // namespace spool::worker::layout
