#pragma once

#include <string>

#include <spool/pdf/option_table.hpp>

namespace spool::pdf::options {

/// The option's value as text. It is equal for equal values, and never holds a password.
std::string value_of(const Option& option, const Options& options);

/// Throws OptionError if one of the options of this target is out of its range.
void check_ranges(Option::Target target, const Options& options);

}  // namespace spool::pdf::options
