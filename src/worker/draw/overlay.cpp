#include "worker/draw/overlay.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

// It paints on the pixels, so that the page stays as it is for the next request.

namespace spool::worker {
namespace {

// As 0xRRGGBB, by BlockKind. All are dark enough to stay in black and white.
constexpr std::array<std::uint32_t, 10> block_colours{0xD01C1C, 0x1C5FD0, 0x128A3C, 0xC85000,
                                                      0x8E24AA, 0xC2187A, 0x00808A, 0x7A5230,
                                                      0x606060, 0x606060};
static_assert(block_colours.size() == names(pdf::BlockKind{}).size());

// Five rows of three dots, from the top left, each row an octal digit.
constexpr std::array<unsigned, 10> digit_dots{075557, 026227, 071747, 071717, 055711,
                                              074717, 074757, 071111, 075757, 075717};

// In the pixels of the whole page. The right and the bottom lie outside.
struct OverlayBox {
  std::int64_t left = 0;
  std::int64_t top = 0;
  std::int64_t right = 0;
  std::int64_t bottom = 0;

  OverlayBox grown(std::int64_t by) const { return {left - by, top - by, right + by, bottom + by}; }
};

class OverlayPainter {
 public:
  OverlayPainter(protocol::PageSize shown, const protocol::Layout& layout,
                 const image::Bitmap& bitmap)
      : output_(layout.output),
        bitmap_(bitmap),
        across_(layout.page_width / static_cast<double>(shown.width)),
        down_(layout.page_height / static_cast<double>(shown.height)),
        pen_(std::max<std::int64_t>(std::llround(pen_width * std::min(across_, down_)), 1)),
        dot_(std::max<std::int64_t>(std::llround(dot_width * std::min(across_, down_)), 1)) {}

  void add_frame(const pdf::Block& block) const {
    constexpr int tint = 20;  // Of 255.
    const OverlayBox box = frame_of(block);
    fill(box, colour_for(block), tint);
    for (const pdf::Cell& cell : block.cells) {
      if (cell.head) fill(in_pixels(cell.box), colour_for(block), 2 * tint);
      outline(in_pixels(cell.box), colour_for(block), (pen_ + 1) / 2);
    }
    outline(box, colour_for(block), pen_);
  }

  // From the number of one block to that of the next.
  void add_step(const pdf::Block& block, const pdf::Block& next) const {
    constexpr int faint = 110;  // Of 255.
    const OverlayBox from = badge_of(block, 1);
    const OverlayBox to = badge_of(next, 1);
    const std::int64_t across = to.left - from.left;
    const std::int64_t down = to.top - from.top;
    const std::int64_t steps = std::max(std::abs(across), std::abs(down));
    for (std::int64_t step = 0; step < steps; step += pen_) {
      const std::int64_t x = (from.left + from.right) / 2 + across * step / steps;
      const std::int64_t y = (from.top + from.bottom) / 2 + down * step / steps;
      fill({x, y, x + pen_, y + pen_}, 0, faint);
    }
  }

  void add_number(const pdf::Block& block, std::size_t number) const {
    const std::string digits = std::to_string(number);
    const OverlayBox badge = badge_of(block, std::ssize(digits));
    fill(badge, colour_for(block));
    std::int64_t left = badge.left + dot_;
    for (const char digit : digits) {
      for (unsigned at = 0; at < 15; ++at) {
        if ((digit_dots.at(static_cast<std::size_t>(digit - '0')) >> (14 - at) & 1U) == 0) continue;
        const std::int64_t x = left + dot_ * (at % 3);
        const std::int64_t y = badge.top + dot_ * (1 + at / 3);
        fill({x, y, x + dot_, y + dot_}, 0xFFFFFF);
      }
      left += 4 * dot_;
    }
  }

 private:
  // In points.
  static constexpr double pen_width = 0.75;
  static constexpr double dot_width = 1.5;

  static std::uint32_t colour_for(const pdf::Block& block) {
    return block_colours.at(static_cast<std::size_t>(block.kind));
  }

  OverlayBox in_pixels(const pdf::Bounds& box) const {
    return {std::llround(box.x0 * across_), std::llround(box.y0 * down_),
            std::llround(box.x1 * across_), std::llround(box.y1 * down_)};
  }

  OverlayBox frame_of(const pdf::Block& block) const {
    return in_pixels(block.box).grown(block.cells.empty() ? 2 * pen_ : 0);
  }

  // Left of the block's top, as far as the picture has room.
  OverlayBox badge_of(const pdf::Block& block, std::int64_t digits) const {
    const OverlayBox frame = frame_of(block);
    const std::int64_t width = (4 * digits + 1) * dot_;
    const std::int64_t left = std::max<std::int64_t>(frame.left - width, output_.x);
    const std::int64_t top = std::max<std::int64_t>(frame.top, output_.y);
    return {left, top, left + width, top + 7 * dot_};
  }

  void outline(const OverlayBox& box, std::uint32_t colour, std::int64_t width) const {
    fill({box.left, box.top, box.right, box.top + width}, colour);
    fill({box.left, box.bottom, box.right + width, box.bottom + width}, colour);
    fill({box.left, box.top, box.left + width, box.bottom}, colour);
    fill({box.right, box.top, box.right + width, box.bottom}, colour);
  }

  void fill(const OverlayBox& box, std::uint32_t colour, unsigned opacity = 255) const {
    const auto cut = [](std::int64_t at, std::int32_t start, std::int32_t size) {
      return static_cast<std::size_t>(std::clamp<std::int64_t>(at - start, 0, size));
    };
    const std::size_t left = cut(box.left, output_.x, output_.width);
    const std::size_t right = cut(box.right, output_.x, output_.width);
    const std::size_t bottom = cut(box.bottom, output_.y, output_.height);
    for (std::size_t y = cut(box.top, output_.y, output_.height); y < bottom; ++y) {
      for (std::size_t x = left; x < right; ++x) {
        std::uint8_t* pixel = bitmap_.row(y) + image::Bitmap::pixel_size * x;
        const unsigned under = (bitmap_.alpha ? pixel[3] : 255U) * (255 - opacity) / 255;
        for (unsigned channel = 0; channel < 3; ++channel) {
          const unsigned own = colour >> (8 * channel) & 0xFFU;
          pixel[channel] = static_cast<std::uint8_t>((own * opacity + pixel[channel] * under) /
                                                     (opacity + under));
        }
        if (bitmap_.alpha) pixel[3] = static_cast<std::uint8_t>(opacity + under);
      }
    }
  }

  protocol::Rect output_;
  image::Bitmap bitmap_;
  double across_;  // Pixels to the point.
  double down_;
  std::int64_t pen_;  // In pixels.
  std::int64_t dot_;
};

}  // namespace

void draw_overlay(std::span<const pdf::Block> blocks, protocol::PageSize shown,
                  const protocol::Layout& layout, const image::Bitmap& bitmap) {
  const OverlayPainter painter(shown, layout, bitmap);
  for (const pdf::Block& block : blocks) painter.add_frame(block);
  for (std::size_t at = 1; at < blocks.size(); ++at) painter.add_step(blocks[at - 1], blocks[at]);
  for (std::size_t at = 0; at < blocks.size(); ++at) painter.add_number(blocks[at], at + 1);
}

}  // namespace spool::worker
