#pragma once

#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

namespace spool::detail {

/// std::is_copy_constructible, except that it looks inside containers: a vector of unique_ptr says
/// that it can be copied, and then fails to compile.
template <class T>
struct Copyable : std::is_copy_constructible<T> {};

/// A container that is not, like a JSON value, its own element.
template <class T>
concept Container = requires(T& container) {
  typename T::value_type;
  requires !std::is_same_v<typename T::value_type, T>;
  requires requires { container.size(); } || requires {
    container.has_value();
  };
};

template <class... Parts>
using AllCopyable = std::conjunction<Copyable<std::remove_const_t<Parts>>...>;

template <Container T>
struct Copyable<T>
    : std::conjunction<std::is_copy_constructible<T>, AllCopyable<typename T::value_type>> {};
template <class First, class Second>
struct Copyable<std::pair<First, Second>> : AllCopyable<First, Second> {};
template <class... Parts>
struct Copyable<std::tuple<Parts...>> : AllCopyable<Parts...> {};
template <class... Parts>
struct Copyable<std::variant<Parts...>> : AllCopyable<Parts...> {};

}  // namespace spool::detail
