// Finds the lines of a page that spell the titles of its outline.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "worker/layout/structure/segments.hpp"

namespace spool::worker::layout {
namespace {

// An outline may have the number of a section or lack it, whatever the page has.
std::u32string title_key(std::u32string_view title) {
  const std::size_t number = section_number_of(title).length;
  std::u32string key = key_of_text(title.substr(number), true);
  // The letter of an appendix has no sign to tell it from a word.
  if (number == 0 && title.size() > 2 && title[1] == U' ' && key.size() > 1) key.erase(0, 1);
  return key.empty() ? key_of_text(title, true) : key;
}

// A run of lines that spells a title of the outline.
struct TitleMatch {
  std::span<TextLine> lines{};

  auto prominence() const {
    const TextLine& last = lines.back();
    return std::tuple(std::lround(last.type.size), last.type.bold, lines.size());
  }
};

}  // namespace

void find_outline_titles(PageDraft& page, std::span<const OutlineTitle> titles) {
  if (titles.empty()) return;
  std::map<std::u32string, std::vector<TitleMatch>> matches;
  for (const OutlineTitle& title : titles) {
    if (caption_label_of(title.text) == 0) matches[title_key(title.text)];
  }
  matches.erase(U"");
  const std::span<TextLine> lines = page.lines;
  for (std::size_t first = 0; first < lines.size(); ++first) {
    const TextLine* before =
        first > 0 && lines[first - 1].block == lines[first].block ? &lines[first - 1] : nullptr;
    if (before != nullptr && before->is_prose && set_alike(before->type, lines[first].type) &&
        !ends_sentence(before->text))
      continue;
    std::u32string text;
    for (std::size_t last = first; last < std::min(lines.size(), first + most_heading_lines);
         ++last) {
      const TextLine& line = lines[last];
      if (line.kind != BlockKind::paragraph || line.tagged || line.is_contents_entry() ||
          line.block > lines[first].block + (last - first))
        break;
      if (last > first && line.letters == 0) break;
      text.append(last > first ? U" " : U"").append(line.text);
      const bool has_stray_start = last > first && lines[first].letters == 0 &&
                                   lines[first].type.size < small_type * line.type.size;
      const auto found = matches.find(title_key(text));
      if (found != matches.end() && !has_stray_start)
        found->second.push_back({lines.subspan(first, last + 1 - first)});
    }
  }
  // The most prominent comes last, and of equals the first on the page.
  for (auto& [key, found] : matches) {
    std::ranges::reverse(found);
    std::ranges::stable_sort(found, {}, &TitleMatch::prominence);
  }
  std::size_t group = 0;
  for (const OutlineTitle& title : titles) {
    const auto entry = matches.find(title_key(title.text));
    if (entry == matches.end()) continue;
    std::vector<TitleMatch>& found = entry->second;
    const auto is_taken = [](const TextLine& line) { return line.group != 0; };
    while (!found.empty() && std::ranges::any_of(found.back().lines, is_taken)) found.pop_back();
    if (found.empty()) continue;
    ++group;
    for (TextLine& line : found.back().lines) {
      line.kind = BlockKind::heading;
      line.outline_level = title.level;
      line.group = group;
    }
  }
}

}  // namespace spool::worker::layout
