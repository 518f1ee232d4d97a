#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <spool/pdf/parts.hpp>
#include <spool/pdf/pixel_format.hpp>
#include <spool/pdf/warning.hpp>

namespace spool::pdf {

namespace detail {
struct Access;
class InkPicture;

struct PageOutput {
  PageContent content{};
  // An image file, or the pixels of a partial picture. Other pixels come from `ink`.
  std::span<const std::byte> picture{};
  std::shared_ptr<const void> picture_owner{};
  std::shared_ptr<const InkPicture> ink{};
  int width = 0;
  int height = 0;
  double dpi = 0;
  bool is_file = false;
  bool has_alpha = false;
  std::vector<Warning> warnings{};
  std::chrono::nanoseconds elapsed{};
};
}  // namespace detail

/// What a PageRequest gives: a picture, text and parts, from one loading of the page. Whatever was
/// not asked for is empty, and a page with no picture is 0 by 0.
///
/// It is immutable. Copies are cheap and share their memory, any thread may read them, they hold no
/// descriptor, and they outlive the Renderer.
class Page {
 public:
  /// False for a default Page, which has nothing.
  explicit operator bool() const noexcept { return output_ != nullptr; }

  /// Of the picture, in pixels.
  int width() const noexcept { return output().width; }
  int height() const noexcept { return output().height; }
  /// The resolution in effect, after PageRequest::width, height and max_side. A page that
  /// Only::needs_ocr left undrawn has it too, since its boxes are in those pixels.
  double dpi() const noexcept { return output().dpi; }
  /// The image file if the request has a format, and otherwise the pixels of data().
  std::span<const std::byte> bytes() const;
  /// The pixels, top row first, 4 bytes each: blue, green, red and 0xFF, as QImage::Format_RGB32
  /// wants them, also for gray and mono. With has_alpha() the fourth byte is alpha, not
  /// premultiplied (QImage::Format_ARGB32). It is null for an image file.
  ///
  /// A page holds only its ink. The first call makes the pixels, and may throw std::bad_alloc.
  const std::uint8_t* data() const {
    return output().is_file ? nullptr : reinterpret_cast<const std::uint8_t*>(bytes().data());
  }
  /// Bytes from one row of data() to the next.
  int stride() const noexcept { return output().is_file ? 0 : width() * 4; }
  bool has_alpha() const noexcept { return output().has_alpha; }
  /// Puts the pixels straight into a bitmap of yours with at least width() by height(), which saves
  /// data()'s time and memory. `stride` is the bytes from one row to the next below it, and so
  /// negative for a bottom-up bitmap. Nothing between the rows is written.
  ///
  /// Throws std::invalid_argument if the page has no pixels, if a row is longer than the stride, or
  /// if the page has alpha and the format has none.
  void copy_pixels(void* top_row, std::ptrdiff_t stride,
                   PixelFormat format = PixelFormat::bgra) const;

  /// The size, label and rotation, and the text and parts that were asked for.
  const PageContent& content() const noexcept { return output().content; }
  /// These are short for members of content().
  const std::string& text() const noexcept { return detail::or_empty(content().text); }
  const std::optional<PageFacts>& facts() const noexcept { return content().facts; }
  const std::vector<Word>& words() const noexcept { return detail::or_empty(content().words); }
  const std::vector<Link>& links() const noexcept { return detail::or_empty(content().links); }
  const std::vector<Character>& characters() const noexcept {
    return detail::or_empty(content().characters);
  }
  const std::vector<Block>& blocks() const noexcept { return detail::or_empty(content().blocks); }
  const std::vector<PlacedImage>& images() const noexcept {
    return detail::or_empty(content().images);
  }
  const std::vector<FormField>& fields() const noexcept {
    return detail::or_empty(content().form_fields);
  }
  const std::vector<Annotation>& annotations() const noexcept {
    return detail::or_empty(content().annotations);
  }
  const std::vector<Match>& matches() const noexcept { return detail::or_empty(content().matches); }

  const std::vector<Warning>& warnings() const noexcept { return output().warnings; }
  /// How long the worker spent on the page.
  std::chrono::nanoseconds elapsed() const noexcept { return output().elapsed; }

 private:
  friend struct detail::Access;
  const detail::PageOutput& output() const noexcept;

  std::shared_ptr<const detail::PageOutput> output_;
};

/// What Renderer::render gives: a Page with pixels.
struct Image : Page {};

/// What Renderer::encode gives: a Page with an image file.
struct EncodedImage : Page {};

/// What Renderer::text gives: a Page with text, and so always with facts.
struct PageText : Page {
  PageFacts facts() const noexcept { return Page::facts().value_or(PageFacts()); }
};

/// What Renderer::page_info gives: these members of PageContent.
struct PageInfo {
  /// Empty if the document gives the page none.
  std::string label{};
  int rotation = 0;
  /// Only those that have a page or a URI.
  std::vector<Link> links{};
  bool links_truncated = false;
};

}  // namespace spool::pdf
