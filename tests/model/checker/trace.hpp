#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

// Records a schedule that is being replayed, and prints it with source lines.

namespace spool::model::trace {

inline bool recording = false;

/// Starts to record. Call it between schedules.
void start();
/// Prints what was recorded, and stops.
void print();

void append(const char* what, const void* object, std::optional<std::uint64_t> value,
            std::optional<std::memory_order> order) noexcept;

/// Notes what the running thread does, and its call stack.
inline void record(const char* what, const void* object = nullptr,
                   std::optional<std::uint64_t> value = {},
                   std::optional<std::memory_order> order = {}) noexcept {
  if (recording) [[unlikely]] {
    append(what, object, value, order);
  }
}

/// Notes a place in the code that a failure concerns, given as a return address.
void mark(const char* what, const void* caller) noexcept;

}  // namespace spool::model::trace
