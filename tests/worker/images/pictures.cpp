#include "worker/images/pictures.hpp"

#include <cstdio>  // jpeglib.h needs it first.

#include <jpeglib.h>
#include <libdeflate.h>
#include <tiffio.h>

#include <algorithm>
#include <vector>

#include "support/files.hpp"
#include "worker/images/parse/jbig2_states.hpp"

namespace spool::test {
namespace {

// Annex E of ITU-T T.88.
class ArithmeticEncoder {
 public:
  void add(unsigned context_number, bool bit) {
    auto& [number, likely] = contexts_[context_number];
    const worker::images::Jbig2State state = worker::images::jbig2_states[number];
    const bool rare = bit != likely;
    range_ -= state.odds;
    if (rare == (range_ < state.odds)) {
      code_ += state.odds;
    } else {
      range_ = state.odds;
    }
    if (range_ >= 0x8000) return;
    number = rare ? state.after_rare : state.after_likely;
    if (rare && state.swaps) likely = bit;
    for (; range_ < 0x8000; range_ <<= 1U) shift();
  }

  std::string finish() {
    const std::uint32_t end = code_ + range_;
    code_ |= 0xFFFFU;
    if (code_ >= end) code_ -= 0x8000;
    for (const std::size_t size = bytes_.size() + 2; bytes_.size() < size;) shift();
    if (bytes_.back() != 0xFF) bytes_.push_back(0xFF);
    bytes_.push_back(0xAC);
    return {bytes_.begin() + 1, bytes_.end()};
  }

 private:
  void shift() {
    code_ <<= 1U;
    if (--room_ > 0) return;
    if (bytes_.back() != 0xFF && code_ >= 1U << 27U) {
      ++bytes_.back();
      code_ -= 1U << 27U;
    }
    room_ = bytes_.back() == 0xFF ? 7 : 8;
    bytes_.push_back(static_cast<std::uint8_t>(code_ >> (27 - room_)));
    code_ %= 1U << (27 - room_);
  }

  std::vector<std::pair<std::uint8_t, bool>> contexts_{std::size_t{1} << 16U};
  std::vector<std::uint8_t> bytes_{0};
  std::uint32_t range_ = 0x8000;
  std::uint32_t code_ = 0;
  unsigned room_ = 12;
};

std::string four_bytes(auto number) {
  return {static_cast<char>(number >> 24U), static_cast<char>(number >> 16U),
          static_cast<char>(number >> 8U), static_cast<char>(number)};
}

}  // namespace

std::string image_keys(int width, int height) {
  return "/Subtype/Image/Width " + std::to_string(width) + "/Height " + std::to_string(height);
}

std::string blotches(int width, int height, int channels, std::mt19937& random) {
  const auto pixel = static_cast<std::size_t>(channels);
  const std::size_t stride = static_cast<std::size_t>(width) * pixel;
  const std::size_t longest = std::size_t{1} << (random() % 13);
  std::string bytes;
  for (int y = 0; y < height; ++y) {
    const std::size_t end = bytes.size() + stride;
    if (y > 0 && random() % 2 == 0) {
      const std::size_t shift = std::min(random() % 5 * pixel, stride);
      bytes += bytes.substr(bytes.size() - stride + shift);
    }
    while (bytes.size() < end) {
      const auto colour = random();
      for (auto run = 1 + random() % longest; run > 0; --run) {
        bytes.append(reinterpret_cast<const char*>(&colour), pixel);
      }
    }
    bytes.resize(end);
  }
  return bytes;
}

TestImage jpeg_image(int width, int height, const JpegStyle& style, std::mt19937& random) {
  std::string pixels = blotches(width, height, style.channels, random);
  jpeg_compress_struct codec{};
  jpeg_error_mgr errors{};
  codec.err = jpeg_std_error(&errors);
  jpeg_create_compress(&codec);
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&codec, &bytes, &size);
  codec.image_width = static_cast<JDIMENSION>(width);
  codec.image_height = static_cast<JDIMENSION>(height);
  codec.input_components = style.channels;
  codec.in_color_space = style.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults(&codec);
  jpeg_set_quality(&codec, static_cast<int>(5 + random() % 96), TRUE);
  codec.comp_info[0].h_samp_factor = style.across;
  codec.comp_info[0].v_samp_factor = style.down;
  codec.restart_in_rows = style.restart_rows;
  if (style.progressive) jpeg_simple_progression(&codec);
  jpeg_start_compress(&codec, TRUE);
  for (std::size_t at = 0; at < pixels.size(); at += pixels.size() / codec.image_height) {
    auto* row = reinterpret_cast<JSAMPROW>(&pixels[at]);
    jpeg_write_scanlines(&codec, &row, 1);
  }
  jpeg_finish_compress(&codec);
  jpeg_destroy_compress(&codec);
  TestImage image{image_keys(width, height) + "/Filter/DCTDecode/BitsPerComponent 8/ColorSpace" +
                      (style.channels == 1 ? "/DeviceGray" : "/DeviceRGB"),
                  {bytes, bytes + size}};
  std::free(bytes);
  return image;
}

