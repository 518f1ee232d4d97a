#pragma once

#include <random>
#include <string>

// Images for test PDFs.

namespace spool::test {

struct TestImage {
  std::string keys;  ///< All that its dictionary needs.
  std::string data;
};

/// As "/Subtype/Image/Width 3/Height 2".
std::string image_keys(int width, int height);

/// Runs of random lengths and values, often like those of the row above.
std::string blotches(int width, int height, int channels, std::mt19937& random);

struct JpegStyle {
  int channels = 3;
  int across = 2;  ///< Luma's sampling factors.
  int down = 2;
  bool progressive = false;
  int restart_rows = 0;
};

TestImage jpeg_image(int width, int height, const JpegStyle& style, std::mt19937& random);
struct FaxStyle {
  int k = -1;
  bool fill_bits = false;  ///< In Group 3, before each end of a line.
  int spare_columns = 0;
};

/// Written by libtiff.
TestImage fax_image(int width, int height, const std::string& parameters, std::mt19937& random,
                    const FaxStyle& style = {});
/// One generic region. Its header takes the first 67 bytes, of which 30 are the page's.
TestImage jbig2_image(int width, int height, bool mark_repeated_rows, std::mt19937& random);
/// `bits` is for a whole pixel.
TestImage flate_image(int width, int height, int bits, const std::string& keys,
                      std::mt19937& random);
/// With a random PNG filter for each row.
TestImage filtered_image(int width, int height, int bits, const std::string& keys,
                         std::mt19937& random);

/// An ICC profile for RGB, with a gamma and primaries of its own.
std::string odd_profile();

std::string deflated(const std::string& bytes);
TestImage as_stencil(TestImage bits);
/// With Flate before its only filter.
TestImage wrapped(TestImage image);

}  // namespace spool::test
