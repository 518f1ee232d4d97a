#include "worker/parts/quotes.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/text.hpp"
#include "worker/layout/unicode.hpp"

namespace spool::worker {
namespace {

layout::Box room_of(const pdf::Character& character) {
  const auto [x0, y0, x1, y1] = character.box;
  return {static_cast<float>(x0), static_cast<float>(y0), static_cast<float>(x1),
          static_cast<float>(y1)};
}

// A point is outside the corners' hull if a line through two of them parts it from the others.
bool encloses(const Quad& quad, layout::Point point) {
  for (const layout::Point from : quad) {
    for (const layout::Point to : quad) {
      const auto is_beyond = [&](layout::Point p) {
        constexpr float slack = 0.01F;  // In square points, for rounding.
        return dot(downwards(to - from), p - from) > slack;
      };
      if (is_beyond(point) && std::ranges::none_of(quad, is_beyond)) return false;
    }
  }
  return true;
}

// Some programs give only the stroke of an underline, which misses the letters' middles.
bool runs_through(const layout::Box& stroke, const layout::Box& letter) {
  constexpr float thickest = 0.4F;  // Of the letter's box.
  const layout::Point middle = letter.centre();
  const bool is_level = stroke.width() >= stroke.height();
  const layout::Point beside = is_level ? layout::Point{middle.x, stroke.centre().y}
                                        : layout::Point{stroke.centre().x, middle.y};
  return stroke.contains(beside) && letter.contains(beside) &&
         (is_level ? stroke.height() <= thickest * letter.height()
                   : stroke.width() <= thickest * letter.width());
}

bool is_parted_by_a_space(const pdf::Character& one, const pdf::Character& next) {
  if (next.start == one.start + base::count_characters(one.text)) return false;
  const auto is_wide = [](const pdf::Character& each) {
    return layout::kind_of(base::first_character(each.text).code) == layout::Kind::wide;
  };
  if (!is_wide(one) || !is_wide(next)) return true;
  // The end of a line is no space in Chinese or Japanese.
  const layout::Box shared = intersection(room_of(one), room_of(next));
  return shared.width() > 0 || shared.height() > 0;
}

}  // namespace

QuotableText::QuotableText(std::vector<pdf::Character> characters)
    : characters_(std::move(characters)), from_top_(characters_.size()) {
  std::iota(from_top_.begin(), from_top_.end(), std::size_t{0});
  std::ranges::sort(from_top_, {},
                    [&](std::size_t at) { return room_of(characters_[at]).centre().y; });
  for (const pdf::Character& each : characters_) {
    tallest_ = std::max(tallest_, room_of(each).height());
  }
}

void QuotableText::add_marked(const Quad& quad, std::vector<std::size_t>& marked) const {
  layout::Box around = box_at(quad[0]);
  for (const layout::Point corner : quad) around = united(around, box_at(corner));
  const auto level = [&](std::size_t at) { return room_of(characters_[at]).centre().y; };
  const std::span<const std::size_t> beside(
      std::ranges::lower_bound(from_top_, around.top - tallest_ / 2, {}, level),
      std::ranges::upper_bound(from_top_, around.bottom + tallest_ / 2, {}, level));
  const std::size_t before = marked.size();
  for (const std::size_t at : beside) {
    const layout::Point middle = room_of(characters_[at]).centre();
    if (around.contains(middle) && encloses(quad, middle)) marked.push_back(at);
  }
  if (marked.size() > before) return;
  for (const std::size_t at : beside) {
    if (runs_through(around, room_of(characters_[at]))) marked.push_back(at);
  }
}

std::string QuotableText::under(std::span<const Quad> quads) const {
  std::vector<std::size_t> marked;
  const auto put_in_order = [&] {
    std::ranges::sort(marked);
    marked.erase(std::unique(marked.begin(), marked.end()), marked.end());
  };
  for (const Quad& quad : quads) {
    add_marked(quad, marked);
    if (marked.size() > 2 * characters_.size()) put_in_order();  // Quads may overlap.
  }
  put_in_order();
  std::string quote;
  std::size_t last = 0;
  for (const std::size_t at : marked) {
    if (!quote.empty() &&
        (at != last + 1 || is_parted_by_a_space(characters_[last], characters_[at]))) {
      quote += ' ';
    }
    quote += characters_[last = at].text;
  }
  return quote;
}

}  // namespace spool::worker
