#include "worker/layout/page/hyphens.hpp"

#include <algorithm>
#include <cstddef>
#include <string>

#include "worker/layout/page/labels.hpp"

namespace spool::worker::layout {
namespace {

using namespace std::string_view_literals;

bool starts_with_number_in_margin(const Line& upper, const Line& lower) {
  const Span& first = *lower.row.front();
  return lower.row.size() > 1 && first.right < upper.main->left &&
         std::ranges::all_of(first.glyphs, [](const Glyph& g) { return g.kind == Kind::digit; });
}

// A mail address, a link, a path, a name in a program or an option of a command. Typesetters break
// these only at their own hyphens.
bool is_address(std::u32string_view word) {
  const auto is_plain = [](char32_t c) { return is_alphanumeric(kind_of(c)); };
  const auto start = static_cast<std::size_t>(std::ranges::find_if(word, is_plain) - word.begin());
  const std::u32string_view lead = word.substr(0, start);
  if (lead.ends_with(U"--") || lead.ends_with(U'/') || word.find(U"://") != word.npos) return true;
  for (std::size_t at = start + 1; at + 2 < word.size(); ++at) {
    const bool in_name = word[at] == U'@' || word[at] == U'_' || word[at] == U'\\';
    // A domain or a file's ending, unlike an abbreviation or a sentence that lacks its space.
    const bool ending = word[at] == U'.' && kind_of(word[at + 1]) == Kind::lower &&
                        kind_of(word[at + 2]) == Kind::lower;
    if (ending || (in_name && is_plain(word[at + 1]))) return true;
  }
  return false;
}

// As in "pre- and post-war". A word of English may also end in such letters, as "col-or" does.
bool is_suspended(std::span<const RowWord> after) {
  constexpr std::u32string_view always[] = {U"und", U"oder", U"bzw.", U"sowie", U"och", U"eller"};
  constexpr std::u32string_view before_compound[] = {U"and", U"or", U"to"};
  return std::ranges::count(always, after[0].text) > 0 ||
         (std::ranges::count(before_compound, after[0].text) > 0 && after.size() > 1 &&
          std::ranges::any_of(after[1].text, is_hyphen));
}

// English hardly ever joins a participle to the next word without a hyphen, as in "closed-form".
// Where it breaks other words after "ed", a vowel, another d or a suffix follows.
bool follows_participle(std::u32string_view left, std::u32string_view right) {
  // In letters, unlike the halves of "bed-room" and "marked-ly".
  constexpr std::size_t shortest_participle = 5;
  constexpr std::size_t shortest_word = 4;
  return left.size() >= shortest_participle && left.ends_with(U"ed") && !left.ends_with(U"eed") &&
         right.size() >= shortest_word && right != U"ness" &&
         U"adeiouy"sv.find(right[0]) == std::u32string_view::npos;
}

// Accounts put the minus after an amount, and so do grades, ratings and blood groups.
bool ends_in_minus(std::u32string_view head, const Line& upper, const Line& lower) {
  constexpr std::size_t fewest_words_of_prose = 5;  // In a line, which a range may run over.
  const Kind after = kind_of(lower.words.front().text[0]);
  if (after == Kind::lower) return false;
  constexpr std::u32string_view grades[] = {U"A", U"AA", U"AAA", U"B", U"BB", U"BBB",
                                            U"C", U"CC", U"CCC", U"D", U"AB", U"O"};
  if (std::ranges::count(grades, head) > 0) return after == Kind::upper;
  // Words, dates and telephone numbers go on.
  if (std::ranges::any_of(head, is_part_of_word) ||
      std::ranges::any_of(head.substr(1), is_hyphen)) {
    return false;
  }
  // Cents or thousands, unlike the tenths of a measure.
  const std::size_t separator = head.find_last_of(U".,");
  return after == Kind::upper || (separator != head.npos && separator + 2 < head.size()) ||
         upper.words.size() < fewest_words_of_prose;
}

const Font& font_of(const Line& line) {
  return *line.main->glyphs[line.main->glyphs.size() / 2].font;
}

// Whether the first line of a block is where running text would go on, unlike a page's foot.
bool takes_up_text(const Line& upper, const Line& lower) {
  constexpr float other_size = 1.15F;     // As a ratio.
  constexpr float double_spacing = 2.6F;  // In ems.
  constexpr float full_line = 0.8F;       // Of the width of the line before.
  const Glyph& head = *upper.words.back().main;
  const Glyph& tail = *lower.words.front().main;
  const auto [smaller, larger] = std::minmax(head.size, tail.size);
  if (upper.main->angle != lower.main->angle || larger > other_size * smaller ||
      is_page_number(spaced_text(lower.words))) {
    return false;
  }
  // Further down, as under a figure, only a full line in the same font does.
  return lower.main->baseline - upper.main->baseline < double_spacing * larger ||
         (head.font == tail.font && !has_cells(lower) &&
          lower.right - lower.left > full_line * (upper.right - upper.left));
}

}  // namespace

bool has_cells(const Line& line) {
  constexpr float column_gap = 3;  // In ems. Even a badly justified line has no such space.
  return std::ranges::adjacent_find(line.row, [](const Span* a, const Span* b) {
           return b->left - a->right > column_gap * a->size;
         }) != line.row.end();
}

const Spellings& Hyphenation::on_page() {
  if (on_page_) return *on_page_;
  Spellings& spellings = on_page_.emplace();
  bool is_broken = false;  // Then the next word is only the end of one.
  const auto add = [&](std::span<const Line> lines) {
    for (const Line& line : lines) {
      for (const RowWord& word : line.words) {
        const bool was_broken = std::exchange(is_broken, is_hyphen(word.text.back()));
        spellings.add(was_broken || is_broken ? U"."sv : word.text);
      }
    }
  };
  for (const Block& block : page_) {
    add(block.lines);
    for (const Cell& cell : block.cells) add(cell.lines);
  }
  spellings.finish();
  return spellings;
}

// Lines in a typewriter's font are code, unless the whole page is and they have no signs of it.
bool Hyphenation::is_code(const Line& upper, const Line& lower) {
  const auto is_monospaced = [](const RowWord& word) { return word.main->font->monospaced; };
  if (!std::ranges::all_of(upper.words, is_monospaced) || !is_monospaced(lower.words[0]) ||
      !font_of(lower).monospaced || upper.words.back().text.find(U"://") != std::u32string::npos) {
    return false;
  }
  if (!is_typewritten_) {
    std::ptrdiff_t lead = 0;
    for (const Block& block : page_) {
      for (const Line& line : block.lines) lead += font_of(line).monospaced ? 1 : -1;
    }
    is_typewritten_ = lead > 0;
  }
  const std::u32string text = spaced_text(upper.words) + spaced_text(lower.words);
  return !*is_typewritten_ || text.find_first_of(U"={}") != text.npos;
}

// `head` is the word before the hyphen and `tail` the word after it. Letters meet at the hyphen.
bool Hyphenation::is_own_hyphen(std::u32string_view head, std::u32string_view tail) {
  if (is_address(std::u32string(head) + U'-' + std::u32string(tail))) return true;
  const std::u32string_view left(
      std::find_if_not(head.rbegin(), head.rend(), is_part_of_word).base(), head.end());
  const std::u32string_view right(tail.begin(), std::ranges::find_if_not(tail, is_part_of_word));
  using enum Spellings::Compound;
  if (const auto found = on_page().compound_of(left, right); found != unknown) {
    return found == hyphenated;
  }
  // Hebrew, Arabic and Chinese do not break words with a hyphen, and no language does before a
  // word's only capital or after one letter of an alphabet. Words in capitals are seldom broken.
  const Kind after = kind_of(right[0]);
  if (after == Kind::lower ? left.size() == 1 : after != Kind::caseless) return true;
  const Spellings& elsewhere = sample_ ? sample_() : on_page();
  if (const auto found = elsewhere.compound_of(left, right); found != unknown) {
    return found == hyphenated;
  }
  const auto is_word = [&](std::u32string_view letters) {
    return on_page().has_word(letters) || elsewhere.has_word(letters);
  };
  // A whole word between two hyphens, as in "state-of-the-art", or after a participle in English.
  head.remove_suffix(left.size());
  tail.remove_prefix(right.size());
  return (!head.empty() && is_hyphen(head.back()) && is_word(left) && is_word(right)) ||
         (!tail.empty() && is_hyphen(tail[0]) && is_word(right)) ||
         (follows_participle(left, right) && is_word(U"the"));
}

Join Hyphenation::join_of(const Line& upper, const Line& lower, bool same_block) {
  const std::u32string_view last = upper.words.back().text;
  const std::u32string_view first = lower.words.front().text;
  if (last.size() < 2 || !is_hyphen(last.back())) return Join::no;
  const std::u32string_view head = last.substr(0, last.size() - 1);
  const Kind before = kind_of(head.back());
  const Kind after = kind_of(first[0]);
  if (!is_alphanumeric(after) || !(is_alphanumeric(before) || before == Kind::mark) ||
      (!same_block && (after != Kind::lower || !takes_up_text(upper, lower))) || has_cells(upper) ||
      starts_with_number_in_margin(upper, lower) || is_suspended(lower.words)) {
    return Join::no;
  }
  if (last.back() == soft_hyphen) return Join::without_hyphen;
  if (ends_in_minus(head, upper, lower) || is_code(upper, lower)) return Join::no;
  const bool own = before == Kind::digit || after == Kind::digit || is_own_hyphen(head, first);
  return own ? Join::with_hyphen : Join::without_hyphen;
}

}  // namespace spool::worker::layout
