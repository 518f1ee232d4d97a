// Adobe's technical notes 5176 and 5177 describe the format and its glyphs.

#include "worker/fonts/compact_font.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace spool::worker {
namespace {

namespace cff {
// The operators of glyphs.
constexpr char line_to = 5;
constexpr char curve_to = 8;
constexpr char end_glyph = 14;
constexpr char move_to = 21;
// The keys of dictionaries.
constexpr const char* font_box = "\x05";
constexpr const char* charset = "\x0F";
constexpr const char* glyphs = "\x11";
constexpr const char* private_dictionary = "\x12";
constexpr const char* nominal_width = "\x15";
constexpr const char* collection = "\x0C\x1E";
constexpr const char* cid_count = "\x0C\x22";
constexpr const char* subfonts = "\x0C\x24";
constexpr const char* subfont_of_glyphs = "\x0C\x25";
constexpr int first_own_string = 391;

std::string number(auto value, int bytes) {
  std::string out;
  while (bytes-- > 0) out += static_cast<char>(static_cast<std::uint32_t>(value) >> (8 * bytes));
  return out;
}

// Always in five bytes, so that a dictionary's size does not depend on the offsets in it.
std::string operand(auto value) { return "\x1D" + number(value, 4); }

std::string step(int value) {
  return std::abs(value) <= 107 ? number(value + 139, 1) : "\x1C" + number(value, 2);
}

std::string index(const std::vector<std::string>& items) {
  std::string offsets = number(items.size(), 2) + number(4, 1) + number(1, 4);
  std::string data;
  for (const std::string& item : items) offsets += number((data += item).size() + 1, 4);
  return offsets + data;
}

int units(double ems) {
  constexpr double farthest = 16'000;  // The step between two points must fit in 16 bits.
  return static_cast<int>(std::lround(std::clamp(ems * 1000, -farthest, farthest)));
}

std::string glyph(const GlyphOutline& outline, std::array<int, 4>& box) {
  std::string out = step(units(outline.advance));
  std::array<int, 2> pen{};
  for (const GlyphOutline::Segment& segment : outline.segments) {
    for (std::size_t at = 0; at < segment.coordinates.size(); ++at) {
      const std::size_t axis = at % 2;
      const int to = units(segment.coordinates[at]);
      out += step(to - std::exchange(pen[axis], to));
      box[axis] = std::min(box[axis], to);
      box[axis + 2] = std::max(box[axis + 2], to);
    }
    out += segment.starts ? move_to : segment.coordinates.size() == 2 ? line_to : curve_to;
  }
  return out + end_glyph;
}

}  // namespace cff
}  // namespace

CompactFont make_compact_font(const std::string& name, std::span<const GlyphOutline> glyphs) {
  using cff::number;
  using cff::operand;
  CompactFont font;
  std::vector<std::string> programs{cff::glyph({}, font.box)};
  for (const GlyphOutline& glyph : glyphs) programs.push_back(cff::glyph(glyph, font.box));

  // One range of CIDs, and one range of glyphs that all belong to subfont 0.
  const std::string charset = number(2, 1) + number(1, 2) + number(glyphs.size() - 1, 2);
  const std::string owners =
      number(3, 1) + number(1, 2) + number(0, 3) + number(programs.size(), 2);
  const std::string outlines = cff::index(programs);
  const std::string settings = operand(0) + cff::nominal_width;
  const auto with_parts_at = [&](std::size_t at) {
    std::string top = operand(cff::first_own_string) + operand(cff::first_own_string + 1) +
                      operand(0) + cff::collection + operand(programs.size()) + cff::cid_count;
    for (const int edge : font.box) top += operand(edge);
    top += cff::font_box;
    std::string parts;
    const auto add = [&](const std::string& part, const char* key) {
      top += operand(at + parts.size()) + key;
      parts += part;
    };
    add(charset, cff::charset);
    add(owners, cff::subfont_of_glyphs);
    add(outlines, cff::glyphs);
    const std::string subfont =
        operand(settings.size()) + operand(at + parts.size()) + cff::private_dictionary;
    parts += settings;
    add(cff::index({subfont}), cff::subfonts);
    // The version and sizes, the name, the top dictionary, the strings, and no subroutines.
    return std::pair(number(0x01000404, 4) + cff::index({name}) + cff::index({top}) +
                         cff::index({"Adobe", "Identity"}) + number(0, 2),
                     parts);
  };
  const auto [head, parts] = with_parts_at(with_parts_at(0).first.size());
  font.program = head + parts;
  return font;
}

}  // namespace spool::worker
