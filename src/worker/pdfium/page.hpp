#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/messages.hpp"
#include "worker/pdfium/annotation_layers.hpp"
#include "worker/pdfium/calls.hpp"
#include "worker/pdfium/document.hpp"
#include "worker/pdfium/stand_ins.hpp"

namespace spool::worker {

/// One use of an image on a page, also inside form XObjects.
struct PageImage {
  pdfium::Object* object = nullptr;
  pdfium::Matrix to_page{};  ///< From the image's unit square.
  bool known_sound = false;  ///< Spares the next tile the check.
};

/// A page with its content parsed. It must be destroyed before its document. Its calls throw
/// Failure.
class LoadedPage {
 public:
  /// `mend` is from fonts_to_mend(). It needs Document::use_own_stand_ins() first.
  LoadedPage(Document& document, int index, protocol::Box box, std::vector<FontUse> mend = {});
  LoadedPage(const LoadedPage&) = delete;
  LoadedPage& operator=(const LoadedPage&) = delete;
  ~LoadedPage();

  /// From now on its picture and its text have the annotations and layers of a print.
  void show_as_printed() { printed_.emplace(document_, handle(), index_); }
  bool is_printed() const noexcept { return printed_.has_value(); }
  /// For PDFium's renderer.
  int layer_flags() const noexcept { return is_printed() ? 0x800 : 0; }  // FPDF_PRINTING

  protocol::PageSize size() const;
  /// Those outside forms, in the order of drawing. Asking PDFium for each is slow.
  const std::vector<pdfium::Object*>& top_objects() const noexcept { return top_objects_; }
  std::vector<PageImage>& images() noexcept { return images_; }

  /// Whether some visible text comes out blank or as the wrong signs, because its font is not
  /// embedded. Text that merely looks different does not count.
  bool lacks_a_font();
  /// Empty unless loading the page again with other stand-ins would show more of its letters.
  std::vector<FontUse> fonts_to_mend();

  /// The content's text within a box of the page's own coordinates, as PDFium reads it.
  std::u16string text_within(const pdfium::Rect& box) const;

  Document& owner() const noexcept { return document_; }
  int index() const noexcept { return index_; }
  pdfium::Page* handle() const noexcept { return handle_.get(); }
  pdfium::Document* document() const noexcept { return document_.handle(); }
  pdfium::Form* form() const noexcept { return document_.form(); }

 private:
  void load(int index);
  void widen_to_media_box(int index);
  void collect(pdfium::Object* object, const pdfium::Matrix& to_page);
  const std::vector<FontUse>& font_uses();

  Document& document_;
  int index_;
  pdfium::Owned<pdfium::Page> handle_;
  mutable pdfium::Owned<pdfium::TextPage> text_;  // Loaded on first need. Must go before the page.
  std::optional<AnnotationsAsPrinted> printed_;
  std::optional<pdfium::Rect> crop_box_to_restore_;
  std::vector<pdfium::Object*> top_objects_;
  std::vector<PageImage> images_;
  std::vector<pdfium::Object*> stand_in_texts_;
  std::optional<std::vector<FontUse>> font_uses_;
};

}  // namespace spool::worker
