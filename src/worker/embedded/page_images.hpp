#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <spool/pdf/exports.hpp>

#include "worker/embedded/stored_image.hpp"

namespace spool::worker {
class Document;
}

namespace spool::worker::embedded {

/// The images that one page draws: in its content, its forms, patterns, soft masks and annotations.
/// It holds no Object, so it may be kept while the parser turns to other pages.
class PageImages {
 public:
  /// Throws Failure.
  PageImages(Document& document, int page);

  int page() const noexcept { return page_; }
  /// Damage that may hide images is an entry too, of no size, with an id of 0.
  const std::vector<pdf::EmbeddedImage>& list() const noexcept { return list_; }
  /// An inline image has a negative id, which is made from its bytes.
  std::optional<StoredImage> find_inline(objects::Parser& parser, std::int64_t id) const;

 private:
  class Search;
  struct Inline {
    std::string dictionary{};
    std::string data{};
  };

  int page_;
  std::vector<pdf::EmbeddedImage> list_;
  std::map<std::int64_t, Inline> inline_;
};

}  // namespace spool::worker::embedded
