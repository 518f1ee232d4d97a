#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <spool/pdf/error.hpp>
#include <spool/pdf/source.hpp>

#include "os/file.hpp"

namespace spool::pdf::batch {

/// Which of an input's chosen pages are this shard's: those at first, first + step, and so on.
struct Share {
  int first = 0;
  int step = 1;
  /// False for an input of another shard, which is opened only to learn what names it takes.
  bool ours = true;
};

struct Input {
  /// What reports call it, and what its outputs are named after.
  std::string name{};
  /// Where it is, if `name` is not its path. It is empty for an input that is no file.
  std::optional<std::string> location{};
  /// Where its outputs go below the output folder: empty, or ending in a slash.
  std::string folder{};
  /// Set if it is known to be bad without opening it.
  std::optional<Error> error{};
  Share share{};
  /// The PDF, if the caller has supplied it, until it is opened.
  std::shared_ptr<Source> source{};

  const std::string& path() const { return location ? *location : name; }
  bool is_standard_input() const { return !location && name == "-"; }

  std::string_view file_name() const {
    return is_standard_input()
               ? "stdin"
               : std::string_view(name).substr(name.find_last_of(os::path_separators) + 1);
  }
};

}  // namespace spool::pdf::batch
