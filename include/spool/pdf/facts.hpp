#pragma once

// What spool finds on a page and in a document, besides pictures and text. Strings are UTF-8.

#include <optional>
#include <string>
#include <vector>

namespace spool::pdf {

/// The left, top, right and bottom edges of something, with y growing downwards.
struct Bounds {
  double x0 = 0;
  double y0 = 0;
  double x1 = 0;
  double y1 = 0;

  friend bool operator==(const Bounds&, const Bounds&) = default;
};

struct Word {
  std::string text{};
  /// With an image, in the pixels of that image. With text alone, in points from the top left of
  /// the page as it is shown.
  Bounds box{};
  /// Both count from 0 through the page.
  int line = 0;
  int block = 0;

  friend bool operator==(const Word&, const Word&) = default;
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

  friend bool operator==(const PageFacts&, const PageFacts&) = default;
};

/// It has either a page or a URI.
struct Link {
  /// In points from the top left of the page as it is shown.
  Bounds box{};
  /// From 0.
  std::optional<int> page{};
  std::string uri{};

  friend bool operator==(const Link&, const Link&) = default;
};

struct PageInfo {
  /// What the document calls the page, such as "iv". Empty if it does not say.
  std::string label{};
  /// The page's own rotation, in degrees clockwise: 0, 90, 180 or 270.
  int rotation = 0;
  std::vector<Link> links{};
  /// The page has over 10,000 links or 16 MiB of URIs, and the rest is left out.
  bool links_truncated = false;
};

struct OutlineEntry {
  std::string title{};
  /// From 0. None if the entry leads to no page of this document.
  std::optional<int> page{};
  std::vector<OutlineEntry> children{};
};

/// A document's table of contents, which viewers also call its bookmarks.
struct Outline {
  std::vector<OutlineEntry> entries{};
  /// It has over 100,000 entries, 64 levels or 16 MiB of titles, and the rest is left out.
  bool truncated = false;
};

}  // namespace spool::pdf
