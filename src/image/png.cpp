#include <isa-l/crc.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <string_view>
#include <vector>

#include "image/deflater.hpp"
#include "image/formats.hpp"
#include "image/pack.hpp"
#include "image/row_kernels.hpp"

namespace spool::image {
namespace {

enum class Filter : std::uint8_t { none, sub, up };

// Rows as PNG stores them: a byte that names the filter, then the filtered samples.
class FilteredRows {
 public:
  FilteredRows(const Bitmap& bitmap, Samples samples)
      : bitmap_(bitmap),
        samples_(samples),
        row_(packed_size(samples, bitmap.width)),
        above_(row_) {}

  std::size_t row_size() const { return row_.size() + 1; }
  std::size_t count() const { return bitmap_.height; }

  // Rows `first` to `last`, without `last`, or as many of them as there are.
  void append(std::size_t first, std::size_t last, Filter filter, Buffer& out) {
    if (filter == Filter::up) {
      std::fill(above_.begin(), above_.end(), 0);
      if (first > 0) pack_row(bitmap_, first - 1, samples_, above_.data());
    }
    for (std::size_t y = first; y < std::min(last, count()); ++y) {
      std::uint8_t* line = out.room(row_size());
      out.resize(out.size() + row_size());
      *line++ = static_cast<std::uint8_t>(filter);
      pack_row(bitmap_, y, samples_, filter == Filter::none ? line : row_.data());
      if (filter == Filter::sub) {
        const std::size_t pixel = samples_per_pixel(samples_);
        std::memcpy(line, row_.data(), pixel);
        kernels().subtract(row_.data() + pixel, row_.data(), row_.size() - pixel, line + pixel);
      } else if (filter == Filter::up) {
        kernels().subtract(row_.data(), above_.data(), row_.size(), line);
        row_.swap(above_);
      }
    }
  }

  // In a photograph most pixels differ a little from their neighbours. In print, few differ at all.
  bool looks_photographic(std::size_t y) const {
    constexpr std::size_t spacing = 7 * Bitmap::pixel_size;
    const std::uint8_t* green = bitmap_.row(y) + 1;
    std::size_t gentle = 0;
    std::size_t sampled = 0;
    for (std::size_t at = Bitmap::pixel_size; at < bitmap_.stride(); at += spacing, ++sampled) {
      const int change = std::abs(green[at] - green[at - Bitmap::pixel_size]);
      gentle += change > 0 && change < 16 ? 1 : 0;
    }
    return gentle * 3 > sampled;
  }

  // Whitening the rows for the next page is cheap now: they are in the cache, and mostly white.
  void whiten(std::size_t first, std::size_t last) {
    kernels().whiten(bitmap_.row(first), (std::min(last, count()) - first) * bitmap_.width);
  }

