#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "worker/layout/tables/grid.hpp"

namespace spool::worker::layout {
namespace {

// In ems, from one baseline to the next.
constexpr float blank_line = 1.9F;
constexpr float widest_leading = 1.5F;    // Of the lines of a cell, where rows are further apart.
constexpr float least_row_space = 0.15F;  // What rows have more than the lines of a cell.

// How surely a line starts a row, going by the text alone.
enum class RowStart : std::uint8_t { no, likely, sure };

// How the phrases of a line follow those above them in the row so far.
struct Sequel {
  std::size_t under = 0;       // Those that have one above them.
  std::size_t values = 0;      // Of these, values under values.
  std::size_t new_values = 0;  // And not in brackets, as the error of the value above would be.
  std::size_t wrapping = 0;    // Text that had no room on the line above.
  std::size_t running_on = 0;  // And that reads on from it.
};

class RowFinder {
 public:
  explicit RowFinder(Grid& grid) : grid_(grid), lines_(grid.lines), row_(grid.columns()) {}

  void run() {
    measure_pitch();
    std::vector<std::size_t> band_starts;
    starts_.resize(lines_.size());
    for (std::size_t at = grid_.head_lines; at < lines_.size(); ++at) {
      const bool new_band = at == grid_.head_lines || grid_.is_under_rule(at);
      if (new_band) band_starts.push_back(at);
      if (!new_band) starts_[at] = start_of(at);
      if (new_band || starts_[at] != RowStart::no) {
        for (const std::size_t column : std::exchange(filled_, {})) row_[column] = nullptr;
      }
      for (const Phrase& phrase : lines_[at].phrases) {
        if (std::exchange(row_[phrase.first_column], &phrase) == nullptr)
          filled_.push_back(phrase.first_column);
      }
    }
    const std::size_t bands = band_starts.size();
    band_starts.push_back(lines_.size());
    for (std::size_t band = 0; band < bands; ++band) {
      const std::size_t first = band_starts[band];
      const std::size_t last = band_starts[band + 1];
      if (!holds_several_rows(first, last, bands)) continue;
      for (std::size_t at = first + 1; at < last; ++at)
        lines_[at].starts_row = starts_[at] != RowStart::no;
    }
  }

 private:
  float pitch_above(std::size_t at) const {
    return (lines_[at].baseline - lines_[at - 1].baseline) /
           std::max(lines_[at].size, lines_[at - 1].size);
  }

  // Many tables set the lines of a cell closer than their rows. Then row_pitch_ lies between the
  // two.
  void measure_pitch() {
    float closest = std::numeric_limits<float>::max();
    for (std::size_t at = grid_.head_lines + 1; at < lines_.size(); ++at) {
      if (pitch_above(at) > staggered_pitch && !grid_.is_under_rule(at))
        closest = std::min(closest, pitch_above(at));
    }
    row_pitch_ =
        std::min(closest + least_row_space, std::max(widest_leading, closest - least_row_space));
    std::size_t stubs = 0;
    std::size_t spaced = 0;
    for (std::size_t at = grid_.head_lines + 1; at < lines_.size(); ++at) {
      if (!lines_[at].has_stub() || lines_[at].phrases[0].runs_on()) continue;
      ++stubs;
      spaced += pitch_above(at) > row_pitch_ || grid_.is_under_rule(at) ? 1 : 0;
    }
    rows_are_spaced_ = 2 * spaced > stubs;
  }

  // Whether the first word of `lower` would not have fitted after `upper`.
  bool may_wrap(const Phrase& upper, const Phrase& lower) const {
    if (upper.has_leader || upper.letters == 0) return false;
    const float room = grid_.texts[upper.last_column].to - grid_.texts[upper.first_column].from;
    constexpr float slack = 2;  // In ems: a space, an indent, and a first word that is long.
    const float word = lower.length() / static_cast<float>(std::max(lower.words, 1));
    return upper.length() + word + slack * lower.size > room;
  }

  Sequel sequel_of(const PhraseLine& line) const {
    Sequel sequel;
    for (const Phrase& phrase : line.phrases) {
      const Phrase* upper = row_[phrase.first_column];
      if (upper == nullptr) continue;
      ++sequel.under;
      if (upper->is_value() && phrase.is_value()) {
        ++sequel.values;
        sequel.new_values += phrase.first_column > 0 && phrase.front().text != U"(" ? 1 : 0;
      } else if (may_wrap(*upper, phrase)) {
        ++sequel.wrapping;
        sequel.running_on += phrase.runs_on() && (upper->words > 1 || !upper->runs_on()) ? 1 : 0;
      }
    }
    return sequel;
  }

  RowStart start_of(std::size_t at) const {
    const PhraseLine& line = lines_[at];
    const Phrase& first = line.phrases[0];
    const Sequel sequel = sequel_of(line);
    const bool several = line.phrases.size() > 1;
    const bool labelled = (line.has_stub() || !first.is_value()) &&
                          (!first.runs_on() || 2 * sequel.new_values > line.phrases.size());
    if (sequel.new_values > 0 && sequel.under > 1 && labelled) return RowStart::sure;
    if (leads_next_line(at)) return RowStart::likely;
    const float pitch = pitch_above(at);
    if (sequel.values > 0 && (several || pitch > staggered_pitch)) return RowStart::likely;
    if (pitch <= staggered_pitch) return RowStart::no;
    if (pitch <= row_pitch_) return goes_on(at, sequel) ? RowStart::no : RowStart::likely;
    if (pitch > blank_line) {
      return several && line.has_stub() && !first.runs_on() && row_[0] != nullptr
                 ? RowStart::sure
                 : RowStart::likely;
    }
    const bool reads_on =
        sequel.running_on == line.phrases.size() && (!line.has_stub() || filled_.size() == 1);
    return reads_on && !rows_are_spaced_ ? RowStart::no : RowStart::likely;
  }

