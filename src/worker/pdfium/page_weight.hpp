#pragma once

#include <cstddef>
#include <map>
#include <set>

#include "worker/objects/parser.hpp"

namespace spool::worker {

/// Picks the pages that may be read as a sample of their document. A page that is slow or hostile
/// must not take down the others, so it is left out.
class PageScale {
 public:
  /// In bytes of content: several times a page of prose, and enough for most charts.
  static constexpr std::size_t light_page = std::size_t{128} << 10U;
  static constexpr std::size_t heavy_page = std::size_t{1} << 20U;

  /// Whether PDFium has no more than this to parse for it, and its fonts are of a usual size.
  bool is_light(const objects::Object& page, std::size_t most = light_page);

 private:
  struct Allowance {
    std::size_t most = 0;     ///< The weight.
    std::size_t left = most;  ///< The bytes that may still be decoded to find it.
  };

  bool spend(std::size_t bytes);
  bool spend_on_stream(objects::Object stream);
  bool spend_on_glyphs(const objects::Object& font, const objects::Object& resources, int depth);
  bool has_light_resources(const objects::Object& resources, int depth);
  /// At most how many bytes PDFium parses for this content: as if it always drew its heaviest form.
  std::size_t weight_of(objects::Object content, const objects::Object& resources, int depth,
                        Allowance& allowance);

  std::size_t resources_left_ = 0;           // In bytes, for the page in hand.
  std::set<QPDFObjGen> paid_;                // By that page. PDFium loads each once.
  std::map<QPDFObjGen, std::size_t> costs_;  // Pages share their fonts.
};

}  // namespace spool::worker
