#include "pdf/batch/resume/key.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <set>
#include <string>

#include "os/fd.hpp"
#include "os/file.hpp"
#include "os/terminal.hpp"
#include "pdf/batch/naming/hash.hpp"
#include "pdf/options/table.hpp"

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

/// What a batch writes of each page.
struct Written {
  explicit Written(const PageRequest& request)
      : picture(request.image), text(!picture || request.text || request.only == Only::needs_ocr) {}
  bool picture;
  bool text;
};

/// The options whose spelling in the key is fixed below, by the releases that stored it. This list
/// is closed.
constexpr auto spelled_by_hand = std::to_array<std::string_view>(
    {"image",   "dpi",         "width",       "height", "max_side", "region",         "gray",
     "mono",    "rgb",         "transparent", "rotate", "box",      "no_annotations", "format",
     "quality", "compression", "only",        "crop",   "text",     "order",          "font_dir"});

std::string picture_options(const PageRequest& request, const RenderOptions& render) {
  const bool lossy = request.format == Format::jpeg || request.format == Format::webp;
  // The key of render_batch has its dpi and gray even where width and mono leave them unused.
  std::string text = bits_of(request.dpi.value_or(render.dpi));
  for (const int value :
       {request.width, request.height, request.max_side, request.region.x, request.region.y,
        request.region.width, request.region.height, int{request.gray || render.gray},
        int{request.mono}, int{request.transparent}, (request.rotate % 360 + 360) % 360,
        static_cast<int>(request.box), int{!request.no_annotations},
        static_cast<int>(request.format.value_or(Format::png)), lossy ? request.quality : 0,
        static_cast<int>(request.compression), int{Written(request).text}}) {
    text += ' ' + std::to_string(value);
  }
  return text;
}

std::string optional_options(const PageRequest& request) {
  std::string text;
  if (const Crop crop = request.crop; crop != Crop{}) {
    text += " crop=" + bits_of(crop.x) + ',' + bits_of(crop.y) + ',' + bits_of(crop.width) + ',' +
            bits_of(crop.height);
  }
  if (request.order == TextOrder::content && Written(request).text) text += " order=content";
  if (request.rgb) text += " rgb=1";
  if (request.only == Only::needs_ocr) text += " only=needs-ocr";
  return text;
}

/// Every other option that bears on what is written and is not at its default, sorted by name.
std::string declared_options(const Options& given) {
  using enum Option::Effect;
  const Written written(given.request);
  std::set<std::string> used;
  for (const Option& option : all_options()) {
    const bool bears = option.effect == both || (option.effect == picture && written.picture) ||
                       (option.effect == text && written.text);
    if (!bears || std::count(spelled_by_hand.begin(), spelled_by_hand.end(), option.name) > 0)
      continue;
    if (detail::is_default(option, given)) continue;
    used.insert(' ' + std::string(option.name) + '=' + options::value_of(option, given));
  }
  return std::accumulate(used.begin(), used.end(), std::string());
}

}  // namespace

std::optional<std::uint64_t> fingerprint_of(const Input& input) {
  if (input.is_standard_input()) return fingerprint_of_file(os::standard_input);
  return fingerprint_of_file(os::open_regular_file(input.path()).get());
}

std::uint64_t fingerprint_of(const Options& options) {
  const PageRequest& request = options.request;
  std::string text = request.image ? picture_options(request, options.batch.render) : "text";
  text += optional_options(request) + declared_options(options);
  for (const std::filesystem::path& folder : options.renderer.font_dirs)
    text += '\0' + folder.string();
  return hash_of(text);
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
