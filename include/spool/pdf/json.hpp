#pragma once

// Results as the JSON that the command prints. Each is valid UTF-8 on one line, with no line end.
// Pages count from 1, and numbers have at most three decimals.

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include <spool/pdf/batch.hpp>
#include <spool/pdf/page.hpp>

namespace spool::pdf {

struct JsonStyle {
  /// Includes the page's text, if it has any.
  bool text = true;
  /// Escapes all but ASCII, for a terminal: JSON lets C1 control characters through.
  bool ascii = false;
  /// Words an error's `message`. By default it is what().
  std::function<std::string(const Error&)> message{};
};

/// An object with the picture's size, the warnings and the content.
std::string to_json(const Page& page, const JsonStyle& style = JsonStyle());
/// One field of that object, such as "words" or "label". Nothing if it has no such field.
std::optional<std::string> field_to_json(const Page& page, std::string_view field);

/// An array, with the fields of each item.
std::string to_json(const std::vector<Attachment>& list);
std::string to_json(const std::vector<EmbeddedImage>& list);

/// A line of `spool render --json` or `spool extract --json`. A part that was asked for is null if
/// the page was not made.
std::string to_json(const PageReport& report, const JsonStyle& style = JsonStyle());
/// A line of `spool info --json`.
std::string to_json(const DocumentReport& report, const JsonStyle& style = JsonStyle());

}  // namespace spool::pdf
