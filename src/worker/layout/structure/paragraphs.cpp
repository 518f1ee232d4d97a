#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>

#include "worker/layout/structure/segments.hpp"

namespace spool::worker::layout {
namespace {

// In ems.
constexpr float least_indent = 0.6F;
constexpr float deepest_indent = 5;
constexpr float narrowest_measure = 12;  // In a narrower column, a short line tells nothing.

bool is_typed_rule(const TextLine& line) {
  constexpr std::size_t shortest = 8;  // In characters.
  return line.text.size() >= shortest &&
         line.text.find_first_not_of(U"-_=*─━═") == std::u32string::npos;
}

// Two lines of one block, where a paragraph may end.
class LineBreak {
 public:
  // `paragraph` runs from the start of the paragraph to the end of the block, and `at` is in it.
  LineBreak(std::span<const TextLine> paragraph, std::size_t at, const PageDraft& page)
      : page_(page),
        first_(paragraph[0]),
        upper_(paragraph[at - 1]),
        lower_(paragraph[at]),
        after_(at + 1 < paragraph.size() ? &paragraph[at + 1] : nullptr),
        em_(upper_.type.size),
        upper_is_first_(at == 1) {
    // The measure changes beside a picture, so only the lines nearby set it.
    float end = std::max(upper_.end, lower_.end);
    if (at > 1) end = std::max(end, paragraph[at - 2].end);
    if (after_ != nullptr) end = std::max(end, after_->end);
    is_wide_ = end - std::min(upper_.start, lower_.start) > narrowest_measure * em_;
    spare_ = (end - upper_.end - first_word_width()) / em_;
  }

  bool ends_paragraph() const {
    constexpr float formula_pitch = 0.8F;  // In ems. Closer lines are parts of a formula.
    if (pitch_between(upper_, lower_) < formula_pitch) return false;
    if (is_code(upper_) && is_code(lower_)) return false;
    if (changes_type() || starts_item() || starts_note() || upper_.is_contents_entry()) return true;
    // Under a list item, it is the room for an answer.
    if (!first_.marker && (is_typed_rule(upper_) || is_typed_rule(lower_))) return true;
    if (starts_term()) return true;
    if (starts_small(lower_.text)) return false;
    // With no closer lines beside them, geometry takes lone lines for double spacing.
    constexpr float open_pitch = 1.8F;  // In ems.
    if (pitch_between(upper_, lower_) > open_pitch &&
        (upper_.type.bold || (upper_is_first_ && !upper_.is_prose &&
                              (is_short() || upper_.type.font != lower_.type.font))))
      return true;
    if (is_centred()) return false;
    return is_indented() || is_outdented() || ends_short();
  }

 private:
  float first_word_width() const {
    constexpr float wide_word = 2;  // In ems. Chinese and Japanese break nearly anywhere.
    const RowWord& word = lower_.line->words[0];
    return word.main->kind == Kind::wide ? wide_word * em_
                                         : turned_upright(word.box, lower_.angle).width();
  }

  bool is_code(const TextLine& line) const {
    return line.type.monospaced && !page_.body.monospaced;
  }
  // The next word would have fitted.
  bool is_short() const { return spare_ > 1; }
  bool is_closed() const { return ends_sentence(upper_.text) || ends_with_colon(upper_.text); }
  bool may_end() const { return is_short() || is_closed(); }
  float indent() const { return (lower_.start - upper_.start) / em_; }

  bool is_centred() const {
    return std::abs(indent()) > least_indent &&
           std::abs(lower_.middle() - upper_.middle()) < least_indent * em_ / 2;
  }

  bool changes_type() const {
    constexpr float visible_step = 1.08F;  // As ratios of sizes.
    constexpr float least_noisy_step = 1.3F;
    const Type& a = upper_.type;
    const Type& b = lower_.type;
    const auto [smaller, larger] = std::minmax(a.size, b.size);
    const bool runs_on = starts_small(lower_.text) && !is_short();
    if (a.monospaced != b.monospaced) {
      const bool starts_listing = is_code(lower_) && after_ != nullptr && is_code(*after_);
      return is_short() || ends_with_colon(upper_.text) || (starts_listing && is_closed());
    }
    if (larger > (page_.noisy_sizes ? least_noisy_step : visible_step) * smaller) {
      // Most letters of a formula may be in its indices.
      if (upper_.is_prose && !may_end() && !lower_.uniform && b.size < a.size &&
          sized_alike(a.size, page_.body.size))
        return false;
      return (!runs_on && (is_short() || (upper_.uniform && lower_.uniform))) ||
             larger > least_noisy_step * smaller;
    }
    if (runs_on) return false;
    // A heading ends, or one starts. A bold phrase that only runs over the line's end is neither.
    const bool heads = upper_.uniform && set_alike(first_.type, a);
    if (a.bold && !b.bold) return heads && (!lower_.starts_bold || is_short());
    if (b.bold && !a.bold) return may_end();
    // One heading stands over another.
    if (a.bold && (a.italic != b.italic || !sized_alike(a.size, b.size)) && !page_.noisy_sizes &&
        !starts_small(lower_.text))
      return true;
    if (coloured_alike(a, b) && a.italic == b.italic && a.capitals == b.capitals) return false;
    return upper_.uniform && lower_.uniform && !starts_small(lower_.text) &&
           (is_short() || (is_closed() && lower_.end < upper_.end - deepest_indent * em_));
  }

