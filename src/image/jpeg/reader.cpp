#include "image/jpeg/reader.hpp"

#include <cstdio>  // jpeglib.h needs it first.

#include <jpeglib.h>

#include <algorithm>
#include <csetjmp>

namespace spool::image {

struct JpegReader::Codec : jpeg_decompress_struct {
  Codec() : jpeg_decompress_struct() {
    err = jpeg_std_error(&errors);
    client_data = this;
    errors.error_exit = [](j_common_ptr codec) {
      std::longjmp(static_cast<Codec*>(codec->client_data)->on_failure, 1);
    };
    errors.emit_message = [](j_common_ptr codec, int level) {
      if (level < 0) codec->err->error_exit(codec);  // A warning.
    };
  }
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  ~Codec() { jpeg_destroy_decompress(this); }

  // libjpeg reports a failure by a long jump, so `steps` must hold nothing that needs destroying.
  bool attempt(const auto& steps) {
    if (setjmp(on_failure) != 0) return false;
    return steps();
  }

  bool is_ordinary() const {
    if (arith_code != 0 || data_precision != 8) return false;
    const auto is_sampled = [&](int component, int most) {
      return comp_info[component].h_samp_factor <= most &&
             comp_info[component].v_samp_factor <= comp_info[component].h_samp_factor;
    };
    if (jpeg_color_space == JCS_GRAYSCALE) return is_sampled(0, 2);
    return jpeg_color_space == JCS_YCbCr && is_sampled(0, 2) && is_sampled(1, 1) &&
           is_sampled(2, 1);
  }

  // libjpeg guesses at the coefficients that a progressive file lacks.
  bool has_all_scans() const {
    return coef_bits == nullptr ||
           std::all_of(coef_bits, coef_bits + num_components, [](const auto& missing) {
             return std::ranges::count(missing, 0) == DCTSIZE2;
           });
  }

  jpeg_error_mgr errors{};
  std::jmp_buf on_failure{};
};

JpegReader::JpegReader(std::span<const std::uint8_t> file, Takes takes)
    : codec_(std::make_unique<Codec>()) {
  Codec& codec = *codec_;
  const bool usable = codec.attempt([&] {
    jpeg_create_decompress(&codec);
    jpeg_mem_src(&codec, file.data(), static_cast<unsigned long>(file.size()));
    return jpeg_read_header(&codec, TRUE) == JPEG_HEADER_OK &&
           (takes == Takes::any ? codec.data_precision == 8 && codec.num_components <= 4
                                : codec.is_ordinary());
  });
  if (!usable) return;
  header_ = {static_cast<int>(codec.image_width), static_cast<int>(codec.image_height),
             codec.num_components == 3, DCTSIZE * codec.max_h_samp_factor,
             DCTSIZE * codec.max_v_samp_factor};
}

JpegReader::~JpegReader() = default;

bool JpegReader::start(int reduction) {
  Codec& codec = *codec_;
  if (header_.colour) codec.out_color_space = JCS_EXT_BGRX;
  codec.scale_num = 1;
  codec.scale_denom = static_cast<unsigned>(reduction);
  return codec.attempt([&] { return jpeg_start_decompress(&codec) != 0 && codec.has_all_scans(); });
}

bool JpegReader::read_row(std::uint8_t* out) {
  return codec_->attempt([&] { return jpeg_read_scanlines(codec_.get(), &out, 1) == 1; });
}

bool JpegReader::finish() {
  return codec_->attempt([&] { return jpeg_finish_decompress(codec_.get()) != 0; });
}

}  // namespace spool::image
