#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

namespace spool::worker {

/// A name in content, and the dictionary of resources that it is looked up in.
struct ResourceName {
  enum class Kind : std::uint8_t { font, xobject, pattern, shading, state, colour_space };

  /// The name with its escapes undone.
  std::string key() const;
  bool operator<(const ResourceName& other) const {
    return kind != other.kind ? kind < other.kind : written < other.written;
  }

  Kind kind = Kind::font;
  std::string_view written{};  ///< With its slash.
};

struct ContentSurvey {
  std::set<ResourceName> names{};
  bool has_noise = false;
};

/// Skims any bytes as the operators of a page or a form, many times as fast as parsing them.
/// A zero byte must follow them. Only `seek_noise` looks at the bytes between names and strings.
ContentSurvey survey_content(std::string_view content, bool seek_noise);

/// The names of the fonts that show text, or that an XObject inherits. This is slower.
std::set<std::string> fonts_that_show(std::string_view content);

}  // namespace spool::worker
