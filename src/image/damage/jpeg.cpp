#include "image/damage/jpeg.hpp"

#include <string_view>
#include <vector>

#include "image/damage/codecs.hpp"
#include "image/jpeg/reader.hpp"

namespace spool::image {
namespace {

enum class Markers : std::uint8_t { in_order, out_of_order, around_zeros, without_end };

// Noise soon gives a marker that has no place in a file, and a hole may swallow a restart marker.
Markers follow_markers(std::span<const std::uint8_t> file) {
  constexpr std::size_t shortest_hole = 128;  // In zero bytes. Flat areas can give them too.
  const std::string_view text(reinterpret_cast<const char*>(file.data()), file.size());
  std::size_t at = text.find("\xFF\xD8");  // PDFium skips what comes before.
  if (at == text.npos) return Markers::out_of_order;
  bool in_scans = false;
  bool zeros = false;
  unsigned restarts = 0;
  std::size_t data_start = 0;
  for (at += 2; (at = text.find('\xFF', at)) != text.npos && at + 1 < file.size();) {
    const std::uint8_t marker = file[at + 1];
    if (marker == 0 || marker == 0xFF) {
      ++at;
      continue;
    }
    zeros =
        zeros || (in_scans && has_hole(file.subspan(data_start, at - data_start), shortest_hole));
    if (marker == 0xD9) {
      return !in_scans ? Markers::out_of_order : zeros ? Markers::around_zeros : Markers::in_order;
    }
    if (marker >= 0xD0 && marker <= 0xD7) {
      if (in_scans && marker != 0xD0 + restarts++ % 8) return Markers::out_of_order;
      at += 2;
    } else {
      const bool between_scans = marker == 0xC4 || marker == 0xCC || marker == 0xFE ||
                                 (marker >= 0xDA && marker <= 0xDD) ||
                                 (marker >= 0xE0 && marker <= 0xEF);
      if (at + 4 > file.size() || (in_scans && !between_scans)) return Markers::out_of_order;
      at += 2 + (std::size_t{file[at + 2]} << 8U | file[at + 3]);
      if (at > file.size()) return Markers::out_of_order;
      in_scans = in_scans || marker == 0xDA;
      restarts = 0;
    }
    data_start = at;
  }
  return in_scans ? Markers::without_end : Markers::out_of_order;
}

}  // namespace

bool is_damaged_jpeg(std::span<const std::uint8_t> file) {
  const Markers markers = follow_markers(file);
  if (markers == Markers::in_order || markers == Markers::out_of_order) {
    return markers == Markers::out_of_order;
  }
  std::vector<std::uint8_t> ended(file.begin(), file.end());
  ended.insert(ended.end(), {0xFF, 0xD9});
  JpegReader reader(ended, JpegReader::Takes::any);
  if (reader.header().width == 0) return markers == Markers::without_end;
  constexpr int reduction = 8;
  std::vector<std::uint8_t> row(4 * static_cast<std::size_t>(reader.header().width));
  if (!reader.start(reduction)) return true;
  for (int y = 0; y < reader.header().height; y += reduction) {
    if (!reader.read_row(row.data())) return true;
  }
  return markers == Markers::around_zeros && !reader.finish();
}

}  // namespace spool::image
