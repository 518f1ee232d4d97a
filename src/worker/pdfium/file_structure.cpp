#include "worker/pdfium/file_structure.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <string_view>

#include "worker/file/failure.hpp"

namespace spool::worker {
namespace {

using namespace std::string_view_literals;
using protocol::Code;

constexpr std::string_view white_space = " \t\r\n\f\0"sv;
// PDFium holds some of a file's offsets in 32 bits.
constexpr std::uint64_t largest_offset = UINT32_MAX;

std::string read_part(FileReader& file, std::uint64_t start, std::uint64_t most) {
  std::string part(std::min(most, file.size() - start), '\0');
  file.read(start, {reinterpret_cast<std::uint8_t*>(part.data()), part.size()});
  file.check();
  return part;
}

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

// The reference to the object in which `before` ends, such as "12 0 R". Empty if there is none.
std::string enclosing_object(std::string_view before) {
  const std::size_t keyword = before.rfind("obj");
  if (keyword == before.npos) return {};
  before = before.substr(0, keyword);
  std::string reference = "R";
  for (int numbers = 0; numbers < 2; ++numbers) {
    take_last(before, white_space);
    const std::string_view number = take_last(before, "0123456789");
    if (number.empty()) return {};
    reference.insert(0, std::string(number) + ' ');
  }
  return reference;
}

// Where the entry `key value` last starts in the text.
std::size_t find_last_entry(std::string_view text, std::string_view key, std::string_view value) {
  for (std::size_t at = text.size(); at > 0 && (at = text.rfind(value, at - 1)) != text.npos;) {
    std::string_view before = text.substr(0, at);
    take_last(before, white_space);
    if (before.ends_with(key)) return before.size() - key.size();
  }
  return text.npos;
}

}  // namespace

void check_file_kind(FileReader& file) {
  if (file.size() == 0) throw Failure(Code::not_pdf, "not a PDF: the file is empty");
  // PDFium lets the header start anywhere up to byte 1024.
  constexpr std::string_view header = "%PDF";
  const std::string start = read_part(file, 0, 1024 + header.size());
  if (const std::string_view kind = archive_kind(start); !kind.empty()) {
    throw Failure(Code::not_pdf,
                  "not a PDF: the file is an archive (" + std::string(kind) + "); unpack it first");
  }
  if (!holds(start, header)) throw Failure(Code::not_pdf, "not a PDF: the file has no PDF header");
  if (file.size() <= largest_offset) return;
  const std::string end = read_end(file);
  if (!holds(end, "trailer") || holds(end, "/XRefStm")) {
    throw Failure(Code::too_large,
                  "PDFium cannot read a file over 4 GiB that has cross-reference streams; rewrite "
                  "it with qpdf --object-streams=disable");
  }
}

bool has_tables_out_of_reach(FileReader& file) {
  if (file.size() <= largest_offset) return false;
  // The last trailer of a linearized file names no catalog, and its first one has /Prev.
  const std::string end = read_end(file);
  return holds(end, "/Prev") || !holds(end, "/Root");
}

bool is_truncated(FileReader& file, bool rebuilt) {
  const std::string end = read_end(file);
  const std::size_t marker = end.rfind("%%EOF");
  // Objects after the last marker belong to an update that was cut short.
  if (marker != end.npos) return holds(std::string_view(end).substr(marker), " obj");
  const bool padding = end.find_first_not_of(white_space) == end.npos;
  return rebuilt && !padding && !holds(end, "startxref");
}

std::string make_trailer(FileReader& file) {
  // Parts overlap by more than a catalog's length, so that each catalog lies whole in one of them.
  constexpr std::uint64_t step = std::uint64_t{1} << 20U;
  constexpr std::uint64_t overlap = step / 16;
  std::string catalog;
  bool has_pages = false;  // PDFium would take the stump of a page tree for one blank page.
  for (std::uint64_t start = 0; start < file.size(); start += step) {
    const std::string part = read_part(file, start, step + overlap);
    // The key is derived from an entry of the lost trailer.
    if (find_last_entry(part, "/Filter", "/Standard") != part.npos) return {};
    has_pages = has_pages || holds(part, "/Kids") || holds(part, "/ObjStm");
    const std::size_t type = find_last_entry(part, "/Type", "/Catalog");
    if (type == part.npos) continue;
    std::string found = enclosing_object(std::string_view(part).substr(0, type));
    if (!found.empty()) catalog = std::move(found);
  }
  if (catalog.empty() || !has_pages) return {};
  // The file may end inside a stream.
  return "\nendstream\nendobj\ntrailer\n<</Root " + catalog + ">>\n";
}

std::size_t height_of_image_at(FileReader& file, std::uint64_t offset) noexcept {
  std::array<char, 1024> bytes{};
  const std::size_t size = std::min<std::uint64_t>(offset, bytes.size());
  file.read(offset - size, {reinterpret_cast<std::uint8_t*>(bytes.data()), size});
  std::string_view text(bytes.data(), size);
  if (const std::size_t start = text.rfind("obj"); start != text.npos) text.remove_prefix(start);
  constexpr std::string_view key = "/Height";
  const std::size_t entry = text.find(key);
  if (entry == text.npos) return 0;
  text.remove_prefix(entry + key.size());
  text = text.substr(0, text.find_first_of("/>"));
  if (holds(text, "R")) return 0;
  take_last(text, white_space);
  const std::string_view digits = take_last(text, "0123456789");
  std::size_t height = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), height);
  return height;
}

}  // namespace spool::worker
