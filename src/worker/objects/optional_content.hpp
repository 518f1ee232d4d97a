#pragma once

#include <cstdint>
#include <map>

#include "worker/objects/parser.hpp"

namespace spool::worker::objects {

enum class Usage : std::uint8_t { view, print };

/// Which layers show in a file that has just been opened. The rules are those that PDFium draws by.
class OptionalContent {
 public:
  explicit OptionalContent(const Object& catalog, Usage usage = Usage::view);

  /// Whether the file has any layers.
  bool exists() const { return !groups_.empty(); }
  /// Whether this annotation or XObject has no /OC entry that hides it.
  bool shows(const Object& owner) const;

 private:
  bool is_on(const Object& group) const;
  bool holds(Object expression, int& steps_left) const;

  Usage usage_;
  std::map<QPDFObjGen, bool> groups_;
};

}  // namespace spool::worker::objects
