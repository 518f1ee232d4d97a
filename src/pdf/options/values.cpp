#include "pdf/options/values.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <initializer_list>
#include <limits>

#include "base/quote.hpp"

namespace spool::pdf::options {
namespace {

struct Unit {
  std::string_view name;
  double size;
};
using Units = std::initializer_list<Unit>;

/// A number that is not negative, times one of the units, whose letter case does not matter.
bool read_quantity(std::string_view text, Units units, double& quantity) {
  const char* const end = text.data() + text.size();
  double number = 0;
  const auto read = std::from_chars(text.data(), end, number);
  if (read.ec != std::errc() || !std::isfinite(number) || number < 0) return false;
  std::string suffix = base::lower_case(std::string_view(read.ptr, end));
  if (suffix.starts_with(' ')) suffix.erase(0, 1);
  const auto* const unit =
      std::find_if(units.begin(), units.end(), [&](Unit each) { return each.name == suffix; });
  if (unit != units.end()) quantity = number * unit->size;
  return unit != units.end();
}

bool read_amount(std::string_view text, Units units, std::int64_t& amount) {
  constexpr double most = 1e18;
  double quantity = 0;
  if (!read_quantity(text, units, quantity) || quantity > most) return false;
  amount = static_cast<std::int64_t>(std::ceil(quantity));
  return quantity == 0 || quantity >= 1;
}

/// With the largest of the units that divides it. They are in rising order.
std::string write_amount(std::int64_t amount, Units units) {
  std::string text = std::to_string(amount);
  for (const Unit& unit : units) {
    const auto size = static_cast<std::int64_t>(unit.size);
    if (amount != 0 && amount % size == 0) text = std::to_string(amount / size).append(unit.name);
  }
  return text;
}

template <class... Number>
bool read_numbers(std::string_view text, char separator, Number&... numbers) {
  const std::vector<std::string_view> pieces = split(text, separator);
  auto next = pieces.begin();
  const auto read_one = [&next](auto& number) {
    const std::string_view piece = *next++;
    const auto read = std::from_chars(piece.data(), piece.data() + piece.size(), number);
    return read.ec == std::errc() && read.ptr == piece.data() + piece.size();
  };
  return pieces.size() == sizeof...(numbers) && (read_one(numbers) && ...);
}

std::string write_numbers(char separator, auto... numbers) {
  std::string text;
  const auto write_one = [&](auto number) {
    std::array<char, 32> digits{};
    if (!text.empty()) text += separator;
    text.append(digits.data(),
                std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
  };
  (write_one(numbers), ...);
  return text;
}

bool is_rectangle(const auto& box) {
  return box.x >= 0 && box.y >= 0 && box.width > 0 && box.height > 0;
}

constexpr double kibi = 1024;
constexpr double mebi = kibi * kibi;
constexpr double gibi = mebi * kibi;
constexpr double tebi = gibi * kibi;

}  // namespace

void refuse(const OptionText& option, std::string_view text, const std::string& wanted) {
  if (text.empty()) throw OptionError(option.name, "the value is empty");
  throw OptionError(option.name, base::in_quotes(text) + " is not " + wanted);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t at = 0; at <= text.size();) {
    const std::size_t end = std::min(text.find(separator, at), text.size());
    pieces.push_back(base::trim(text.substr(at, end - at)));
    at = end + 1;
  }
  return pieces;
}

template <>
bool Value<bool>::read(std::string_view text, bool& value) {
  const std::string word = base::lower_case(text);
  value = word == "true" || word == "1";
  return value || word == "false" || word == "0";
}
template <>
bool Value<bool>::is_valid(const OptionText& /*option*/, const bool& /*value*/) {
  return true;
}
template <>
std::string Value<bool>::wanted(const OptionText& /*option*/) {
  return "true or false";
}
template <>
std::string Value<bool>::write(const bool& value) {
  return value ? "true" : "false";
}

template <>
bool Value<int>::read(std::string_view text, int& value) {
  return read_numbers(text, ',', value);
}
template <>
bool Value<int>::is_valid(const OptionText& option, const int& value) {
  return value >= option.least && value <= option.most;
}
template <>
std::string Value<int>::wanted(const OptionText& option) {
  if (option.least == std::numeric_limits<int>::min()) return "a whole number";
  return "a whole number from " + std::to_string(option.least) + " to " +
         std::to_string(option.most);
}
template <>
std::string Value<int>::write(const int& value) {
  return std::to_string(value);
}

template <>
bool Value<double>::read(std::string_view text, double& value) {
  return read_quantity(text, {{"", 1}, {"dpi", 1}}, value);
}
template <>
bool Value<double>::is_valid(const OptionText& /*option*/, const double& value) {
  return std::isfinite(value) && value > 0;
}
template <>
std::string Value<double>::wanted(const OptionText& /*option*/) {
  return "a number above 0";
}
template <>
std::string Value<double>::write(const double& value) {
  return write_numbers(',', value);
}

template <>
bool Value<Seconds>::read(std::string_view text, Seconds& value) {
  double seconds = 0;
  const bool read = read_quantity(
      text, {{"", 1}, {"s", 1}, {"ms", 1e-3}, {"m", 60}, {"min", 60}, {"h", 3600}}, seconds);
  value = Seconds(seconds);
  return read;
}
template <>
bool Value<Seconds>::is_valid(const OptionText& /*option*/, const Seconds& value) {
  return value.count() >= 0;
}
template <>
std::string Value<Seconds>::wanted(const OptionText& /*option*/) {
  return "a time such as 2, 2s, 500ms or 5m";
}
template <>
std::string Value<Seconds>::write(const Seconds& value) {
  return write_numbers(',', value.count()) + 's';
}

template <>
bool Value<std::int64_t>::read(std::string_view text, std::int64_t& value) {
  return read_amount(text, {{"", 1}, {"k", 1e3}, {"m", 1e6}, {"g", 1e9}}, value);
}
template <>
bool Value<std::int64_t>::is_valid(const OptionText& /*option*/, const std::int64_t& value) {
  return value >= 0;
}
template <>
std::string Value<std::int64_t>::wanted(const OptionText& /*option*/) {
  return "an amount such as 1000000 or 400M";
}
template <>
std::string Value<std::int64_t>::write(const std::int64_t& value) {
  return write_amount(value, {{"M", 1e6}, {"G", 1e9}});
}

std::int64_t read_bytes(const OptionText& option, std::string_view text) {
  std::int64_t bytes = 0;
  // clang-format off
  const bool read = read_amount(text, {{"", 1}, {"b", 1},
                                       {"k", kibi}, {"kb", kibi}, {"ki", kibi}, {"kib", kibi},
                                       {"m", mebi}, {"mb", mebi}, {"mi", mebi}, {"mib", mebi},
                                       {"g", gibi}, {"gb", gibi}, {"gi", gibi}, {"gib", gibi},
                                       {"t", tebi}, {"tb", tebi}, {"ti", tebi}, {"tib", tebi}}, bytes);
  // clang-format on
  if (!read) refuse(option, text, "a size such as 512M or 4G");
  // Not a limit that anyone means: the unit has been forgotten.
  if (bytes > 0 && static_cast<double>(bytes) < mebi) {
    refuse(option, text, "enough for a worker; write 512M or 4G");
  }
  return bytes;
}
std::string write_bytes(std::int64_t bytes) {
  return write_amount(bytes, {{"M", mebi}, {"G", gibi}});
}

template <>
bool Value<Region>::read(std::string_view text, Region& value) {
  return read_numbers(text, ',', value.x, value.y, value.width, value.height);
}
template <>
bool Value<Region>::is_valid(const OptionText& /*option*/, const Region& value) {
  return is_rectangle(value);
}
template <>
std::string Value<Region>::wanted(const OptionText& /*option*/) {
  return "X,Y,WIDTH,HEIGHT in pixels, such as 0,0,512,512";
}
template <>
std::string Value<Region>::write(const Region& value) {
  return write_numbers(',', value.x, value.y, value.width, value.height);
}

template <>
bool Value<Crop>::read(std::string_view text, Crop& value) {
  return read_numbers(text, ',', value.x, value.y, value.width, value.height) &&
         std::isfinite(value.x + value.y + value.width + value.height);
}
template <>
bool Value<Crop>::is_valid(const OptionText& /*option*/, const Crop& value) {
  return is_rectangle(value);
}
template <>
std::string Value<Crop>::wanted(const OptionText& /*option*/) {
  return "X,Y,WIDTH,HEIGHT in points, such as 0,0,306,396";
}
template <>
std::string Value<Crop>::write(const Crop& value) {
  return write_numbers(',', value.x, value.y, value.width, value.height);
}

template <>
bool Value<Shard>::read(std::string_view text, Shard& value) {
  return read_numbers(text, '/', value.index, value.count);
}
template <>
bool Value<Shard>::is_valid(const OptionText& /*option*/, const Shard& value) {
  return value.index >= 0 && value.index < value.count;
}
template <>
std::string Value<Shard>::wanted(const OptionText& /*option*/) {
  return "a share I/N with I from 0 to N - 1, such as 0/4 for the first of four";
}
template <>
std::string Value<Shard>::write(const Shard& value) {
  return write_numbers('/', value.index, value.count);
}

template <>
bool Value<std::string>::read(std::string_view text, std::string& value) {
  value = text;
  return true;
}
template <>
bool Value<std::string>::is_valid(const OptionText& /*option*/, const std::string& value) {
  return !value.empty() && value.find('\0') == std::string::npos;
}
template <>
std::string Value<std::string>::wanted(const OptionText& /*option*/) {
  return "free of NUL bytes";
}
template <>
std::string Value<std::string>::write(const std::string& value) {
  return value;
}

using Path = std::filesystem::path;
template <>
bool Value<Path>::read(std::string_view text, Path& value) {
  value = std::string(text);
  return true;
}
template <>
bool Value<Path>::is_valid(const OptionText& option, const Path& value) {
  return Value<std::string>::is_valid(option, value.string());
}
template <>
std::string Value<Path>::wanted(const OptionText& /*option*/) {
  return "a path";
}
template <>
std::string Value<Path>::write(const Path& value) {
  return value.string();
}

}  // namespace spool::pdf::options
