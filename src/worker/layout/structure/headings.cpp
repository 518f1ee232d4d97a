#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "worker/layout/structure/segments.hpp"

namespace spool::worker::layout {
namespace {

// How a heading differs from the text.
enum class Emphasis : std::uint8_t {
  none,
  slight,  ///< Italics, capitals, another font, or only a number: much else is set so.
  strong,  ///< Weight or colour.
  size,
};

bool has_any_of(std::u32string_view text, std::u32string_view signs) {
  return text.find_first_of(signs) != std::u32string_view::npos;
}

// Chinese and Japanese count as a word to every two characters.
std::size_t words_in(const Segment& segment) {
  std::size_t halves = 0;
  for (const TextLine& line : segment.lines) {
    for (const RowWord& word : line.line->words) {
      halves += word.main->kind == Kind::wide ? word.text.size() : 2;
    }
  }
  return halves / 2;
}

// Short lines with numbers in them, as in an address or under "Date:".
bool is_particulars(const Segment& segment) {
  constexpr std::size_t most_words = 6;  // On a line.
  std::size_t with_number = 0;
  std::size_t with_colon = 0;
  for (const TextLine& line : segment.lines) {
    if (line.line->words.size() > most_words) return false;
    const auto is_number = [](const RowWord& word) { return kind_of(word.text[0]) == Kind::digit; };
    with_number += std::ranges::any_of(line.line->words, is_number) ? 1 : 0;
    with_colon += has_any_of(line.text, U":：") ? 1 : 0;
  }
  return with_number > 1 && (segment.lines.size() > 2 || with_colon > 1);
}

// Formulae, addresses, rows of a table, entries of a contents page, and pieces of sentences.
bool cannot_be_heading(const Segment& segment, const PageDraft& page) {
  constexpr std::size_t most_words = 30;
  constexpr float widest_space = 2.5F;  // In ems.
  if (segment.lines.size() > most_heading_lines || words_in(segment) > most_words) return true;
  const std::u32string text = segment.text();
  const std::size_t number = section_number_of(text).length;
  std::size_t letters = 0;
  std::size_t glyphs = 0;
  for (const TextLine& line : segment.lines) {
    const float first_gap = number > 0 && &line == &segment.first() ? 0 : line.first_gap;
    // After a label of two words, the gap is an inner one.
    const float after_label = line.line->words.size() > 3 ? line.last_gap : 0;
    const float inner_gap =
        number > line.line->words[0].text.size() + 1 ? after_label : line.inner_gap;
    // Letters that are spread out, as in 目　次, make no row.
    const bool is_row =
        std::max(first_gap, inner_gap) > widest_space && line.glyphs > line.line->words.size();
    if (line.angle != page.angle || line.in_annotation || line.near_figure || is_row ||
        line.is_contents_entry()) {
      return true;
    }
    letters += line.letters;
    glyphs += line.glyphs;
  }
  const Marker::Sort marker = segment.first().marker.sort;
  const auto is_word = [](const RowWord& word) { return key_of_text(word.text, false).size() > 1; };
  const bool has_word = std::ranges::any_of(segment.lines, [&](const TextLine& line) {
    return std::ranges::any_of(line.line->words, is_word) ||
           (line.letters == line.glyphs && line.letters > 1 && !line.type.italic);
  });
  return !has_word || 2 * letters + number < glyphs || has_any_of(text, U"=≤≥≈∑∫∈@©") ||
         text.find(U"://") != std::u32string::npos || text.starts_with(U"www.") ||
         text[0] == U'*' || has_any_of(text.substr(text.size() - 1), U",;，、") ||
         text.find(U".com/") != std::u32string::npos || is_particulars(segment) ||
         is_admonition(text) || starts_with_credit(text) || marker == Marker::Sort::bullet ||
         marker == Marker::Sort::dash;
}

std::size_t small_words_in(const Segment& segment) {
  std::size_t small = 0;
  for (const TextLine& line : segment.lines) {
    for (const RowWord& word : line.line->words) small += starts_small(word.text) ? 1 : 0;
  }
  return small;
}

// Unlike a name, an address or a value.
bool is_phrase(const Segment& segment) {
  constexpr std::size_t least_small_words = 3;
  return small_words_in(segment) >= least_small_words &&
         3 * segment.first().letters > 2 * segment.first().glyphs &&
         !segment.last().is_contents_entry();
}

// Names with commas between them.
bool is_byline(const Segment& segment) {
  constexpr std::ptrdiff_t least_commas = 2;
  constexpr std::size_t longest_name = 4;  // In words.
  const std::ptrdiff_t commas = std::ranges::count(segment.text(), U',');
  return commas >= least_commas && small_words_in(segment) <= 1 &&
         words_in(segment) <= longest_name * static_cast<std::size_t>(commas + 1);
}

// A few words, of which only the shortest lack a capital. Typescripts and OCR layers show no more.
bool is_in_title_case(const Segment& segment) {
  constexpr std::size_t most_words = 6;
  constexpr std::size_t longest_particle = 3;
  const std::vector<RowWord>& words = segment.first().line->words;
  return words.size() <= most_words && kind_of(words[0].text[0]) == Kind::upper &&
         !has_any_of(segment.first().text, U"0123456789,:") &&
         std::ranges::all_of(words, [](const RowWord& word) {
           return word.text.size() <= longest_particle || kind_of(word.text[0]) == Kind::upper;
         });
}

class HeadingFinder {
 public:
  HeadingFinder(PageDraft& page, bool is_first_page)
      : page_(page), all_(page.segments), is_first_page_(is_first_page) {
    constexpr std::size_t most_types = 16;  // It bounds the time.
    for (const Segment& segment : all_) {
      if (segment.is_open() && segment.lines.size() > most_heading_lines &&
          segment.first().is_prose && prose_types_.size() < most_types &&
          !is_type_of_prose(segment.lines[1].type)) {
        prose_types_.push_back(segment.lines[1].type);
      }
    }
  }

