#pragma once

// The values of flags. Each parser throws UsageError, with an example of a good value.

#include <chrono>
#include <cstdint>
#include <string_view>

#include <spool/pdf/batch.hpp>

namespace spool::cli {

int parse_integer(std::string_view text, int least, int most);
double parse_dpi(std::string_view text);
/// "2", "2s", "500ms", "5m", "1h".
std::chrono::duration<double> parse_duration(std::string_view text);
/// "512M", "4GiB": powers of 1024.
std::int64_t parse_bytes(std::string_view text);
/// "400M", "4e8": powers of 1000.
std::int64_t parse_pixels(std::string_view text);
/// "X,Y,W,H".
pdf::Region parse_region(std::string_view text);
/// "X,Y,W,H", with fractions.
pdf::Crop parse_crop(std::string_view text);
/// "I/N".
pdf::Shard parse_shard(std::string_view text);

}  // namespace spool::cli
