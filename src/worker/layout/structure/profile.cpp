#include "worker/layout/structure/profile.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iterator>
#include <tuple>
#include <utility>

#include "worker/layout/page/labels.hpp"

namespace spool::worker::layout {
namespace {

constexpr int deepest_level = 6;  // Markdown has no more.

// Votes for a small number.
class Poll {
 public:
  void vote(int value) { ++votes_[value]; }
  bool empty() const { return votes_.empty(); }
  int winner() const {
    return std::ranges::max_element(votes_, {}, [](const auto& each) { return each.second; })
        ->first;
  }

 private:
  std::map<int, int> votes_;
};

// An abbreviation does not make another tier, so capitals count only at sizes that need them.
bool in_same_tier(const Type& a, const Type& b, bool by_capitals) {
  return sized_alike(a.size, b.size) && a.bold == b.bold && a.italic == b.italic &&
         (!by_capitals || a.capitals == b.capitals);
}

bool outranks(const Type& a, const Type& b) {
  if (!sized_alike(a.size, b.size)) return a.size > b.size;
  return std::tuple(a.bold, a.capitals, !a.italic) > std::tuple(b.bold, b.capitals, !b.italic);
}

// The headings of a sample that are set alike.
struct TierCount {
  Type type{};
  std::size_t headings = 0;
  bool only_on_first_page = true;
  Poll outline_levels{};
  Poll number_depths{};

