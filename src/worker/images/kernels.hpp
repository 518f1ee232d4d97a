#pragma once

#include <cstddef>
#include <cstdint>

namespace spool::worker::images {

/// The scaler's inner loops. Each sums bytes by weights, and drops the low 16 bits. They work in
/// whole vectors, so all arrays but `canvas` need `slack` more elements, with valid values.
struct Kernels {
  static constexpr std::size_t slack = 32;

  std::size_t lanes;  ///< The weights in a vector: 4 or 8.
  /// `count` pixels of `size` bytes (3 or 4) become pixels of 4. A vector of weights has the same
  /// four taps of a pixel and, with 8 lanes, of the fourth after it. Their other taps follow.
  void (*colours_across)(const std::uint8_t* in, std::size_t size, bool red_first,
                         const std::int32_t* firsts, const std::uint32_t* weights, std::size_t taps,
                         std::size_t count, std::uint8_t* out);
  /// A vector of weights has the same tap of several pixels, and their other taps follow.
  void (*grays_across)(const std::uint8_t* in, const std::int32_t* firsts,
                       const std::uint32_t* weights, std::size_t taps, std::size_t count,
                       std::uint8_t* out);
  void (*down)(const std::uint8_t* const* rows, const std::uint32_t* weights, std::size_t taps,
               std::size_t count, std::uint8_t* out);
  /// Each makes opaque pixels. The greys are first combined with `flip` by exclusive or.
  void (*put_grays)(const std::uint8_t* in, std::size_t count, std::uint8_t flip,
                    std::uint8_t* canvas);
  void (*put_colours)(const std::uint8_t* in, std::size_t count, std::uint8_t* canvas);
  /// Lays colours over opaque pixels.
  void (*blend)(const std::uint8_t* in, const std::uint8_t* alphas, std::size_t count,
                std::uint8_t* canvas);
  /// For a row of 0 and 255: the columns that differ from the one before, where 255 comes before
  /// the first. Returns their number. It needs no slack.
  std::size_t (*find_changes)(const std::uint8_t* in, std::size_t count, std::int32_t* out);
};

/// Null if the processor has no vectors.
const Kernels* kernels() noexcept;

}  // namespace spool::worker::images
