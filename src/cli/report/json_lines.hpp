#pragma once

#include <string>

#include <spool/pdf/batch.hpp>

namespace spool::cli {

struct JsonStyle {
  /// Adds the page's text.
  bool text = false;
  bool words = false;
  /// Escapes all but ASCII, for a terminal: JSON lets C1 control characters through.
  bool ascii = false;
};

// Each is one line of valid UTF-8, with its line end.

std::string json_line(const pdf::PageReport& report, JsonStyle style);
std::string json_line(const pdf::DocumentReport& report, JsonStyle style);

}  // namespace spool::cli