  // For a line that is as close to the one above as the lines of a cell are.
  bool goes_on(std::size_t at, const Sequel& sequel) const {
    const PhraseLine& line = lines_[at];
    const Phrase& first = line.phrases[0];
    const Phrase* stub = row_[0];
    const bool several = line.phrases.size() > 1;
    const bool only_stub = filled_.size() == 1 && stub != nullptr;
    if (sequel.under == 0) return !only_stub || !several || may_wrap(*stub, first);
    if (!line.has_stub()) {
      return rows_are_spaced_ || sequel.wrapping == sequel.under || first.runs_on() ||
             (!several && !first.is_value() && filled_.size() > 2);
    }
    if (stub != nullptr && !several && first.front().font->bold && !stub->back().font->bold)
      return false;
    if (rows_are_spaced_) return !is_heading_of(stub, first);
    if (stub == nullptr || sequel.wrapping < sequel.under || is_heading_of(stub, first))
      return false;
    const bool some_are_done = sequel.under < filled_.size();
    const bool reads_on = first.runs_on() && (!stub->runs_on() || stub->words > 2 || some_are_done);
    if (sequel.under == 1 && (only_stub || !several)) return reads_on || hangs(at);
    return (reads_on && sequel.running_on == sequel.under) ||
           (some_are_done && 2 * sequel.running_on >= sequel.under);
  }

  bool is_heading_of(const Phrase* stub, const Phrase& next) const {
    return stub != nullptr && filled_.size() == 1 &&
           (stub->back().text == U":" || (stub->front().font->bold && !next.front().font->bold));
  }

  // It is a label's first line, and the values stand beside the second.
  bool leads_next_line(std::size_t at) const {
    return lines_[at].phrases.size() == 1 && lines_[at].has_stub() &&
           !lines_[at].phrases[0].runs_on() && filled_.size() > 1 && at + 1 < lines_.size() &&
           lines_[at + 1].is_record() && lines_[at + 1].phrases[0].runs_on();
  }

  // The second line of a label is indented, and unlike the first of some items it is so alone.
  bool hangs(std::size_t at) const {
    constexpr float least_hang = 0.3F;  // In ems.
    const Phrase& first = lines_[at].phrases[0];
    const float edge = first.from - least_hang * first.size;
    return row_[0]->from < edge && row_[0]->words > 2 &&
           row_[0]->front().font == first.front().font &&
           (at + 1 == lines_.size() || lines_[at + 1].phrases[0].from < edge);
  }

  // A rule that leaves out the stubs and ends a band of figures is that of a sum.
  bool is_beside_sum(std::size_t first) const {
    const std::size_t band = lines_[first].band;
    const auto is_of_sum = [&](std::size_t at) {
      return at < grid_.row_borders.size() &&
             2 * grid_.row_borders[at].ruled_length() < grid_.area.width();
    };
    return is_of_sum(band) || (band > 0 && is_of_sum(band - 1));
  }

  bool starts_with_heading(std::size_t first, std::size_t last) const {
    return first + 1 < last && lines_[first].phrases.size() == 1 && lines_[first].has_stub() &&
           starts_[first + 1] != RowStart::no && lines_[first + 1].is_record() &&
           !may_wrap(lines_[first].phrases[0], lines_[first + 1].phrases[0]);
  }

  // Where rules part the rows, the text between two of them is one row, unless it is plainly more.
  bool holds_several_rows(std::size_t first, std::size_t last, std::size_t bands) const {
    constexpr std::size_t fewest_ruled_rows = 3;
    constexpr std::size_t record_percent = 75;  // Of the lines, where rules part groups of rows.
    std::size_t records = 0;  // Rows after the first that start in most columns at once.
    for (std::size_t at = first + 1; at < last; ++at) {
      if (starts_[at] == RowStart::sure) return true;
      const std::size_t phrases = lines_[at].phrases.size();
      records +=
          starts_[at] != RowStart::no && phrases > 1 && 3 * phrases >= 2 * grid_.columns() ? 1 : 0;
    }
    const bool open = grid_.ruled_columns == 0;
    const bool few_rules = bands < fewest_ruled_rows;
    if (open && (few_rules || is_beside_sum(first) || starts_with_heading(first, last)))
      return true;
    // Two boxes side by side may each hold a list.
    return records > 1 && (grid_.columns() > 2 || open || rows_are_spaced_) &&
           (few_rules || 100 * records >= record_percent * (last - first - 1));
  }

  Grid& grid_;
  std::vector<PhraseLine>& lines_;
  std::vector<RowStart> starts_;
  std::vector<const Phrase*> row_;   // The last phrase in each column of the row so far.
  std::vector<std::size_t> filled_;  // The columns that have one.
  float row_pitch_ = 0;
  bool rows_are_spaced_ = false;
};

}  // namespace

void find_rows(Grid& grid) { RowFinder(grid).run(); }

}  // namespace spool::worker::layout
