#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <spool/pdf/exports.hpp>

#include "image/buffer.hpp"

namespace spool::worker {
class Document;
}

namespace spool::worker::embedded {

class PageImages;

/// Lists images and makes files of them. It remembers the last page that it has searched, as that
/// may have thousands of inline images. Its calls throw Failure.
class ImageFiles {
 public:
  const std::vector<pdf::EmbeddedImage>& list(Document& document, int page);
  image::Buffer read(Document& document, const pdf::EmbeddedImage& wanted, std::int64_t max_pixels);
  /// Call it before a document closes.
  void forget() noexcept { searched_.reset(); }

 private:
  const PageImages& search(Document& document, int page);

  const Document* document_ = nullptr;
  std::shared_ptr<const PageImages> searched_;
};

}  // namespace spool::worker::embedded
