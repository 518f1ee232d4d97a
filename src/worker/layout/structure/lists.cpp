#include <algorithm>
#include <cmath>
#include <cstddef>
#include <set>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "worker/layout/box_tree.hpp"
#include "worker/layout/structure/segments.hpp"

namespace spool::worker::layout {
namespace {

using Sort = Marker::Sort;

constexpr float marker_tab = 0.7F;  // In ems. A space is narrower.

// Such fonts have their bullets at the codes of letters. Word's second bullet is Courier's "o".
bool starts_with_sign(const std::vector<RowWord>& words) {
  if (words.size() < 2 || words[0].text.size() != 1) return false;
  const Font& font = *words[0].main->font;
  if (font.name == words[1].main->font->name) return false;
  if (words[0].text == U"o") return font.monospaced;
  return std::ranges::any_of(std::initializer_list<std::string_view>{"ingding", "ebding", "ingbat"},
                             [&](auto part) { return font.name.find(part) != std::string::npos; });
}

// Dots and squares that are drawn as paths.
class DrawnBullets {
 public:
  DrawnBullets(const PageDraft& page, const Artwork& artwork)
      : boxes_(small_marks(page, artwork)), tree_(boxes_) {}

  bool has_one_before(const TextLine& line, bool right_to_left) const {
    // In ems.
    constexpr float reach = 2;
    constexpr float largest = 0.55F;  // The key of a chart, or a check box, is larger.
    constexpr float smallest = 0.15F;
    constexpr float off_middle = 0.25F;
    const float em = line.type.size;
    const float y = line.box.centre().y;
    const float x = right_to_left ? line.box.right : line.box.left - reach * em;
    const Box place{x, y - off_middle * em, x + reach * em, y + off_middle * em};
    std::size_t found = 0;
    tree_.search(place, [&](std::size_t at) {
      const Box& box = boxes_[at];
      const bool fits =
          box.width() > smallest * em && box.width() < largest * em && place.contains(box.centre());
      found += fits ? 1 : 0;
      return found <= most_paths;
    });
    return found > 0 && found <= most_paths;
  }

 private:
  static constexpr std::size_t most_paths = 2;  // A fill and its outline. More are a dotted line.

  static std::vector<Box> small_marks(const PageDraft& page, const Artwork& artwork) {
    std::vector<Box> boxes;
    const auto add = [&](const Box& box) {
      constexpr float most_oblong = 1.3F;
      const auto [shorter, longer] = std::minmax({box.width(), box.height()});
      if (longer < most_oblong * shorter) boxes.push_back(page.upright(box));
    };
    for (const Box& shape : artwork.shapes) add(shape);
    for (const Box& rule : artwork.rules) add(rule);
    for (const Fill& fill : artwork.fills) add(fill.box);
    return boxes;
  }

  std::vector<Box> boxes_;
  BoxTree tree_;
};

// "i" after "h" is a letter.
int value_as_letter(const TextLine& line) {
  if (line.marker.sort == Sort::letter) return line.marker.value;
  if (line.marker.sort != Sort::roman) return 0;
  const std::u32string key = key_of_text(line.text.substr(0, line.marker.length), false);
  return key.size() == 1 ? static_cast<int>(key[0] - U'a') + 1 : 0;
}

// A dash, an initial or a number may start any line of prose. A list has more of them, or hangs.
void drop_lone_markers(PageDraft& page) {
  std::multiset<std::tuple<Sort, char32_t, int>> seen;
  for (const TextLine& line : page.lines) {
    if (line.marker) seen.emplace(line.marker.sort, line.marker.form, line.marker.value);
  }
  const auto is_in_series = [&](Sort sort, char32_t form, int value) {
    return seen.contains({sort, form, value - 1}) || seen.contains({sort, form, value + 1});
  };
  for (std::size_t at = 0; at < page.lines.size(); ++at) {
    TextLine& line = page.lines[at];
    Marker& marker = line.marker;
    if (!marker || marker.sort == Sort::bullet) continue;
    if (const int letter = value_as_letter(line);
        letter > 0 && seen.contains({Sort::letter, marker.form, letter - 1})) {
      marker.sort = Sort::letter;
      marker.value = letter;
    }
    constexpr float aligned = 0.2F;  // In ems.
    const TextLine* next = at + 1 < page.lines.size() ? &page.lines[at + 1] : nullptr;
    const bool hangs = next != nullptr && next->block == line.block &&
                       line.text_start > line.start &&
                       std::abs(next->start - line.text_start) < aligned * line.type.size;
    const auto first_dash = seen.lower_bound({Sort::dash, marker.form, 0});
    const bool has_fellows =
        marker.sort == Sort::dash
            ? std::next(first_dash) != seen.end() && *std::next(first_dash) == *first_dash
            : is_in_series(marker.sort, marker.form, marker.value);
    const bool is_sum = marker.sort == Sort::dash && 2 * line.letters < line.glyphs;
    const TextLine* before = at > 0 ? &page.lines[at - 1] : nullptr;
    const bool is_initial = marker.form == U'.' && kind_of(line.text[0]) == Kind::upper &&
                            before != nullptr && before->block == line.block &&
                            before->text.back() == U',' && before->marker.sort != marker.sort &&
                            !hangs;
    if (is_sum || is_initial || line.letters == 0 ||
        !(hangs || has_fellows || line.first_gap > marker_tab))
      marker = {};
  }
}

// Numbers with no sign after them, but a tab. Those of lines, as in a transcript, run higher.
void find_bare_numbers(PageDraft& page) {
  constexpr int most_items = 12;
  std::vector<std::pair<TextLine*, Marker>> items;
  int next_number = 1;
  int next_letter = 1;
  for (TextLine& line : page.lines) {
    if (line.kind != BlockKind::paragraph || line.marker || line.first_gap < marker_tab ||
        line.inner_gap > marker_tab || 2 * line.letters < line.glyphs || line.near_figure ||
        !set_alike(line.type, page.body) || line.type.monospaced)
      continue;
    const std::u32string& word = line.line->words[0].text;
    Marker marker = marker_of(word + U") x");
    if (marker.length != word.size() + 1) continue;
    marker.length = word.size();
    marker.form = U' ';
    if (marker.sort == Sort::number) {
      if (marker.value != next_number && marker.value != 1) return;
      next_number = marker.value + 1;
      next_letter = 1;
    } else if (marker.sort != Sort::letter || items.empty() || marker.value != next_letter++) {
      continue;
    }
    items.emplace_back(&line, marker);
    if (marker.value > most_items) return;
  }
  if (next_number <= 2) return;
  for (const auto& [line, marker] : items) line->marker = marker;
}

// The list items that are open around the one in hand, the outermost first.
class OpenLists {
 public:
  int depth_of(const TextLine& item) {
    const auto is_like = [&](const TextLine* open) {
      return open->marker.sort == item.marker.sort && open->marker.form == item.marker.form;
    };
    if (!open_.empty() && item.baseline < open_.back()->baseline) {  // In the next column.
      const auto like = std::ranges::find_if(open_, is_like);
      const auto depth = like == open_.end() ? 0 : like - open_.begin();
      open_.assign(static_cast<std::size_t>(depth), &item);
    }
    while (!open_.empty() && !nests_in(item, *open_.back(), is_like(open_.back())))
      open_.pop_back();
    constexpr std::size_t deepest = 8;
    if (open_.size() == deepest) open_.pop_back();
    open_.push_back(&item);
    return static_cast<int>(open_.size());
  }

