#pragma once

#include <optional>
#include <string>

#include <spool/pdf/page.hpp>

namespace spool::pdf::view {

/// The address that a program may hand to the system, or else nothing.
std::optional<std::string> address_to_open(const Link& link);

}  // namespace spool::pdf::view
