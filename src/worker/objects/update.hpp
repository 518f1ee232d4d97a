#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "worker/objects/parser.hpp"

// PDFium has no call that changes an object. So a fault that it would trip over is mended by an
// incremental update, which it reads as if the file ended with it.

namespace spool::worker::objects {

struct Replacement {
  ObjectId id{};
  std::string body{};
};

/// A trailer that lets PDFium rebuild a file which has lost its own. Empty if there is no page
/// tree.
std::string make_trailer(Parser& parser);

/// The root of the page tree with its true /Count, if it holds more pages than PDFium has counted.
std::optional<Replacement> mend_page_count(Parser& parser, int counted);

/// The image with a usable height in its JPEG header. Nothing if the file is encrypted.
std::optional<Replacement> mend_jpeg(Parser& parser, ObjectId id);

struct Table {
  Places older{};  ///< The objects that it lists besides the replacements.
  /// With a number, it is a cross-reference stream, which is the last object and adds /Size itself.
  int stream = 0;
};

/// The objects, their table and a trailer with these entries, for the offset `at`.
std::string write_update(std::span<const Replacement> replacements, std::uint64_t at,
                         const std::string& trailer, Table table = {});

/// The update, for the offset `at`. Without the offset of a `previous` table, it makes PDFium
/// rebuild the table.
std::string make_update(Parser& parser, std::span<const Replacement> replacements, std::uint64_t at,
                        std::optional<std::uint64_t> previous);

}  // namespace spool::worker::objects
