#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "base/text.hpp"

namespace spool::base {

/// Whether Windows takes this step of a path for a device, as it does "nul.txt".
inline bool is_device_name(std::string_view name) {
  std::string stem = base::lower_case(name.substr(0, name.find_first_of(".:")));
  stem.erase(stem.find_last_not_of(' ') + 1);
  constexpr std::array plain{"con", "prn", "aux", "nul", "conin$", "conout$"};
  if (std::ranges::find(plain, stem) != plain.end()) return true;
  if (!stem.starts_with("com") && !stem.starts_with("lpt")) return false;
  const std::string number = stem.substr(3);
  return (number.size() == 1 && number[0] >= '0' && number[0] <= '9') || number == "¹" ||
         number == "²" || number == "³";
}

}  // namespace spool::base
