#include <string>

#include "image/formats.hpp"
#include "image/pack.hpp"
#include "image/row_kernels.hpp"

namespace spool::image {

Buffer encode_pnm(const Bitmap& bitmap, const Settings& settings) {
  const Samples samples = samples_for(bitmap, settings.colour, Samples::black_bits);
  const std::string sides = std::to_string(bitmap.width) + " " + std::to_string(bitmap.height);
  const std::string header = samples == Samples::black_bits ? "P4\n" + sides + "\n"
                             : samples == Samples::gray     ? "P5\n" + sides + "\n255\n"
                                                            : "P6\n" + sides + "\n255\n";
  const std::size_t row_size = packed_size(samples, bitmap.width);
  Buffer out;
  out.append(header.data(), header.size());
  out.resize(header.size() + row_size * bitmap.height);
  for (std::size_t y = 0; y < bitmap.height; ++y) {
    pack_row(bitmap, y, samples, out.data() + header.size() + y * row_size);
    kernels().whiten(bitmap.row(y), bitmap.width);  // Cheap while the row is in the cache.
  }
  return out;
}

}  // namespace spool::image
