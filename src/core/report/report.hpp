#pragma once

#include <exception>
#include <string>
#include <string_view>

#include <spool/errors.hpp>

namespace spool::detail {

/// Gives an exception that no task can hold to `handler`, or if that is empty to the process's.
/// `origin` completes "exception in ...". Hold no lock.
void report_error(const std::exception_ptr& error, std::string_view origin,
                  const ErrorHandler& handler = {}) noexcept;

/// What report_error does when there is no handler.
void print_error(const std::exception_ptr& error, std::string_view origin) noexcept;

/// Writes one line to stderr, with control characters made harmless.
void print_line(std::string_view text) noexcept;

}  // namespace spool::detail
