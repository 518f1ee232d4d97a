#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace spool::model {

/// The most threads that one schedule may start.
inline constexpr std::size_t max_threads = 16;
/// A schedule with more steps counts as a livelock.
inline constexpr int max_steps = 30'000;

using ThreadId = std::uint8_t;
/// Counts one thread's release operations, from 1. It is short so that clocks merge quickly.
using Epoch = std::int16_t;

/// For each thread, its last epoch that happens before some event.
struct VectorClock {
  void merge(const VectorClock& other) noexcept {
    const auto theirs = other.epochs;  // A copy cannot alias, so the loop is vectorised.
    for (std::size_t id = 0; id < max_threads; ++id) epochs[id] = std::max(epochs[id], theirs[id]);
  }
  bool includes(ThreadId id, Epoch epoch) const noexcept { return epoch <= epochs[id]; }

  std::array<Epoch, max_threads> epochs{};
};

}  // namespace spool::model
