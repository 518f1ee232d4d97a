#include "worker/pdfium/annotation_layers.hpp"

#include <optional>

#include "worker/objects/optional_content.hpp"

namespace spool::worker {
namespace {

constexpr const char* layer_off_key = "SpoolLayerOff";

// Tells whether the layer of each annotation of a page is on. Most have none, and need no parser.
class AnnotationLayers {
 public:
  AnnotationLayers(Document& document, pdfium::Page* page, int index, objects::Usage usage)
      : document_(document), page_(page), index_(index), usage_(usage) {}

  bool shows(pdfium::Annotation* annotation, int at) {
    if (pdfium::FPDFAnnot_HasKey(annotation, "OC") == 0) return true;
    objects::Object stored = objects::entry(document_.parser().page(index_), "/Annots");
    if (!stored.isArray() || stored.getArrayNItems() != pdfium::FPDFPage_GetAnnotCount(page_))
      return true;
    if (!layers_) layers_.emplace(document_.parser().catalog(), usage_);
    return layers_->shows(stored.getArrayItem(at));
  }

 private:
  Document& document_;
  pdfium::Page* page_;
  int index_;
  objects::Usage usage_;
  std::optional<objects::OptionalContent> layers_;
};

}  // namespace

void hide_annotations_by_layer(Document& document, pdfium::Page* page, int index) {
  AnnotationLayers layers(document, page, index, objects::Usage::view);
  for (int at = 0, count = pdfium::FPDFPage_GetAnnotCount(page); at < count; ++at) {
    const pdfium::Owned<pdfium::Annotation> annotation(pdfium::FPDFPage_GetAnnot(page, at));
    const int flags = pdfium::FPDFAnnot_GetFlags(annotation.get());
    if ((flags & (pdfium::annotation_flag_hidden | pdfium::annotation_flag_no_view)) != 0 ||
        layers.shows(annotation.get(), at))
      continue;
    pdfium::FPDFAnnot_SetFlags(annotation.get(), flags | pdfium::annotation_flag_hidden);
    pdfium::FPDFAnnot_SetStringValue(annotation.get(), layer_off_key, u"");
  }
}

AnnotationsAsPrinted::AnnotationsAsPrinted(Document& document, pdfium::Page* page, int index)
    : page_(page) {
  constexpr int print_flag = 4;
  constexpr int hidden = pdfium::annotation_flag_hidden;
  AnnotationLayers layers(document, page, index, objects::Usage::print);
  std::vector<int> on_paper;
  for (int at = 0, count = pdfium::FPDFPage_GetAnnotCount(page); at < count; ++at) {
    const pdfium::Owned<pdfium::Annotation> annotation(pdfium::FPDFPage_GetAnnot(page, at));
    const int flags = on_screen_.emplace_back(pdfium::FPDFAnnot_GetFlags(annotation.get()));
    const bool prints = (flags & print_flag) != 0 &&
                        ((flags & hidden) == 0 || is_in_hidden_layer(annotation.get())) &&
                        layers.shows(annotation.get(), at);
    on_paper.push_back(prints ? flags & ~(hidden | pdfium::annotation_flag_no_view)
                              : flags | hidden);
  }
  set_flags(on_paper);
}

void AnnotationsAsPrinted::set_flags(const std::vector<int>& flags) const {
  int at = 0;
  for (const int each : flags) {
    const pdfium::Owned<pdfium::Annotation> annotation(pdfium::FPDFPage_GetAnnot(page_, at++));
    pdfium::FPDFAnnot_SetFlags(annotation.get(), each);
  }
}

bool is_in_hidden_layer(pdfium::Annotation* annotation) {
  return pdfium::FPDFAnnot_HasKey(annotation, layer_off_key) != 0 &&
         (pdfium::FPDFAnnot_GetFlags(annotation) & pdfium::annotation_flag_hidden) != 0;
}

}  // namespace spool::worker