  void run() {
    join_wrapped();
    for (const Segment& segment : all_) {
      emphases_.push_back(segment.is_open() ? emphasis_of(segment) : Emphasis::none);
      if (emphases_.back() == Emphasis::size ||
          (segment.kind == BlockKind::heading && !segment.lines.empty())) {
        largest_ = std::max(largest_, segment.type().size);
      }
    }
    drop_series();
    // From the end, since a heading may stand over another.
    for (std::size_t at = all_.size(); at-- > 0;) {
      if (is_heading(at) || numbers_a_heading(at)) all_[at].kind = BlockKind::heading;
    }
    add_peers();
    // A bare number says nothing without its title.
    for (std::size_t at = 0; at < all_.size(); ++at) {
      if (numbers_a_heading(at) && !section_number_of(all_[at].first().text).named &&
          !all_[at + 1].lines.empty()) {
        all_[at].absorb(all_[at + 1]);
      }
    }
  }

 private:
  bool is_type_of_prose(const Type& type) const {
    return std::ranges::any_of(prose_types_, [&](const Type& prose) {
      return set_alike(prose, type) && prose.font == type.font && prose.capitals == type.capitals;
    });
  }

  // On a drawing, the smallest labels pass for the body.
  bool is_tiny(const Type& type) const {
    constexpr float least_size = 7;    // In points.
    constexpr float most_lines = 100;  // That would fit the longer side. A page may be scaled down.
    return type.size < least_size &&
           most_lines * type.size < std::max(page_.paper.width(), page_.paper.height());
  }

  // With no running text in that type, the notes and the title block are larger than the labels
  // too.
  bool is_note_on_drawing(const Type& type) const {
    constexpr float least_title = 2;  // Of the labels' size.
    return prose_types_.empty() && is_tiny(page_.body) && type.size < least_title * page_.body.size;
  }

  bool is_large(const Type& type) const {
    constexpr float large_when_noisy = 1.35F;
    return type.size >= (page_.noisy_sizes ? large_when_noisy : large_type) * page_.body.size;
  }