  // Text that is indented under an item belongs to it.
  void close_for(const Segment& segment) {
    if (segment.kind == BlockKind::figure) return;
    while (!open_.empty() && (segment.lines.empty() || segment.kind == BlockKind::heading ||
                              !nests_in(segment.last(), *open_.back(), false))) {
      open_.pop_back();
    }
  }

 private:
  static bool nests_in(const TextLine& line, const TextLine& outer, bool like_markers) {
    // In ems. Numbers that are aligned at their ends start up to a few digits apart.
    constexpr float visible_step = 0.5F;
    const float step = visible_step * outer.type.size;
    return line.start > outer.start + step &&
           (!like_markers || line.text_start > outer.text_start + step);
  }

  std::vector<const TextLine*> open_;
};

}  // namespace

Marker marker_of(const Line& line) {
  const std::vector<RowWord>& words = line.words;
  if (starts_with_sign(words)) return {Sort::bullet, 1, words[0].text[0]};
  return marker_of(words.size() == 1 ? words[0].text : words[0].text + U' ' + words[1].text);
}

void find_markers(PageDraft& page, const Artwork& artwork) {
  const DrawnBullets drawn(page, artwork);
  for (TextLine& line : page.lines) {
    if (line.kind != BlockKind::paragraph ||
        (line.type.monospaced && !page.body.monospaced && line.text[0] < 0x80)) {
      continue;
    }
    line.marker = marker_of(*line.line);
    if (!line.marker && !line.near_figure && line.angle == page.angle &&
        drawn.has_one_before(line, page.right_to_left)) {
      line.marker = {Sort::bullet};
      line.text_start = line.start;
      line.start -= line.type.size;
    } else if (line.marker.length < line.line->words[0].text.size()) {
      line.text_start = line.start + static_cast<float>(line.marker.length) * line.type.size;
    }
  }
  drop_lone_markers(page);
  find_bare_numbers(page);
}

void find_list_items(PageDraft& page) {
  OpenLists lists;
  Segment* item = nullptr;
  for (Segment& segment : page.segments) {
    if (segment.is_open() && segment.first().marker) {
      segment.kind = BlockKind::list_item;
      segment.level = lists.depth_of(segment.first());
      item = &segment;
      continue;
    }
    // Where items are set closer than their lines, or a formula spreads them, geometry splits one.
    constexpr float furthest_line = 2.2F;  // In ems, as is the next.
    constexpr float aligned = 0.3F;
    if (item != nullptr && segment.is_open() && !ends_sentence(item->last().text) &&
        starts_small(segment.first().text) &&
        pitch_between(item->last(), segment.first()) < furthest_line &&
        std::abs(segment.first().start - item->first().text_start) <
            aligned * segment.type().size &&
        segment.first().baseline > item->last().baseline) {
      item->absorb(segment);
      continue;
    }
    item = nullptr;
    lists.close_for(segment);
  }
}

}  // namespace spool::worker::layout
