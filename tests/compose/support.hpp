#pragma once

#include <stdexcept>

#include "core/support.hpp"

namespace spool::test {

inline constexpr auto fail = []() -> int { throw std::runtime_error("planned"); };

/// What a task's get() throws; empty if it returns.
template <class T>
std::string error_of(const Task<T>& task) {
  return message_of<std::exception>([&] { task.get(); });
}

}  // namespace spool::test