  // What is set as a heading before it or beside it is one too, whatever it stands over.
  void add_peers() {
    constexpr std::size_t most_headings = 64;  // It bounds the time.
    std::vector<std::size_t> found;
    for (std::size_t at = 0; at < all_.size() && found.size() < most_headings; ++at) {
      if (all_[at].kind == BlockKind::heading) found.push_back(at);
    }
    for (std::size_t at = 0; at < all_.size(); ++at) {
      Segment& segment = all_[at];
      if (!segment.is_open() || emphases_[at] < Emphasis::strong) continue;
      const float em = segment.type().size;
      // At the body's size, much else is bold.
      if (em < page_.body.size || sized_alike(em, page_.body.size) || page_.noisy_sizes) continue;
      const auto is_beside = [&](std::size_t other) {
        return std::abs(all_[other].box.top - segment.box.top) < em / 2;
      };
      const auto leads = [&](std::size_t other) {
        return are_peers(at, other) && (is_beside(other) || other + 1 < at);
      };
      const auto adjoins = [&](std::size_t other) {
        return are_peers(at, other) && !is_beside(other);
      };
      const bool adjoins_peer =
          (at > 0 && adjoins(at - 1)) || (at + 1 < all_.size() && adjoins(at + 1));
      if (!adjoins_peer && std::ranges::any_of(found, leads)) segment.kind = BlockKind::heading;
    }
  }

  // A sidebar or the small print has headings that are smaller than the body.
  bool heads_small_print(const Segment& segment) const {
    constexpr float least_size = 0.75F;  // Of the body's.
    const Segment* next = segment_after(static_cast<std::size_t>(&segment - all_.data()));
    return segment.type().bold && segment.type().size > least_size * page_.body.size &&
           next != nullptr && next->is_open() && next->lines.size() > 1 && !next->type().bold &&
           small_type * next->type().size < segment.type().size && ends_sentence(next->last().text);
  }

  // Large type is often set so openly, or centred so, that each line is a block.
  void join_wrapped() {
    constexpr float furthest_line = 1.7F;  // In ems.
    Segment* upper = nullptr;
    for (Segment& lower : all_) {
      if (upper != nullptr && lower.is_open() && !lower.first().tagged &&
          set_alike(upper->type(), lower.type()) &&
          upper->type().capitals == lower.type().capitals && is_large(lower.type()) &&
          upper->lines.size() < most_heading_lines && overlap_across(upper->box, lower.box) &&
          std::abs(pitch_between(upper->last(), lower.first())) < furthest_line &&
          !ends_sentence(upper->last().text) && !upper->last().is_contents_entry() &&
          !lower.first().marker && section_number_of(lower.first().text).depth == 0) {
        upper->absorb(lower);
      } else {
        upper = lower.is_open() && !lower.first().tagged ? &lower : nullptr;
      }
    }
    std::erase_if(all_, [](const Segment& segment) { return segment.is_empty(); });
  }

  Emphasis emphasis_by_type(const Segment& segment) const {
    constexpr float least_size = 0.85F;  // Of the body's. Capitals and sans serifs look larger.
    const Type& type = segment.type();
    const Type& body = page_.body;
    if (is_type_of_prose(type) || (!type.bold && is_tiny(type)) || is_note_on_drawing(type))
      return Emphasis::none;
    if (is_large(type)) return Emphasis::size;
    const auto is_throughout = [&](const TextLine& line) {
      return (line.uniform || line.type.bold) && line.type.bold == type.bold &&
             coloured_alike(line.type, type);
    };
    if ((type.size < least_size * body.size && !heads_small_print(segment)) ||
        !std::ranges::all_of(segment.lines, is_throughout))
      return Emphasis::none;
    const bool larger =
        !page_.noisy_sizes && type.size > body.size && !sized_alike(type.size, body.size);
    const int traits = (coloured_alike(type, body) ? 0 : 1) +
                       (type.capitals && !body.capitals ? 1 : 0) +
                       (type.font != body.font && !type.monospaced ? 1 : 0) + (larger ? 1 : 0);
    if ((type.bold && !body.bold) || traits > 1) return Emphasis::strong;
    return traits > 0 && type.size > small_type * body.size ? Emphasis::slight : Emphasis::none;
  }

