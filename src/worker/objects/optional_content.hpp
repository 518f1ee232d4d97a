#pragma once

#include <map>

#include "worker/objects/parser.hpp"

namespace spool::worker::objects {

/// Which layers a viewer shows when it opens the file. The rules are those that PDFium draws by.
class OptionalContent {
 public:
  explicit OptionalContent(const Object& catalog);

  /// Whether the file has any layers.
  bool exists() const { return !groups_.empty(); }
  /// Whether this annotation or XObject has no /OC entry that hides it.
  bool shows(const Object& owner) const;

 private:
  bool is_on(const Object& group) const;
  bool holds(Object expression, int& steps_left) const;

  std::map<QPDFObjGen, bool> groups_;
};

}  // namespace spool::worker::objects
