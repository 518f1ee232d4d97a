#pragma once

#include <cstddef>
#include <cstdint>

// Remembers the accesses to each byte, and fails on one that races with them or comes after a free.
// Two accesses race if one writes, one is not atomic, and neither happens before the other.

namespace spool::model::shadow {

/// Bit 0 says that it writes, and bit 1 that it is atomic.
enum class Kind : std::uint8_t { read, write, atomic_read, atomic_write };

/// Forgets everything.
void begin() noexcept;

/// False for memory that is not the scenario's, and between schedules.
bool is_tracked(const void* address) noexcept;

void access(const void* address, std::size_t size, Kind kind, const void* caller) noexcept;
void free(const void* address, std::size_t size, const void* caller) noexcept;

/// A number that the model of atomics keeps for the atomic at a tracked address. It starts as 0,
/// and is 0 again after a plain write, such as the constructor of another atomic.
std::uint16_t& atomic_index(const void* address) noexcept;

}  // namespace spool::model::shadow
