#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <spool/pdf/facts.hpp>
#include <spool/pdf/warning.hpp>

namespace spool::pdf {

namespace detail {
struct PageOutput;
struct Access;

/// What all results of a page have. Results are immutable: copies are cheap and share their memory,
/// any thread may read them, they hold no descriptor, and they outlive the Renderer.
class PageResult {
 public:
  const std::vector<Warning>& warnings() const noexcept;
  /// How long the worker spent on the page.
  std::chrono::nanoseconds elapsed() const noexcept;

 protected:
  const PageOutput& output() const noexcept;

 private:
  friend struct Access;
  std::shared_ptr<const PageOutput> output_;
};

class RasterResult : public PageResult {
 public:
  int width() const noexcept;
  int height() const noexcept;
  /// The resolution in effect, after RenderOptions::width, height and max_side.
  double dpi() const noexcept;
};
}  // namespace detail

/// A page's pixels, top row first, 4 bytes each: blue, green, red and 0xFF, as QImage::Format_RGB32
/// wants them, also for gray and mono. With RenderOptions::transparent the fourth byte is alpha,
/// not premultiplied (QImage::Format_ARGB32).
/// It also has width(), height(), dpi(), warnings() and elapsed(). A default Image is 0 by 0.
class Image : public detail::RasterResult {
 public:
  /// Bytes from one row to the next.
  int stride() const noexcept;
  const std::uint8_t* data() const noexcept;
  bool has_alpha() const noexcept;
};

/// A page as the contents of an image file.
/// It also has width(), height(), dpi(), warnings() and elapsed().
class EncodedImage : public detail::RasterResult {
 public:
  std::span<const std::byte> bytes() const noexcept;
  /// As PageText::text() if EncodeOptions asked for the text, and otherwise empty.
  const std::string& text() const noexcept;
  /// In the order of the text, if EncodeOptions::words was set.
  const std::vector<Word>& words() const noexcept;
  /// Set if the text was extracted.
  const std::optional<PageFacts>& facts() const noexcept;
};

/// A page's text. It also has warnings() and elapsed().
class PageText : public detail::PageResult {
 public:
  /// Valid UTF-8 with LF line ends. Words hyphenated across lines are joined.
  const std::string& text() const noexcept;
  /// In the order of the text, if TextOptions::words was set.
  const std::vector<Word>& words() const noexcept;
  PageFacts facts() const noexcept;
};

}  // namespace spool::pdf
