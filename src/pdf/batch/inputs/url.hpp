#pragma once

// spool reads no URLs, but callers name bytes after them, and people try them as inputs.

#include <cstddef>
#include <string>
#include <string_view>

namespace spool::pdf::batch {

inline bool is_url(std::string_view name) {
  const std::size_t colon = name.find("://");
  // One letter would be a Windows drive.
  return colon != std::string_view::npos && colon > 1 && name.find('/') > colon;
}

/// Without the login and the query, which may be secrets.
inline std::string without_secrets(std::string_view url) {
  const std::string_view scheme = url.substr(0, url.find("://") + 3);
  std::string_view rest = url.substr(scheme.size());
  rest = rest.substr(0, rest.find('?'));
  // A password may hold a slash, but then its colon comes first.
  const std::size_t slash = rest.find('/');
  const std::size_t at = rest.rfind('@', rest.find(':') < slash ? rest.size() : slash);
  if (at != std::string_view::npos) rest.remove_prefix(at + 1);
  return std::string(scheme).append(rest);
}

}  // namespace spool::pdf::batch
