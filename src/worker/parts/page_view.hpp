#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "worker/objects/parser.hpp"
#include "worker/pdfium/page.hpp"
#include "worker/text/page/text.hpp"

namespace spool::worker {

/// A page as a request turns and crops it, for the readers of its parts.
class PageView {
 public:
  PageView(const LoadedPage& its_page, const TextOptions& its_options);

  /// The page's /Annots, as the file has them.
  std::vector<objects::Object> annotations();
  /// Whether that call has left out some that only PDFium can read.
  bool has_lost_annotations() const { return has_lost_annotations_; }
  /// Whether flags or a layer keep that annotation from the screen.
  bool hides(int annotation) const;
  /// Its box, cut to the part that is taken. Nothing if it lies outside a crop or a region.
  std::optional<pdf::Bounds> box_of(const objects::Object& annotation) const;

  /// Counts the bytes of a result, and throws Failure past 64 MiB. Items can share their strings,
  /// so a small file could fill the memory.
  void count(std::size_t bytes);

  const LoadedPage& page;
  const TextOptions& options;
  const pdfium::Matrix to_shown;
  const layout::Box part;

 private:
  std::size_t bytes_ = 0;
  bool has_lost_annotations_ = false;
};

/// An array of four numbers, in any order of its corners. Otherwise all is 0.
pdfium::Rect rectangle_of(const objects::Object& array);

}  // namespace spool::worker
