#include "pdf/batch/fingerprint.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <string>

#include "os/atomic_file.hpp"
#include "os/fd.hpp"
#include "pdf/batch/hash.hpp"

namespace spool::pdf::batch {
namespace {

std::optional<std::uint64_t> fingerprint_of_file(int fd) {
  constexpr std::uint64_t end_size = std::uint64_t{64} * 1024;
  const auto stamp = os::size_and_time(fd);
  if (!stamp) return std::nullopt;
  const std::uint64_t head = std::min(stamp->size, end_size);
  const std::uint64_t tail = std::min(stamp->size - head, end_size);
  std::string ends(head + tail, '\0');
  const auto read = [&](std::uint64_t into, std::uint64_t size, std::uint64_t from) {
    return size == 0 ||
           ::pread(fd, &ends[into], size, static_cast<off_t>(from)) == static_cast<ssize_t>(size);
  };
  if (!read(0, head, 0) || !read(head, tail, stamp->size - tail)) return std::nullopt;
  return hash_of(ends,
                 hash_of(std::to_string(stamp->size) + ' ' + std::to_string(stamp->modified_ns)));
}

}  // namespace

std::optional<std::uint64_t> fingerprint_of(const Input& input) {
  if (input.is_standard_input()) return fingerprint_of_file(STDIN_FILENO);
  if (!os::size_and_time(input.path))
    return std::nullopt;  // Opening a pipe would disturb its writer.
  const os::Fd file(::open(input.path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  return fingerprint_of_file(file.get());
}

std::uint64_t fingerprint_of(Product product, const BatchOptions& options,
                             const RendererOptions& renderer) {
  std::string fonts;
  for (const std::filesystem::path& folder : renderer.font_dirs) fonts += '\0' + folder.native();
  if (product == Product::text) return hash_of("text" + fonts);
  const RenderOptions& render = options.render;
  const EncodeOptions& encode = options.encode;
  const bool lossy = encode.format == Format::jpeg || encode.format == Format::webp;
  std::string text = std::to_string(std::bit_cast<std::uint64_t>(static_cast<double>(render.dpi)));
  for (const int value :
       {render.width, render.height, render.max_side, render.region.x, render.region.y,
        render.region.width, render.region.height, int{render.gray}, int{render.mono},
        int{render.transparent}, (render.rotate % 360 + 360) % 360, static_cast<int>(render.box),
        int{render.annotations}, static_cast<int>(encode.format), lossy ? encode.quality : 0,
        static_cast<int>(encode.compression), int{encode.text}}) {
    text += ' ' + std::to_string(value);
  }
  return hash_of(text + fonts);
}

}  // namespace spool::pdf::batch
