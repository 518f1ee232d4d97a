#pragma once

#include <cstddef>
#include <map>

#include "worker/objects/parser.hpp"

namespace spool::worker {

/// Picks the pages that may be read as a sample of their document. A page that is slow or hostile
/// must not take down the others, so it is left out.
class PageScale {
 public:
  /// Whether PDFium has little to parse for it, and its fonts are of a usual size.
  bool is_light(const objects::Object& page);

 private:
  bool has_light_fonts(const objects::Object& resources);
  /// At most how many bytes PDFium parses for this content: as if it always drew its heaviest form.
  std::size_t weight_of(objects::Object content, const objects::Object& resources, int depth);

  // The bytes that may still be decoded to weigh the page in hand.
  std::size_t content_left_ = 0;
  std::size_t fonts_left_ = 0;
  std::map<QPDFObjGen, std::size_t> font_sizes_;  // Pages share their fonts.
};

}  // namespace spool::worker
