#include "image/damage.hpp"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

namespace spool::image {
namespace {

using namespace std::string_view_literals;

std::string_view as_text(std::span<const std::uint8_t> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::size_t read_u16(std::span<const std::uint8_t> bytes, std::size_t at) {
  return std::size_t{bytes[at]} << 8U | bytes[at + 1];
}

struct JpegHeader {
  std::size_t height_at = 0;
  std::size_t scan_at = 0;  ///< Where the first scan, and so the pixel data, starts.
};

std::optional<JpegHeader> read_jpeg_header(std::span<const std::uint8_t> file) {
  if (!as_text(file).starts_with("\xFF\xD8")) return std::nullopt;
  JpegHeader header;
  // Each segment is 0xFF, a marker and a length. More bytes of 0xFF may come before it.
  for (std::size_t at = 2; at + 7 <= file.size() && file[at] == 0xFF;) {
    const std::uint8_t marker = file[at + 1];
    if (marker >= 0xC0 && marker <= 0xC2) header.height_at = at + 5;
    if (marker == 0xDA && header.height_at != 0) {
      header.scan_at = at;
      return header;
    }
    at += marker == 0xFF ? 1 : 2 + read_u16(file, at + 2);
  }
  return std::nullopt;
}

}  // namespace

bool is_suspect_jpeg(std::span<const std::uint8_t> file, std::size_t height) {
  const auto header = read_jpeg_header(file);
  if (!header) return false;  // The decoder says whether it can use such a file.
  // Pixel data cannot hold the end marker, but a thumbnail in the header does.
  const bool ends =
      as_text(file).substr(header->scan_at).rfind("\xFF\xD9") != std::string_view::npos;
  const std::size_t stated = read_u16(file, header->height_at);
  constexpr std::size_t block = 16;  // Some writers round the height up to whole blocks.
  return !ends || std::max(stated, height) - std::min(stated, height) > block;
}

void mend_jpeg_height(std::span<std::uint8_t> file, std::size_t known_height) noexcept {
  const auto is_usable = [](std::size_t height) { return height > 0 && height <= 65500; };
  const auto header = read_jpeg_header(file);
  if (!header) return;
  std::size_t height = read_u16(file, header->height_at);
  if (is_usable(height) && height == known_height) return;
  const std::size_t marker = as_text(file).find("\xFF\xDC\0\4"sv, header->scan_at);
  if (marker != std::string_view::npos && marker + 6 <= file.size()) {
    height = read_u16(file, marker + 4);
  }
  if (!is_usable(height)) height = known_height;
  if (!is_usable(height)) return;
  file[header->height_at] = static_cast<std::uint8_t>(height >> 8U);
  file[header->height_at + 1] = static_cast<std::uint8_t>(height);
}

bool starts_like_jpeg_2000(std::span<const std::uint8_t> file) {
  return as_text(file).starts_with("\0\0\0\x0CjP  "sv) || as_text(file).starts_with("\xFF\x4F");
}

bool inflates_whole(std::span<const std::uint8_t> data) {
  const bool has_header = data.size() > 2 && (data[0] & 0x0FU) == 8 && read_u16(data, 0) % 31 == 0;
  if (!has_header) return false;
  const auto state = std::make_unique<inflate_state>();
  isal_inflate_init(state.get());
  state->next_in = const_cast<std::uint8_t*>(&data[2]);
  state->avail_in = static_cast<std::uint32_t>(data.size() - 2);
  std::vector<std::uint8_t> discarded(std::size_t{64} << 10U);
  do {
    state->next_out = discarded.data();
    state->avail_out = static_cast<std::uint32_t>(discarded.size());
    if (isal_inflate(state.get()) != ISAL_DECOMP_OK) return false;
  } while (state->block_state != ISAL_BLOCK_FINISH && state->avail_out == 0);
  return state->block_state == ISAL_BLOCK_FINISH;
}

}  // namespace spool::image
