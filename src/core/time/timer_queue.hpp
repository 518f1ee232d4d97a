#pragma once

#include <cstdint>
#include <vector>

#include "core/base/list.hpp"
#include "core/time/clock.hpp"

namespace spool::detail {

/// May be taken from `due` on, and must be by `latest`. Neither changes while it is in a queue.
struct TimerEntry : Link {
  static constexpr std::uint32_t not_in_heap = UINT32_MAX;

  Time due = 0;
  Time latest = 0;
  std::uint32_t slot = not_in_heap;  // See TimerQueue::positions_.
};

/// Entries in order of `due`. A plain structure: it has no lock, and time is an argument.
///
/// Most time-outs of a program have the same length, so they arrive in order. Those go to the end
/// of a sorted list, at constant cost; only the others pay for a heap.
class TimerQueue {
 public:
  /// The most entries that are made to wait for one wake-up.
  static constexpr int most_merged = 256;

  void add(TimerEntry& entry);
  /// False if it was in no queue.
  bool remove(TimerEntry& entry) noexcept;
  /// When to take entries next, or os::never. It is when the first is due, unless its window lets
  /// it wait for later ones. It is then when the last of those is due.
  Time next_wake() const;
  /// Removes the first entry if it is due.
  TimerEntry* take_due(Time now) noexcept;

 private:
  struct HeapNode {
    Time key;  // A copy of `due`.
    TimerEntry* entry;
    std::uint32_t slot;
  };
  static constexpr std::size_t arity = 4;

  TimerEntry* first() const noexcept;
  void push_heap(TimerEntry& entry);
  void erase_heap(std::uint32_t slot) noexcept;
  void sift(std::size_t hole, HeapNode node) noexcept;
  void place(std::size_t index, HeapNode node) noexcept;

  List<TimerEntry> sorted_;
  std::vector<HeapNode> heap_;
  // For each slot, where its node is in the heap, or else the next free slot. Entries lie all over
  // memory, so if they held this, each step of sifting would miss the cache.
  std::vector<std::uint32_t> positions_;
  std::uint32_t free_slot_ = 0;  // The first. The list ends at positions_.size().
};

}  // namespace spool::detail
