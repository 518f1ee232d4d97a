#include "cli/arguments/quantities.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "base/quote.hpp"
#include "base/text.hpp"
#include "cli/arguments/settings.hpp"

namespace spool::cli {
namespace {

struct Unit {
  std::string_view name;
  double size;
};

[[noreturn]] void refuse_value(std::string_view text, const std::string& wanted) {
  throw UsageError(base::in_quotes(text) + " is not " + wanted);
}

/// A number that is not negative, times one of the units, whose letter case does not matter.
std::optional<double> read_quantity(std::string_view text, std::initializer_list<Unit> units) {
  const char* const end = text.data() + text.size();
  double number = 0;
  const auto read = std::from_chars(text.data(), end, number);
  if (read.ec != std::errc() || !std::isfinite(number) || number < 0) return std::nullopt;
  std::string suffix = base::lower_case(std::string_view(read.ptr, end));
  if (suffix.starts_with(' ')) suffix.erase(0, 1);
  for (const Unit& unit : units) {
    if (unit.name == suffix) return number * unit.size;
  }
  return std::nullopt;
}

std::int64_t as_count(std::optional<double> value, std::string_view text, const char* wanted) {
  constexpr double most = 1e18;
  if (!value || (*value > 0 && *value < 1) || *value > most) refuse_value(text, wanted);
  return static_cast<std::int64_t>(*value);
}

/// Empty unless `text` is nothing but numbers between separators.
template <class Number>
std::vector<Number> read_numbers(std::string_view text, char separator) {
  std::vector<Number> numbers;
  for (std::size_t at = 0; at <= text.size();) {
    const std::size_t end = std::min(text.find(separator, at), text.size());
    while (at < end && text[at] == ' ') ++at;
    const auto read = std::from_chars(text.data() + at, text.data() + end, numbers.emplace_back());
    if (read.ec != std::errc() || read.ptr != text.data() + end) return {};
    at = end + 1;
  }
  return numbers;
}

}  // namespace

int parse_integer(std::string_view text, int least, int most) {
  const std::vector<int> numbers = read_numbers<int>(text, ',');
  if (numbers.size() != 1 || numbers[0] < least || numbers[0] > most) {
    refuse_value(text,
                 "a whole number from " + std::to_string(least) + " to " + std::to_string(most));
  }
  return numbers[0];
}

double parse_dpi(std::string_view text) {
  const auto dpi = read_quantity(text, {{"", 1}, {"dpi", 1}});
  if (!dpi || *dpi == 0) refuse_value(text, "a resolution above 0, such as 300");
  return *dpi;
}

std::chrono::duration<double> parse_duration(std::string_view text) {
  const auto seconds =
      read_quantity(text, {{"", 1}, {"s", 1}, {"ms", 1e-3}, {"m", 60}, {"min", 60}, {"h", 3600}});
  constexpr double longest = 1e9;
  if (!seconds || *seconds > longest) refuse_value(text, "a time such as 2, 2s, 500ms or 5m");
  return std::chrono::duration<double>(*seconds);
}

std::int64_t parse_bytes(std::string_view text) {
  constexpr double k = 1024;
  constexpr double m = k * k;
  constexpr double g = m * k;
  constexpr double t = g * k;
  // clang-format off
  const auto bytes = read_quantity(text, {{"", 1}, {"b", 1},
                                          {"k", k}, {"kb", k}, {"ki", k}, {"kib", k},
                                          {"m", m}, {"mb", m}, {"mi", m}, {"mib", m},
                                          {"g", g}, {"gb", g}, {"gi", g}, {"gib", g},
                                          {"t", t}, {"tb", t}, {"ti", t}, {"tib", t}});
  // clang-format on
  // Not a limit that anyone means: the unit has been forgotten.
  if (bytes && *bytes > 0 && *bytes < m)
    refuse_value(text, "enough for a worker; write 512M or 4G");
  return as_count(bytes, text, "a size such as 512M or 4G");
}

std::int64_t parse_pixels(std::string_view text) {
  return as_count(read_quantity(text, {{"", 1}, {"k", 1e3}, {"m", 1e6}, {"g", 1e9}}), text,
                  "a number of pixels such as 1000000 or 400M");
}

pdf::Region parse_region(std::string_view text) {
  const std::vector<int> n = read_numbers<int>(text, ',');
  if (n.size() != 4 || n[0] < 0 || n[1] < 0 || n[2] < 1 || n[3] < 1) {
    refuse_value(text, "X,Y,WIDTH,HEIGHT in pixels, such as 0,0,512,512");
  }
  return {.x = n[0], .y = n[1], .width = n[2], .height = n[3]};
}

pdf::Crop parse_crop(std::string_view text) {
  const std::vector<double> n = read_numbers<double>(text, ',');
  if (n.size() != 4 || !(n[0] >= 0 && n[1] >= 0 && n[2] > 0 && n[3] > 0) ||
      !std::isfinite(n[0] + n[1] + n[2] + n[3])) {
    refuse_value(text, "X,Y,WIDTH,HEIGHT in points, such as 0,0,306,396");
  }
  return {.x = n[0], .y = n[1], .width = n[2], .height = n[3]};
}

pdf::Shard parse_shard(std::string_view text) {
  const std::vector<int> numbers = read_numbers<int>(text, '/');
  if (numbers.size() != 2) refuse_value(text, "I/N, such as 0/4 for the first of four shares");
  return {.index = numbers[0], .count = numbers[1]};
}

}  // namespace spool::cli
