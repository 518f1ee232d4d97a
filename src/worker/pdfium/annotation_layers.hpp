#pragma once

#include <vector>

#include "worker/pdfium/document.hpp"

namespace spool::worker {

/// PDFium draws an annotation whatever its layer. This gives the flag Hidden to those whose layer
/// is off, for as long as the document is loaded.
void hide_annotations_by_layer(Document& document, pdfium::Page* page, int index);

/// Whether that call has hidden it, and it is still hidden.
bool is_in_hidden_layer(pdfium::Annotation* annotation);

/// PDFium draws a bitmap's annotations as for the screen. While this lives, their flags show just
/// those that a printer would draw.
class AnnotationsAsPrinted {
 public:
  AnnotationsAsPrinted(Document& document, pdfium::Page* page, int index);
  AnnotationsAsPrinted(const AnnotationsAsPrinted&) = delete;
  AnnotationsAsPrinted& operator=(const AnnotationsAsPrinted&) = delete;
  ~AnnotationsAsPrinted() { set_flags(on_screen_); }

 private:
  void set_flags(const std::vector<int>& flags) const;

  pdfium::Page* page_;
  std::vector<int> on_screen_;
};

}  // namespace spool::worker
