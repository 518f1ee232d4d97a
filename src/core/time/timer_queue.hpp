#pragma once

#include <cstdint>
#include <vector>

#include "core/sync/list.hpp"
#include "core/time/clock.hpp"

namespace spool::detail {

/// May be taken from `due` on, and must be by `latest`. Neither changes while it is in a queue.
struct TimerEntry : Link {
  static constexpr std::uint32_t not_in_heap = UINT32_MAX;

  Time due = 0;
  Time latest = 0;
  std::uint32_t heap_index = not_in_heap;
};

/// Entries in order of `latest`. A plain structure: it has no lock, and time is an argument.
///
/// Most time-outs of a program have the same length, so they arrive in order. Those go to the end
/// of a sorted list, at constant cost; only the others pay for a heap.
class TimerQueue {
 public:
  void add(TimerEntry& entry);
  /// False if it was in no queue.
  bool remove(TimerEntry& entry) noexcept;
  /// When the first entry must be taken, or os::never.
  Time next_wake() const noexcept;
  /// Removes the first entry if it is due. Entries with a window thus ride on an earlier wake-up.
  TimerEntry* take_due(Time now) noexcept;

 private:
  struct Slot {
    Time key;  // A copy of `latest`, so that sifting reads no entry.
    TimerEntry* entry;
  };
  static constexpr std::size_t arity = 4;

  TimerEntry* first() const noexcept;
  void push_heap(TimerEntry& entry);
  void erase_heap(std::size_t index) noexcept;
  void sift(std::size_t hole, Slot slot) noexcept;
  void place(std::size_t index, Slot slot) noexcept;

  List<TimerEntry> sorted_;
  std::vector<Slot> heap_;
};

}  // namespace spool::detail
