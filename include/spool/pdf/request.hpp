#pragma once

#include <array>
#include <optional>

#include <spool/pdf/options.hpp>
#include <spool/pdf/parts.hpp>
#include <spool/pdf/phrases.hpp>

namespace spool::pdf {

/// Which pages are drawn.
enum class Only {
  all,
  needs_ocr  ///< Those with PageFacts::needs_ocr. It implies the text.
};
constexpr auto names(Only /*unused*/) { return std::array{"all", "needs-ocr"}; }

enum class TextFormat {
  plain,
  layout,   ///< Keeps columns in their places, with spaces.
  markdown  ///< GitHub's, with headings, lists and tables.
};
constexpr auto names(TextFormat /*unused*/) { return std::array{"plain", "layout", "markdown"}; }

/// What to make of a page: any mix of a picture, its text and parts. Each member is the option of
/// that name, which has its range and its help in the reference of options.
///
///     renderer.page(document, 3, {.dpi = 300, .format = Format::png, .parts = Part::words});
///     renderer.page(document, 3, {.image = false, .text = true, .parts = Part::links});
///
/// Options that cannot go together are refused with OptionError, and so is one for a picture, from
/// `dpi` to `only`, with `image = false`.
struct PageRequest {
  /// Draws the page.
  bool image = true;
  /// By default 150. A side has ceil(points * dpi / 72 - 0.001) pixels.
  std::optional<double> dpi{};
  /// In place of `dpi`: one or both sides of a box to fit the page in. 0 is unset.
  int width = 0;
  int height = 0;
  /// Meets `width` and `height` exactly, whatever the page's aspect.
  bool stretch = false;
  /// Shrinks the page, if need be, until no side is longer than this. 0 is unset.
  int max_side = 0;
  /// The part to draw of the scaled and rotated page, clipped to it. All zero is the whole page.
  Region region{};
  bool gray = false;
  /// Black and white only.
  bool mono = false;
  /// Always three channels. Otherwise the PNG of a page with no colour has one.
  bool rgb = false;
  /// Leaves the paper transparent instead of white.
  bool transparent = false;
  /// Degrees clockwise, a multiple of 90, on top of the page's own rotation.
  int rotate = 0;
  Box box = Box::crop;
  /// Leaves out annotations and form fields.
  bool no_annotations = false;
  /// Draws the annotations and layers that a printer would.
  bool print = false;
  /// Draws the blocks, cells and reading order over the page.
  bool show_blocks = false;
  /// Makes an image file of the picture. Without one, the page has pixels.
  std::optional<Format> format{};
  /// From 1 to 100, for JPEG and WebP.
  int quality = 90;
  Compression compression = Compression::fast;
  Only only = Only::all;

  /// The part of the page to draw and to read, in points. All zero is the whole page.
  Crop crop{};
  /// Extracts the text and the facts. Whatever has a place in the text implies it.
  bool text = false;
  TextFormat text_format = TextFormat::plain;
  TextOrder order = TextOrder::reading;
  /// Keeps the text that PageFacts::hidden_chars counts.
  bool hidden_text = false;
  /// Leaves BlockKind::header and footer out of the text.
  bool no_running_heads = false;
  Parts parts{};
  /// Gives PageContent::matches.
  Phrases find{};

  bool extracts_text() const noexcept {
    return text || text_format != TextFormat::plain || !find.empty() ||
           parts.contains(Part::words) || parts.contains(Part::characters) ||
           parts.contains(Part::blocks) || only == Only::needs_ocr;
  }
  /// Whether a page with this content gets a picture.
  bool draws(const PageContent& content) const noexcept {
    return image && (only == Only::all || detail::or_empty(content.facts).needs_ocr);
  }
  friend bool operator==(const PageRequest&, const PageRequest&) = default;
};

/// Throws OptionError if an option is out of its range, or cannot go with another. The Renderer and
/// the Batch call it themselves.
void validate(const PageRequest& request);

/// The requests that Renderer::render, encode and text make.
PageRequest request_for(const RenderOptions& render);
PageRequest request_for(const RenderOptions& render, const EncodeOptions& encode);
PageRequest request_for(const TextOptions& text);

}  // namespace spool::pdf
