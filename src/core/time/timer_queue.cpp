#include "core/time/timer_queue.hpp"

#include <algorithm>
#include <queue>

namespace spool::detail {

void TimerQueue::add(TimerEntry& entry, Time now) {
  SPOOL_ASSERT(entry.due <= entry.latest && entry.slot == TimerEntry::not_in_heap);
  if (TimerEntry* last = sorted_.back(); last != nullptr && entry.due < last->due) {
    const TimerEntry* second_last = List<TimerEntry>::before(*last);
    if (second_last != nullptr && entry.due < second_last->due) return add_out_of_order(entry, now);
    // One far-off entry at the end must not send all that follow it out of order.
    add_out_of_order(*last, now);
  }
  sorted_.push_back(entry);
}

bool TimerQueue::remove(TimerEntry& entry) noexcept {
  if (entry.slot == TimerEntry::not_in_heap) return sorted_.remove_if_present(entry);
  const std::uint32_t slot = std::exchange(entry.slot, TimerEntry::not_in_heap);
  if (slot == TimerEntry::unsorted) {
    unsorted_.remove(entry);
    if (unsorted_.empty()) unsorted_from_ = os::never;
  } else {
    erase_heap(slot);
  }
  return true;
}

void TimerQueue::add_out_of_order(TimerEntry& entry, Time now) {
  // Once sorting has begun, nothing joins the unsorted entries, so that it ends.
  const bool to_heap = entry.due < later(now, 2 * sorting_lead) || next_sort() <= now;
  if (to_heap) push_heap(entry);  // First, since it may throw.
  sorted_.remove_if_present(entry);
  if (to_heap) return;
  unsorted_.push_back(entry);
  entry.slot = TimerEntry::unsorted;
  unsorted_from_ = std::min(unsorted_from_, entry.due);
}

Time TimerQueue::next_sort() const noexcept {
  if (unsorted_.empty()) return os::never;
  Time needed = unsorted_from_;
  // An entry whose window reaches them may be able to wait for one.
  if (const TimerEntry* entry = first(); entry != nullptr && entry->latest >= needed) {
    needed = std::min(needed, entry->due);
  }
  return std::max(needed, sorting_lead) - sorting_lead;
}

void TimerQueue::sort_some(Time now) {
  if (next_sort() > now) return;
  for (int count = 0; count < most_merged && !unsorted_.empty(); ++count) {
    TimerEntry& entry = *unsorted_.front();
    remove(entry);
    push_heap(entry);
  }
}

Time TimerQueue::next_wake() const {
  const TimerEntry* entry = first();
  if (entry == nullptr) return os::never;
  if (entry->latest == entry->due) return entry->due;

  // Walks the entries in order, for as long as all that it has passed can wait for the next.
  const auto is_later = [](const TimerEntry* a, const TimerEntry* b) { return a->due > b->due; };
  std::priority_queue<const TimerEntry*, std::vector<const TimerEntry*>, decltype(is_later)> next;
  if (!sorted_.empty()) next.push(sorted_.front());
  if (!heap_.empty()) next.push(heap_.front().entry);
  Time wake = entry->due;
  Time limit = entry->latest;
  for (int count = 0; count < most_merged && !next.empty() && next.top()->due <= limit; ++count) {
    entry = next.top();
    next.pop();
    wake = entry->due;
    limit = std::min(limit, entry->latest);
    if (entry->slot != TimerEntry::not_in_heap) {
      const std::size_t children = positions_[entry->slot] * arity + 1;
      for (std::size_t child = children; child < std::min(children + arity, heap_.size());
           ++child) {
        next.push(heap_[child].entry);
      }
    } else if (const TimerEntry* following = List<TimerEntry>::after(*entry)) {
      next.push(following);
    }
  }
  return wake;
}

TimerEntry* TimerQueue::take_due(Time now) noexcept {
  TimerEntry* entry = first();
  if (entry == nullptr || entry->due > std::min(now, unsorted_from_)) return nullptr;
  remove(*entry);
  return entry;
}

TimerEntry* TimerQueue::first() const noexcept {
  TimerEntry* listed = sorted_.front();
  if (heap_.empty() || (listed != nullptr && listed->due <= heap_.front().key)) return listed;
  return heap_.front().entry;
}

void TimerQueue::push_heap(TimerEntry& entry) {
  if (free_slot_ == positions_.size()) positions_.push_back(free_slot_ + 1);
  heap_.emplace_back();
  entry.slot = std::exchange(free_slot_, positions_[free_slot_]);
  sift(heap_.size() - 1, {entry.due, &entry, entry.slot});
}

void TimerQueue::erase_heap(std::uint32_t slot) noexcept {
  const std::size_t index = std::exchange(positions_[slot], std::exchange(free_slot_, slot));
  const HeapNode last = heap_.back();
  heap_.pop_back();
  if (index < heap_.size()) sift(index, last);
  if (heap_.capacity() > 1024 && heap_.size() < heap_.capacity() / 8) heap_.shrink_to_fit();
  if (heap_.empty() && positions_.size() > 1024) {
    positions_ = std::vector<std::uint32_t>();
    free_slot_ = 0;
  }
}

void TimerQueue::sift(std::size_t hole, HeapNode node) noexcept {
  while (hole > 0 && node.key < heap_[(hole - 1) / arity].key) {
    place(hole, heap_[(hole - 1) / arity]);
    hole = (hole - 1) / arity;
  }
  for (std::size_t child = hole * arity + 1; child < heap_.size(); child = hole * arity + 1) {
    const std::size_t end = std::min(child + arity, heap_.size());
    for (std::size_t sibling = child + 1; sibling < end; ++sibling) {
      if (heap_[sibling].key < heap_[child].key) child = sibling;
    }
    if (node.key <= heap_[child].key) break;
    place(hole, heap_[child]);
    hole = child;
  }
  place(hole, node);
}

void TimerQueue::place(std::size_t index, HeapNode node) noexcept {
  heap_[index] = node;
  positions_[node.slot] = static_cast<std::uint32_t>(index);
}

}  // namespace spool::detail
