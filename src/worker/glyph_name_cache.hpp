#pragma once

#include <filesystem>

// For each simple font, PDFium asks FreeType for up to 256 glyphs by name, and FreeType searches
// all of the face's names each time. The faces of the standard fonts outlive documents, so for a
// short file that is a third of the work, and always has the same answers.
//
// The worker exports two functions of FreeType's public interface, which the dynamic linker then
// prefers. A PDFium that binds its own FreeType directly, as on Windows, just never calls them.

namespace spool::worker {

/// Finds the functions that the cache stands in front of. Call it before PDFium is initialized.
void prepare_glyph_name_cache(const std::filesystem::path& pdfium_library);

}  // namespace spool::worker
