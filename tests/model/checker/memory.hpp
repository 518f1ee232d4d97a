#pragma once

#include <cstddef>
#include <span>

#include "model/checker/vector_clock.hpp"

// The memory of the code under test: its static variables, its stacks and its heap. Each schedule
// starts with the same statics and an empty heap. Freed memory is not reused within a schedule.

namespace spool::model::memory {

inline constexpr std::size_t stack_size = 256 * std::size_t{1024};
inline constexpr std::size_t heap_size = 1024 * std::size_t{1024};
/// The stacks, and then the heap.
alignas(65536) inline std::byte arena[max_threads * stack_size + heap_size];
/// The writable data of the library under test.
inline std::span<std::byte> statics;

/// Call it once, with an address in the library under test. It remembers the statics' values.
void adopt_library(const void* address);

/// Between these calls, operator new takes from the arena.
void begin() noexcept;
void end() noexcept;

std::span<std::byte> stack(ThreadId id) noexcept;

struct Block {
  std::byte* start;
  std::size_t size;
  const void* allocated_at;
  bool freed;
  bool reachable;
};
/// A block that is not freed, and that neither the statics nor `roots` lead to.
const Block* find_leak(std::span<const std::byte> roots) noexcept;

}  // namespace spool::model::memory