 private:
  Bitmap bitmap_;
  Samples samples_;
  std::vector<std::uint8_t> row_;
  std::vector<std::uint8_t> above_;
};

// Enough rows to keep the compressor busy, and few enough to stay in the processor's cache.
std::size_t rows_per_band(const FilteredRows& rows) {
  return std::max<std::size_t>(1, std::size_t{128} * 1024 / rows.row_size());
}

void deflate_rows_fast(FilteredRows& rows, Buffer& out) {
  FastDeflater deflater;
  Buffer band;
  for (std::size_t y = 0; y < rows.count(); y += rows_per_band(rows)) {
    band.resize(0);
    // A filter shrinks a photograph by a third, but hides the repeats of letters in print.
    const Filter filter = rows.looks_photographic(y) ? Filter::sub : Filter::none;
    rows.append(y, y + rows_per_band(rows), filter, band);
    rows.whiten(y, y + rows_per_band(rows));
    deflater.add(band.bytes(), out);
  }
  deflater.finish(out);
}

// Each band gets the filter that a quick trial shows to suit it.
void deflate_rows_small(FilteredRows& rows, Buffer& out) {
  FastDeflater deflater;
  Buffer all;
  Buffer trial;
  all.room(rows.row_size() * rows.count());
  for (std::size_t y = 0; y < rows.count(); y += rows_per_band(rows)) {
    const std::size_t start = all.size();
    Filter best = Filter::none;
    std::size_t best_size = std::numeric_limits<std::size_t>::max();
    for (const Filter filter : {Filter::none, Filter::sub, Filter::up}) {
      rows.append(y, y + rows_per_band(rows), filter, all);
      trial.resize(0);
      deflater.add(all.bytes().subspan(start), trial);
      deflater.finish(trial);
      all.resize(start);
      if (trial.size() < best_size) best = filter, best_size = trial.size();
    }
    rows.append(y, y + rows_per_band(rows), best, all);
  }
  deflate_small(all.bytes(), out);
}

void append_chunk(Buffer& out, std::string_view type, std::span<const std::uint8_t> data) {
  out.append_big_endian(data.size());
  const std::size_t start = out.size();
  out.append(type.data(), type.size());
  out.append(data.data(), data.size());
  out.append_big_endian(crc32_gzip_refl(0, out.data() + start, out.size() - start));
}

std::uint8_t colour_type(Samples samples) {
  switch (samples) {
    case Samples::rgb: return 2;
    case Samples::gray_alpha: return 4;
    case Samples::rgba: return 6;
    default: return 0;
  }
}

void append_header(Buffer& out, const Bitmap& bitmap, Samples samples, std::uint8_t depth) {
  Buffer header;
  header.append_big_endian(bitmap.width);
  header.append_big_endian(bitmap.height);
  const std::array<std::uint8_t, 5> rest{depth, colour_type(samples)};
  header.append(rest.data(), rest.size());
  append_chunk(out, "IHDR", header.bytes());
}

void append_resolution(Buffer& out, const Settings& settings) {
  Buffer resolution;
  for (const double dpi : {settings.dpi, settings.vertical_dpi}) {
    const double per_metre = std::clamp(std::round(dpi / 0.0254), 1.0, double{0x7FFFFFFF});
    resolution.append_big_endian(static_cast<std::size_t>(per_metre));
  }
  resolution.append("\1", 1);
  append_chunk(out, "pHYs", resolution.bytes());
}

Buffer png_file(const Buffer& stream, const Bitmap& size, Samples samples, std::uint8_t depth,
                const Settings& settings) {
  // Readers refuse chunks from 8 MB up.
  constexpr std::size_t chunk_size = std::size_t{1} << 20;
  Buffer out;
  out.room(stream.size() + stream.size() / 1024 + 128);
  out.append("\x89PNG\r\n\x1A\n", 8);
  append_header(out, size, samples, depth);
  if (settings.dpi > 0) append_resolution(out, settings);
  for (std::size_t at = 0; at < stream.size(); at += chunk_size) {
    append_chunk(out, "IDAT", stream.bytes().subspan(at, std::min(chunk_size, stream.size() - at)));
  }
  append_chunk(out, "IEND", {});
  return out;
}

}  // namespace

Buffer encode_png(const Bitmap& bitmap, const Settings& settings) {
  Colour colour = settings.colour;
  // With alpha the page stays RGBA, which is what programs that composite it expect.
  if (colour == Colour::full && !settings.encoding.rgb && !bitmap.alpha && all_gray(bitmap)) {
    colour = Colour::gray;
  }
  const Samples samples = samples_for(bitmap, colour, Samples::white_bits);
  FilteredRows rows(bitmap, samples);
  Buffer stream;
  if (settings.encoding.compression == Compression::small) {
    deflate_rows_small(rows, stream);
  } else {
    deflate_rows_fast(rows, stream);
  }
  return png_file(stream, bitmap, samples, samples == Samples::white_bits ? 1 : 8, settings);
}

Buffer encode_deep_png(std::span<const std::uint8_t> samples, std::size_t width,
                       std::size_t channels) {
  constexpr std::array kinds{Samples::gray, Samples::gray_alpha, Samples::rgb, Samples::rgba};
  constexpr std::array filter{static_cast<std::uint8_t>(Filter::none)};
  const std::size_t row_size = 2 * channels * width;
  FastDeflater deflater;
  Buffer stream;
  for (std::size_t at = 0; at < samples.size(); at += row_size) {
    deflater.add(filter, stream);
    deflater.add(samples.subspan(at, row_size), stream);
  }
  deflater.finish(stream);
  return png_file(stream, {.width = width, .height = samples.size() / row_size},
                  kinds.at(channels - 1), 16, {.dpi = 0});
}

}  // namespace spool::image
