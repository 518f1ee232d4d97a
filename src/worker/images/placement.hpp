#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "protocol/geometry.hpp"
#include "worker/pdfium/calls.hpp"

namespace spool::worker::images {

/// Where an image lies on the bitmap. Its sides are parallel to the bitmap's.
struct Placement {
  protocol::Rect whole{};
  protocol::Rect visible{};
  bool turned = false;  ///< Whether its rows are the bitmap's columns.
  /// Whether its pixels or its rows run against the bitmap's x, and against its y.
  bool right_to_left = false;
  bool bottom_up = false;
};

/// For an image whose unit square goes to pixels by this matrix. Nothing if it is slanted.
std::optional<Placement> place_image(const pdfium::Matrix& to_pixels, protocol::Rect clip);

/// A page's objects in the order of drawing. A form that holds a candidate is followed by its own.
struct Outline {
  struct Entry {
    pdfium::Object* object = nullptr;
    bool opened = false;  ///< Whether the next entries are in it.
  };
  /// An image that can be drawn between two passes of PDFium, for all that its calls tell.
  struct Candidate {
    std::size_t entry = 0;
    int width = 0;
    int height = 0;
    Placement place{};
    pdfium::Matrix to_pixels{};
    std::size_t ordinal = 0;              ///< How many images the page draws before it.
    std::optional<std::uint32_t> fill{};  ///< As 0xRRGGBB, if it is certain. For a stencil.
  };

  std::vector<Entry> entries{};
  std::vector<Candidate> candidates{};
  std::size_t images = 0;              ///< Candidates or not.
  std::size_t under_transparency = 0;  ///< How many of them come before a transparent object.
  std::uint64_t complexity = 0;        ///< About the number of objects, with long paths as several.
};

Outline make_outline(pdfium::Page* page, const pdfium::Matrix& to_pixels, int width, int height);

}  // namespace spool::worker::images
