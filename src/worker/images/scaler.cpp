#include "worker/images/scaler.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/assert.hpp"
#include "image/bitmap.hpp"
#include "worker/images/kernels.hpp"

namespace spool::worker::images {
namespace {

constexpr std::size_t canvas_pixel = image::Bitmap::pixel_size;

// One direction on the bitmap.
struct Direction {
  int start;  // Of the whole image.
  int length;
  int visible_start;
  int visible_length;
  bool backwards;
  std::ptrdiff_t step;
};

// PDFium mirrors a turned image after scaling it, and any other by the weights.
Stretch stretch_along(const Direction& direction, int source, bool turned, bool smooth) {
  int from = direction.visible_start - direction.start;
  if (turned && direction.backwards) from = direction.length - from - direction.visible_length;
  return {source, direction.backwards && !turned ? -direction.length : direction.length, from,
          from + direction.visible_length, smooth};
}

}  // namespace

bool Scaler::start(const Source& source, const Placement& place, const Target& target) {
  mix_shades(source.colours[0], source.colours[1]);
  alphas_ = target.alphas;
  if (alphas_ && (source.samples > Samples::gray || !shades_.empty())) return false;
  const auto& [whole, visible, turned, right_to_left, bottom_up] = place;
  Direction across{whole.x,       whole.width,   visible.x,
                   visible.width, right_to_left, alphas_ ? 1 : std::ptrdiff_t{canvas_pixel}};
  Direction down{whole.y,        whole.height, visible.y,
                 visible.height, bottom_up,    static_cast<std::ptrdiff_t>(target.stride)};
  corner_ = target.corner;
  for (Direction* direction : {&across, &down}) {
    const int last = direction->backwards ? direction->visible_length - 1 : 0;
    corner_ += last * direction->step;
    if (direction->backwards) direction->step = -direction->step;
  }
  if (turned) std::swap(across, down);
  step_across_ = across.step;
  step_down_ = down.step;

  const std::int64_t area = std::int64_t{source.width} * source.height;
  const bool smooth = source.interpolate || down.length / 8 < area / across.length;
  std::optional<Axis> axis = make_axis(stretch_along(down, source.height, turned, smooth));
  if (!axis) return false;
  down_ = std::move(*axis);
  const Stretch stretch = stretch_along(across, source.width, turned, smooth);
  if (stretch != stretch_ || source.samples != samples_) {
    axis = make_axis(stretch);
    if (!axis) return false;
    across_ = std::move(*axis);
    stretch_ = stretch;
    samples_ = source.samples;
    arrange_weights();
  }
  row_.resize(4 * static_cast<std::size_t>(source.width) + Kernels::slack);
  ring_stride_ = (is_colour() ? 4 : 1) * count_ + Kernels::slack;
  ring_.resize((down_.taps + 1) * ring_stride_);
  tap_rows_.resize(down_.taps);
  // The rows of a turned image are columns. Several together fill the bitmap's cache lines.
  gathered_ = turned ? 16 : 1;
  pixels_.resize(gathered_ * canvas_pixel * count_);
  rows_in_ = rows_out_ = 0;
  return true;
}

void Scaler::mix_shades(std::uint32_t from, std::uint32_t to) {
  flip_ = from == white ? 255 : 0;
  shades_.clear();
  if ((from == black && to == white) || (from == white && to == black)) return;
  for (int gray = 0; gray < 256; ++gray) {
    const auto mix = [&](unsigned shift) {
      const auto start = static_cast<int>(from >> shift & 255U);
      const auto end = static_cast<int>(to >> shift & 255U);
      return static_cast<std::uint8_t>(start + (end - start) * gray / 255);
    };
    shades_.push_back({mix(0), mix(8), mix(16), 255});
  }
}

void Scaler::arrange_weights() {
  count_ = across_.size();
  const std::size_t taps = across_.taps;
  if (samples_ == Samples::bits) {
    weights_ = across_.weights;
    for (std::size_t start = 0; start < weights_.size(); start += taps) {
      for (std::size_t at = start + taps - 1; at > start; --at) weights_[at - 1] += weights_[at];
    }
    straddlers_.clear();
    Straddlers pixels;
    for (int column = 0; column < stretch_.source; ++column) {
      const int too_early = column - static_cast<int>(taps);
      while (pixels.from < count_ && across_.firsts[pixels.from] <= too_early) ++pixels.from;
      while (pixels.to < count_ && across_.firsts[pixels.to] < column) ++pixels.to;
      straddlers_.push_back(pixels);
    }
    sums_.resize(count_);
    return;
  }
  const std::size_t lanes = kernels()->lanes;
  const std::size_t taps_together = is_colour() ? 4 : 1;
  const std::size_t groups = (taps + taps_together - 1) / taps_together;
  weights_.assign((count_ + Kernels::slack) * groups * taps_together, 0);
  for (std::size_t i = 0; i < count_; ++i) {
    for (std::size_t tap = 0; tap < taps; ++tap) {
      const std::size_t lane = i % lanes / taps_together * taps_together + tap % taps_together;
      const std::size_t first_vector = (i / lanes * taps_together + i % taps_together) * groups;
      weights_[lanes * (first_vector + tap / taps_together) + lane] =
          across_.weights[i * taps + tap];
    }
  }
  across_.firsts.resize(count_ + Kernels::slack);
}

std::uint8_t* Scaler::scaled_row(std::size_t number) noexcept {
  return &ring_[number % down_.taps * ring_stride_];
}

void Scaler::add_row(const std::uint8_t* samples) {
  std::uint8_t* out = scaled_row(rows_in_);
  if (is_colour()) {
    kernels()->colours_across(samples, samples_ == Samples::bgrx ? 4 : 3, samples_ == Samples::rgb,
                              across_.firsts.data(), weights_.data(), across_.taps, count_, out);
  } else {
    kernels()->grays_across(samples, across_.firsts.data(), weights_.data(), across_.taps, count_,
                            out);
  }
  finish_row();
}

// Only pixels at a change need arithmetic. Each starts out as the colour at its first tap, and each
// change within it adds or takes away the weight of all the taps from there on.
void Scaler::add_changes(std::span<const std::int32_t> changes, std::uint8_t first) {
  std::uint8_t* const out = scaled_row(rows_in_);
  const std::int32_t* const firsts = across_.firsts.data();
  const std::uint32_t* const tails = weights_.data();
  std::uint32_t* const sums = sums_.data();
  const std::size_t taps = across_.taps;
  std::memset(out, first, count_);
  std::uint8_t colour = first;
  std::size_t begun = 0;
  const auto fill_to = [&](std::size_t end) {
    if (colour != first && begun < end) std::memset(out + begun, colour, end - begun);
  };
  for (const std::int32_t column : changes) {
    const auto [from, to] = straddlers_[static_cast<std::size_t>(column)];
    fill_to(from);
    for (std::size_t i = from; i < to; ++i) {
      const std::uint32_t before = i < begun ? sums[i] : colour != 0 ? Axis::whole : 0;
      const std::uint32_t tail = tails[i * taps + static_cast<std::size_t>(column - firsts[i])];
      sums[i] = colour != 0 ? before - tail : before + tail;
      out[i] = static_cast<std::uint8_t>(sums[i] * 255 / Axis::whole);
    }
    begun = to;
    colour = static_cast<std::uint8_t>(~colour);
  }
  fill_to(count_);
  finish_row();
}

void Scaler::finish_row() {
  SPOOL_ASSERT(wants_rows());
  ++rows_in_;
  const std::size_t taps = down_.taps;
  std::uint8_t* const result = &ring_[taps * ring_stride_];
  for (; wants_rows() && static_cast<std::size_t>(down_.firsts[rows_out_]) + taps == rows_in_;
       ++rows_out_) {
    for (std::size_t tap = 0; tap < taps; ++tap) tap_rows_[tap] = scaled_row(rows_in_ - taps + tap);
    kernels()->down(tap_rows_.data(), &down_.weights[rows_out_ * taps], taps,
                    ring_stride_ - Kernels::slack, result);
    put_row(result);
  }
}

void Scaler::put_row(const std::uint8_t* row) {
  std::uint8_t* const start = corner_ + static_cast<std::ptrdiff_t>(rows_out_) * step_down_;
  const std::uint8_t flip = flip_;
  const std::ptrdiff_t step = step_across_;
  if (alphas_ && step == 1) {
    std::transform(row, row + count_, start, [=](std::uint8_t gray) { return gray ^ flip; });
    return;
  }
  if (alphas_) {
    for (std::size_t i = 0, count = count_; i < count; ++i) {
      start[static_cast<std::ptrdiff_t>(i) * step] = row[i] ^ flip;
    }
    return;
  }
  const bool straight = std::cmp_equal(step_across_, canvas_pixel);
  const std::size_t waiting = rows_out_ % gathered_;
  const std::size_t row_size = canvas_pixel * count_;
  std::uint8_t* const pixels = straight ? start : &pixels_[waiting * row_size];
  if (is_colour()) {
    kernels()->put_colours(row, count_, pixels);
  } else if (shades_.empty()) {
    kernels()->put_grays(row, count_, flip, pixels);
  } else {
    const auto* const shades = shades_.data();
    for (std::size_t i = 0, count = count_; i < count; ++i) {
      std::memcpy(pixels + i * canvas_pixel, &shades[row[i]], canvas_pixel);
    }
  }
  if (straight || (waiting + 1 < gathered_ && rows_out_ + 1 < down_.size())) return;
  const std::ptrdiff_t step_down = step_down_;
  for (std::size_t i = 0, count = count_; i < count; ++i) {
    std::uint8_t* const last = start + static_cast<std::ptrdiff_t>(i) * step;
    for (std::size_t back = 0; back <= waiting; ++back) {
      std::memcpy(last - static_cast<std::ptrdiff_t>(back) * step_down,
                  pixels - back * row_size + i * canvas_pixel, canvas_pixel);
    }
  }
}

}  // namespace spool::worker::images
