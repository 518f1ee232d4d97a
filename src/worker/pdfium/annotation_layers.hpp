#pragma once

#include "worker/pdfium/document.hpp"

namespace spool::worker {

/// PDFium draws an annotation whatever its layer. This gives the flag Hidden to those whose layer
/// is off, for as long as the document is loaded.
void hide_annotations_by_layer(Document& document, pdfium::Page* page, int index);

/// Whether that call has hidden it.
bool is_in_hidden_layer(pdfium::Annotation* annotation);

}  // namespace spool::worker
