#include "worker/layout/text/writer.hpp"

#include <algorithm>

namespace spool::worker::layout {
namespace {

// Thai, Lao, Burmese and Khmer, like Chinese, have no spaces between words.
bool is_of_unspaced_script(char32_t c) {
  return (c >= 0x0E00 && c <= 0x0EFF) || (c >= 0x1000 && c <= 0x109F) ||
         (c >= 0x1780 && c <= 0x17FF) || kind_of(c) == Kind::wide;
}

}  // namespace

void TextWriter::add_characters(std::size_t first, std::u32string_view text) {
  for (std::size_t at = 0; !places_.empty() && at < text.size(); ++at) {
    places_[first + at] = {text_.size() + at, text_.size() + at + 1};
  }
  text_ += text;
}

void TextWriter::add_in_place_of(std::size_t character, std::u32string_view text) {
  if (!places_.empty()) places_[character] = {text_.size(), text_.size() + text.size()};
  text_ += text;
}

void TextWriter::end_block(std::size_t passage, std::size_t begin) {
  if (!block_places_.empty()) block_places_[passage] = {begin, text_.size()};
}

Range TextWriter::place_of(Range characters) const {
  Range place;
  for (std::size_t at = characters.begin; at < characters.end; ++at) {
    place = hull(place, places_[at]);
  }
  return place;
}

Range hull(Range a, Range b) {
  if (a.empty() || b.empty()) return a.empty() ? b : a;
  return {std::min(a.begin, b.begin), std::max(a.end, b.end)};
}

void write_plain(std::span<const FlowWord> words, TextWriter& writer) {
  for (const FlowWord& word : words) {
    if (word.before != Break::none && &word != words.data()) {
      writer.add(word.before == Break::block ? 2 : 1, word.before == Break::space ? U' ' : U'\n');
    }
    writer.add_characters(word.first, word.text);
  }
}

bool follows_space(const FlowWord& previous, const FlowWord& word) {
  if (word.before < Break::line) return word.before == Break::space;
  return !is_of_unspaced_script(previous.text.back()) || !is_of_unspaced_script(word.text[0]);
}

std::u32string joined(std::span<const FlowWord> words) {
  std::u32string text;
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (at > 0 && follows_space(words[at - 1], words[at])) text += U' ';
    text += words[at].text;
  }
  return text;
}

}  // namespace spool::worker::layout
