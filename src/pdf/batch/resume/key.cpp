#include "pdf/batch/resume/key.hpp"

#include <algorithm>
#include <bit>
#include <string>

#include "os/fd.hpp"
#include "os/file.hpp"
#include "os/terminal.hpp"
#include "pdf/batch/naming/hash.hpp"

namespace spool::pdf::batch {
namespace {

std::optional<std::uint64_t> fingerprint_of_file(int fd) {
  constexpr std::uint64_t end_size = std::uint64_t{64} * 1024;
  const auto stamp = os::size_and_time(fd);
  if (!stamp) return std::nullopt;
  const auto head = static_cast<std::size_t>(std::min(stamp->size, end_size));
  const auto tail = static_cast<std::size_t>(std::min(stamp->size - head, end_size));
  const std::string ends =
      os::read_range(fd, 0, head) + os::read_range(fd, stamp->size - tail, tail);
  if (ends.size() != head + tail) return std::nullopt;
  return hash_of(ends,
                 hash_of(std::to_string(stamp->size) + ' ' + std::to_string(stamp->modified_ns)));
}

std::string bits_of(double number) { return std::to_string(std::bit_cast<std::uint64_t>(number)); }

/// The options that the first release did not have, each only if it bears on the files.
std::string later_options(Product product, const BatchOptions& options) {
  const EncodeOptions& encode = options.encode;
  const bool images = product == Product::images;
  std::string text;
  if (const Crop crop = options.render.crop; crop != Crop{}) {
    text += " crop=" + bits_of(crop.x) + ',' + bits_of(crop.y) + ',' + bits_of(crop.width) + ',' +
            bits_of(crop.height);
  }
  if (encode.order == TextOrder::content && (!images || encode.text || encode.only_needs_ocr)) {
    text += " order=content";
  }
  if (images && encode.rgb) text += " rgb=1";
  if (images && encode.only_needs_ocr) text += " only=needs-ocr";
  return text;
}

}  // namespace

std::optional<std::uint64_t> fingerprint_of(const Input& input) {
  if (input.is_standard_input()) return fingerprint_of_file(os::standard_input);
  return fingerprint_of_file(os::open_regular_file(input.path).get());
}

std::uint64_t fingerprint_of(Product product, const BatchOptions& options,
                             const RendererOptions& renderer) {
  std::string fonts;
  for (const std::filesystem::path& folder : renderer.font_dirs) fonts += '\0' + folder.string();
  if (product == Product::text) return hash_of("text" + later_options(product, options) + fonts);
  const RenderOptions& render = options.render;
  const EncodeOptions& encode = options.encode;
  const bool lossy = encode.format == Format::jpeg || encode.format == Format::webp;
  std::string text = bits_of(render.dpi);
  // This list is closed. A new option goes in later_options().
  for (const int value :
       {render.width, render.height, render.max_side, render.region.x, render.region.y,
        render.region.width, render.region.height, int{render.gray}, int{render.mono},
        int{render.transparent}, (render.rotate % 360 + 360) % 360, static_cast<int>(render.box),
        int{render.annotations}, static_cast<int>(encode.format), lossy ? encode.quality : 0,
        static_cast<int>(encode.compression), int{encode.text || encode.only_needs_ocr}}) {
    text += ' ' + std::to_string(value);
  }
  return hash_of(text + later_options(product, options) + fonts);
}

std::uint64_t fingerprint_of(std::span<const int> pages) {
  std::uint64_t hash = 0;
  for (const int page : pages) hash = hash_of(std::to_string(page), hash);
  return hash;
}

std::uint64_t key_of(const Fingerprints& fingerprints, int page, std::string_view name) {
  return hash_of(std::to_string(fingerprints.input) + ' ' + std::to_string(fingerprints.options) +
                 ' ' + std::to_string(page) + ' ' + std::to_string(fingerprints.pages) + ' ' +
                 std::string(name));
}

}  // namespace spool::pdf::batch
