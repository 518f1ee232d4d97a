#include "image/damage/codecs.hpp"

#include <algorithm>
#include <optional>
#include <string_view>

namespace spool::image {
namespace {

using namespace std::string_view_literals;

std::string_view as_text(std::span<const std::uint8_t> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::size_t read_u16(std::span<const std::uint8_t> bytes, std::size_t at) {
  return std::size_t{bytes[at]} << 8U | bytes[at + 1];
}

std::size_t read_u32(std::span<const std::uint8_t> bytes, std::size_t at) {
  return read_u16(bytes, at) << 16U | read_u16(bytes, at + 2);
}

// JBIG2's arithmetic coder never writes more than 0x8F after 0xFF, but for the 0xAC at its end.
bool has_stray_marker(unsigned type, std::span<const std::uint8_t> segment) {
  constexpr std::size_t longest_fields = 64;  // Before the coded data.
  const bool symbols = type == 0;
  const bool text = type >= 4 && type <= 7;
  const bool generic = type >= 36 && type <= 39;
  if (segment.size() <= longest_fields + 2 || !(symbols || text || generic)) return false;
  const bool huffman_coded = (segment[symbols ? 1 : text ? 18 : 17] & 1U) != 0;
  if (huffman_coded) return false;
  const std::string_view coded = as_text(segment.subspan(longest_fields));
  for (std::size_t at = 0; (at = coded.find('\xFF', at)) < coded.size() - 2; ++at) {
    const auto next = static_cast<std::uint8_t>(coded[at + 1]);
    if (next == 0xAC) return false;
    if (next > 0x8F) return true;
  }
  return false;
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

bool mend_jpeg_height(std::span<std::uint8_t> file, std::size_t known_height) noexcept {
  const auto is_usable = [](std::size_t height) { return height > 0 && height <= 65500; };
  const auto header = read_jpeg_header(file);
  if (!header) return false;
  const std::size_t stated = read_u16(file, header->height_at);
  std::size_t height = stated;
  if (is_usable(height) && height == known_height) return false;
  const std::size_t marker = as_text(file).find("\xFF\xDC\0\4"sv, header->scan_at);
  if (marker != std::string_view::npos && marker + 6 <= file.size()) {
    height = read_u16(file, marker + 4);
  }
  if (!is_usable(height)) height = known_height;
  if (!is_usable(height)) return false;
  file[header->height_at] = static_cast<std::uint8_t>(height >> 8U);
  file[header->height_at + 1] = static_cast<std::uint8_t>(height);
  return height != stated;
}

bool is_damaged_jbig2(std::span<const std::uint8_t> segments) {
  constexpr std::size_t shortest_header = 11;
  constexpr std::size_t unknown_length = 0xFFFFFFFF;
  if (segments.size() < shortest_header) return true;
  while (segments.size() >= shortest_header) {
    const std::size_t number = read_u32(segments, 0);
    const unsigned type = segments[4] & 0x3FU;
    std::size_t references = segments[5] >> 5U;
    std::size_t at = 6;
    if (references == 7) {
      references = read_u32(segments, 5) & 0x1FFFFFFFU;
      at = 9 + (references + 8) / 8;
    }
    at += references * (number <= 256 ? 1 : number <= 65536 ? 2 : 4);
    at += (segments[4] & 0x40U) != 0 ? 8U : 5U;  // The page's number, and the length.
    if (at > segments.size()) return true;
    const std::size_t length = read_u32(segments, at - 4);
    if (length == unknown_length) return false;
    if (length > segments.size() - at) return true;
    if (has_stray_marker(type, segments.subspan(at, length))) return true;
    segments = segments.subspan(at + length);
  }
  return false;
}

bool starts_like_jpeg_2000(std::span<const std::uint8_t> file) {
  return as_text(file).starts_with("\0\0\0\x0CjP  "sv) || as_text(file).starts_with("\xFF\x4F");
}

int jpeg_2000_halvings(std::span<const std::uint8_t> file) {
  constexpr std::size_t sample = 12;  // In bytes. It takes in each field that is read.
  int fewest = 32;                    // The format allows no more.
  std::size_t at = as_text(file).find("\xFF\x4F\xFF\x51");
  if (at == std::string_view::npos) return fewest;
  std::size_t tile_end = 0;
  for (at += 2; at + sample <= file.size() && file[at] == 0xFF;) {
    const std::uint8_t marker = file[at + 1];
    if (marker == 0x52) fewest = std::min<int>(fewest, file[at + 9]);  // The coding style.
    if (marker == 0x53) fewest = std::min<int>(fewest, file[at + 6]);  // That of one component.
    if (marker == 0x90) tile_end = at + read_u32(file, at + 6);
    if (marker == 0x93 && tile_end <= at) break;  // The coded data runs to the end.
    at = marker == 0x93 ? tile_end : at + 2 + read_u16(file, at + 2);
  }
  return fewest;
}

bool is_damaged_jpeg_2000(std::span<const std::uint8_t> file) {
  // In zero bytes. An empty packet is one, and a blank tile may have hundreds of them.
  constexpr std::size_t shortest_hole = 2048;
  constexpr std::size_t tile_header = 12;
  const std::string_view text = as_text(file);
  std::size_t at = text.find("\xFF\x4F\xFF\x51");
  if (at == text.npos) return true;
  const auto skip_segments_to = [&](std::size_t marker) {
    while (at + 4 <= file.size() && file[at] == 0xFF && read_u16(file, at) != marker) {
      at += 2 + read_u16(file, at + 2);
    }
    return at + 2 <= file.size() && read_u16(file, at) == marker;
  };
  at += 2;
  if (!skip_segments_to(0xFF90) || at + tile_header > file.size()) return true;
  while (at + tile_header <= file.size() && read_u16(file, at) == 0xFF90) {
    const std::size_t length = read_u32(file, at + 6);
    const std::size_t end = length == 0 ? file.size() : at + length;
    if (end > file.size() || !skip_segments_to(0xFF93) || at + 2 > end) return true;
    if (has_hole(file.subspan(at, end - at), shortest_hole)) return true;
    // Coded data avoids the markers from 0xFF90 up. Those around a packet's header are allowed.
    for (at += 2; (at = text.substr(0, end - 1).find('\xFF', at)) != text.npos; ++at) {
      const std::uint8_t marker = file[at + 1];
      if (marker == 0x91) {
        at += 5;
      } else if (marker >= 0x90 && marker != 0x92 && marker != 0xD9) {
        return true;
      }
    }
    at = end;
  }
  return at + tile_header <= file.size() && read_u16(file, at) != 0xFFD9;
}

bool has_hole(std::span<const std::uint8_t> data, std::size_t shortest) {
  // Any such run holds one of the bytes that are tried.
  for (std::size_t at = 0; at < data.size(); at += shortest) {
    if (data[at] != 0) continue;
    std::size_t start = at;
    while (start > 0 && data[start - 1] == 0) --start;
    while (at < data.size() && data[at] == 0) ++at;
    if (at < data.size() && at - start >= shortest) return true;
  }
  return false;
}

}  // namespace spool::image
