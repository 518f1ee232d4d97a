#pragma once

#include <span>
#include <string>
#include <string_view>

namespace spool::base {

inline std::string join(std::span<const std::string_view> words, std::string_view separator) {
  std::string text;
  for (const std::string_view& word : words) {
    text.append(&word == words.data() ? "" : separator).append(word);
  }
  return text;
}

}  // namespace spool::base
