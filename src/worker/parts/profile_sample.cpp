#include "worker/parts/profile_sample.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "worker/draw/page_matrix.hpp"
#include "worker/file/failure.hpp"
#include "worker/layout/text/layout.hpp"
#include "worker/parts/navigation.hpp"
#include "worker/pdfium/page_weight.hpp"
#include "worker/text/overprints.hpp"
#include "worker/text/page/artwork.hpp"
#include "worker/text/unmapped.hpp"

namespace spool::worker {
namespace {

using TitlesByPage = std::map<int, std::vector<layout::OutlineTitle>>;

std::u32string characters_of_title(std::string_view text) {
  std::u32string characters;
  for (text = base::trim(text); !text.empty();) {
    const base::Character next = base::first_character(text);
    characters += layout::kind_of(next.code) == layout::Kind::space ? U' ' : next.code;
    text.remove_prefix(std::max<std::size_t>(next.size, 1));
  }
  return characters;
}

TitlesByPage titles_by_page(Document& document) {
  TitlesByPage titles;
  for (const protocol::OutlineEntry& entry : read_outline(document).entries) {
    if (!entry.link || !entry.link->page) continue;
    titles[*entry.link->page].push_back({characters_of_title(entry.title), entry.depth + 1});
  }
  return titles;
}

// The first, which has the title; one for each upper level of the outline; and some that are spread
// over the rest, both left and right. Each worker pays for them, so they are few.
std::set<int> pages_to_sample(int count, const TitlesByPage& titles) {
  constexpr std::int64_t least_spread = 2;
  constexpr std::int64_t most_spread = 8;
  constexpr std::int64_t pages_for_one_more = 5;
  constexpr int upper_levels = 3;
  if (count == 1) return {};
  std::set<int> pages{0};
  const std::int64_t spread = std::min(least_spread + count / pages_for_one_more, most_spread);
  for (std::int64_t step = 0; step < spread; ++step) {
    const std::int64_t middle = 1 + (2 * step + 1) * (count - 1) / (2 * spread);
    const std::int64_t on_its_side = middle - (middle % 2 == step % 2 ? 1 : 0);
    pages.insert(static_cast<int>(std::clamp<std::int64_t>(on_its_side, 1, count - 1)));
  }
  for (int level = 1; level <= upper_levels; ++level) {
    std::vector<int> with_level;
    for (const auto& [page, on_page] : titles) {
      if (std::ranges::count(on_page, level, &layout::OutlineTitle::level) > 0)
        with_level.push_back(page);
    }
    const auto is_sampled = [&](int page) { return page > 0 && pages.contains(page); };
    if (!with_level.empty() && std::ranges::none_of(with_level, is_sampled)) {
      pages.insert(with_level[with_level.size() / 2]);
    }
  }
  return pages;
}

// It spares what only mends single words. A LoadedPage would change the fields and the stand-ins of
// the page in hand.
std::optional<layout::PageSurvey> survey_of(Document& document, int index,
                                            const layout::Profile& profile) {
  const pdfium::Owned<pdfium::Page> page(pdfium::FPDF_LoadPage(document.handle(), index));
  if (!page) return {};
  const float unit = document.user_unit(index);
  const layout::Box paper{0, 0, pdfium::FPDF_GetPageWidthF(page.get()) * unit,
                          pdfium::FPDF_GetPageHeightF(page.get()) * unit};
  if (paper.empty() || !std::isfinite(paper.width() + paper.height())) return {};
  const pdfium::Matrix to_shown =
      matrix_to_shown_points(page.get(), 0) * pdfium::Matrix{unit, 0, 0, unit, 0, 0};
  const PageObjects objects = list_all_objects(page.get(), to_shown, paper);
  std::vector<PageGlyph> found;
  try {
    found = read_glyphs(page.get(), objects.texts, to_shown);
  } catch (const Failure&) {
    return {};  // That page will say so itself.
  }
  replace_unmapped(found);
  drop_overprints(found);
  std::vector<layout::Glyph> glyphs;
  glyphs.reserve(found.size());
  for (PageGlyph& each : found) {
    if (paper.contains(each.glyph.origin)) glyphs.push_back(std::move(each.glyph));
  }
  if (glyphs.empty()) return {};
  return layout::survey_page(std::move(glyphs), read_artwork(objects, paper),
                             {paper, index, [&]() -> const layout::Profile& { return profile; }});
}

}  // namespace

const layout::Profile& sampled_profile(Document& document) {
  std::shared_ptr<const layout::Profile>& kept = document.profile();
  if (kept) return *kept;
  TitlesByPage titles = titles_by_page(document);
  const std::set<int> pages = pages_to_sample(document.page_count(), titles);
  auto profile = std::make_shared<layout::Profile>(std::move(titles));
  std::vector<layout::PageSurvey> surveys;
  PageScale scale;
  const auto survey_if_within = [&](int index, std::size_t weight) {
    if (!scale.is_light(document.parser().page(index), weight)) return false;
    if (auto survey = survey_of(document, index, *profile)) surveys.push_back(std::move(*survey));
    return true;
  };
  std::vector<int> heavy;
  for (const int index : pages) {
    if (!survey_if_within(index, PageScale::light_page)) heavy.push_back(index);
  }
  // Heavier pages make up for too few light ones.
  constexpr std::size_t least_sample = 3;
  std::size_t read = pages.size() - heavy.size();
  for (const int index : heavy) {
    if (read < least_sample && survey_if_within(index, PageScale::heavy_page)) ++read;
  }
  profile->learn(std::move(surveys));
  document.check_reads();
  kept = std::move(profile);
  return *kept;
}

}  // namespace spool::worker
