#pragma once

#include "worker/objects/parser.hpp"
#include "worker/pdfium/page.hpp"

namespace spool::worker {

/// Whether the field has a value that its stored appearance leaves out, so that spool shows it.
bool has_blank_appearance(const LoadedPage& page, pdfium::Annotation* widget, int index);

/// Whether the annotation, as the file has it, has no appearance, or is a field whose form asks for
/// a new one.
bool is_set_afresh(const LoadedPage& page, const objects::Object& stored);

/// The annotation as the file has it, or null. PDFium adds appearances to its own.
objects::Object stored_annotation(const LoadedPage& page, int index);

/// Makes an appearance for each annotation that has no stored one, if PDFium would leave it out or
/// drop some of its letters. It lasts for as long as the document is loaded. Returns whether all
/// annotations that should show now do, and in full.
[[nodiscard]] bool supply_appearances(const LoadedPage& page);

}  // namespace spool::worker