  Emphasis emphasis_of(const Segment& segment) const {
    if (segment.lines.size() > most_heading_lines) return Emphasis::none;
    const SectionNumber number = section_number_of(segment.first().text);
    Emphasis emphasis = emphasis_by_type(segment);
    if (emphasis == Emphasis::none &&
        (number.depth > 1 || number.named || is_in_title_case(segment)) &&
        segment.type().size > small_type * page_.body.size) {
      emphasis = Emphasis::slight;
    }
    // Authors leave the titles of front matter out of their styles, and so out of the tags.
    constexpr float plainly_large = 1.3F;  // Of the body's size.
    if (segment.first().tagged && (emphasis != Emphasis::size || !segment.type().bold ||
                                   segment.type().size < plainly_large * page_.body.size))
      return Emphasis::none;
    if (emphasis == Emphasis::none || cannot_be_heading(segment, page_)) return Emphasis::none;
    // The less it stands out, the more it must read like a heading.
    const std::u32string text = segment.text();
    const std::size_t words = words_in(segment);
    const bool has_full_stop =
        ends_sentence(text) && !has_any_of(text.substr(text.size() - 1), U"?!？！؟");
    const bool is_small = starts_small(
        std::u32string_view(text).substr(std::max(number.length, segment.first().marker.length)));
    constexpr std::size_t short_title = 10;  // In words, as is the next.
    constexpr std::size_t long_title = 20;
    constexpr float display_type = 1.4F;  // Of the body's size.
    bool reads_well = false;
    if (emphasis == Emphasis::size) {
      reads_well =
          (!(has_full_stop || ends_with_colon(text)) || (words <= short_title && !is_small)) &&
          (words <= long_title || segment.type().bold || is_first_page_) &&
          (!is_small || segment.type().bold ||
           segment.type().size > display_type * page_.body.size);
    } else if (emphasis == Emphasis::strong) {
      reads_well = !is_small && words <= long_title && segment.lines.size() < most_heading_lines &&
                   (!has_full_stop || (number.depth > 0 && words <= short_title)) &&
                   (!ends_with_colon(text) || number.depth > 0 || words < short_title ||
                    segment.type().capitals);
    } else {
      reads_well = !is_small && words <= short_title &&
                   segment.lines.size() <= (number.depth > 0 ? 2U : 1U) && !has_full_stop &&
                   (!ends_with_colon(text) ||
                    (segment.type().capitals && words > (number.depth > 0 ? 2U : 1U))) &&
                   !has_any_of(text.substr(0, 1), U"([“\"") &&
                   (!segment.first().marker || segment.type().capitals || segment.type().italic);
    }
    return reads_well ? emphasis : Emphasis::none;
  }

  bool are_peers(std::size_t a, std::size_t b) const {
    if (all_[a].lines.empty() || all_[b].lines.empty()) return false;
    const Type& first = all_[a].type();
    const Type& second = all_[b].type();
    return set_alike(first, second) && first.capitals == second.capitals &&
           first.font == second.font &&
           section_number_of(all_[a].first().text).depth >=
               section_number_of(all_[b].first().text).depth;
  }

  // Lines that are set alike with no text between them are a list, an address or a row of labels.
  void drop_series() {
    for (std::size_t first = 0, end = 0; first < all_.size(); first = end) {
      end = first + 1;
      if (emphases_[first] == Emphasis::none) continue;
      while (end < all_.size() && emphases_[end] != Emphasis::none && are_peers(end - 1, end))
        ++end;
      if (end - first > (emphases_[first] == Emphasis::slight ? 1U : 2U)) {
        std::ranges::fill(std::span(emphases_).subspan(first, end - first), Emphasis::none);
      }
    }
  }

