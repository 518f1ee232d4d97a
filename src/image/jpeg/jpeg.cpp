#include <cstdio>  // jpeglib.h needs it first.

#include <jpeglib.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csetjmp>
#include <new>
#include <vector>

#include "image/formats.hpp"
#include "image/jpeg/scan.hpp"
#include "image/pack.hpp"
#include "image/row_kernels.hpp"

namespace spool::image {
namespace {

std::array<JpegTables::Code, 256> codes_of(const JHUFF_TBL& table) {
  std::array<JpegTables::Code, 256> codes{};
  const UINT8* symbol = table.huffval;
  unsigned next = 0;
  for (std::uint16_t length = 1; length <= 16; ++length, next *= 2) {
    for (int i = 0; i < table.bits[length]; ++i) {
      codes[*symbol++] = {static_cast<std::uint16_t>(next++), length};
    }
  }
  return codes;
}

// libjpeg reports a failure by a long jump, so all that needs destroying lives here.
class JpegWriter {
 public:
  JpegWriter() {
    codec_.err = jpeg_std_error(&errors_);
    codec_.client_data = this;
    errors_.error_exit = [](j_common_ptr codec) { of(codec).fail(); };
    destination_.init_destination = [](j_compress_ptr codec) { of(codec).offer_room(); };
    destination_.empty_output_buffer = [](j_compress_ptr codec) -> boolean {
      of(codec).keep(room_size);
      of(codec).offer_room();
      return TRUE;
    };
    destination_.term_destination = [](j_compress_ptr codec) {
      of(codec).keep(room_size - codec->dest->free_in_buffer);
    };
  }
  JpegWriter(const JpegWriter&) = delete;
  JpegWriter& operator=(const JpegWriter&) = delete;
  ~JpegWriter() { jpeg_destroy_compress(&codec_); }

  /// With a `scan_writer`, libjpeg makes only the header.
  Buffer write(const Bitmap& bitmap, const Settings& settings, ScanWriter scan_writer) {
    for (std::size_t y = 0; y < bitmap.height; ++y) rows_.push_back(bitmap.row(y));
    if (setjmp(on_failure_) != 0) {
      if (out_of_memory_) throw std::bad_alloc();
      char message[JMSG_LENGTH_MAX];
      errors_.format_message(reinterpret_cast<j_common_ptr>(&codec_), message);
      throw std::runtime_error(message);
    }
    start(bitmap, settings);
    if (scan_writer == nullptr) {
      jpeg_write_scanlines(&codec_, rows_.data(), codec_.image_height);
      jpeg_finish_compress(&codec_);
      return std::move(out_);
    }
    jpeg_write_scanlines(&codec_, rows_.data(), 0);  // This ends the header.
    destination_.term_destination(&codec_);
    const JpegTables chroma = tables(1);
    scan_writer(bitmap, tables(0), codec_.num_components == 1 ? nullptr : &chroma, out_);
    out_.append("\xFF\xD9", 2);
    return std::move(out_);
  }

 private:
  static constexpr std::size_t room_size = std::size_t{512} * 1024;

  static JpegWriter& of(auto* codec) { return *static_cast<JpegWriter*>(codec->client_data); }

  [[noreturn]] void fail() { std::longjmp(on_failure_, 1); }

  void keep(std::size_t count) { out_.resize(out_.size() + count); }

  void offer_room() {
    try {
      destination_.next_output_byte = out_.room(room_size);
      destination_.free_in_buffer = room_size;
    } catch (const std::bad_alloc&) {
      out_of_memory_ = true;
    }
    if (out_of_memory_) fail();
  }

  JpegTables tables(int number) const {
    JpegTables tables{.dc = codes_of(*codec_.dc_huff_tbl_ptrs[number]),
                      .ac = codes_of(*codec_.ac_huff_tbl_ptrs[number])};
    std::ranges::copy(codec_.quant_tbl_ptrs[number]->quantval, tables.steps.begin());
    return tables;
  }

  void start(const Bitmap& bitmap, const Settings& settings) {
    jpeg_create_compress(&codec_);
    codec_.dest = &destination_;
    codec_.image_width = static_cast<JDIMENSION>(bitmap.width);
    codec_.image_height = static_cast<JDIMENSION>(bitmap.height);
    codec_.input_components = Bitmap::pixel_size;
    codec_.in_color_space = JCS_EXT_BGRX;
    jpeg_set_defaults(&codec_);
    if (settings.colour != Colour::full) jpeg_set_colorspace(&codec_, JCS_GRAYSCALE);
    jpeg_set_quality(&codec_, settings.encoding.quality, TRUE);
    codec_.optimize_coding = settings.encoding.compression == Compression::small;
    codec_.density_unit = 1;  // Dots to the inch, in whole numbers.
    const auto density = [](double dpi) {
      return static_cast<UINT16>(std::clamp(std::round(dpi), 1.0, 65535.0));
    };
    codec_.X_density = density(settings.dpi);
    codec_.Y_density = density(settings.vertical_dpi);

    jpeg_start_compress(&codec_, TRUE);
  }

  jpeg_compress_struct codec_{};
  jpeg_error_mgr errors_{};
  jpeg_destination_mgr destination_{};
  std::jmp_buf on_failure_{};
  bool out_of_memory_ = false;
  std::vector<JSAMPROW> rows_;
  Buffer out_;
};

}  // namespace

Buffer encode_jpeg(const Bitmap& bitmap, const Settings& settings) {
  if (settings.colour == Colour::mono) finish_pixels(bitmap, settings.colour);
  // Small files need Huffman tables of their own, and so two passes.
  const bool fast = settings.encoding.compression == Compression::fast;
  const ScanWriter own = fast ? scan_writer() : nullptr;
  Buffer file = JpegWriter().write(bitmap, settings, own);
  if (fast && own == nullptr) kernels().whiten(bitmap.pixels, bitmap.width * bitmap.height);
  return file;
}

}  // namespace spool::image
