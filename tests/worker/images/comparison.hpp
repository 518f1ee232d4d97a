#pragma once

#include <cstddef>
#include <filesystem>

#include "protocol/geometry.hpp"
#include "worker/images/large_images.hpp"

namespace spool::test {

struct View {
  protocol::Geometry geometry{.dpi = 72};
  bool transparent = false;
  bool annotations = true;
};

/// A document whose pages are drawn in this process, with spool's large images and without.
class Comparison {
 public:
  struct Outcome {
    std::size_t taken = 0;  ///< The images that were not left to PDFium.
    bool same = true;       ///< In pixels and in warnings.
  };
  /// `where_tried` passes over a page without images, and draws one without candidates only once.
  enum class Check { always, where_tried };
  using Use = worker::LargeImages::Use;

  explicit Comparison(const std::filesystem::path& file, Use use = Use::wherever_possible);

  worker::Document& document() { return document_; }
  worker::LargeImages& large_images() { return large_images_; }

  /// Throws worker::Failure.
  Outcome compare(int index, const View& view = {}, Check check = Check::always);

 private:
  worker::Document document_;
  worker::LargeImages large_images_;
};

}  // namespace spool::test
