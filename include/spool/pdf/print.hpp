#pragma once

// Printing, apart from the printer. <spool/adapters/gdi.hpp> has that for Windows.

#include <cstdint>
#include <functional>
#include <vector>

#include <spool/pdf/renderer.hpp>

namespace spool::pdf {

/// A strip of a picture, laid out as a Windows DIB is.
struct Band {
  Region place{};
  /// For each pixel: 1, 4 or 8, which index the palette, or 24, for blue, green and red.
  int bits = 0;
  /// 0xRRGGBB.
  std::vector<std::uint32_t> palette{};
  /// The bottom row first, each padded to a multiple of 4 bytes. A byte's first pixel is its
  /// highest.
  std::vector<std::uint8_t> rows{};
};

using BandSink = std::function<void(const Band&)>;

/// Cuts opaque pixels into bands, from the top down. On white paper they give exactly the picture.
/// White margins and rows are left out, and each band has the fewest bits that hold its colours.
void cut_into_bands(const Page& picture, const BandSink& send);

/// The part of a sheet that a printer can reach, in its own pixels.
struct Paper {
  int width = 0;
  int height = 0;
  double dpi_x = 600;
  double dpi_y = 600;
};

/// Draws a page as PageRequest::print does, and sends its bands with their places on the paper. The
/// page is centred at actual size, or shrunk to fit. It waits for a part at a time, so it needs
/// little memory at any resolution. It returns the page's warnings.
///
/// `look` may set what the page looks like, such as `gray`, `mono` and `rotate`. An option for its
/// size, a part of it, a file or transparency throws OptionError. It also throws as Task::get does.
std::vector<Warning> print_in_bands(Renderer& renderer, const Document& document, int page,
                                    const Paper& paper, const PageRequest& look,
                                    const BandSink& send, const CancelToken& token = {});

}  // namespace spool::pdf
