#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <tuple>

#include "worker/objects/parser.hpp"

namespace spool::worker::objects {

struct Decoded;

/// Whether the file of an image codec is cut short, or has noise or a hole in it.
bool has_damaged_pixels(const Decoded& image);

/// What a request takes from a page.
struct Needs {
  bool picture = false;
  bool text = false;
  std::span<const int> annotations{};  ///< The places in /Annots of those that show.
};

struct Damage {
  /// Whether something that the page needs is missing, or does not decode to its end.
  bool found = false;
  std::set<ObjectId> jpegs_to_mend{};  ///< For mend_jpeg().
};

/// Follows what the pages of one document name in their content. It remembers each font and image,
/// so that a page takes time in proportion to its own content.
class DamageCheck {
 public:
  explicit DamageCheck(Parser& parser) : parser_(parser) {}

  Damage check(int index, const Needs& needs);

 private:
  class Walk;
  enum class Verdict : std::uint8_t { sound, damaged, needs_height };

  Parser& parser_;
  std::map<ObjectId, Verdict> streams_;
  // By the font, Needs::picture and Needs::text.
  std::map<std::tuple<ObjectId, bool, bool>, bool> damaged_fonts_;
};

}  // namespace spool::worker::objects
