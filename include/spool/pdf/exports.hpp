#pragma once

// What Renderer::read gives of an open document, besides pages. Each request names its Result.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include <spool/pdf/options.hpp>
#include <spool/pdf/parts.hpp>

namespace spool::pdf {

/// A file that a worker has made. It is immutable. Copies are cheap and share their memory, any
/// thread may read them, they hold no descriptor, and they outlive the Renderer.
class Bytes {
 public:
  Bytes() noexcept = default;
  Bytes(std::shared_ptr<const void> owner, std::span<const std::byte> bytes) noexcept
      : owner_(std::move(owner)), bytes_(bytes) {}

  const std::byte* data() const noexcept { return bytes_.data(); }
  std::size_t size() const noexcept { return bytes_.size(); }
  std::span<const std::byte> bytes() const noexcept { return bytes_; }
  std::string_view text() const noexcept { return {reinterpret_cast<const char*>(data()), size()}; }

 private:
  std::shared_ptr<const void> owner_;
  std::span<const std::byte> bytes_;
};

/// A file inside the document. Reading it gives all of its bytes, or fails.
struct Attachment {
  using Result = Bytes;

  /// As the document has it, so it is neither unique nor safe as a path.
  std::string name{};
  /// In bytes. None if it is damaged or too large.
  std::optional<std::int64_t> size{};
  /// It is over the limit on its size, or on that of the document's attachments together.
  bool too_large = false;
  /// The folders of a portfolio that it is in, from the outermost.
  std::vector<std::string> folders{};
  std::string description{};
  /// Such as "text/xml", if the document says.
  std::string media_type{};
  /// From 0, if it is attached to a page or to an annotation on one.
  std::optional<int> page{};
  /// Says where the document keeps it.
  std::int64_t id = 0;

  static constexpr auto fields() {
    using detail::Field;
    return std::tuple{Field("name", &Attachment::name),
                      Field("size", &Attachment::size),
                      Field("too_large", &Attachment::too_large, {.sparse = true}),
                      Field("folders", &Attachment::folders, {.sparse = true}),
                      Field("description", &Attachment::description, {.sparse = true}),
                      Field("media_type", &Attachment::media_type, {.sparse = true}),
                      Field("page", &Attachment::page, {.page_number = true, .sparse = true}),
                      Field("id", &Attachment::id)};
  }
  friend bool operator==(const Attachment&, const Attachment&) = default;
};

/// An image that a page draws. Reading it gives a file: a JPEG as it is stored, and any other as
/// a PNG of its own size, with its mask as transparency.
struct EmbeddedImage {
  using Result = Bytes;

  /// From 0.
  int page = 0;
  /// In its own pixels.
  int width = 0;
  int height = 0;
  /// `jpeg` or `png`.
  Format format = Format::png;
  /// It is the mask of the image before it in the list, white where that is opaque. Only a JPEG,
  /// and an image with fewer pixels than its mask, is followed by one.
  bool is_mask = false;
  /// How many bytes it takes in the document.
  std::int64_t stored_size = 0;
  /// The same on each page that shares the image. A mask has that of its image.
  std::int64_t id = 0;

  static constexpr auto fields() {
    using detail::Field;
    return std::tuple{Field("page", &EmbeddedImage::page, {.page_number = true}),
                      Field("width", &EmbeddedImage::width),
                      Field("height", &EmbeddedImage::height),
                      Field("format", &EmbeddedImage::format),
                      Field("is_mask", &EmbeddedImage::is_mask),
                      Field("stored_size", &EmbeddedImage::stored_size),
                      Field("id", &EmbeddedImage::id)};
  }
  friend bool operator==(const EmbeddedImage&, const EmbeddedImage&) = default;
};

/// The attachments of the document, of its pages and of their annotations, each once.
struct AttachmentList {
  using Result = std::vector<Attachment>;
  friend bool operator==(const AttachmentList&, const AttachmentList&) = default;
};

/// The images of a page, which counts from 0, each once and in the order of drawing. Where
/// damage may hide some, the list has an image of no size, and reading that fails.
struct ImageList {
  using Result = std::vector<EmbeddedImage>;
  int page = 0;
  friend bool operator==(const ImageList&, const ImageList&) = default;
};

/// Full names of form fields, and their new values, in UTF-8.
using FieldValues = std::vector<std::pair<std::string, FieldValue>>;

struct FillOptions {
  /// Makes the values part of the pages, and removes the form.
  bool flatten = false;
  friend bool operator==(const FillOptions&, const FillOptions&) = default;
};

/// A new PDF whose form has these values. The open document does not change.
struct FilledCopy {
  using Result = Bytes;
  FieldValues values{};
  FillOptions options{};
  friend bool operator==(const FilledCopy&, const FilledCopy&) = default;
};

namespace detail {
using Export = std::variant<AttachmentList, Attachment, ImageList, EmbeddedImage, FilledCopy>;
}

}  // namespace spool::pdf
