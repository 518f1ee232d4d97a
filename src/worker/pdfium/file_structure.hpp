#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "worker/file/file_reader.hpp"

// What the worker finds out from a file's own bytes, because PDFium would misread the file or give
// up on it. All but the last throw Failure if a read fails.

namespace spool::worker {

/// Throws Failure if the file is no PDF, or is one that PDFium would misread.
void check_file_kind(FileReader& file);

/// Whether PDFium must ignore the file's cross-reference tables, and rebuild them.
bool has_tables_out_of_reach(FileReader& file);

/// Whether the file ends before its last trailer does. `rebuilt` says that PDFium found no usable
/// cross-reference table.
bool is_truncated(FileReader& file, bool rebuilt);

/// A trailer that lets PDFium rebuild a file which has lost its own. It reads all of the file.
/// Empty if the file has no page tree, has no catalog outside an object stream, or is encrypted.
std::string make_trailer(FileReader& file);

/// The /Height in the dictionary of the stream whose data starts at this offset. It is 0 if there
/// is none, or it is in another object.
std::size_t height_of_image_at(FileReader& file, std::uint64_t offset) noexcept;

}  // namespace spool::worker