  bool starts_item() const {
    const SectionNumber number = section_number_of(lower_.text);
    if (number.depth > 1 && !starts_small(lower_.text.substr(number.length))) {
      return may_end() || (section_number_of(first_.text).depth > 0 && upper_is_first_);
    }
    if (!lower_.marker) return false;
    return lower_.marker.sort == Marker::Sort::bullet || first_.marker || may_end() ||
           indent() > least_indent;
  }

  // A bold word, whose meaning follows a tab or hangs beside it.
  bool starts_term() const {
    constexpr float least_tab = 1;  // In ems.
    const bool ends_hanging = first_.starts_bold && indent() < -least_indent;
    return lower_.starts_bold && !lower_.type.bold &&
           (ends_hanging || lower_.first_gap > std::max(least_tab, 2 * lower_.inner_gap)) &&
           std::abs(lower_.start - first_.start) < least_indent * em_;
  }

  bool starts_note() const {
    if (lower_.starts_raised) return may_end() || first_.starts_raised;
    return (may_end() && caption_label_of(lower_.text) > 0 && (is_short() || lower_.starts_bold)) ||
           starts_with_credit(lower_.text);
  }

  // After a first line, an indent is a hanging one.
  bool is_indented() const {
    // A paragraph of one line is indented as the next is.
    if (upper_is_first_ && std::abs(indent()) < least_indent && after_ != nullptr) {
      const float outdent = (lower_.start - after_->start) / em_;
      return ends_sentence(upper_.text) && outdent > least_indent && outdent < deepest_indent &&
             !after_->marker;
    }
    if (indent() < least_indent || indent() > deepest_indent) return false;
    if (upper_is_first_) return is_short() && !first_.marker;
    const bool returns = after_ == nullptr || after_->start < lower_.start - least_indent * em_;
    return is_short() || (is_closed() && returns);
  }

  bool is_outdented() const { return !upper_is_first_ && indent() < -least_indent && may_end(); }

  bool ends_short() const {
    constexpr float much_room = 5;  // In ems. A ragged margin leaves less.
    if (!is_wide_) return false;
    // Within a list item, lines that hang under its text go on with it.
    const bool hangs = first_.marker && lower_.start > first_.start + least_indent * em_;
    if (hangs && !is_closed()) return false;
    return spare_ > much_room || (is_short() && is_closed());
  }

  const PageDraft& page_;
  const TextLine& first_;
  const TextLine& upper_;
  const TextLine& lower_;
  const TextLine* after_;
  float em_;
  bool upper_is_first_;
  bool is_wide_ = false;
  float spare_ = 0;  // In ems, on the upper line, had it taken the next word.
};

// The number of lines in the segment that starts `lines`. `in_block` of them are in its block.
std::size_t segment_length(std::span<const TextLine> lines, std::size_t in_block,
                           const PageDraft& page) {
  const TextLine& first = lines[0];
  std::size_t count = 1;
  for (; count < lines.size(); ++count) {
    const TextLine& next = lines[count];
    if (next.kind != first.kind || next.group != first.group) break;
    if (first.group != 0) continue;
    if (count == in_block) break;
    if (first.kind == BlockKind::paragraph && !first.tagged &&
        LineBreak(lines.first(in_block), count, page).ends_paragraph())
      break;
  }
  return count;
}

}  // namespace

void split_into_segments(PageDraft& page) {
  std::size_t at = 0;
  std::size_t block_end = 0;
  const auto split_up_to = [&](std::size_t end) {
    while (at < end) {
      block_end = std::max(block_end, at);
      while (block_end < end && page.lines[block_end].block == page.lines[at].block) ++block_end;
      std::span<TextLine> lines = std::span(page.lines).subspan(at, end - at);
      lines = lines.first(segment_length(lines, block_end - at, page));
      Segment segment{lines, lines[0].kind, lines[0].box};
      for (const TextLine& line : lines) segment.box = united(segment.box, line.box);
      page.segments.push_back(segment);
      at += lines.size();
    }
  };
  for (const auto& [place, block] : page.settled) {
    split_up_to(place);
    page.segments.push_back(block);
  }
  split_up_to(page.lines.size());
}

}  // namespace spool::worker::layout
