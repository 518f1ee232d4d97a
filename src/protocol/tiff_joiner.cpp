#include "protocol/tiff_joiner.hpp"

#include <iterator>
#include <stdexcept>

// A little-endian TIFF file is a signature and a chain of directories, each found through a link
// of 4 bytes. A directory is a count, entries of 12 bytes (tag, type, count, and the values or
// their offset), and the next link. For each page we write: the link that the page before left
// open, the page's body, and a copy of its directory without a link.

namespace spool::protocol {
namespace {

constexpr std::uint32_t tiff_signature = 0x002A4949;
constexpr std::size_t link_size = 4;
constexpr std::size_t tiff_header_size = 8;
constexpr std::size_t entry_size = 12;
constexpr std::uint32_t strip_offsets_tag = 273;
constexpr std::uint32_t long_type = 4;

void expect_tiff(bool condition) {
  if (!condition) throw std::invalid_argument("spool: a page is not a well-formed TIFF file");
}

std::span<const std::byte> slice(std::span<const std::byte> bytes, std::uint64_t at,
                                 std::uint64_t size) {
  expect_tiff(at <= bytes.size() && size <= bytes.size() - at);
  return bytes.subspan(static_cast<std::size_t>(at), static_cast<std::size_t>(size));
}

std::uint32_t read_little(std::span<const std::byte> bytes, std::uint64_t at, std::size_t size) {
  std::uint32_t value = 0;
  unsigned shift = 0;
  for (const std::byte byte : slice(bytes, at, size)) {
    value |= std::to_integer<std::uint32_t>(byte) << shift;
    shift += 8;
  }
  return value;
}

void write_long(std::span<std::byte> bytes, std::uint64_t at, std::uint64_t value) {
  bytes = bytes.subspan(static_cast<std::size_t>(at));
  for (std::size_t i = 0; i < 4; ++i) bytes[i] = static_cast<std::byte>(value >> (8 * i));
}

std::uint64_t value_size(std::uint32_t type) {
  constexpr std::uint8_t sizes[] = {1, 1, 2, 4, 8};  // Byte, ASCII, short, long, rational.
  expect_tiff(type >= 1 && type <= std::size(sizes));
  return sizes[type - 1];
}

}  // namespace

std::vector<std::byte> TiffJoiner::add(std::span<const std::byte> page) {
  expect_tiff(read_little(page, 0, 4) == tiff_signature);
  const std::uint64_t directory_at = read_little(page, 4, link_size);
  const auto directory =
      slice(page, directory_at, 2 + read_little(page, directory_at, 2) * entry_size);

  // `out` keeps the page's own offsets; `shift` is how far they move in the joined file.
  const std::size_t copy_at = page.size() + page.size() % 2;
  const std::size_t skipped = written_ == 0 ? 0 : tiff_header_size - link_size;
  const std::uint64_t shift = written_ - skipped;
  if (shift + copy_at + directory.size() + link_size > limit_) {
    throw std::length_error("a TIFF file cannot be larger than 4 GiB");
  }
  std::vector<std::byte> out;
  out.reserve(copy_at + directory.size());
  out.assign(page.begin(), page.end());
  out.resize(copy_at);
  out.insert(out.end(), directory.begin(), directory.end());

  const auto move_offset = [&](std::uint64_t at) {
    write_long(out, at, read_little(out, at, 4) + shift);
  };
  bool has_strips = false;
  for (std::size_t entry = copy_at + 2; entry < out.size(); entry += entry_size) {
    const std::uint32_t type = read_little(out, entry + 2, 2);
    const std::uint64_t size = read_little(out, entry + 4, 4) * value_size(type);
    std::uint64_t values_at = entry + 8;
    if (size > 4) {
      values_at = read_little(out, entry + 8, 4);
      expect_tiff(values_at >= tiff_header_size && values_at + size <= page.size());
      move_offset(entry + 8);
    }
    if (read_little(out, entry, 2) == strip_offsets_tag) {
      expect_tiff(type == long_type && !has_strips);
      has_strips = true;
      for (std::uint64_t at = 0; at < size; at += 4) move_offset(values_at + at);
    }
  }
  expect_tiff(has_strips);

  write_long(out, tiff_header_size - link_size, shift + copy_at);
  out.erase(out.begin(), out.begin() + static_cast<std::ptrdiff_t>(skipped));
  written_ += out.size();
  return out;
}

std::vector<std::byte> TiffJoiner::finish() const { return std::vector<std::byte>(link_size); }

}  // namespace spool::protocol
