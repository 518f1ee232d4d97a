#pragma once

// The kinds of value that options have. Each kind can be read from text, checked and written.
// Reading and checking throw OptionError, with an example of a good value.

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <spool/pdf/option_table.hpp>

#include "base/join.hpp"
#include "base/text.hpp"
#include "protocol/request_options.hpp"

namespace spool::pdf::options {

using protocol::OptionText;
using Seconds = std::chrono::duration<double>;

/// "'TEXT' is not WANTED".
[[noreturn]] void refuse(const OptionText& option, std::string_view text,
                         const std::string& wanted);
/// The pieces between separators, without the blanks around them.
std::vector<std::string_view> split(std::string_view text, char separator);

template <class T>
constexpr Option::Kind kind_of = Option::Kind::number;
// clang-format off
template <> inline constexpr Option::Kind kind_of<bool> = Option::Kind::flag;
template <> inline constexpr Option::Kind kind_of<int> = Option::Kind::integer;
template <> inline constexpr Option::Kind kind_of<Region> = Option::Kind::numbers;
template <> inline constexpr Option::Kind kind_of<Crop> = Option::Kind::numbers;
template <> inline constexpr Option::Kind kind_of<Shard> = Option::Kind::numbers;
template <> inline constexpr Option::Kind kind_of<std::string> = Option::Kind::text;
template <> inline constexpr Option::Kind kind_of<std::filesystem::path> = Option::Kind::file;
// clang-format on

/// values.cpp has these for the types above, for a double above 0, for Seconds, and for an amount
/// such as "400M" in a std::int64_t.
template <class T>
struct Value {
  static constexpr Option::Kind kind = kind_of<T>;
  /// False for a text that is no such value.
  static bool read(std::string_view text, T& value);
  static bool is_valid(const OptionText& option, const T& value);
  /// What a message says that the value should be.
  static std::string wanted(const OptionText& option);
  static std::string write(const T& value);
};

/// An amount in powers of 1024, such as "512M" or "4GiB".
std::int64_t read_bytes(const OptionText& option, std::string_view text);
std::string write_bytes(std::int64_t bytes);

template <NamedEnum Enum>
struct Value<Enum> {
  static constexpr Option::Kind kind = Option::Kind::choice;
  static std::vector<std::string_view> choices() {
    static constexpr auto all = names(Enum());
    return {all.begin(), all.end()};
  }
  static bool read(std::string_view text, Enum& value) {
    const std::optional<Enum> found = from_string<Enum>(base::lower_case(text));
    value = found.value_or(value);
    return found.has_value();
  }
  static bool is_valid(const OptionText& /*option*/, Enum value) {
    return static_cast<std::size_t>(value) < names(value).size();
  }
  static std::string wanted(const OptionText& /*option*/) {
    return "one of " + base::join(choices(), ", ");
  }
  static std::string write(Enum value) { return std::string(to_string(value)); }
};

/// Reading adds to the set.
template <class Enum>
struct Value<EnumSet<Enum>> : Value<Enum> {
  static constexpr bool repeatable = true;
  static bool read(std::string_view text, EnumSet<Enum>& set) {
    for (const std::string_view name : split(text, ',')) {
      Enum value{};
      if (!Value<Enum>::read(name, value)) return false;
      set.set(value);
    }
    return true;
  }
  static bool is_valid(const OptionText& /*option*/, EnumSet<Enum> /*set*/) { return true; }
  static std::string wanted(const OptionText& /*option*/) {
    return "a list of any of " + base::join(Value<Enum>::choices(), ", ");
  }
  static std::string write(EnumSet<Enum> set) {
    std::vector<std::string_view> words;
    set.for_each([&](Enum value) { words.push_back(to_string(value)); });
    return base::join(words, ",");
  }
};

template <class T>
struct Value<std::optional<T>> : Value<T> {
  static bool read(std::string_view text, std::optional<T>& value) {
    return Value<T>::read(text, value.emplace());
  }
  static bool is_valid(const OptionText& option, const std::optional<T>& value) {
    return !value || Value<T>::is_valid(option, *value);
  }
  static std::string write(const std::optional<T>& value) {
    return value ? Value<T>::write(*value) : "";
  }
};

/// Reading adds one item.
template <class T>
struct Value<std::vector<T>> : Value<T> {
  static constexpr bool repeatable = true;
  static bool read(std::string_view text, std::vector<T>& list) {
    return Value<T>::read(text, list.emplace_back());
  }
  static bool is_valid(const OptionText& option, const std::vector<T>& list) {
    for (const T& item : list) {
      if (!Value<T>::is_valid(option, item)) return false;
    }
    return true;
  }
  static std::string write(const std::vector<T>& list) {
    std::string text;
    for (const T& item : list) text += Value<T>::write(item) + '\0';
    return text;
  }
};

/// Reading adds one phrase.
template <>
struct Value<Phrases> {
  static constexpr Option::Kind kind = Option::Kind::text;
  static constexpr bool repeatable = true;
  static bool read(std::string_view text, Phrases& phrases) { return phrases.try_add(text); }
  static bool is_valid(const OptionText& /*option*/, const Phrases& /*phrases*/) { return true; }
  static std::string wanted(const OptionText& /*option*/) {
    return "a phrase in UTF-8 that fits: all phrases together may have " +
           std::to_string(Phrases::capacity) + " bytes";
  }
  static std::string write(const Phrases& phrases) { return base::join(phrases.list(), "\n"); }
};

/// Sets a member from text, and leaves it as it was if that is refused.
template <class T>
void assign(const OptionText& option, std::string_view text, T& member) {
  T value = member;
  if (!Value<T>::read(text, value) || !Value<T>::is_valid(option, value)) {
    refuse(option, text, Value<T>::wanted(option));
  }
  member = std::move(value);
}

/// Checks a member that a program has set. Its default is always allowed.
template <class T>
void check(const OptionText& option, const T& member, const T& by_default) {
  if (member == by_default || Value<T>::is_valid(option, member)) return;
  refuse(option, Value<T>::write(member), Value<T>::wanted(option));
}

}  // namespace spool::pdf::options
