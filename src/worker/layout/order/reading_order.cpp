#include "worker/layout/order/reading_order.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include "worker/layout/order/gutters.hpp"
#include "worker/layout/order/sections.hpp"

namespace spool::worker::layout {
namespace {

// These bound the time to n log n, whatever the page. A visit is one look at a span for a gutter.
constexpr int deepest_cut = 16;
constexpr std::size_t most_visits_at_a_depth = 16;
// Over all depths, each span of a crowded page gets fewer. Up to 2,048 spans this is never met.
constexpr std::size_t visits_for_a_page = std::size_t{1} << 19U;
constexpr std::size_t fewest_visits_to_a_span = 24;

// Sections that share no band, by their first.
using Sections = std::map<std::size_t, Section>;

bool is_free(const Sections& taken, std::size_t first, std::size_t last) {
  const auto after = taken.lower_bound(last);
  return after == taken.begin() || std::prev(after)->second.last <= first;
}

// Columns are chosen first, because a column may hold a table or a list with a gutter of its own.
// `allowance` is the visits that are left for each span.
Sections choose_sections(const std::vector<Band>& bands, std::size_t& allowance) {
  std::vector<std::size_t> spans_above{0};
  for (const Band& band : bands) spans_above.push_back(spans_above.back() + band.spans.size());
  const std::size_t granted = std::min(allowance, most_visits_at_a_depth);
  std::size_t visits_left = granted * spans_above.back();

  Sections taken;
  std::vector<Section> stacks;
  for (const Gutter& gutter : find_gutters(bands)) {
    const std::size_t visits = spans_above[gutter.last] - spans_above[gutter.first];
    if (visits > visits_left || !is_free(taken, gutter.first, gutter.last)) continue;
    visits_left -= visits;
    std::optional<Section> section = section_at(gutter, bands);
    if (!section) continue;
    if (section->reading == Section::Reading::stacked) {
      stacks.push_back(std::move(*section));
    } else {
      taken.emplace(section->first, std::move(*section));
    }
  }
  allowance -= granted - visits_left / spans_above.back();
  for (Section& stack : stacks) {
    // A stack keeps whole any columns that the file draws one by one, so it may replace them.
    const auto from = taken.lower_bound(stack.first);
    const auto to = taken.lower_bound(stack.last);
    const bool encloses = (from == taken.begin() || std::prev(from)->second.last <= stack.first) &&
                          std::all_of(from, to, [&](const auto& entry) {
                            return entry.second.last <= stack.last && entry.second.drawn_by_columns;
                          });
    if (!encloses) continue;
    taken.erase(from, to);
    taken.emplace(stack.first, std::move(stack));
  }
  return taken;
}

void append_rows(std::vector<Row> more, std::vector<Row>& rows) {
  for (Row& row : more) {
    sort_by_left(row);
    rows.push_back(std::move(row));
  }
}

void read_region(Spans spans, int depth, std::size_t allowance, std::vector<Row>& rows) {
  if (std::ranges::all_of(spans, [&](const Span* span) { return share_a_row(*spans[0], *span); })) {
    append_rows({std::move(spans)}, rows);
    return;
  }
  std::vector<Band> bands = find_bands(std::move(spans));
  Sections sections =
      depth < deepest_cut && allowance > 0 ? choose_sections(bands, allowance) : Sections();
  for (std::size_t at = 0; at < bands.size();) {
    const auto found = sections.find(at);
    if (found == sections.end()) {
      std::vector<Row> lines = rows_by_position(bands[at].spans);
      append_rows(lines.size() == 1 ? std::move(lines) : rows_as_drawn(bands[at].spans), rows);
      ++at;
      continue;
    }
    for (Spans& part : found->second.parts) {
      if (found->second.reading == Section::Reading::lines) {
        append_rows(rows_by_position(std::move(part)), rows);
      } else {
        read_region(std::move(part), depth + 1, allowance, rows);
      }
    }
    at = found->second.last;
  }
}

}  // namespace

std::vector<Row> rows_as_read(Spans spans, std::size_t spans_on_page) {
  std::vector<Row> rows;
  if (spans.empty()) return rows;
  read_region(std::move(spans), 0,
              std::max(fewest_visits_to_a_span, visits_for_a_page / spans_on_page), rows);
  return rows;
}

}  // namespace spool::worker::layout
