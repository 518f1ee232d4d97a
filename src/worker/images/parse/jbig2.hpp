#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace spool::worker::images {

/// A JBIG2 image (ITU-T T.88) of the plainest kind: one generic region with the usual template,
/// and no symbols. It is decoded whole, because PDFium draws nothing of a faulty one.
class Jbig2Image {
 public:
  /// It takes any bytes, and gives nothing for other kinds, other sizes or faulty data. Each side
  /// is 1 to 65535. `poll` is called often, and may throw.
  static std::optional<Jbig2Image> decode(std::span<const std::uint8_t> data, int width, int height,
                                          const std::function<void()>& poll);

  /// The row starts white, and changes colour at each of these columns. They ascend, and are valid
  /// until the next call.
  std::span<const std::int32_t> changes(std::size_t row);

 private:
  Jbig2Image(std::size_t width, std::size_t height);

  std::size_t width_;
  // Two white rows come first. Each row has a white byte before it and eight after it.
  std::size_t stride_;
  std::vector<std::uint8_t> bits_;
  std::vector<std::int32_t> changes_;
};

}  // namespace spool::worker::images
