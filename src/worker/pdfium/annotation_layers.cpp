#include "worker/pdfium/annotation_layers.hpp"

#include <optional>

#include "worker/objects/optional_content.hpp"

namespace spool::worker {
namespace {

constexpr const char* layer_off_key = "SpoolLayerOff";

}  // namespace

void hide_annotations_by_layer(Document& document, pdfium::Page* page, int index) {
  std::optional<objects::OptionalContent> layers;
  for (int at = 0, count = pdfium::FPDFPage_GetAnnotCount(page); at < count; ++at) {
    const pdfium::Owned<pdfium::Annotation> annotation(pdfium::FPDFPage_GetAnnot(page, at));
    if (pdfium::FPDFAnnot_HasKey(annotation.get(), "OC") == 0) continue;
    const int flags = pdfium::FPDFAnnot_GetFlags(annotation.get());
    if ((flags & (pdfium::annotation_flag_hidden | pdfium::annotation_flag_no_view)) != 0) continue;
    objects::Object stored = objects::entry(document.parser().page(index), "/Annots");
    if (!stored.isArray() || stored.getArrayNItems() != count) return;
    if (!layers) layers.emplace(document.parser().catalog());
    if (layers->shows(stored.getArrayItem(at))) continue;
    pdfium::FPDFAnnot_SetFlags(annotation.get(), flags | pdfium::annotation_flag_hidden);
    pdfium::FPDFAnnot_SetStringValue(annotation.get(), layer_off_key, u"");
  }
}

bool is_in_hidden_layer(pdfium::Annotation* annotation) {
  return pdfium::FPDFAnnot_HasKey(annotation, layer_off_key) != 0;
}

}  // namespace spool::worker
