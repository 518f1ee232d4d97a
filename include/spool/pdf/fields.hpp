#pragma once

// How a type lists its members once, for the wire format, the JSON and the bindings to walk.

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

namespace spool::pdf {

/// An enum whose values count from 0, with a function `names` that spells them in that order.
template <class Enum>
concept NamedEnum = std::is_enum_v<Enum> && requires(Enum value) {
  names(value).size();
};

/// The value's name, or "unknown". The text is static and ends in a NUL.
template <NamedEnum Enum>
constexpr std::string_view to_string(Enum value) noexcept {
  const auto index = static_cast<std::size_t>(value);
  return index < names(value).size() ? names(value)[index] : "unknown";
}

/// The value that has this name, if there is one.
template <NamedEnum Enum>
constexpr std::optional<Enum> from_string(std::string_view name) noexcept {
  for (std::size_t index = 0; index < names(Enum()).size(); ++index) {
    if (name == names(Enum())[index]) return static_cast<Enum>(index);
  }
  return std::nullopt;
}

/// A set of an enum's values. One value converts to it, and `|` joins two.
template <NamedEnum Enum>
class EnumSet {
 public:
  constexpr EnumSet() noexcept = default;
  constexpr EnumSet(Enum value) noexcept : bits_(bit(value)) {}
  constexpr EnumSet(std::initializer_list<Enum> values) noexcept {
    for (const Enum value : values) set(value);
  }

  constexpr bool contains(Enum value) const noexcept { return (bits_ & bit(value)) != 0; }
  constexpr bool empty() const noexcept { return bits_ == 0; }
  /// Adds the value, or without `present` removes it.
  constexpr void set(Enum value, bool present = true) noexcept {
    bits_ = present ? bits_ | bit(value) : bits_ & ~bit(value);
  }
  /// Calls `visit` with each value of the set, in order.
  constexpr void for_each(auto&& visit) const {
    for (std::size_t index = 0; index < names(Enum()).size(); ++index) {
      if (contains(static_cast<Enum>(index))) visit(static_cast<Enum>(index));
    }
  }

  friend constexpr EnumSet operator|(EnumSet set, EnumSet more) noexcept {
    set.bits_ |= more.bits_;
    return set;
  }
  friend bool operator==(const EnumSet&, const EnumSet&) = default;

 private:
  static_assert(names(Enum()).size() <= 32);
  static constexpr std::uint32_t bit(Enum value) noexcept {
    return std::uint32_t{1} << static_cast<unsigned>(value);
  }

  std::uint32_t bits_ = 0;
};

namespace detail {

struct FieldTraits {
  /// It names a page of the document: from 0 in C++ and C, and from 1 in JSON and Python.
  bool page_number = false;
  /// JSON leaves it out while it has its default value. An empty string is then None in Python.
  bool sparse = false;
  /// In JSON and Python, its own fields stand in its place.
  bool flattened = false;
};

/// One entry of the tuple that a result's `fields()` gives.
template <class Owner, class Value>
struct Field {
  constexpr Field(const char* its_name, Value Owner::*its_member, FieldTraits its_traits = {})
      : name(its_name), member(its_member), traits(its_traits) {}

  const char* name;
  Value Owner::*member;
  FieldTraits traits;
};

template <class T>
concept HasFields = requires {
  std::remove_cvref_t<T>::fields();
};

template <class Owner, class... Values>
concept HasMemberAfter = requires {
  Owner{std::declval<Values>()..., {}};
};

template <class Owner, class... Values>
constexpr bool are_all_members(Values Owner::*... members) {
  const auto is_same = [](auto one, auto other) {
    if constexpr (std::is_same_v<decltype(one), decltype(other)>) {
      return one == other;
    } else {
      return false;
    }
  };
  const auto count = [&](auto member) { return (int{is_same(member, members)} + ...); };
  return ((count(members) == 1) && ...) && !HasMemberAfter<Owner, Values...> && requires {
    Owner{std::declval<Values>()...};
  };
}

/// True if the entries of a tuple name each member of their struct once, and in order.
constexpr bool lists_every_member(const auto& entries) {
  return std::apply([](const auto&... entry) { return are_all_members(entry.member...); }, entries);
}

/// Calls `visit(field, value)` for each member of `owner`.
template <HasFields Owner>
void for_each_field(Owner& owner, auto&& visit) {
  static constexpr auto fields = std::remove_const_t<Owner>::fields();
  static_assert(lists_every_member(fields), "fields() must name each member once, and in order");
  std::apply([&](const auto&... field) { (visit(field, owner.*field.member), ...); }, fields);
}

template <class T>
const T& or_empty(const std::optional<T>& value) noexcept {
  static const T empty;
  return value ? *value : empty;
}

}  // namespace detail
}  // namespace spool::pdf
