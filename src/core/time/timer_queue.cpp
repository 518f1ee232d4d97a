#include "core/time/timer_queue.hpp"

#include <algorithm>

namespace spool::detail {

void TimerQueue::add(TimerEntry& entry) {
  if (TimerEntry* last = sorted_.back(); last != nullptr && entry.latest < last->latest) {
    const TimerEntry* second_last = List<TimerEntry>::before(*last);
    if (second_last != nullptr && entry.latest < second_last->latest) return push_heap(entry);
    // One far-off entry must not shut the list to all that follow it.
    push_heap(*last);
    sorted_.remove(*last);
  }
  sorted_.push_back(entry);
}

bool TimerQueue::remove(TimerEntry& entry) noexcept {
  if (entry.heap_index == TimerEntry::not_in_heap) return sorted_.remove_if_present(entry);
  erase_heap(std::exchange(entry.heap_index, TimerEntry::not_in_heap));
  return true;
}

Time TimerQueue::next_wake() const noexcept {
  const TimerEntry* entry = first();
  return entry != nullptr ? entry->latest : os::never;
}

TimerEntry* TimerQueue::take_due(Time now) noexcept {
  TimerEntry* entry = first();
  if (entry == nullptr || entry->due > now) return nullptr;
  remove(*entry);
  return entry;
}

TimerEntry* TimerQueue::first() const noexcept {
  TimerEntry* listed = sorted_.front();
  if (heap_.empty() || (listed != nullptr && listed->latest <= heap_.front().key)) return listed;
  return heap_.front().entry;
}

void TimerQueue::push_heap(TimerEntry& entry) {
  heap_.emplace_back();
  sift(heap_.size() - 1, {entry.latest, &entry});
}

void TimerQueue::erase_heap(std::size_t index) noexcept {
  const Slot last = heap_.back();
  heap_.pop_back();
  if (index < heap_.size()) sift(index, last);
  if (heap_.capacity() > 1024 && heap_.size() < heap_.capacity() / 8) heap_.shrink_to_fit();
}

void TimerQueue::sift(std::size_t hole, Slot slot) noexcept {
  while (hole > 0 && slot.key < heap_[(hole - 1) / arity].key) {
    place(hole, heap_[(hole - 1) / arity]);
    hole = (hole - 1) / arity;
  }
  for (std::size_t child = hole * arity + 1; child < heap_.size(); child = hole * arity + 1) {
    const std::size_t end = std::min(child + arity, heap_.size());
    for (std::size_t sibling = child + 1; sibling < end; ++sibling) {
      if (heap_[sibling].key < heap_[child].key) child = sibling;
    }
    if (slot.key <= heap_[child].key) break;
    place(hole, heap_[child]);
    hole = child;
  }
  place(hole, slot);
}

void TimerQueue::place(std::size_t index, Slot slot) noexcept {
  heap_[index] = slot;
  slot.entry->heap_index = static_cast<std::uint32_t>(index);
}

}  // namespace spool::detail