  // What a heading at this place would stand over, or null at the end of the page.
  const Segment* segment_after(std::size_t at) const {
    constexpr std::size_t reach = 8;  // In segments. It bounds the time.
    for (std::size_t next = at + 1; next < std::min(all_.size(), at + reach); ++next) {
      const Segment& segment = all_[next];
      const bool is_aside = segment.kind == BlockKind::header ||
                            segment.kind == BlockKind::footer ||
                            (segment.is_open() && segment.first().angle != page_.angle);
      if (!is_aside) return &segment;
    }
    return nullptr;
  }

  // Whether it lies under the heading, with no more than so many ems between them.
  static bool lies_under(const Segment& text, const Segment& heading, float reach) {
    const float em = heading.type().size;
    return text.box.top > heading.box.bottom - em &&
           text.box.top < heading.box.bottom + reach * em &&
           text.box.left < heading.box.right + reach * em &&
           heading.box.left < text.box.right + reach * em;
  }

  static bool is_running_text(const Segment& segment) {
    constexpr std::size_t least_length = 60;  // In characters, of a column too narrow for prose.
    if (segment.lines.empty())
      return segment.kind == BlockKind::paragraph || segment.kind == BlockKind::list_item;
    return !segment.last().is_contents_entry() &&
           (segment.first().is_prose ||
            (segment.lines.size() > 2 && segment.length() > least_length &&
             2 * segment.first().letters > segment.first().glyphs));
  }

  // An author's name stands over an address.
  static bool is_affiliation(const Segment& segment) {
    return segment.is_open() && segment.lines.size() <= most_heading_lines + 2 &&
           !ends_sentence(segment.last().text) && !ends_with_colon(segment.last().text) &&
           !segment.first().marker;
  }

  // With room above it, and no more below. Otherwise it closes what is above, as a signature does.
  bool is_set_off(std::size_t at, const Segment& next) const {
    const Segment& segment = all_[at];
    if (at == 0 || all_[at - 1].kind == BlockKind::heading || emphases_[at - 1] > emphases_[at])
      return true;
    const Segment& before = all_[at - 1];
    if (before.box.bottom > segment.box.bottom) return true;  // At the top of a column.
    constexpr float tolerance = 0.3F;                         // In ems.
    const float above = segment.box.top - before.box.bottom;
    const float below = next.box.top - segment.box.bottom;
    const float em = segment.type().size;
    if (emphases_[at] != Emphasis::slight) return below < 2 * std::max(above, 0.0F) + em;
    const bool is_lead_in = !before.lines.empty() && ends_with_colon(before.last().text);
    return !is_lead_in && above > tolerance * em && below < above + tolerance * em;
  }

  // For one that hardly stands out. A lone line under it tells less than a paragraph.
  bool heads_text(const Segment& heading, const Segment& next, bool numbered) const {
    if (next.kind == BlockKind::caption) return false;
    if (next.lines.empty()) return is_running_text(next);
    if (heading.type().capitals && next.first().marker && !heading.first().marker) return true;
    const bool is_closed = ends_sentence(next.last().text) || ends_with_colon(next.last().text);
    return is_running_text(next) && (next.lines.size() > 1 || numbered ||
                                     (is_closed && is_in_title_case(heading) &&
                                      emphasis_by_type(heading) != Emphasis::none));
  }

