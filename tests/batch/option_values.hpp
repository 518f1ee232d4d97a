#pragma once

#include <string>

#include <spool/pdf/option_table.hpp>

namespace spool::test {

/// A good value that is not the option's default. For a flag that `is_set`, it is "false".
inline std::string another_value(const pdf::Option& option, bool is_set = false) {
  using enum pdf::Option::Kind;
  switch (option.kind) {
    case flag: return is_set || option.default_value == "true" ? "false" : "true";
    case integer: return option.least < 0 ? "90" : "7";
    case number: return "2000000";
    case numbers: return option.value == "I/N" ? "1/2" : "1,2,3,4";
    case choice:
      return std::string(option.choices.back() == option.default_value ? option.choices.front()
                                                                       : option.choices.back());
    case text: return "7";
    case file: return SPOOL_SOURCE_DIR "/LICENSE";
    case folder: return SPOOL_SOURCE_DIR;
  }
  return {};
}

}  // namespace spool::test
