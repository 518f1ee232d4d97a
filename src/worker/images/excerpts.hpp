#pragma once

// No call of PDFium gives a palette, or a mask's pixels. So the entries that matter are copied to
// the only image of a new document, and PDFium decodes that.

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "worker/images/parse/dictionary.hpp"
#include "worker/pdfium/calls.hpp"

namespace spool::worker::images {

struct Pixels {
  const std::uint8_t* start = nullptr;
  std::size_t stride = 0;
  std::size_t size = 0;  ///< Of a pixel: 1 for grey, or 3 for blue, green and red.
};

/// Empty if the bitmap is null, or has another format or size.
Pixels pixels_of(pdfium::Bitmap* bitmap, int width, int height);

/// PDFium sets a profile up anew for each excerpt, which takes longer than a strip of a scan.
bool is_worth_an_excerpt(const Dictionary& image);

/// A soft mask's samples before its /Decode, or a stencil's cover, a byte for each. Null if that
/// fails.
pdfium::Owned<pdfium::Bitmap> decode_as_grays(const Dictionary& mask);

/// Finds each palette of a page once, since the strips of a scan all have the same.
class Palettes {
 public:
  /// Sets the image's palette or its greys if it can, and adds the objects that decide it to
  /// `sources`.
  void fill_in(Dictionary& image, std::vector<objects::ObjectId>& sources);

 private:
  struct Found {
    std::vector<std::uint32_t> colours{};
    std::vector<objects::ObjectId> sources{};
  };

  static Found ask_pdfium(const Dictionary& image);

  std::map<std::string, Found> known_;
};

/// What PDFium makes of an image's samples of three bytes. It takes each pixel through a profile,
/// but a page of print has few colours.
class ColourTable {
 public:
  /// It starts with the image's `grays`.
  explicit ColourTable(const Dictionary& image);

  /// Writes blue, green, red and a spare byte for each sample, and reads one byte more. They are
  /// wrong for a new sample until learn(). False if there are too many.
  [[nodiscard]] bool translate(const std::uint8_t* in, std::size_t count, std::uint8_t* out);
  bool has_met_new() const noexcept { return !new_.empty(); }
  [[nodiscard]] bool learn();

 private:
  struct Slot {
    std::uint32_t sample = 0xFFFFFFFF;  // This one is no sample.
    std::uint32_t colour = 0;
  };
  static constexpr unsigned slot_bits = 14;  // The table stays in the cache.

  /// The sample's, or else an empty one.
  Slot& slot_for(std::uint32_t sample) noexcept;

  const Dictionary& image_;
  std::vector<Slot> slots_{std::size_t{1} << slot_bits};
  std::vector<std::uint32_t> new_;
};

}  // namespace spool::worker::images
