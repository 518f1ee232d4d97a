#pragma once

#include <string>

#include <spool/pdf/exports.hpp>

namespace spool::cli {

/// Reads a JSON object of fields' names and values; "-" is standard input. A number keeps its
/// digits, and null clears its field. Throws UsageError.
pdf::FieldValues read_values_file(const std::string& file);

}  // namespace spool::cli
