#pragma once

#include <spool/pdf/options.hpp>

namespace spool::image {

using pdf::Compression;
using pdf::Format;

enum class Colour { full, gray, mono };

struct Encoding {
  Format format = Format::png;  ///< `ppm` is PPM, PGM or PBM, as the colour says.
  int quality = 90;             ///< 1 to 100, for JPEG and WebP.
  Compression compression = Compression::fast;
  bool rgb = false;  ///< A grey picture keeps its three channels.
};

}  // namespace spool::image
