#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "worker/file/file_reader.hpp"

// What the worker finds out from a file's own bytes, before either parser can read it.
// These calls throw Failure if a read fails.

namespace spool::worker {

inline constexpr std::string_view white_space{" \t\r\n\f\0", 6};

/// What must come first after a file that may end inside a stream.
inline constexpr std::string_view end_of_cut_stream = "\nendstream\nendobj\n";

std::string read_part(FileReader& file, std::uint64_t start, std::uint64_t most);

/// Throws Failure if the file is no PDF, or is one that PDFium would misread.
void check_file_kind(FileReader& file);

/// Where the PDF header is. The offsets in the file count from there.
std::uint64_t header_offset(FileReader& file);

/// Whether PDFium must ignore the file's cross-reference tables, and rebuild them.
bool has_tables_out_of_reach(FileReader& file);

enum class Ending : std::uint8_t { whole, cut };

/// Narrows the file to its last end marker, if what follows is no part of it, as when a server has
/// appended a web page. It is `cut` if objects follow, or it has no marker.
Ending trim_to_end_marker(FileReader& file);

/// The offset that the last `startxref` gives.
std::optional<std::uint64_t> last_table_offset(FileReader& file);

struct ObjectHeader {
  int number = 0;
  int generation = 0;
  std::size_t start = 0;
};

/// The two numbers at the end of a text that the keyword `obj` follows.
std::optional<ObjectHeader> object_header_before(std::string_view text);

}  // namespace spool::worker
