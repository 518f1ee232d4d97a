#pragma once

// What spool finds on a page, besides its picture. Strings are UTF-8.
//
// Each struct lists its members in fields(). The wire format, the JSON, Python's objects and
// Arrow's types are made from those lists, and a member that is not listed does not compile.

#include <array>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include <spool/pdf/fields.hpp>

namespace spool::pdf {

/// The left, top, right and bottom edges of something, from the top left of the page as it is
/// shown. They are in the pixels of the picture if one was asked for, and otherwise in points.
struct Bounds {
  double x0 = 0;
  double y0 = 0;
  double x1 = 0;
  double y1 = 0;

  friend bool operator==(const Bounds&, const Bounds&) = default;
};

/// In points (1/72 inch), after the page's own rotation.
struct PageSize {
  double width = 0;
  double height = 0;

  friend bool operator==(const PageSize&, const PageSize&) = default;
};

struct Word {
  std::string text{};
  Bounds box{};
  /// From 0 through the page.
  int line = 0;
  /// From 0 through the page.
  int block = 0;

  static constexpr auto fields() {
    using detail::Field;
    return std::tuple{Field("text", &Word::text), Field("box", &Word::box),
                      Field("line", &Word::line), Field("block", &Word::block)};
  }
  friend bool operator==(const Word&, const Word&) = default;
};

/// It has either a page or a URI.
struct Link {
  Bounds box{};
  /// From 0.
  std::optional<int> page{};
  std::string uri{};

  static constexpr auto fields() {
    using detail::Field;
    return std::tuple{Field("box", &Link::box),
                      Field("page", &Link::page, {.page_number = true, .sparse = true}),
                      Field("uri", &Link::uri, {.sparse = true})};
  }
  friend bool operator==(const Link&, const Link&) = default;
};

/// What a pipeline decides on. With a crop or a region, it is about that part of the page.
struct PageFacts {
  /// The page shows writing that its text does not hold: it is a scan, or its letters are unmapped.
  bool needs_ocr = false;
  /// The share of the page that images cover, from 0 to 1.
  double image_coverage = 0;
  /// The resolution of the largest image, if there is one.
  std::optional<double> image_dpi{};
  /// Characters that are drawn without ink, as those of an earlier OCR run are.
  int invisible_chars = 0;
  /// Glyphs of which the file does not say what letters they are.
  int unmapped_chars = 0;
  /// Characters that no reader sees: covered, in the colour of the paper, or in a layer that is
  /// off. The text has them only with PageRequest::hidden_text.
  int hidden_chars = 0;

  static constexpr auto fields() {
    using detail::Field;
    return std::tuple{Field("needs_ocr", &PageFacts::needs_ocr),
                      Field("image_coverage", &PageFacts::image_coverage),
                      Field("image_dpi", &PageFacts::image_dpi),
                      Field("invisible_chars", &PageFacts::invisible_chars),
                      Field("unmapped_chars", &PageFacts::unmapped_chars),
                      Field("hidden_chars", &PageFacts::hidden_chars)};
  }
  friend bool operator==(const PageFacts&, const PageFacts&) = default;
};

/// A list that a page gives only if it is asked for. It is the member of PageContent with its name.
enum class Part { words, links };
constexpr auto names(Part /*unused*/) { return std::array{"words", "links"}; }

using Parts = EnumSet<Part>;
constexpr Parts operator|(Part one, Part other) noexcept { return {one, other}; }

/// All that is read from a page. With a crop or a region, it is what lies in that part.
struct PageContent {
  /// Of the whole page, by the box that was asked for. PageRequest::rotate does not change it.
  PageSize size{};
  /// What the document calls the page, such as "iv", cut to 1 KiB.
  std::optional<std::string> label{};
  /// The page's own rotation, in degrees clockwise: 0, 90, 180 or 270.
  int rotation = 0;
  /// Set if the text was extracted.
  std::optional<PageFacts> facts{};
  /// Set with `facts`. It has LF line ends, and words hyphenated across lines are joined.
  std::optional<std::string> text{};
  /// In the order of the text.
  std::optional<std::vector<Word>> words{};
  /// Those that lead to a page of this document, or to a URI.
  std::optional<std::vector<Link>> links{};
  /// The page has over 10,000 links or 16 MiB of URIs, and the rest is left out.
  bool links_truncated = false;

  static constexpr auto fields() {
    using detail::Field;
    return std::tuple{Field("size", &PageContent::size),
                      Field("label", &PageContent::label),
                      Field("rotation", &PageContent::rotation),
                      Field("facts", &PageContent::facts, {.sparse = true, .flattened = true}),
                      Field("text", &PageContent::text, {.sparse = true}),
                      Field("words", &PageContent::words),
                      Field("links", &PageContent::links),
                      Field("links_truncated", &PageContent::links_truncated, {.sparse = true})};
  }
  friend bool operator==(const PageContent&, const PageContent&) = default;
};

}  // namespace spool::pdf
