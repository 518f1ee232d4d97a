#pragma once

// Selecting text with a pointer. The page needs Part::characters. Positions are in the unit of its
// boxes, and places count the Unicode characters of its text, as Character::start does.

#include <string_view>
#include <vector>

#include <spool/pdf/page.hpp>

namespace spool::pdf {

/// The nearest character, or null if none is within `reach`. It lives as long as the page.
const Character* character_at(const PageContent& page, double x, double y, double reach = 0);

/// Where a caret would go: before or after the nearest character, whichever way its line runs.
/// It is 0 on a page without text.
int place_at(const PageContent& page, double x, double y);

/// The two places may come in either order, and may lie beyond the text. It refers to the page.
std::string_view text_between(const PageContent& page, int start, int end);

/// Likewise, a box for each line.
std::vector<Bounds> boxes_between(const PageContent& page, int start, int end);

/// Short for the same calls on its content().
inline const Character* character_at(const Page& page, double x, double y, double reach = 0) {
  return character_at(page.content(), x, y, reach);
}
inline int place_at(const Page& page, double x, double y) { return place_at(page.content(), x, y); }
inline std::string_view text_between(const Page& page, int start, int end) {
  return text_between(page.content(), start, end);
}
inline std::vector<Bounds> boxes_between(const Page& page, int start, int end) {
  return boxes_between(page.content(), start, end);
}

}  // namespace spool::pdf
