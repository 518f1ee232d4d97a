#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace spool::pdf::view {

/// The address that a program may hand to the system, or else nothing.
std::optional<std::string> address_to_open(std::string_view uri);

}  // namespace spool::pdf::view
