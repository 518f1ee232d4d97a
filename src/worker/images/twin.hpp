#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "worker/images/parse/dictionary.hpp"
#include "worker/images/placement.hpp"
#include "worker/pdfium/calls.hpp"

namespace spool::worker::images {

/// A second handle on a document, in which images can be replaced at will. It finds out what no
/// call of PDFium tells about an image:
///
/// - Its dictionary. When PDFium reads an image's data, the twin parses the text before that, and
///   hands over a tag in place of the data. The tag then leads from an object to its dictionary.
/// - Where its soft mask is. PDFium fetches that only once it has decoded the image, but fetches
///   a /Mask at once. So the twin shows it every /SMask under that name.
/// - Whether a hidden layer, a transfer function or a default colour space acts on it. The twin
///   draws a ramp of all 256 levels in its place, which must come out unchanged.
class Twin {
 public:
  /// A file that is not encrypted.
  struct File {
    std::uint64_t size = 0;
    std::function<void(std::uint64_t at, std::span<std::uint8_t> out)> read{};
  };
  struct Stream {
    Dictionary dictionary{};
    std::uint64_t at = 0;
    std::size_t size = 0;
  };
  struct Facts {
    std::uint32_t tag = 0;  ///< Equal for the uses of one image.
    Dictionary dictionary{};
    std::optional<Stream> soft_mask{};
    bool maybe_in_pattern = false;  ///< No call shows what a pattern draws.
  };

  explicit Twin(File file);
  Twin(const Twin&) = delete;
  Twin& operator=(const Twin&) = delete;

  /// The facts for each of the outline's candidates, if it is drawn plainly. `points_to_pixels`
  /// starts from the top left of the page as it is shown. `poll` may throw.
  std::vector<std::optional<Facts>> examine(int page_index, const Outline& outline,
                                            const pdfium::Matrix& points_to_pixels,
                                            const std::function<void()>& poll);

  std::string data_of(const Stream& stream) const;

 private:
  void rename_soft_masks(std::uint64_t at, std::span<std::uint8_t> out) const;
  void read_for_pdfium(std::uint64_t at, std::span<std::uint8_t> out);
  std::optional<Facts> facts_of(pdfium::Object* image, pdfium::Page* page);
  void close_if_large();

  File file_;
  pdfium::FileAccess access_;
  std::vector<Stream> images_;  // In the order of their tags.
  std::map<std::uint32_t, std::size_t> by_number_;
  std::uint64_t first_tag_;
  bool met_pattern_ = false;
  // What the handle has read. It keeps the streams, and would have to read the rest again.
  std::uint64_t stream_bytes_ = 0;
  std::uint64_t other_bytes_ = 0;
  pdfium::Owned<pdfium::Document> handle_;
};

}  // namespace spool::worker::images
