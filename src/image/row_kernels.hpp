#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "protocol/ink.hpp"

namespace spool::image {

/// The loops that touch every pixel, compiled for one instruction set. `in` is `count` pixels
/// of a Bitmap. None reads or writes outside its ranges.
struct RowKernels {
  /// Whether red, green and blue are equal in every pixel.
  bool (*all_gray)(const std::uint8_t* in, std::size_t count) = nullptr;
  /// BT.601 luma, which leaves a grey as it is.
  void (*to_gray)(const std::uint8_t* in, std::size_t count, std::uint8_t* out) = nullptr;
  void (*to_rgb)(const std::uint8_t* in, std::size_t count, std::uint8_t* out) = nullptr;
  void (*to_rgba)(const std::uint8_t* in, std::size_t count, std::uint8_t* out) = nullptr;
  /// Sets each fourth byte to 0xFF.
  void (*make_opaque)(std::uint8_t* pixels, std::size_t count) = nullptr;
  /// Sets every byte to 0xFF, and writes only where it must.
  void (*whiten)(std::uint8_t* pixels, std::size_t count) = nullptr;
  /// out = a - b, for `count` bytes.
  void (*subtract)(const std::uint8_t* a, const std::uint8_t* b, std::size_t count,
                   std::uint8_t* out) = nullptr;
  /// Gives each run of a row the smallest kind that holds it. Without `alpha` none is bgra.
  void (*sort_runs)(const std::uint8_t* in, std::size_t count, bool alpha,
                    protocol::RunKind* out) = nullptr;
};

/// The sets that this processor can run, the fastest first. Never empty.
const std::vector<RowKernels>& supported_kernels();

inline const RowKernels& kernels() { return supported_kernels().front(); }

inline std::uint8_t luma(const std::uint8_t* pixel) noexcept {
  return protocol::luma(pixel[2], pixel[1], pixel[0]);
}

}  // namespace spool::image
