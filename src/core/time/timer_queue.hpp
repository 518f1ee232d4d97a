#pragma once

#include <cstdint>
#include <vector>

#include "core/base/list.hpp"
#include "core/time/clock.hpp"

namespace spool::detail {

/// May be taken from `due` on, and must be by `latest`. Neither changes while it is in a queue.
struct TimerEntry : Link {
  static constexpr std::uint32_t not_in_heap = UINT32_MAX;
  static constexpr std::uint32_t unsorted = UINT32_MAX - 1;

  Time due = 0;
  Time latest = 0;
  std::uint32_t slot = not_in_heap;  // See TimerQueue::positions_.
};

/// Entries in order of `due`. A plain structure: it has no lock, and time is an argument.
///
/// Most time-outs of a program have the same length, so they arrive in order. Those go to the end
/// of a sorted list, at constant cost. Of the others, most are far off, and are removed long before
/// they are due. They wait in an unsorted list, and only what is left pays for a heap.
class TimerQueue {
 public:
  /// The most entries that are made to wait for one wake-up.
  static constexpr int most_merged = 256;

  /// How long before they are needed the unsorted entries go to the heap, in nanoseconds. It is
  /// enough to move several million.
  static constexpr Time sorting_lead = 1'000'000'000;

  /// `now` may be out of date.
  void add(TimerEntry& entry, Time now);
  /// False if it was in no queue.
  bool remove(TimerEntry& entry) noexcept;
  /// From when to call sort_some(), or os::never.
  Time next_sort() const noexcept;
  /// If it is time, moves up to `most_merged` of the unsorted entries to the heap.
  void sort_some(Time now);
  /// When to take sorted entries next, or os::never. It is when the first is due, unless its window
  /// lets it wait for later ones. It is then when the last of those is due.
  Time next_wake() const;
  /// Removes the first entry if it is due, and no unsorted one may come before it.
  TimerEntry* take_due(Time now) noexcept;

 private:
  struct HeapNode {
    Time key;  // A copy of `due`.
    TimerEntry* entry;
    std::uint32_t slot;
  };
  static constexpr std::size_t arity = 4;

  TimerEntry* first() const noexcept;
  void add_out_of_order(TimerEntry& entry, Time now);
  void push_heap(TimerEntry& entry);
  void erase_heap(std::uint32_t slot) noexcept;
  void sift(std::size_t hole, HeapNode node) noexcept;
  void place(std::size_t index, HeapNode node) noexcept;

  List<TimerEntry> sorted_;
  List<TimerEntry> unsorted_;
  Time unsorted_from_ = os::never;  // None of them is due before it. A removal may leave it early.
  std::vector<HeapNode> heap_;
  // For each slot, where its node is in the heap, or else the next free slot. Entries lie all over
  // memory, so if they held this, each step of sifting would miss the cache.
  std::vector<std::uint32_t> positions_;
  std::uint32_t free_slot_ = 0;  // The first. The list ends at positions_.size().
};

}  // namespace spool::detail