  bool is_heading(std::size_t at) const {
    const Emphasis emphasis = emphases_[at];
    if (emphasis == Emphasis::none) return false;
    const Segment& segment = all_[at];
    const Type& type = segment.type();
    const bool numbered = section_number_of(segment.first().text).depth > 0;
    if (emphasis == Emphasis::size && sized_alike(type.size, largest_)) return true;
    const Segment* next = segment_after(at);
    if (next == nullptr) return numbered && emphasis != Emphasis::slight;
    const bool under_title =
        is_first_page_ && at > 0 && !numbered &&
        (emphases_[at - 1] == Emphasis::size || segment.box.top < page_.paper.centre().y);
    if (under_title &&
        (is_byline(segment) ||
         (std::abs(next->box.centre().x - segment.box.centre().x) < type.size &&
          std::abs(next->box.left - segment.box.left) > type.size / 2 && is_affiliation(*next)))) {
      return false;
    }
    if (next->kind == BlockKind::heading) {
      const bool outranks = next->lines.empty() || type.size > small_type * next->type().size;
      return (emphasis != Emphasis::slight || numbered) &&
             (outranks || section_number_of(segment.first().text).named) &&
             (numbered || !under_title || emphases_[at - 1] != Emphasis::size);
    }
    if (emphasis == Emphasis::size || is_page_title(at, *next)) return true;

    constexpr float reach = 4;  // In ems.
    if (!lies_under(*next, segment, reach))
      return numbered && emphasis == Emphasis::strong && !segment.first().marker;
    if (!is_set_off(at, *next)) return false;
    if (!next->lines.empty() && next->kind != BlockKind::figure) {
      if (emphasis == Emphasis::strong &&
          are_peers(at, static_cast<std::size_t>(next - all_.data())))
        return false;
      if (next->is_open() && starts_small(next->first().text) && !next->first().marker &&
          !next->type().monospaced)
        return false;
    }
    if (emphasis == Emphasis::slight) return heads_text(segment, *next, numbered);
    if (next->kind == BlockKind::table || next->kind == BlockKind::figure ||
        next->kind == BlockKind::caption) {
      return numbered ||
             (type.size > small_type * page_.body.size && !ends_with_colon(segment.last().text));
    }
    return is_running_text(*next) || is_phrase(*next) || next->kind == BlockKind::code ||
           (!next->lines.empty() && next->first().marker) ||
           (numbered && !segment.first().marker) ||
           (!next->lines.empty() &&
            (ends_sentence(next->last().text) || ends_with_colon(next->last().text)) &&
            (next->first().line->words.size() > 2 || segment.first().marker));
  }

  // The number of a chapter may have a line to itself.
  bool numbers_a_heading(std::size_t at) const {
    const Segment& segment = all_[at];
    if (!is_lone_number(segment) || at + 1 == all_.size()) return false;
    constexpr float reach = 5;  // In ems.
    return all_[at + 1].kind == BlockKind::heading && lies_under(all_[at + 1], segment, reach);
  }

  bool is_lone_number(const Segment& segment) const {
    if (segment.lines.size() != 1 || segment.first().tagged || segment.first().group != 0 ||
        !(segment.is_open() || segment.kind == BlockKind::heading))
      return false;
    const SectionNumber number = section_number_of(segment.first().text);
    return number.depth > 0 && number.length == segment.length() &&
           (number.named || is_large(segment.type()));
  }

  // A title may stand far above its text, or over anything at all.
  bool is_page_title(std::size_t at, const Segment& next) const {
    constexpr float head_margin = 0.07F;  // Of the page's height. A running head lies within it.
    const Segment& segment = all_[at];
    if (emphases_[at] != Emphasis::strong || ends_with_colon(segment.last().text)) return false;
    if (at > 0 && is_lone_number(all_[at - 1])) return true;
    const bool opens_page = at == 0 || all_[at - 1].kind == BlockKind::header;
    return opens_page && segment.type().bold && !next.lines.empty() && !next.type().bold &&
           (is_running_text(next) ||
            (largest_ == 0 && 2 * next.first().letters > next.first().glyphs)) &&
           segment.box.bottom > page_.paper.top + head_margin * page_.paper.height();
  }

  PageDraft& page_;
  std::vector<Segment>& all_;
  bool is_first_page_;
  std::vector<Type> prose_types_;
  std::vector<Emphasis> emphases_;  // For each segment.
  float largest_ = 0;               // Size of a heading.
};

}  // namespace

void find_headings(PageDraft& page, int index) { HeadingFinder(page, index == 0).run(); }

}  // namespace spool::worker::layout
