#include "image/pack.hpp"

#include <algorithm>
#include <array>

#include "image/row_kernels.hpp"

namespace spool::image {
namespace {

void pack_bits(const std::uint8_t* in, std::size_t width, bool set_white, std::uint8_t* out) {
  std::array<std::uint8_t, 512> grays{};
  for (std::size_t start = 0; start < width; start += grays.size()) {
    const std::size_t count = std::min(grays.size(), width - start);
    kernels().to_gray(in + start * Bitmap::pixel_size, count, grays.data());
    // The last byte's spare bits come out as 0.
    std::fill(grays.begin() + static_cast<std::ptrdiff_t>(count), grays.end(), set_white ? 0 : 255);
    for (std::size_t at = 0; at < count; at += 8) {
      unsigned bits = 0;
      for (std::size_t i = 0; i < 8; ++i) bits = bits << 1U | (is_white(grays[at + i]) ? 1U : 0U);
      *out++ = static_cast<std::uint8_t>(set_white ? bits : ~bits);
    }
  }
}

void pack_gray_alpha(const std::uint8_t* in, std::size_t width, std::uint8_t* out) {
  for (std::size_t x = 0; x < width; ++x, in += Bitmap::pixel_size) {
    *out++ = luma(in);
    *out++ = in[3];
  }
}

}  // namespace

Samples samples_for(const Bitmap& bitmap, Colour colour, Samples for_mono) noexcept {
  if (colour == Colour::mono) return for_mono;
  if (colour == Colour::gray) return bitmap.alpha ? Samples::gray_alpha : Samples::gray;
  return bitmap.alpha ? Samples::rgba : Samples::rgb;
}

std::size_t samples_per_pixel(Samples samples) noexcept {
  switch (samples) {
    case Samples::gray_alpha: return 2;
    case Samples::rgb: return 3;
    case Samples::rgba: return 4;
    default: return 1;
  }
}

std::size_t packed_size(Samples samples, std::size_t width) noexcept {
  const bool bits = samples == Samples::white_bits || samples == Samples::black_bits;
  return bits ? (width + 7) / 8 : width * samples_per_pixel(samples);
}

void pack_row(const Bitmap& bitmap, std::size_t y, Samples samples, std::uint8_t* out) {
  const std::uint8_t* in = bitmap.row(y);
  switch (samples) {
    case Samples::white_bits: return pack_bits(in, bitmap.width, true, out);
    case Samples::black_bits: return pack_bits(in, bitmap.width, false, out);
    case Samples::gray: return kernels().to_gray(in, bitmap.width, out);
    case Samples::gray_alpha: return pack_gray_alpha(in, bitmap.width, out);
    case Samples::rgb: return kernels().to_rgb(in, bitmap.width, out);
    case Samples::rgba: return kernels().to_rgba(in, bitmap.width, out);
  }
}

bool all_gray(const Bitmap& bitmap) {
  return kernels().all_gray(bitmap.pixels, bitmap.width * bitmap.height);
}

void finish_pixels(const Bitmap& bitmap, Colour colour) {
  if (colour != Colour::full) {
    for (std::size_t at = 0; at < bitmap.size(); at += Bitmap::pixel_size) {
      std::uint8_t gray = luma(bitmap.pixels + at);
      if (colour == Colour::mono) gray = is_white(gray) ? 255 : 0;
      std::fill_n(bitmap.pixels + at, 3, gray);
    }
  }
  if (!bitmap.alpha) kernels().make_opaque(bitmap.pixels, bitmap.width * bitmap.height);
}

}  // namespace spool::image
