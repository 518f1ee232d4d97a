#include "worker/layout/page/words.hpp"

#include <fribidi.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstddef>
#include <new>
#include <numeric>
#include <span>
#include <string_view>

#include "worker/layout/page/scripts.hpp"

namespace spool::worker::layout {
namespace {

// In ems.
constexpr float wide_word_gap = 0.45F;  // Justifying Chinese or Japanese spreads all glyphs.
constexpr float phrase_gap = 1.5F;      // Wider than any space within a sentence.
constexpr float overprint = 0.5F;       // Kerning never moves a glyph this far into another.

// A glyph, or the space between two words.
struct Item {
  const Glyph* glyph = nullptr;
  bool wide_space = false;  ///< As between the cells of a table.
  Script script = Script::none;
};

struct Placed {
  const Glyph* glyph = nullptr;
  const Span* span = nullptr;
  float gap = 0;  ///< Before it, in ems.
  bool overprints = false;
};

// Some files draw a line in passes, such as one for each font, and fill the gaps of one pass in
// the next. Texts that are really printed on top of each other are left one after the other.
void merge_passes(std::vector<Placed>& placed) {
  constexpr float collision = 0.4F;  // Of the narrower glyph's width.
  const Point direction = placed.front().glyph->direction;
  std::vector<Placed> merged = placed;
  std::ranges::stable_sort(merged, {}, [&](const Placed& each) {
    return dot(each.glyph->origin + each.glyph->end(), direction);
  });
  const auto collide = [](const Placed& a, const Placed& b) {
    const float overlap = a.glyph->advance - a.glyph->offset_of(b.glyph->origin).x;
    return a.span != b.span && overlap > collision * std::min(a.glyph->advance, b.glyph->advance);
  };
  if (std::ranges::adjacent_find(merged, collide) == merged.end()) placed = std::move(merged);
}

std::vector<Placed> measure_gaps(const Row& row) {
  constexpr float largest_measure = 1.5F;  // Of the smaller size: a gap is seen against both.
  std::size_t count = 0;
  for (const Span* span : row) count += span->glyphs.size();
  std::vector<Placed> placed;
  placed.reserve(count);
  for (const Span* span : row) {
    for (const Glyph& glyph : span->glyphs) placed.push_back({&glyph, span});
  }
  const auto starts_inside = [](const Span* a, const Span* b) {
    return b->left > a->left && b->left < a->right - overprint * a->size;
  };
  if (std::ranges::adjacent_find(row, starts_inside) != row.end()) merge_passes(placed);

  Point end = placed.front().glyph->end();
  for (std::size_t at = 1; at < placed.size(); ++at) {
    Placed& next = placed[at];
    const Glyph& glyph = *next.glyph;
    const Glyph& previous = *placed[at - 1].glyph;
    const auto [smaller, larger] = std::minmax(previous.size, glyph.size);
    next.gap =
        dot(glyph.origin - end, previous.direction) / std::min(larger, largest_measure * smaller);
    next.overprints = next.span != placed[at - 1].span && next.gap < -overprint;
    if (next.overprints || dot(glyph.end() - end, glyph.direction) > 0) end = glyph.end();
  }
  return placed;
}

// The gap that the letters of a spaced-out heading have between them. Otherwise about 0.
float letter_spacing(std::span<const Placed> phrase) {
  // In ems.
  constexpr float least_spacing = 0.04F;  // Less is rounding.
  constexpr float widest_for_letters = 0.55F;
  constexpr float widest_for_signs = 0.16F;  // A thin space.
  constexpr std::size_t fewest_letter_pairs = 3;
  // Kerning closes some gaps, and a heading has some digits and signs.
  constexpr std::size_t spaced_percent = 75;
  constexpr std::size_t letter_percent = 66;
  std::size_t spaced = 0;
  for (const Placed& placed : phrase.subspan(1)) spaced += placed.gap > least_spacing ? 1 : 0;
  if (spaced < 2 || 100 * spaced < spaced_percent * (phrase.size() - 1)) return 0;
  std::vector<float> gaps;
  std::size_t between_letters = 0;
  for (std::size_t at = 1; at < phrase.size(); ++at) {
    const Glyph& before = *phrase[at - 1].glyph;
    if (before.space_after) continue;
    gaps.push_back(phrase[at].gap);
    if (is_letter(before.kind) && is_letter(phrase[at].glyph->kind)) ++between_letters;
  }
  if (gaps.size() < 2) return 0;
  const auto middle = gaps.begin() + (std::ssize(gaps) - 1) / 2;
  std::ranges::nth_element(gaps, middle);
  // Digits and signs that are a whole space apart are more likely a list or a formula.
  const bool letters = between_letters >= fewest_letter_pairs &&
                       100 * between_letters >= letter_percent * gaps.size();
  return *middle < (letters ? widest_for_letters : widest_for_signs) ? std::max(*middle, 0.0F) : 0;
}

std::vector<Item> insert_spaces(const std::vector<Placed>& placed) {
  std::vector<Item> items;
  items.reserve(2 * placed.size());
  for (auto first = placed.begin(); first != placed.end();) {
    const auto last = std::find_if(first + 1, placed.end(), [](const Placed& next) {
      return next.gap > phrase_gap || next.overprints;
    });
    const float spacing = letter_spacing({first, last});
    if (!items.empty()) items.push_back({.wide_space = first->gap > phrase_gap});
    items.push_back({first->glyph});
    for (auto next = first + 1; next != last; ++next) {
      const Glyph& before = *(next - 1)->glyph;
      const bool wide = before.kind == Kind::wide && next->glyph->kind == Kind::wide;
      if (before.space_after || next->gap > spacing + (wide ? wide_word_gap : word_gap)) {
        items.emplace_back();
      }
      items.push_back({next->glyph});
    }
    first = last;
  }
  return items;
}

void mark_scripts(std::vector<Item>& items, float line_size) {
  std::vector<const Glyph*> word;
  for (std::size_t at = 0; at <= items.size(); ++at) {
    if (at < items.size() && items[at].glyph != nullptr) {
      word.push_back(items[at].glyph);
      continue;
    }
    const std::vector<Script> scripts = scripts_beside_numbers(word, line_size);
    for (std::size_t i = 0; i < scripts.size(); ++i)
      items[at - word.size() + i].script = scripts[i];
    word.clear();
  }
}

// Unicode's bidirectional algorithm goes from logical order to the order on the page. It reverses
// runs, so applying it again leads back.
std::vector<Item> in_logical_order(const std::vector<Item>& items, bool right_to_left) {
  std::vector<FriBidiCharType> types;
  for (const Item& item : items) {
    FriBidiCharType type = item.wide_space ? FRIBIDI_TYPE_SS : FRIBIDI_TYPE_WS;
    if (item.glyph != nullptr) type = fribidi_get_bidi_type(item.glyph->text[0]);
    const bool directs = FRIBIDI_IS_EXPLICIT_OR_BN(type) || FRIBIDI_IS_ISOLATE(type);
    types.push_back(directs ? FRIBIDI_TYPE_ON : type);
  }
  const auto count = static_cast<FriBidiStrIndex>(items.size());
  FriBidiParType direction = right_to_left ? FRIBIDI_PAR_RTL : FRIBIDI_PAR_LTR;
  std::vector<FriBidiLevel> levels(items.size());
  std::vector<FriBidiStrIndex> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  if (fribidi_get_par_embedding_levels_ex(types.data(), nullptr, count, &direction,
                                          levels.data()) == 0 ||
      fribidi_reorder_line(0, types.data(), count, 0, direction, levels.data(), nullptr,
                           order.data()) == 0) {
    throw std::bad_alloc();
  }
  std::vector<Item> logical;
  logical.reserve(items.size());
  for (const FriBidiStrIndex at : order) logical.push_back(items[static_cast<std::size_t>(at)]);
  return logical;
}

// In right-to-left text, some files name a bracket by its shape and some by its meaning. Its place
// tells which it is: one before a word opens, and one after a word closes.
void face_brackets_inwards(std::u32string& word) {
  const auto is_text = [](char32_t c) { return is_alphanumeric(kind_of(c)); };
  const auto first = std::find_if(word.begin(), word.end(), is_text);
  if (first == word.end()) return;
  const auto last = std::find_if(word.rbegin(), word.rend(), is_text).base();
  const auto turn = [](char32_t& c, utf8proc_category_t bracket, utf8proc_category_t quote) {
    const utf8proc_category_t category = utf8proc_category(static_cast<utf8proc_int32_t>(c));
    FriBidiChar mirrored = c;
    if (category == bracket || category == quote) fribidi_get_mirror_char(c, &mirrored);
    c = mirrored;
  };
  for (char32_t& c : std::span(word.begin(), first)) {
    turn(c, UTF8PROC_CATEGORY_PE, UTF8PROC_CATEGORY_PF);
  }
  for (char32_t& c : std::span(last, word.end())) {
    turn(c, UTF8PROC_CATEGORY_PS, UTF8PROC_CATEGORY_PI);
  }
}

// Those within a word, as in "15(b)(4)", open and close in turn unless they already pair up.
void pair_brackets(std::u32string& word) {
  for (const std::u32string_view pair : {U"()", U"[]"}) {
    int count = 0;
    int depth = 0;
    bool paired = true;
    for (const char32_t c : word) {
      if (c != pair[0] && c != pair[1]) continue;
      ++count;
      depth += c == pair[0] ? 1 : -1;
      paired = paired && depth >= 0;
    }
    // Two that touch may end one phrase and begin the next.
    const bool back_to_back =
        count == 2 && word.find(std::u32string{pair[1], pair[0]}) != word.npos;
    if (paired || count % 2 == 1 || back_to_back) continue;
    std::size_t turn = 0;
    for (char32_t& c : word) {
      if (c == pair[0] || c == pair[1]) c = pair[turn++ % 2];
    }
  }
}

// PDFium mirrors a quotation mark that follows right-to-left letters, so that it opens again.
void close_quotations(std::vector<RowWord>& words) {
  for (const std::u32string_view pair : {U"\u201C\u201D", U"\u2018\u2019"}) {
    bool is_open = false;
    for (RowWord& word : words) {
      for (char32_t& c : word.text) {
        if (c == pair[0] && is_open && &c != word.text.data()) c = pair[1];
        if (c == pair[0] || c == pair[1]) is_open = c == pair[0];
      }
    }
  }
}

}  // namespace

std::vector<RowWord> words_of(const Row& row, bool right_to_left) {
  const std::vector<Placed> placed = measure_gaps(row);
  std::vector<Item> items = insert_spaces(placed);
  std::size_t letters = 0;
  std::size_t reversed = 0;
  std::size_t digits = 0;
  for (const Placed& each : placed) {
    letters += is_letter(each.glyph->kind) ? 1 : 0;
    reversed += each.glyph->kind == Kind::right_to_left ? 1 : 0;
    digits += each.glyph->kind == Kind::digit ? 1 : 0;
  }
  if (digits > 1) mark_scripts(items, std::ranges::max(row, {}, &Span::size)->size);
  // Of a line's letters. With more, it is a quotation that runs from right to left as a whole.
  constexpr std::size_t reversed_percent = 75;
  const bool reorder = reversed > 0 || (right_to_left && letters == 0);
  if (reorder) {
    items = in_logical_order(items, right_to_left || 100 * reversed > reversed_percent * letters);
  }

  std::vector<RowWord> words;
  words.reserve(items.size() - placed.size() + 1);
  RowWord word;  // Keeps its memory from one word to the next.
  const auto end_word = [&] {
    if (word.text.empty()) return;
    if (reorder) {
      face_brackets_inwards(word.text);
      pair_brackets(word.text);
    }
    words.push_back(word);
    word.text.clear();
    word.scattered.clear();
  };
  const Glyph* end = nullptr;  // Of the word's glyphs that lie one after another.
  for (const Item& item : items) {
    if (item.glyph == nullptr || item.script == Script::apart) end_word();
    if (item.glyph == nullptr) continue;
    if (word.text.empty()) word.first = end = item.glyph;
    if (item.glyph == end && word.scattered.empty()) {
      ++end;
    } else {
      for (const Glyph* each = word.first; each != end; ++each) word.scattered.push_back(each);
      end = word.first;
      word.scattered.push_back(item.glyph);
    }
    if (word.text.empty() || !is_alphanumeric(word.main->kind)) word.main = item.glyph;
    word.box = word.text.empty() ? item.glyph->box() : united(word.box, item.glyph->box());
    for (const char32_t c : item.glyph->text) {
      word.text += item.script == Script::none ? c : script_form(c, item.script);
    }
  }
  end_word();
  if (reorder) close_quotations(words);
  return words;
}

std::u32string spaced_text(const std::vector<RowWord>& words) {
  std::u32string text;
  for (const RowWord& word : words) text.append(text.empty() ? 0 : 1, U' ').append(word.text);
  return text;
}

}  // namespace spool::worker::layout
