#include <spool/pdf/selection.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <tuple>
#include <utility>

#include "base/text.hpp"

namespace spool::pdf {
namespace {

using Characters = std::span<const Character>;

/// Takes that many characters off the start of `rest`, or all that it has.
std::string_view take_characters(std::string_view& rest, std::int64_t count) {
  std::size_t size = 0;
  while (size < rest.size() && (!base::starts_character(rest[size]) || count-- > 0)) ++size;
  return std::exchange(rest, rest.substr(size)).substr(0, size);
}

int end_of(const Character& character) {
  const std::int64_t end = std::int64_t{character.start} + base::count_characters(character.text);
  return static_cast<int>(std::min<std::int64_t>(end, std::numeric_limits<int>::max()));
}

Bounds around(const Bounds& a, const Bounds& b) {
  return {std::min(a.x0, b.x0), std::min(a.y0, b.y0), std::max(a.x1, b.x1), std::max(a.y1, b.y1)};
}

/// With x and y swapped for an upright line, so that every line runs along x.
Bounds laid_flat(const Bounds& box, bool upright) {
  return upright ? Bounds{box.y0, box.x0, box.y1, box.x1} : box;
}

/// Of the lower one's height. It is negative if they lie apart.
double shared_height(const Bounds& a, const Bounds& b) {
  constexpr double least_height = 1e-6;  // A crop may leave a box with none.
  return (std::min(a.y1, b.y1) - std::max(a.y0, b.y0) + least_height) /
         std::max(std::min(a.y1 - a.y0, b.y1 - b.y0), least_height);
}

double distance_between(const Bounds& a, const Bounds& b) {
  return std::hypot(std::max({a.x0 - b.x1, b.x0 - a.x1, 0.0}),
                    std::max({a.y0 - b.y1, b.y0 - a.y1, 0.0}));
}

struct TextLine {
  Characters characters{};
  bool upright = false;
};

// The text's line ends do not tell all, since it joins broken words, and Markdown whole paragraphs.
std::vector<TextLine> lines_of(const PageContent& page) {
  constexpr double least_shared = 0.3;  // Of a character's height. A raised digit has more.
  const Characters all = detail::or_empty(page.characters);
  std::vector<TextLine> lines;
  std::string_view rest = detail::or_empty(page.text);
  std::int64_t place = 0;
  for (std::size_t at = 0; at < all.size(); ++at) {
    const std::int64_t start = all[at].start;
    const std::string_view passed = take_characters(rest, start - std::exchange(place, start));
    if (at > 0 && passed.find('\n') == passed.npos) {
      TextLine& line = lines.back();
      const auto shared = [&](bool upright) {
        // An index may follow an exponent, so the letter before those counts too.
        double most = -1;
        for (const Character& before :
             line.characters.last(std::min<std::size_t>(line.characters.size(), 3))) {
          most = std::max(
              most, shared_height(laid_flat(before.box, upright), laid_flat(all[at].box, upright)));
        }
        return most;
      };
      const bool has_a_way = line.characters.front().box != line.characters.back().box;
      const bool upright = has_a_way ? line.upright : shared(true) > shared(false);
      if (shared(upright) >= least_shared) {
        line = {{line.characters.data(), line.characters.size() + 1}, upright};
        continue;
      }
    }
    lines.push_back({all.subspan(at, 1)});
  }
  return lines;
}

Bounds box_around(Characters characters) {
  Bounds box = characters.front().box;
  for (const Character& character : characters) box = around(box, character.box);
  return box;
}

// A short line counts as being as long as its neighbours, so that the room after it is its own.
const TextLine& nearest_line(const std::vector<TextLine>& lines, const Bounds& point) {
  std::vector<Bounds> boxes;
  boxes.reserve(lines.size());
  for (const TextLine& line : lines) boxes.push_back(box_around(line.characters));
  std::size_t nearest = 0;
  constexpr double far = std::numeric_limits<double>::infinity();
  std::pair least{far, far};
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const Bounds own = laid_flat(boxes[at], lines[at].upright);
    Bounds room = own;
    for (const std::size_t beside : {at - 1, at + 1}) {
      if (beside >= lines.size()) continue;
      const Bounds other = laid_flat(boxes[beside], lines[at].upright);
      if (distance_between(own, other) > own.y1 - own.y0) continue;
      room = {std::min(room.x0, other.x0), own.y0, std::max(room.x1, other.x1), own.y1};
    }
    const Bounds flat = laid_flat(point, lines[at].upright);
    const std::pair distance{distance_between(room, flat), distance_between(own, flat)};
    if (distance < least) std::tie(nearest, least) = std::tie(at, distance);
  }
  return lines[nearest];
}

// Boxes may overlap, and then the nearer middle decides.
const Character& nearest_of(Characters characters, const Bounds& point) {
  return *std::ranges::min_element(characters, {}, [&](const Character& character) {
    const Bounds& box = character.box;
    return std::pair(distance_between(box, point),
                     std::hypot(box.x0 + box.x1 - 2 * point.x0, box.y0 + box.y1 - 2 * point.y0));
  });
}

// Towards lower x or y. The nearer neighbour tells, as the other may run the other way.
bool runs_backwards(const TextLine& line, std::size_t at) {
  const auto middle = [&](std::size_t index) {
    const Bounds box = laid_flat(line.characters[index].box, line.upright);
    return (box.x0 + box.x1) / 2;
  };
  const double from_last = at > 0 ? middle(at) - middle(at - 1) : 0;
  const double to_next = at + 1 < line.characters.size() ? middle(at + 1) - middle(at) : 0;
  const bool by_next = from_last == 0 || (to_next != 0 && std::abs(to_next) < std::abs(from_last));
  return (by_next ? to_next : from_last) < 0;
}

}  // namespace

const Character* character_at(const PageContent& page, double x, double y, double reach) {
  if (detail::or_empty(page.characters).empty() || std::isnan(x) || std::isnan(y)) return nullptr;
  const Bounds point{x, y, x, y};
  const Character& nearest = nearest_of(detail::or_empty(page.characters), point);
  return distance_between(nearest.box, point) <= reach ? &nearest : nullptr;
}

int place_at(const PageContent& page, double x, double y) {
  const std::vector<TextLine> lines = lines_of(page);
  if (lines.empty()) return 0;
  const Bounds point{x, y, x, y};
  const TextLine& line = nearest_line(lines, point);
  const Character& nearest = nearest_of(line.characters, point);
  const Bounds box = laid_flat(nearest.box, line.upright);
  const bool is_past_middle = (line.upright ? y : x) > (box.x0 + box.x1) / 2;
  const auto at = static_cast<std::size_t>(&nearest - line.characters.data());
  return is_past_middle != runs_backwards(line, at) ? end_of(nearest) : nearest.start;
}

std::string_view text_between(const PageContent& page, int start, int end) {
  const auto [first, last] = std::minmax({std::max(start, 0), std::max(end, 0)});
  std::string_view rest = detail::or_empty(page.text);
  take_characters(rest, first);
  return take_characters(rest, last - first);
}

std::vector<Bounds> boxes_between(const PageContent& page, int start, int end) {
  if (end < start) std::swap(start, end);
  std::vector<Bounds> boxes;
  if (start == end) return boxes;
  for (const TextLine& line : lines_of(page)) {
    const auto first = std::ranges::find_if(
        line.characters, [&](const Character& each) { return end_of(each) > start; });
    const auto last = std::find_if(first, line.characters.end(),
                                   [&](const Character& each) { return each.start >= end; });
    if (first != last) boxes.push_back(box_around({first, last}));
  }
  return boxes;
}

}  // namespace spool::pdf
