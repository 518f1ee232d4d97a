#pragma once

#include <vector>

#include "worker/pdfium/page.hpp"
#include "worker/text/characters.hpp"

namespace spool::worker {

/// The text that a page's annotations show: filled fields, typed notes, stamps and the like.
///
/// PDFium lists characters only for a page's content. So this copies the page, and has PDFium merge
/// the annotations into the copy's content. A page with no such annotation costs nothing.
class AnnotationText {
 public:
  AnnotationText() = default;
  AnnotationText(const LoadedPage& page, const pdfium::Matrix& to_shown, const layout::Box& bounds);

  /// Those that appearances draw. They point into this object.
  const std::vector<PageGlyph>& glyphs() const { return glyphs_; }
  /// False if damage to the page's content keeps an appearance from being read.
  bool is_whole() const { return is_whole_; }

  /// Has the page's flattened fields read as they were before: their glyphs in `shown` become those
  /// of annotations, and a box is stated, in place of its tick.
  void adopt_flattened(const PageObjects& objects, std::vector<PageGlyph>& shown);

  /// Adds what no appearance spells out: the states of check boxes and radio buttons, and notes and
  /// values that the file holds as strings only. Those in layers that are off go to `hidden`.
  void add_stated(std::vector<layout::Glyph>& shown, std::vector<layout::Glyph>& hidden) const;

 private:
  struct Source {
    int index = 0;
    layout::Box box{};
    bool layer_off = false;
    bool is_whole = false;  ///< Its box does not cut its text.
    bool wraps = false;
  };
  struct Stated {
    Source source{};
    std::u32string text{};
    layout::Point direction{};  ///< None for a check box, which runs as the page's text does.
    float size = 0;
  };

  void add_string(const LoadedPage& page, const Source& source, std::u32string text,
                  const pdfium::Matrix& to_shown);
  void hide_white_on_white(const LoadedPage& page, const pdfium::Matrix& to_shown,
                           const layout::Box& bounds);
  /// False if the page's content ends in the middle of something, which swallows the appearances.
  [[nodiscard]] bool read_appearances(const LoadedPage& page, const std::vector<Source>& sources,
                                      const pdfium::Matrix& to_shown, const layout::Box& bounds);

  std::vector<Stated> stated_;
  pdfium::Owned<pdfium::Document> document_;
  pdfium::Owned<pdfium::Page> copy_;  // Must go before its document.
  PageObjects objects_;
  std::vector<PageGlyph> glyphs_;
  bool is_whole_ = true;
};

/// The boxes of the annotations that may paint over the page's text.
std::vector<layout::Box> covering_annotations(const LoadedPage& page,
                                              const pdfium::Matrix& to_shown);

}  // namespace spool::worker
