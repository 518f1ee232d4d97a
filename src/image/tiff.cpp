#include <tiffio.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <memory>
#include <new>

#include "image/deflater.hpp"
#include "image/formats.hpp"
#include "image/pack.hpp"

namespace spool::image {
namespace {

// The file that libtiff sees.
struct TiffSink {
  Buffer bytes{};
  std::size_t position = 0;
  bool out_of_memory = false;

  static TiffSink& of(thandle_t handle) { return *static_cast<TiffSink*>(handle); }

  static tmsize_t write(thandle_t handle, void* data, tmsize_t count) noexcept {
    TiffSink& sink = of(handle);
    const std::size_t old_size = sink.bytes.size();
    const std::size_t end = sink.position + static_cast<std::size_t>(count);
    try {
      sink.bytes.resize(std::max(old_size, end));
    } catch (const std::bad_alloc&) {
      sink.out_of_memory = true;
      return -1;
    }
    std::uint8_t* file = sink.bytes.data();
    std::fill(file + std::min(old_size, sink.position), file + sink.position, 0);
    std::memcpy(file + sink.position, data, static_cast<std::size_t>(count));
    sink.position = end;
    return count;
  }

  static toff_t seek(thandle_t handle, toff_t offset, int whence) noexcept {
    TiffSink& sink = of(handle);
    if (whence == SEEK_CUR) offset += sink.position;
    if (whence == SEEK_END) offset += sink.bytes.size();
    return sink.position = offset;
  }

  // Little-endian on every machine, as protocol::TiffJoiner expects.
  TIFF* open() {
    return TIFFClientOpen(
        "page", "wl", this, [](thandle_t, void*, tmsize_t) { return tmsize_t{0}; }, write, seek,
        [](thandle_t) { return 0; },
        [](thandle_t handle) { return toff_t{of(handle).bytes.size()}; }, nullptr, nullptr);
  }

  // With the fields that we set, libtiff has no other reason to fail.
  void check(bool succeeded) const {
    if (out_of_memory) throw std::bad_alloc();
    if (!succeeded) throw TooLarge("the image is more than TIFF can hold (4 GiB)");
  }
};

void describe_tiff(TIFF* tiff, const Bitmap& bitmap, Samples samples, const Settings& settings) {
  const bool mono = samples == Samples::black_bits;
  const auto channels = static_cast<int>(samples_per_pixel(samples));
  const int shades = channels >= 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK;
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(bitmap.width));
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, static_cast<std::uint32_t>(bitmap.height));
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, mono ? 1 : 8);
  TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, channels);
  TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, mono ? PHOTOMETRIC_MINISWHITE : shades);
  TIFFSetField(tiff, TIFFTAG_COMPRESSION, mono ? COMPRESSION_CCITTFAX4 : COMPRESSION_ADOBE_DEFLATE);
  TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH);
  TIFFSetField(tiff, TIFFTAG_XRESOLUTION, settings.dpi);
  TIFFSetField(tiff, TIFFTAG_YRESOLUTION, settings.vertical_dpi);
  if (bitmap.alpha) {
    const std::uint16_t straight_alpha = EXTRASAMPLE_UNASSALPHA;
    TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &straight_alpha);
  }
}

}  // namespace

Buffer encode_tiff(const Bitmap& bitmap, const Settings& settings) {
  TiffSink sink;
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff(sink.open(), TIFFCleanup);
  if (!tiff) throw std::bad_alloc();
  const Samples samples = samples_for(bitmap, settings.colour, Samples::black_bits);
  describe_tiff(tiff.get(), bitmap, samples, settings);

  // Fax software wants a Group 4 page in one strip.
  const bool mono = samples == Samples::black_bits;
  const std::size_t row_size = packed_size(samples, bitmap.width);
  const std::size_t strip_rows =
      mono ? bitmap.height
           : std::clamp<std::size_t>(std::size_t{512} * 1024 / row_size, 1, bitmap.height);
  TIFFSetField(tiff.get(), TIFFTAG_ROWSPERSTRIP, static_cast<std::uint32_t>(strip_rows));

  FastDeflater deflater;
  Buffer rows;
  Buffer deflated;
  for (std::uint32_t strip = 0; strip * strip_rows < bitmap.height; ++strip) {
    const std::size_t first = strip * strip_rows;
    const std::size_t count = std::min(strip_rows, bitmap.height - first);
    rows.resize(count * row_size);
    for (std::size_t y = 0; y < count; ++y) {
      pack_row(bitmap, first + y, samples, rows.data() + y * row_size);
    }
    if (mono) {
      sink.check(TIFFWriteEncodedStrip(tiff.get(), strip, rows.data(),
                                       static_cast<tmsize_t>(rows.size())) >= 0);
      continue;
    }
    deflated.resize(0);
    if (settings.encoding.compression == Compression::small) {
      deflate_small(rows.bytes(), deflated);
    } else {
      deflater.add(rows.bytes(), deflated);
      deflater.finish(deflated);
    }
    sink.check(TIFFWriteRawStrip(tiff.get(), strip, deflated.data(),
                                 static_cast<tmsize_t>(deflated.size())) >= 0);
  }
  sink.check(TIFFFlush(tiff.get()) == 1);
  tiff.reset();
  return std::move(sink.bytes);
}

}  // namespace spool::image