TestImage fax_image(int width, int height, const std::string& parameters, std::mt19937& random,
                    const FaxStyle& style) {
  const std::string keys = image_keys(width, height);
  width += style.spare_columns;
  const std::string grays = blotches(width, height, 1, random);
  const auto columns = static_cast<std::size_t>(width);
  const std::size_t stride = (columns + 7) / 8;
  std::vector<unsigned char> bits(stride * static_cast<std::size_t>(height));
  for (std::size_t at = 0; at < grays.size(); ++at) {
    const std::size_t x = at % columns;
    bits[at / columns * stride + x / 8] |=
        static_cast<unsigned char>((grays[at] & 1) << (7 - x % 8));
  }
  static const ScratchDir folder;
  const std::filesystem::path path = folder / "fax.tif";
  TIFF* tiff = TIFFOpen(path.c_str(), "w");
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, width);
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, height);
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 1);
  TIFFSetField(tiff, TIFFTAG_COMPRESSION,
               style.k < 0 ? COMPRESSION_CCITTFAX4 : COMPRESSION_CCITTFAX3);
  if (style.k >= 0) {
    TIFFSetField(
        tiff, TIFFTAG_GROUP3OPTIONS,
        (style.k > 0 ? GROUP3OPT_2DENCODING : 0) | (style.fill_bits ? GROUP3OPT_FILLBITS : 0));
  }
  TIFFWriteEncodedStrip(tiff, 0, bits.data(), static_cast<tmsize_t>(bits.size()));
  const std::uint64_t start = TIFFGetStrileOffset(tiff, 0);
  const std::uint64_t size = TIFFGetStrileByteCount(tiff, 0);
  TIFFClose(tiff);
  return {keys +
              "/BitsPerComponent 1/ColorSpace/DeviceGray/Filter/CCITTFaxDecode"
              "/DecodeParms<</K " +
              std::to_string(style.k) + "/Columns " + std::to_string(width) + parameters + ">>",
          read_file(path).substr(start, size)};
}

TestImage jbig2_image(int width, int height, bool mark_repeated_rows, std::mt19937& random) {
  const std::string grays = blotches(width, height, 1, random);
  const unsigned rarity = 2U << (random() % 6);
  const auto is_black = [&](int x, int y) {
    const int at = y * width + x;
    return x >= 0 && x < width && y >= 0 &&
           static_cast<std::uint8_t>(grays[static_cast<std::size_t>(at)]) % rarity == 1;
  };
  ArithmeticEncoder encoder;
  bool was_repeated = false;
  for (int y = 0; y < height; ++y) {
    bool repeated = mark_repeated_rows;
    for (int x = 0; x < width && repeated; ++x) repeated = is_black(x, y) == is_black(x, y - 1);
    if (mark_repeated_rows) encoder.add(0x9B25, repeated != was_repeated);
    was_repeated = repeated;
    for (int x = 0; x < width && !repeated; ++x) {
      unsigned context = 0;
      for (const auto& [up, from, to] : {std::array{2, -2, 2}, {1, -3, 3}, {0, -4, -1}}) {
        for (int i = from; i <= to; ++i) context = 2 * context + (is_black(x + i, y - up) ? 1 : 0);
      }
      encoder.add(context, is_black(x, y));
    }
  }
  const auto segment = [&](int number, char type, const std::string& rest) {
    const std::string data = four_bytes(width) + four_bytes(height) + std::string(8, '\0') + rest;
    return four_bytes(number) + std::string{type, 0, 1} + four_bytes(data.size()) + data;
  };
  return {
      image_keys(width, height) + "/BitsPerComponent 1/ColorSpace/DeviceGray/Filter/JBIG2Decode",
      segment(0, 48, std::string(3, '\0')) +
          segment(1, 38,
                  std::string{0, mark_repeated_rows ? '\x08' : '\0'} +
                      "\x03\xFF\xFD\xFF\x02\xFE\xFE\xFE" + encoder.finish())};
}

