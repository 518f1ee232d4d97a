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

/// `link` is what follows a URL's "://".
inline std::string_view without_login(std::string_view link) {
  const std::size_t host_end = link.find_first_of("/?#");
  std::size_t at = link.rfind('@', host_end);
  // A password may hold those signs, but then its colon comes first. A query may hold an "@" too.
  if (const std::size_t colon = link.find(':'); at == link.npos && colon < host_end) {
    const bool may_be_port =
        link.starts_with('[') || link.find_first_not_of("0123456789", colon + 1) == host_end;
    at = may_be_port ? link.rfind('@', link.find('?')) : link.find('@');
  }
  return at == link.npos ? link : link.substr(at + 1);
}

/// Without logins, query and fragment, which may be secrets. It may be a chain of URLs.
inline std::string without_secrets(std::string_view url) {
  constexpr std::string_view separator = "://";
  std::size_t end = url.find(separator);
  std::string shown(url.substr(0, end));
  while (end != url.npos) {
    const std::size_t start = end + separator.size();
    end = url.find(separator, start);
    shown.append(separator).append(without_login(url.substr(start, end - start)));
  }
  return shown.substr(0, shown.find_first_of("?#"));
}

}  // namespace spool::pdf::batch
