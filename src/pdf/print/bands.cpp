#include <algorithm>
#include <stdexcept>
#include <unordered_map>

#include <spool/pdf/print.hpp>

namespace spool::pdf {
namespace {

// A line of text at 600 dpi, so that one picture does not cost the lines around it their palette.
constexpr int tallest_band = 64;
constexpr std::uint32_t paper_white = 0xFFFFFF;
constexpr std::size_t largest_palette = 256;

// A page's pixels, which the page is asked for only once.
struct Sheet {
  const std::uint8_t* pixels;
  int width;
  int height;
};

std::uint32_t colour_at(const Sheet& picture, int x, int y) {
  const std::uint8_t* const pixel = picture.pixels + (std::ptrdiff_t{y} * picture.width + x) * 4;
  return std::uint32_t{pixel[2]} << 16 | std::uint32_t{pixel[1]} << 8 | pixel[0];
}

// The next rows with ink in each, from `top` on, without their white sides. At the end it is empty.
Region next_ink(const Sheet& picture, int top) {
  int left = picture.width;
  int right = 0;
  int y = top;
  for (; y < picture.height && y - top < tallest_band; ++y) {
    int first = 0;
    while (first < picture.width && colour_at(picture, first, y) == paper_white) ++first;
    if (first == picture.width) {
      if (y > top) break;
      ++top;
      continue;
    }
    int end = picture.width;
    while (colour_at(picture, end - 1, y) == paper_white) --end;
    left = std::min(left, first);
    right = std::max(right, end);
  }
  return {left, top, right - left, y - top};
}

// Calls `visit(x, y, length, colour)` for each run of one colour, until that gives false.
void for_each_run(const Sheet& picture, const Region& place, auto visit) {
  for (int y = 0; y < place.height; ++y) {
    for (int x = 0, end = 0; x < place.width; x = end) {
      const std::uint32_t colour = colour_at(picture, place.x + x, place.y + y);
      while (end < place.width && colour_at(picture, place.x + end, place.y + y) == colour) ++end;
      if (!visit(x, y, end - x, colour)) return;
    }
  }
}

Band pack_band(const Sheet& picture, const Region& place) {
  Band band{.place = place};
  std::unordered_map<std::uint32_t, std::uint32_t> indices;
  for_each_run(picture, place, [&](int, int, int, std::uint32_t colour) {
    const auto next = static_cast<std::uint32_t>(indices.size());
    if (indices.try_emplace(colour, next).second) band.palette.push_back(colour);
    return indices.size() <= largest_palette;
  });
  const std::size_t colours = indices.size();
  const std::size_t bits = colours <= 2                 ? 1
                           : colours <= 16              ? 4
                           : colours <= largest_palette ? 8
                                                        : 24;
  band.bits = static_cast<int>(bits);
  if (bits == 24) band.palette.clear();

  const std::size_t stride = (static_cast<std::size_t>(place.width) * bits + 31) / 32 * 4;
  band.rows.resize(stride * static_cast<std::size_t>(place.height));
  for_each_run(picture, place, [&](int x, int y, int length, std::uint32_t colour) {
    std::uint8_t* const row = &band.rows[static_cast<std::size_t>(place.height - 1 - y) * stride];
    const std::uint32_t value = bits == 24 ? colour : indices[colour];
    for (std::size_t bit = static_cast<std::size_t>(x) * bits; length > 0; --length, bit += bits) {
      if (bits < 24) {
        row[bit / 8] |= static_cast<std::uint8_t>(value << (8 - bits - bit % 8));
        continue;
      }
      for (std::size_t at = 0; at < 3; ++at) {
        row[bit / 8 + at] = static_cast<std::uint8_t>(value >> (8 * at));
      }
    }
    return true;
  });
  return band;
}

}  // namespace

void cut_into_bands(const Page& picture, const BandSink& send) {
  if (picture.data() == nullptr || picture.has_alpha()) {
    throw std::invalid_argument("bands are cut from opaque pixels, and the page has none");
  }
  const Sheet sheet{picture.data(), picture.width(), picture.height()};
  for (Region place = next_ink(sheet, 0); place.height > 0;
       place = next_ink(sheet, place.y + place.height)) {
    send(pack_band(sheet, place));
  }
}

}  // namespace spool::pdf