TestImage flate_image(int width, int height, int bits, const std::string& keys,
                      std::mt19937& random) {
  const std::string bytes = bits == 24 ? blotches(width, height, 3, random)
                                       : blotches((width * bits + 7) / 8, height, 1, random);
  return {image_keys(width, height) + "/Filter/FlateDecode/BitsPerComponent " +
              std::to_string(std::min(bits, 8)) + keys,
          deflated(bytes)};
}

TestImage filtered_image(int width, int height, int bits, const std::string& keys,
                         std::mt19937& random) {
  const int stride = 1 + (width * bits + 7) / 8;
  std::string bytes = blotches(stride, height, 1, random);
  for (std::size_t at = 0; at < bytes.size(); at += static_cast<std::size_t>(stride)) {
    bytes[at] = static_cast<char>(random() % 5);
  }
  const std::string depth = "/BitsPerComponent " + std::to_string(std::min(bits, 8));
  return {image_keys(width, height) + "/Filter/FlateDecode" + depth + keys +
              "/DecodeParms<</Predictor 15" + depth + (bits == 24 ? "/Colors 3" : "") +
              "/Columns " + std::to_string(width) + ">>",
          deflated(bytes)};
}

std::string odd_profile() {
  const auto xyz = [](int x, int y, int z) {
    return "XYZ " + four_bytes(0) + four_bytes(x) + four_bytes(y) + four_bytes(z);
  };
  const std::string curve = "curv" + four_bytes(0) + four_bytes(1) + four_bytes(0x1800000);
  const std::vector<std::pair<const char*, std::string>> tags{{"rXYZ", xyz(33000, 16000, 0)},
                                                              {"gXYZ", xyz(20000, 45000, 3000)},
                                                              {"bXYZ", xyz(10190, 4536, 51061)},
                                                              {"rTRC", curve},
                                                              {"gTRC", curve},
                                                              {"bTRC", curve}};
  const std::size_t start = 132 + 12 * tags.size();
  std::string table = four_bytes(tags.size());
  std::string data;
  for (const auto& [name, value] : tags) {
    table += name + four_bytes(start + data.size()) + four_bytes(value.size());
    data += value;
  }
  std::string header = four_bytes(start + data.size()) + four_bytes(0) + four_bytes(0x2100000) +
                       "mntrRGB XYZ " + std::string(12, '\0') + "acsp";
  header.resize(128);
  return header + table + data;
}

std::string deflated(const std::string& bytes) {
  libdeflate_compressor* compressor = libdeflate_alloc_compressor(1);
  std::string data(libdeflate_zlib_compress_bound(compressor, bytes.size()), '\0');
  data.resize(
      libdeflate_zlib_compress(compressor, bytes.data(), bytes.size(), data.data(), data.size()));
  libdeflate_free_compressor(compressor);
  return data;
}

TestImage as_stencil(TestImage bits) {
  const std::string space = "/ColorSpace/DeviceGray";
  bits.keys.replace(bits.keys.find(space), space.size(), "/ImageMask true");
  return bits;
}

TestImage wrapped(TestImage image) {
  const std::size_t start = image.keys.find("/Filter/") + 7;
  image.keys.insert(image.keys.find("Decode", start) + 6, "]").insert(start, "[/FlateDecode");
  if (const std::size_t at = image.keys.find("<<"); at != std::string::npos) {
    image.keys.insert(image.keys.find(">>") + 2, "]").insert(at, "[null");
  }
  return {image.keys, deflated(image.data)};
}

}  // namespace spool::test
