#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include "worker/layout/tables/search.hpp"
#include "worker/layout/tables/vetoes.hpp"

// Lattices of one width, one under another, are a stack. It may be a grid alone, the stripes of a
// shaded table, or the three rules of a table in a book.

namespace spool::worker::layout {
namespace {

using Stack = std::vector<const Lattice*>;
using PhraseLines = std::span<const PhraseLine>;

// In points.
constexpr float narrowest_table = 30;
constexpr float same_edge = 5;

Box area_of(const Stack& stack) {
  Box area = stack[0]->box;
  for (const Lattice* lattice : stack) area = united(area, lattice->box);
  return area;
}

bool has_grid(const Stack& stack) { return std::ranges::any_of(stack, &Lattice::is_grid); }

std::vector<Stack> split_by(Stack all, float Box::*edge) {
  std::ranges::stable_sort(all, {}, [&](const Lattice* lattice) { return lattice->box.*edge; });
  std::vector<Stack> groups;
  for (const Lattice* lattice : all) {
    if (groups.empty() || lattice->box.*edge - groups.back().back()->box.*edge > same_edge)
      groups.emplace_back();
    groups.back().push_back(lattice);
  }
  return groups;
}

bool sticks_out(const Spans& spans, const Box& area, const Frame& frame) {
  constexpr float overhang = 1.5F;  // In ems.
  return std::ranges::any_of(spans, [&](const Span* span) {
    const Box box = frame.box_of(*span);
    return std::max(area.left - box.left, box.right - area.right) > overhang * span->size;
  });
}

bool is_long(const Phrase& phrase) {
  constexpr int fewest_words = 5;
  return phrase.words >= fewest_words && phrase.letters > phrase.digits;
}

// A note or a lead-in, which runs from the left over much of a table's width.
bool is_remark(const PhraseLine& line, const Box& area) {
  constexpr int fewest_words = 8;
  constexpr float least_width = 0.4F;  // Of the table's.
  constexpr float widest_indent = 4;   // In ems.
  const Phrase& text = line.phrases.back();
  return line.phrases.size() == (line.phrases[0].is_marker() ? 2U : 1U) &&
         text.words >= fewest_words && text.length() > least_width * area.width() &&
         text.from < area.left + widest_indent * line.size &&
         (text.back().text == U"." || text.back().text == U":");
}

// Whether a remark is followed by the head of another table.
bool holds_new_head(PhraseLines lines, const Box& band) {
  const auto remark =
      std::ranges::find_if(lines, [&](const PhraseLine& line) { return is_remark(line, band); });
  return std::any_of(remark, lines.end(), [&](const PhraseLine& line) {
    return line.phrases.size() > 1 && std::ranges::all_of(line.phrases, [](const Phrase& phrase) {
             return phrase.is_year() || (phrase.is_bold() && !phrase.is_value());
           });
  });
}

// Whether the text between two rules can be rows of a table.
bool are_rows(PhraseLines lines, const Box& band) {
  constexpr float full_line = 0.7F;  // Of the width.
  // In ems.
  constexpr float widest_indent = 3;
  constexpr float widest_blank = 4.5F;
  constexpr float widest_rest =
      12;  // Under the last line. A rule beyond it is that of the page's foot.
  constexpr float heading_margins = 1.8F;  // Above and below together. A title has more.
  constexpr std::size_t most_lone_lines = 3;
  constexpr std::size_t fewest_lines_of_columns = 6;
  std::size_t parted = 0;
  std::size_t full = 0;
  std::size_t wordy = 0;
  bool after_full = false;
  float bottom = band.top;
  for (const PhraseLine& line : lines) {
    if (line.is_caption() || line.top() - bottom > widest_blank * line.size) return false;
    bottom = line.bottom();
    const Phrase& first = line.phrases[0];
    const bool item = line.phrases.size() == 2 && first.is_marker() && is_long(line.phrases[1]);
    const Phrase& text = line.phrases[item ? 1 : 0];
    parted += line.phrases.size() > 1 && !item ? 1 : 0;
    const bool is_full = is_long(text) && text.length() > full_line * band.width() &&
                         text.from < band.left + widest_indent * line.size;
    if (std::exchange(after_full, is_full) && is_full) return false;  // A paragraph.
    full += is_full ? 1 : 0;
    const auto long_ones = static_cast<std::size_t>(std::ranges::count_if(line.phrases, is_long));
    wordy += 2 * long_ones > line.phrases.size() && (is_long(first) || first.runs_on()) ? 1 : 0;
  }
  if (band.bottom - bottom > widest_rest * lines.back().size) return false;
  if (parted == 0) {
    return full == 0 && lines.size() <= most_lone_lines &&
           band.height() - (lines.back().bottom() - lines[0].top()) <
               heading_margins * lines[0].size;
  }
  return 4 * full <= parted && (wordy < fewest_lines_of_columns || 2 * wordy < lines.size());
}

bool holds_one_record(const Box& stripe, TableSearch& search) {
  const std::vector<PhraseLine> lines = search.lines_of(search.spans_in(stripe));
  return lines.size() == 1 && lines[0].has_figures();
}

bool are_one_table(const Lattice& upper, const Lattice& lower, TableSearch& search) {
  constexpr float widest_seam = 8;  // In points: a double rule, or the space between stripes.
  const Box band{upper.box.left, upper.box.bottom, upper.box.right, lower.box.top};
  if (band.height() < -rule_reach) return false;
  if (upper.is_grid() && lower.is_grid()) return band.height() < same_edge;
  const Spans spans = search.spans_in(band);
  if (spans.empty()) {
    // A blank row, as after a sum, is as high as the stripe under it.
    const bool blank_row = upper.uprights > 0 && lower.uprights > 0 &&
                           std::abs(band.height() - lower.box.height()) < rule_reach;
    return band.height() < widest_seam || (blank_row && holds_one_record(lower.box, search));
  }
  if (sticks_out(spans, band, search.frame())) return false;
  const std::vector<PhraseLine> lines = search.lines_of(spans);
  const bool parted =
      std::ranges::any_of(lines, [](const PhraseLine& line) { return line.phrases.size() > 1; });
  const auto is_closed = [](const Lattice& lattice) {
    return lattice.is_grid() && lattice.levels > lattice.inner_levels + 1;
  };
  return (parted || !(is_closed(upper) || is_closed(lower))) && are_rows(lines, band) &&
         !holds_new_head(lines, band);
}

std::vector<Stack> find_stacks(TableSearch& search) {
  Stack all;
  for (const Lattice& lattice : search.ruling().lattices) {
    if (lattice.box.width() >= narrowest_table) all.push_back(&lattice);
  }
  std::vector<Stack> stacks;
  for (Stack& flush_left : split_by(std::move(all), &Box::left)) {
    for (Stack& group : split_by(std::move(flush_left), &Box::right)) {
      std::ranges::stable_sort(group, {}, [](const Lattice* lattice) { return lattice->box.top; });
      for (std::size_t at = 0; at < group.size(); ++at) {
        if (at == 0 || !are_one_table(*group[at - 1], *group[at], search)) stacks.emplace_back();
        stacks.back().push_back(group[at]);
      }
    }
  }
  std::erase_if(
      stacks, [](const Stack& stack) { return stack.size() == 1 && stack[0]->inner_levels == 0; });
  // A grid may stand in a frame, while short rules stand among the long ones of their table.
  std::ranges::stable_sort(stacks, {}, [](const Stack& stack) {
    const Box area = area_of(stack);
    const float size = area.width() * area.height();
    return has_grid(stack) ? std::pair(0, size) : std::pair(1, -size);
  });
  return stacks;
}

// A frame may take in the caption and the notes, or several tables with their captions.
std::vector<Box> without_captions(const Region& region, TableSearch& search) {
  constexpr int fewest_words_of_note = 5;
  constexpr int fewest_words_of_title = 9;  // A shorter one is a head over all columns.
  const Box& area = region.area;
  const std::vector<Border> columns = borders_of(region.uprights, rule_reach);
  std::vector<Border> rules = borders_of(region.levels, rule_reach);
  std::erase_if(rules, [&](const Border& border) {
    return std::ranges::none_of(
        border.ruled, [&](const Interval& rule) { return 4 * rule.length() > 3 * area.width(); });
  });
  struct Band {
    bool caption = false;
    bool parted = false;
    int words = 0;
  };
  std::vector<Interval> divided;
  for (const Border& border : columns) {
    constexpr float margin = 12;  // In points. An inner frame parts nothing.
    if (border.from > area.left + margin && border.to < area.right - margin)
      std::ranges::copy(border.ruled, std::back_inserter(divided));
  }
  unite_intervals(divided, 0);
  const Border any_column{{}, std::move(divided)};
  std::vector<Band> bands(rules.size() + 1);
  for (const PhraseLine& line : search.lines_of(region.spans, columns)) {
    Band& band = bands[borders_before(rules, line.middle())];
    const bool labelled = line.phrases.size() == 2 &&
                          (line.is_caption() || (line.phrases[0].is_marker() &&
                                                 2 * line.phrases[1].length() > area.width()));
    band.caption = band.caption || (band.words == 0 && line.is_caption());
    band.parted = band.parted || any_column.is_ruled_at(line.middle()) ||
                  (line.phrases.size() > 1 && !labelled);
    for (const Phrase& phrase : line.phrases) band.words += phrase.words;
  }
  if (std::ranges::none_of(bands, [](const Band& band) { return band.parted || band.caption; }))
    return {area};
  const auto is_outside = [&](std::size_t at, int fewest_words) {
    const Band& band = bands[at];
    return !band.parted && (band.caption || band.words >= fewest_words ||
                            (band.words == 0 && any_column.ruled.empty()));
  };
  std::vector<Box> parts;
  for (std::size_t first = 0, end = 0; first < bands.size(); first = end) {
    for (end = first + 1; end < bands.size() && (!bands[end].caption || bands[end].parted);) ++end;
    std::size_t last = end;
    while (first < last && is_outside(first, fewest_words_of_title)) ++first;
    while (first < last && is_outside(last - 1, fewest_words_of_note)) --last;
    if (first == last) continue;
    parts.push_back({area.left, first == 0 ? area.top : rules[first - 1].to, area.right,
                     last == bands.size() ? area.bottom : rules[last - 1].from});
  }
  return parts;
}

bool lacks_head(const Grid& table) {
  const auto head = std::span(table.lines).first(table.head_lines);
  return !names_its_columns(table) || std::ranges::all_of(head, [](const PhraseLine& line) {
    return line.phrases.back().first_column == 0;
  });
}

// The nearest first, as far as they keep within the table's width and are no title or caption.
std::vector<PhraseLine> lines_beyond(const Grid& table, const Box& area, bool upwards,
                                     TableSearch& search) {
  constexpr float reach = 80;         // In ems: a page.
  constexpr float title_size = 1.3F;  // Of the size of the table's type.
  Box beyond = area;
  beyond.top = upwards ? area.top - reach * table.em : area.bottom;
  beyond.bottom = upwards ? area.top : area.bottom + reach * table.em;
  Spans spans = search.spans_in(beyond);
  std::erase_if(spans, [&](const Span* span) { return span->angle != search.frame().angle(); });
  std::vector<PhraseLine> lines = search.lines_of(spans);
  if (upwards) std::ranges::reverse(lines);
  const auto is_outside = [&](const Phrase& phrase) {
    return sticks_out(phrase.spans, area, search.frame()) || search.any_is_taken(phrase.spans);
  };
  const auto is_apart = [&](const PhraseLine& line) {
    return std::ranges::any_of(line.phrases, is_outside) || line.is_caption() ||
           line.size > title_size * table.em || is_remark(line, area);
  };
  lines.erase(std::ranges::find_if(lines, is_apart), lines.end());
  return lines;
}

// The top of the head that stands free above a table's first rule or stripe, as in accounts. It may
// be in small type, and headings of the first rows may come between.
std::optional<float> top_of_free_head(const Grid& table, const Box& area, TableSearch& search) {
  constexpr float widest_gap = 1.3F;  // In ems.
  constexpr std::size_t most_lines = 8;
  constexpr int most_words = 8;  // In a line of a head.
  const auto is_stub = [&](const Phrase& phrase) {
    return (table.mirrored ? -phrase.to : phrase.from) < table.texts[0].middle();
  };
  const auto may_head = [&](const Phrase& phrase) {
    // Plain words above a grid with walls are the fields of a form.
    const bool has_walls =
        table.ruled_columns + 1 == table.columns() && table.marking == Marking::box;
    return is_stub(phrase) ||
           (phrase.words <= most_words &&
            (phrase.is_bold() || phrase.is_year() || (phrase.letters > 0 && !has_walls)));
  };
  const std::vector<PhraseLine> lines = lines_beyond(table, area, true, search);
  std::optional<float> top;
  float last = area.top;
  for (const PhraseLine& line : std::span(lines).first(std::min(most_lines, lines.size()))) {
    if (last - line.bottom() > widest_gap * table.em) break;
    last = line.top();
    const auto stubs = static_cast<std::size_t>(std::ranges::count_if(line.phrases, is_stub));
    const std::size_t heads = line.phrases.size() - stubs;
    if (top && (heads == 0 || !std::ranges::all_of(line.phrases, may_head))) break;
    if (top || (heads > 1 && 2 * heads >= table.columns() - 1 &&
                std::ranges::all_of(line.phrases, may_head))) {
      top = last;
    }
  }
  return top;
}

// How far rows go on beyond the first or last rule: a head may have none above it, and the last
// row of a striped table may be white.
float outer_edge(const Grid& table, const Box& area, bool upwards, TableSearch& search) {
  constexpr float widest_step = 1.5F;  // In ems, from the rule to the first line.
  constexpr float note_size = 0.9F;    // Of the size of the table's type.
  Gutters gutters;
  for (const PhraseLine& line : search.lines_of(search.spans_in(area))) {
    if (2 * line.phrases.size() > table.columns()) gutters.add(line);
  }
  float edge = upwards ? area.top : area.bottom;
  float last = edge;
  float widest_gap = widest_step;
  for (const PhraseLine& line : lines_beyond(table, area, upwards, search)) {
    const float gap = upwards ? last - line.bottom() : line.top() - last;
    if (gap > widest_gap * table.em || !gutters.admit(line)) break;
    last = upwards ? line.top() : line.bottom();
    const bool has_value = std::any_of(line.phrases.begin() + 1, line.phrases.end(),
                                       [](const Phrase& phrase) { return phrase.is_value(); });
    const bool record =
        3 * line.phrases.size() > 2 * table.columns() && line.size > note_size * table.em;
    if (record || (has_value && !upwards)) {
      edge = last;
      widest_gap = widest_row_gap;
    } else if (edge == (upwards ? area.top : area.bottom) &&
               (upwards || line.size < note_size * table.em)) {
      break;
    }
  }
  return edge;
}

bool take_tables(const Stack& stack, TableSearch& search) {
  const Box whole = area_of(stack);
  const Region all = search.region_of(whole, search.spans_in(whole));
  if (all.spans.size() < 2) return false;
  bool found = false;
  for (const Box& area : without_captions(all, search)) {
    Region region = area == whole ? all : search.region_of(area, search.spans_in(area));
    region.marking = stack.size() == 1 && stack[0]->uprights > 1 ? Marking::box : Marking::rules;
    std::optional<Grid> table = search.table_in(region);
    if (!table) continue;
    Box wider = area;
    const bool starts_with_head = stack.front()->uprights > 0 && !lacks_head(*table);
    if (area.top == whole.top && !stack.front()->is_grid() && !starts_with_head) {
      wider.top = outer_edge(*table, area, true, search);
    }
    if (area.top == whole.top && lacks_head(*table))
      wider.top = std::min(wider.top, top_of_free_head(*table, area, search).value_or(area.top));
    if (area.bottom == whole.bottom && !stack.back()->is_grid())
      wider.bottom = outer_edge(*table, area, false, search);
    if (wider != area) {
      Region more = search.region_of(wider, search.spans_in(wider));
      more.marking = Marking::rules;
      if (std::optional<Grid> larger = search.table_in(more)) {
        table = std::move(larger);
        region = std::move(more);
      }
    }
    search.keep(std::move(*table), region.spans);
    found = true;
  }
  return found;
}

}  // namespace

void find_ruled_tables(TableSearch& search) {
  for (const Stack& stack : find_stacks(search)) {
    if (take_tables(stack, search) || stack.size() == 1) continue;
    for (const Lattice* lattice : stack) {
      if (lattice->is_grid()) take_tables({lattice}, search);
    }
  }
}

}  // namespace spool::worker::layout
