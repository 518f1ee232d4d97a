#include "worker/file/file_structure.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <string_view>

#include "worker/file/failure.hpp"

namespace spool::worker {
namespace {

using protocol::Code;

// PDFium holds some of a file's offsets in 32 bits.
constexpr std::uint64_t largest_offset = UINT32_MAX;

// PDFium lets the header start anywhere up to byte 1024.
constexpr std::string_view pdf_header = "%PDF";
constexpr std::size_t room_for_header = 1024 + pdf_header.size();

// As much as PDFium searches for the position of the cross-reference table.
std::string read_end(FileReader& file) {
  const std::uint64_t size = std::min<std::uint64_t>(file.size(), 4096);
  return read_part(file, file.size() - size, size);
}

bool holds(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

// An archive that does not compress its first PDF has that one's header where PDFium looks for it.
// PDFium would then mix the objects of all the files inside.
std::string_view archive_kind(std::string_view start) {
  struct Signature {
    std::size_t at;
    std::string_view bytes;
    std::string_view kind;
  };
  constexpr std::array<Signature, 12> signatures{{{257, "ustar", "tar"},
                                                  {0, "PK\3\4", "zip"},
                                                  {0, "7z\xBC\xAF", "7z"},
                                                  {0, "Rar!\x1A", "RAR"},
                                                  {0, "!<arch>\n", "Unix ar"},
                                                  {0, "07070", "cpio"},
                                                  {0, "\xC7\x71", "cpio"},
                                                  {0, "WARC/", "WARC"},
                                                  {0, "\x1F\x8B", "gzip"},
                                                  {0, "BZh", "bzip2"},
                                                  {1, "7zXZ", "xz"},
                                                  {0, "\x28\xB5\x2F\xFD", "Zstandard"}}};
  if (start.starts_with("%PDF-")) return {};
  for (const auto& [at, bytes, kind] : signatures) {
    if (at < start.size() && start.substr(at).starts_with(bytes)) return kind;
  }
  return {};
}

// Takes the number, or the white space, off the end of the text.
std::string_view take_last(std::string_view& text, std::string_view characters) {
  const std::string_view taken = text.substr(text.find_last_not_of(characters) + 1);
  text.remove_suffix(taken.size());
  return taken;
}

bool holds_an_object(std::string_view text) {
  for (auto at = text.find("obj"); at != text.npos; at = text.find("obj", at + 1)) {
    if (object_header_before(text.substr(0, at))) return true;
  }
  return false;
}

}  // namespace

std::string read_part(FileReader& file, std::uint64_t start, std::uint64_t most) {
  std::string part(std::min(most, file.size() - start), '\0');
  file.read(start, {reinterpret_cast<std::uint8_t*>(part.data()), part.size()});
  file.check();
  return part;
}

void check_file_kind(FileReader& file) {
  if (file.size() == 0) throw Failure(Code::not_pdf, "not a PDF: the file is empty");
  const std::string start = read_part(file, 0, room_for_header);
  if (const std::string_view kind = archive_kind(start); !kind.empty()) {
    throw Failure(Code::not_pdf,
                  "not a PDF: the file is an archive (" + std::string(kind) + "); unpack it first");
  }
  if (!holds(start, pdf_header))
    throw Failure(Code::not_pdf, "not a PDF: the file has no PDF header");
  if (file.size() <= largest_offset) return;
  const std::string end = read_end(file);
  if (!holds(end, "trailer") || holds(end, "/XRefStm")) {
    throw Failure(Code::too_large,
                  "PDFium cannot read a file over 4 GiB that has cross-reference streams; rewrite "
                  "it with qpdf --object-streams=disable");
  }
}

std::uint64_t header_offset(FileReader& file) {
  const std::size_t at = read_part(file, 0, room_for_header).find(pdf_header);
  return at == std::string::npos ? 0 : at;
}

bool has_tables_out_of_reach(FileReader& file) {
  if (file.size() <= largest_offset) return false;
  // The last trailer of a linearized file names no catalog, and its first one has /Prev.
  const std::string end = read_end(file);
  return holds(end, "/Prev") || !holds(end, "/Root");
}

Ending trim_to_end_marker(FileReader& file) {
  constexpr std::uint64_t step = 4096;
  constexpr std::uint64_t overlap = 64;     // Holds a marker and its number, or an object's header.
  constexpr std::uint64_t tolerated = 512;  // Both parsers look further back than this.
  for (std::uint64_t start = file.size(); start > 0;) {
    start -= std::min(start, step);
    const std::string part = read_part(file, start, step + overlap);
    // The line with the offset is enough, and a file that PDFium rebuilds needs only the other.
    const std::size_t after = std::max(part.rfind("startxref") + 1, part.rfind("%%EOF") + 1);
    if (holds_an_object(std::string_view(part).substr(after))) return Ending::cut;
    if (after == 0) continue;
    if (const FileReader::Piece whole{0, start + after + overlap};
        file.size() > whole.size + tolerated) {
      file.narrow({&whole, 1});
    }
    return Ending::whole;
  }
  return Ending::cut;
}

std::optional<std::uint64_t> last_table_offset(FileReader& file) {
  constexpr std::string_view keyword = "startxref";
  const std::string end = read_end(file);
  const std::size_t at = end.rfind(keyword);
  if (at == end.npos) return std::nullopt;
  const std::size_t digits =
      std::min(end.find_first_not_of(white_space, at + keyword.size()), end.size());
  std::uint64_t offset = 0;
  std::from_chars(end.data() + digits, end.data() + end.size(), offset);
  return offset > 0 ? std::optional(offset) : std::nullopt;
}

std::optional<ObjectHeader> object_header_before(std::string_view text) {
  ObjectHeader header;
  for (int* number : {&header.generation, &header.number}) {
    take_last(text, white_space);
    const std::string_view digits = take_last(text, "0123456789");
    if (std::from_chars(digits.data(), digits.data() + digits.size(), *number).ec != std::errc{}) {
      return std::nullopt;
    }
  }
  constexpr int last_generation = 65535;
  if (header.number == 0 || header.generation > last_generation) return std::nullopt;
  header.start = text.size();
  return header;
}

}  // namespace spool::worker
