#include "worker/fonts/truetype_letters.hpp"

#include <algorithm>

namespace spool::worker {
namespace {

// Whatever lies beyond the end reads as zeros.
struct FontBytes {
  FontBytes from(std::size_t at) const { return {bytes.substr(std::min(at, bytes.size()))}; }

  std::size_t number(std::size_t at, std::size_t size = 2) const {
    std::size_t value = 0;
    for (const char byte : from(at).bytes.substr(0, size)) {
      value = value << 8U | static_cast<unsigned char>(byte);
    }
    return at + size <= bytes.size() ? value : 0;
  }

  FontBytes table(std::string_view tag) const {
    for (std::size_t at = 12; at < 12 + 16 * number(4); at += 16) {
      if (!from(at).bytes.starts_with(tag)) continue;
      return {from(number(at + 8, 4)).bytes.substr(0, number(at + 12, 4))};
    }
    return {};
  }

  std::string_view bytes{};
};

// The last is Windows', and for Unicode rather than for symbols.
FontBytes last_segmented_map(FontBytes maps) {
  constexpr std::size_t segmented_format = 4;
  FontBytes found;
  for (std::size_t at = 4; at < 4 + 8 * maps.number(2); at += 8) {
    const FontBytes map = maps.from(maps.number(at + 4, 4));
    if (map.number(0) == segmented_format && (maps.number(at) == 0 || maps.number(at + 2) <= 1)) {
      found = map;
    }
  }
  return found;
}

}  // namespace

CodeMap letters_of_truetype(std::string_view program) {
  const FontBytes font{program};
  const FontBytes starts = font.table("loca");
  const std::size_t width = font.table("head").number(50) == 0 ? 2 : 4;
  const FontBytes map = last_segmented_map(font.table("cmap"));
  // Four lists of this size follow: the segments' ends, starts, shifts, and ways to their glyphs.
  const std::size_t list = map.number(6);
  CodeMap letters;
  std::size_t code = 0;
  for (std::size_t at = 0; at < list; at += 2) {
    const std::size_t first = map.number(16 + list + at);
    const std::size_t way = 16 + 3 * list + at;
    for (code = std::max(code, first); code <= map.number(14 + at); ++code) {
      const std::size_t listed =
          map.number(way) == 0 ? code : map.number(way + map.number(way) + 2 * (code - first));
      const std::size_t glyph = (listed + map.number(16 + 2 * list + at)) & 0xFFFFU;
      if (listed == 0 || glyph == 0 ||
          starts.number(width * glyph, width) >= starts.number(width * (glyph + 1), width)) {
        continue;
      }
      const auto letter = static_cast<char32_t>(code >> 8U == 0xF0 ? code & 0xFFU : code);
      letters.add(letter, letter, {letter});
    }
  }
  return letters;
}

}  // namespace spool::worker
