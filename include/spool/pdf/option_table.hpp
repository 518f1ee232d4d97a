#pragma once

// Options by name, for the command, the bindings, and programs that have settings of their own.

#include <span>
#include <string_view>

#include <spool/pdf/batch.hpp>
#include <spool/pdf/option.hpp>
#include <spool/pdf/options.hpp>
#include <spool/pdf/request.hpp>

namespace spool::pdf {

std::span<const Option> all_options();

/// The option of this name, with underscores or dashes. Throws OptionError.
const Option& option_called(std::string_view name);

namespace detail {
/// The flag that the format's word keeps set, as "pgm" does `gray`, and what it is without that.
struct ImpliedFlag {
  bool PageRequest::*member = nullptr;
  bool own_value = false;
};
}  // namespace detail

/// Everything that can be set by name.
struct Options {
  RendererOptions renderer{};
  PageRequest request{};
  detail::ImpliedFlag implied{};
  BatchOptions batch{};

  /// Sets an option from its text, as in set("max_side", "1000"). Throws OptionError, which never
  /// quotes a password. Whether options go together is checked where they are used.
  void set(std::string_view name, std::string_view value);
};

namespace detail {
/// For an option that one member holds, whether that is as it was by default.
bool is_default(const Option& option, const Options& options);
}  // namespace detail

}  // namespace spool::pdf
