#pragma once

#include <cstddef>
#include <optional>

#include "worker/images/passes.hpp"
#include "worker/pdfium/page.hpp"

namespace spool::worker {

/// Draws a page's large images several times as fast as PDFium, with the same pixels. Any image
/// for which that is not certain stays with PDFium. docs/benchmarks.md describes the way.
class LargeImages {
 public:
  /// `wherever_possible` is for tests, since it may cost time.
  enum class Use { never, where_better, wherever_possible };

  /// `never` if SPOOL_FAST_IMAGES is "off".
  static Use use_from_environment();

  explicit LargeImages(Use use) : use_(use) {}

  /// Draws the page, if need be in one plain pass.
  void draw(LoadedPage& page, const images::Sheet& sheet);

  /// Must be called before a document that draw() has seen is destroyed.
  void forget(const Document& document) noexcept;

  /// How many pages had candidates, and how many images it has not left to PDFium.
  std::size_t pages_tried() const noexcept { return pages_tried_; }
  std::size_t taken() const noexcept { return taken_; }

 private:
  images::Outline choose(LoadedPage& page, const images::Sheet& sheet) const;

  Use use_;
  const Document* document_ = nullptr;
  std::optional<images::Twin> twin_;
  std::size_t pages_tried_ = 0;
  std::size_t taken_ = 0;
};

}  // namespace spool::worker
