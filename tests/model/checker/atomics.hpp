#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

// Atomic operations under the C++ memory model. Each is a step, and passes on a vector clock if its
// order says so. A load may see an older store than the latest, where the model allows that.

namespace spool::model::atomics {

using Value = std::uint64_t;

/// The atomic, and the code that uses it.
struct Operand {
  void* address;
  std::size_t size;
  const void* caller;
};

Value load(const Operand& operand, std::memory_order order) noexcept;
void store(const Operand& operand, Value value, std::memory_order order) noexcept;

// These return the value before.
Value modify(const Operand& operand, Value (*combine)(Value before, Value argument), Value argument,
             std::memory_order order) noexcept;
Value compare_exchange(const Operand& operand, Value expected, Value desired,
                       std::memory_order success, std::memory_order failure) noexcept;

}  // namespace spool::model::atomics
