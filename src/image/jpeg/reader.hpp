#pragma once

#include <cstdint>
#include <memory>
#include <span>

namespace spool::image {

/// Decodes a JPEG file row by row. It takes any bytes, but gives up on all that is not an ordinary
/// and sound grey or YCbCr file, since versions of libjpeg differ in what they make of that.
class JpegReader {
 public:
  struct Header {
    int width = 0;  ///< 0 if it has given up.
    int height = 0;
    bool colour = false;
    int unit_width = 0;  ///< Of the pixels that are coded together.
    int unit_height = 0;
  };

  /// `any` is only for finding damage: it takes all colours and samplings, at four bytes a pixel
  /// or fewer.
  enum class Takes : std::uint8_t { ordinary, any };

  /// The file must outlive this.
  explicit JpegReader(std::span<const std::uint8_t> file, Takes takes = Takes::ordinary);
  ~JpegReader();

  const Header& header() const noexcept { return header_; }

  /// Each is false if it gives up, and no call may follow then. The sides are divided by
  /// `reduction`, which is 1, 2, 4 or 8.
  [[nodiscard]] bool start(int reduction);
  /// A pixel is a grey, or is blue, green, red and a spare byte.
  [[nodiscard]] bool read_row(std::uint8_t* out);
  /// After the last row: whether the data ends there too.
  [[nodiscard]] bool finish();

 private:
  struct Codec;
  std::unique_ptr<Codec> codec_;
  Header header_;
};

}  // namespace spool::image