  bool is_placed() const { return !outline_levels.empty() || !number_depths.empty(); }
};

// The most prominent first.
std::vector<TierCount> count_tiers(std::span<const PageSurvey> surveys) {
  constexpr std::size_t most_tiers = 32;  // It bounds the time.
  std::vector<TierCount> tiers;
  for (const PageSurvey& survey : surveys) {
    for (const HeadingMark& heading : survey.headings) {
      auto tier = std::ranges::find_if(tiers, [&](const TierCount& each) {
        return in_same_tier(each.type, heading.type, true);
      });
      if (tier == tiers.end()) {
        if (tiers.size() == most_tiers) continue;
        tier = std::ranges::find_if(
            tiers, [&](const TierCount& each) { return outranks(heading.type, each.type); });
        tier = tiers.insert(tier, {heading.type});
      }
      ++tier->headings;
      tier->only_on_first_page = tier->only_on_first_page && survey.page == 0;
      if (heading.outline_level > 0) tier->outline_levels.vote(heading.outline_level);
      if (heading.number_depth > 0) tier->number_depths.vote(heading.number_depth);
    }
  }
  return tiers;
}

bool in_same_place(const MarginLine& a, const MarginLine& b) {
  constexpr float furthest = 0.3F;  // In ems.
  return a.at_top == b.at_top && std::abs(a.depth - b.depth) < furthest * a.size &&
         sized_alike(a.size, b.size);
}

bool has_same_words(const MarginLine& a, const MarginLine& b) {
  constexpr float drift = 1.5F;         // In ems. Scans lie askew.
  constexpr float size_scatter = 1.3F;  // And OCR guesses their sizes.
  return !a.key.empty() && a.key == b.key && a.at_top == b.at_top &&
         std::abs(a.depth - b.depth) < drift * a.size &&
         std::max(a.size, b.size) < size_scatter * std::min(a.size, b.size);
}

// How far a number on this line is ahead of its page.
std::int64_t lead_of(std::uint32_t number, const MarginLine& line) {
  return std::int64_t{number} - line.page;
}

// Each stays the same, or is that of the page.
bool has_same_numbers(const MarginLine& a, const MarginLine& b) {
  constexpr std::int64_t furthest_lead = 50;  // Invoices and tickets count up too, but from higher.
  return std::ranges::equal(a.numbers, b.numbers, [&](std::uint32_t x, std::uint32_t y) {
    return x == y || (!a.large && lead_of(x, a) == lead_of(y, b) && lead_of(x, a) <= furthest_lead);
  });
}

bool repeats_line(const MarginLine& a, const MarginLine& b) {
  return has_same_words(a, b) && ((a.numbered && b.numbered && !a.large) || has_same_numbers(a, b));
}

// A head changes with each section, and a foot beside the page's number may. A number stays put.
bool takes_place_of(const MarginLine& line, const MarginLine& known) {
  constexpr float furthest = 2;  // In ems.
  if (known.large || !in_same_place(known, line)) return false;
  if (line.key.empty())
    return known.numbered && std::abs(known.from_side - line.from_side) < furthest * line.size;
  return known.numbered || (known.at_top && known.set_off && line.set_off);
}

}  // namespace

bool sized_alike(float a, float b) {
  constexpr float visible_step = 1.04F;  // From 11 to 11.5 points is a step.
  return a < visible_step * b && b < visible_step * a;
}

bool coloured_alike(const Type& a, const Type& b) {
  constexpr int least_difference = 70;  // Of 255, in one channel. Rich black and dark grey are one.
  return std::ranges::all_of(std::initializer_list<unsigned>{0, 8, 16}, [&](unsigned shift) {
    return std::abs(static_cast<int>(a.colour >> shift & 0xFFU) -
                    static_cast<int>(b.colour >> shift & 0xFFU)) < least_difference;
  });
}

bool set_alike(const Type& a, const Type& b) {
  return in_same_tier(a, b, false) && coloured_alike(a, b);
}

Type body_type(std::span<const TypeUse> uses) {
  constexpr std::size_t good_share = 3;  // The commonest size has at most so many times as much.
  std::map<long, std::size_t> by_size;   // In half points.
  const auto step_of = [](const Type& type) { return std::lround(2 * type.size); };
  // A title is no running text, however little else there is.
  constexpr std::size_t least_text = 200;  // In characters.
  // Nor are listings, though they outweigh it.
  constexpr std::size_t most_code = 4;  // Times the rest. With more, it is a typescript.
  std::size_t code = 0;
  std::size_t rest = 0;
  for (const TypeUse& use : uses) (use.type.monospaced ? code : rest) += use.characters;
  const bool has_listings = rest >= least_text && code <= most_code * rest;
  const auto counts = [&](const TypeUse& use) { return !has_listings || !use.type.monospaced; };
  std::size_t most = 0;
  for (const TypeUse& use : uses) {
    if (counts(use)) most = std::max(most, by_size[step_of(use.type)] += use.characters);
  }
  long step = 0;
  for (const auto& [each, characters] : by_size) {
    if ((characters == most && step == 0) ||
        (good_share * characters >= most && characters >= least_text)) {
      step = each;
    }
  }
  std::map<std::tuple<std::size_t, bool, std::uint32_t>, std::size_t> by_font;
  TypeUse body;
  for (const TypeUse& use : uses) {
    if (step_of(use.type) != step || !counts(use)) continue;
    const std::size_t sum = by_font[{use.type.font, use.type.bold, use.type.colour}] +=
        use.characters;
    if (sum > body.characters) body = {use.type, sum};
  }
  return body.type;
}

HeadingLevels::HeadingLevels(std::span<const PageSurvey> surveys, int number_offset) {
  std::vector<TierCount> counts = count_tiers(surveys);
  if (counts.empty()) return;
  const bool has_outline =
      number_offset >= 0 || std::ranges::any_of(counts, [](const TierCount& each) {
        return !each.outline_levels.empty();
      });
  // What only a cover has, such as a subtitle, takes no level from the rest.
  if (surveys.size() > 1) {
    const auto is_of_cover = [](const TierCount& each) {
      return each.only_on_first_page && each.headings == 1 && !each.is_placed();
    };
    counts.erase(std::remove_if(counts.begin() + 1, counts.end(), is_of_cover), counts.end());
  }
  // Steps are numbered 1, 2, 3 as sections are, but those come first and have subsections.
  const bool has_subsections = std::ranges::any_of(counts, [](const TierCount& each) {
    return !each.number_depths.empty() && each.number_depths.winner() > 1;
  });
  const bool has_title = counts[0].only_on_first_page && !counts[0].is_placed();
  bool is_first_placed = true;
  for (TierCount& count : counts) {
    const bool is_placed = count.is_placed();
    if (sections_.size == 0 && !count.number_depths.empty() && count.number_depths.winner() == 1)
      sections_ = count.type;
    if (!count.number_depths.empty() && count.number_depths.winner() == 1 &&
        !(is_first_placed && has_subsections)) {
      count.number_depths = {};
    }
    is_first_placed = is_first_placed && !is_placed;
  }
  number_offset_ = number_offset >= 0 ? number_offset : has_title && !has_outline ? 1 : 0;
  for (const TierCount& count : counts) {
    // Odd headings, as of a preface or an insert, would push the usual ones far down.
    constexpr std::size_t usual_tiers = 3;
    const bool is_odd = surveys.size() > 1 && tiers_.size() >= usual_tiers && count.headings == 1 &&
                        counts[tiers_.size() - 1].headings == 1 &&
                        !counts[tiers_.size() - 1].is_placed();
    int level = tiers_.empty() ? 1 : tiers_.back().level + (is_odd ? 0 : 1);
    if (!count.number_depths.empty()) level = count.number_depths.winner() + number_offset_;
    if (!count.outline_levels.empty()) level = count.outline_levels.winner();
    if (count.is_placed()) {  // No larger heading lies deeper than this one.
      for (std::size_t at = 0; at < tiers_.size(); ++at) {
        if (!counts[at].is_placed()) tiers_[at].level = std::min(tiers_[at].level, level);
      }
    }
    tiers_.push_back({count.type, level});
  }
}

int HeadingLevels::level_of(const HeadingMark& heading) const {
  const auto level_by = [&](const Type& type) {
    for (const bool by_capitals : {true, false}) {
      for (const Tier& tier : tiers_) {
        if (in_same_tier(tier.type, type, by_capitals)) return tier.level;
      }
    }
    int level = 1;
    for (const Tier& tier : tiers_) {
      if (!outranks(tier.type, type)) return std::min(level, tier.level);
      level = tier.level + 1;
    }
    return level;
  };
  int level = heading.outline_level;
  if (level == 0) {
    // Steps within a section are numbered 1, 2, 3 too, so there the type has a say.
    constexpr float size_scatter = 1.15F;  // The pages of a scan differ in scale.
    const auto [smaller, larger] = std::minmax(heading.type.size, sections_.size);
    const bool is_section = heading.number_depth == 1 && heading.has_bare_number &&
                            heading.type.bold == sections_.bold && larger < size_scatter * smaller;
    level = heading.number_depth > 1 ? heading.number_depth + number_offset_
                                     : level_by(is_section ? sections_ : heading.type);
  }
  return std::min(level, deepest_level);
}

Profile::Profile(std::map<int, std::vector<OutlineTitle>> outline) : outline_(std::move(outline)) {
  Poll offsets;
  for (const auto& [page, titles] : outline_) {
    for (const OutlineTitle& title : titles) {
      const int depth = section_number_of(title.text).depth;
      if (depth > 0 && title.level >= depth) offsets.vote(title.level - depth);
    }
  }
  if (!offsets.empty()) number_offset_ = offsets.winner();
}

void Profile::learn(std::vector<PageSurvey> surveys) {
  std::vector<TypeUse> types;
  for (const PageSurvey& survey : surveys) {
    types.insert(types.end(), survey.types.begin(), survey.types.end());
  }
  body_ = body_type(types);
  learn_margins(surveys);
  // Each page was surveyed by its own body, which on a page of tables is too small.
  for (PageSurvey& survey : surveys) {
    std::erase_if(survey.headings, [&](const HeadingMark& heading) {
      const auto is_running_head = [&](const MarginLine& line) {
        return line.large && line.size == heading.type.size && is_running(line);
      };
      const bool is_body = set_alike(heading.type, body_) && heading.type.font == body_.font &&
                           !heading.type.capitals && heading.number_depth == 0;
      return heading.outline_level == 0 &&
             (is_body || std::ranges::any_of(survey.margins, is_running_head));
    });
  }
  levels_ = HeadingLevels(surveys, number_offset_);
}

void Profile::learn_margins(std::span<const PageSurvey> surveys) {
  constexpr float display_type = 1.6F;  // Of the body's size.
  std::vector<MarginLine> displayed;    // What repeats in such type.
  for (const PageSurvey& survey : surveys) {
    for (const MarginLine& line : survey.margins) {
      const auto pages_with = [&](const auto& test) {
        return static_cast<std::size_t>(std::ranges::count_if(surveys, [&](const PageSurvey& each) {
          return std::ranges::any_of(each.margins, test);
        }));
      };
      const std::size_t repeats =
          pages_with([&](const MarginLine& other) { return repeats_line(line, other); });
      const std::size_t numbered = pages_with([&](const MarginLine& other) {
        return line.numbered && other.numbered && in_same_place(line, other);
      });
      // Slides may share a title, but few share it with most others.
      const std::size_t thirds = line.size >= large_type * body_.size ? 2 : line.large ? 1 : 0;
      const std::size_t least = std::max<std::size_t>(2, (thirds * surveys.size() + 2) / 3);
      if (!line.large && numbered >= least) {
        running_.push_back(line);
      } else if (repeats >= least) {
        (line.size < display_type * body_.size ? running_ : displayed).push_back(line);
      }
      margins_.push_back(line);
    }
  }
  // That is a title, however often. But if most pages have a title of their own, it is a masthead.
  const auto is_own_title = [&](const HeadingMark& heading) {
    return heading.type.size >= display_type * body_.size &&
           std::ranges::none_of(displayed, [&](const MarginLine& line) {
             return sized_alike(line.size, heading.type.size);
           });
  };
  const auto titled = std::ranges::count_if(surveys, [&](const PageSurvey& survey) {
    return std::ranges::any_of(survey.headings, is_own_title);
  });
  if (2 * titled > std::ssize(surveys))
    running_.insert(running_.end(), displayed.begin(), displayed.end());
}

std::span<const OutlineTitle> Profile::titles_on(int page) const {
  const auto found = outline_.find(page);
  if (found == outline_.end()) return {};
  return found->second;
}

bool Profile::is_running(const MarginLine& line) const {
  if (line.large && line.at_top && line.page == 0) return false;  // There it is the title.
  return std::ranges::any_of(running_, [&](const MarginLine& known) {
    return takes_place_of(line, known) || repeats_line(known, line);
  });
}

bool Profile::is_field(const MarginLine& line) const {
  return std::ranges::any_of(margins_, [&](const MarginLine& other) {
    const bool is_figure = line.key.empty() && other.key.empty() && in_same_place(line, other) &&
                           std::abs(line.from_side - other.from_side) < line.size;
    return other.page != line.page && !other.numbered &&
           (is_figure || has_same_words(line, other)) && !has_same_numbers(line, other);
  });
}

bool Profile::counts_pages(const MarginLine& line) const {
  const auto is_lone = [](const MarginLine& each) {
    return each.key.empty() && each.numbers.size() == 1;
  };
  return is_lone(line) && std::ranges::any_of(margins_, [&](const MarginLine& other) {
           return is_lone(other) && other.page != line.page && other.at_top == line.at_top &&
                  sized_alike(line.size, other.size) &&
                  lead_of(line.numbers[0], line) == lead_of(other.numbers[0], other);
         });
}

HeadingLevels Profile::levels_with(const PageSurvey& page) const {
  return levels_.empty() ? HeadingLevels({&page, 1}, number_offset_) : levels_;
}

}  // namespace spool::worker::layout
