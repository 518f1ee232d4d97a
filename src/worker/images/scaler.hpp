#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "worker/images/axis.hpp"
#include "worker/images/placement.hpp"

namespace spool::worker::images {

/// Scales an image onto a bitmap as PDFium does: across, then down, each time to whole bytes. It
/// takes the rows from the top, and keeps only a few. One scaler serves one image after another.
class Scaler {
 public:
  /// `bits` come as changes of colour.
  enum class Samples { bits, gray, rgb, bgr, bgrx };
  struct Source {
    int width = 0;
    int height = 0;
    Samples samples = Samples::gray;
    bool interpolate = false;
    /// Of the bits 0 and 1, as 0xRRGGBB. PDFium mixes them after it has scaled.
    std::array<std::uint32_t, 2> colours{black, white};
  };
  /// Where the visible part of an image goes.
  struct Target {
    std::uint8_t* corner = nullptr;  ///< The top left one.
    std::size_t stride = 0;
    bool alphas = false;  ///< Whether a pixel is one byte, and not a bitmap's four.
  };

  static constexpr std::uint32_t black = 0;
  static constexpr std::uint32_t white = 0xFFFFFF;

  /// False if the image must be left to PDFium.
  [[nodiscard]] bool start(const Source& source, const Placement& place, const Target& target);

  bool wants_rows() const noexcept { return rows_out_ < down_.size(); }

  /// Room for a row.
  std::uint8_t* row() noexcept { return row_.data(); }
  /// It may read Kernels::slack bytes after the row.
  void add_row(const std::uint8_t* samples);

  /// For bits: the next row starts with `first`, 0 or 255, and changes at these ascending columns.
  void add_changes(std::span<const std::int32_t> changes, std::uint8_t first);

 private:
  bool is_colour() const noexcept { return samples_ > Samples::gray; }
  void arrange_weights();
  void mix_shades(std::uint32_t from, std::uint32_t to);
  std::uint8_t* scaled_row(std::size_t number) noexcept;
  void finish_row();
  void put_row(const std::uint8_t* row);

  Samples samples_ = Samples::gray;
  bool alphas_ = false;
  std::uint8_t flip_ = 0;                            // 255 for white on black.
  std::vector<std::array<std::uint8_t, 4>> shades_;  // For bits in other colours, by their grey.
  Stretch stretch_;  // Of across_. The strips of a scan all have the same.
  Axis across_;
  Axis down_;
  std::size_t count_ = 0;  // Of pixels in a scaled row.
  // As the kernels want them. For bits, each is instead the sum of the weights from that tap on.
  std::vector<std::uint32_t> weights_;
  // For bits, by source column: the pixels that have taps on both sides of a change there.
  struct Straddlers {
    std::uint32_t from = 0;
    std::uint32_t to = 0;
  };
  std::vector<Straddlers> straddlers_;
  std::vector<std::uint32_t> sums_;

  std::vector<std::uint8_t> row_;
  std::vector<std::uint8_t> ring_;  // The last rows, scaled across, and one for the result.
  std::size_t ring_stride_ = 0;
  std::vector<const std::uint8_t*> tap_rows_;
  std::vector<std::uint8_t> pixels_;  // Finished rows that cannot go straight onto the bitmap.
  std::size_t gathered_ = 1;          // How many of those go there together.
  std::size_t rows_in_ = 0;
  std::size_t rows_out_ = 0;

  // Where the first pixel goes, and the bytes to the next one and to the next row's.
  std::uint8_t* corner_ = nullptr;
  std::ptrdiff_t step_across_ = 0;
  std::ptrdiff_t step_down_ = 0;
};

}  // namespace spool::worker::images
