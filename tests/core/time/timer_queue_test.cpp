#include "core/time/timer_queue.hpp"

#include <random>
#include <set>

#include <gtest/gtest.h>

#include "core/time/nanoseconds_checks.hpp"

namespace spool::test {
namespace {

using detail::Time;
using detail::TimerEntry;
using detail::TimerQueue;

TEST(TimerQueue, MergesTwoTimersOnlyIfTheFirstsWindowReachesTheSecond) {
  for (const Time window : {75, 200}) {
    TimerEntry first{{}, 100, 100 + window};
    TimerEntry second{{}, 250, 250};
    TimerQueue queue;
    queue.add(first, 0);
    queue.add(second, 0);
    const Time wake = queue.next_wake();
    std::set<TimerEntry*> taken;
    while (TimerEntry* entry = queue.take_due(wake)) taken.insert(entry);
    EXPECT_EQ(wake, window == 75 ? 100 : 250);
    EXPECT_TRUE(taken.contains(&first));
    EXPECT_EQ(taken.contains(&second), window == 200);
  }
}

Time last_due_within_all_windows(const std::set<std::pair<Time, TimerEntry*>>& entries) {
  Time wake = os::never;
  Time limit = os::never;
  int count = 0;
  for (const auto& [due, entry] : entries) {
    if (due > limit || ++count > TimerQueue::most_merged) break;
    wake = due;
    limit = std::min(limit, entry->latest);
  }
  return wake;
}

TEST(TimerQueue, AgreesWithASortedSetUnderRandomOperations) {
  for (unsigned seed = 1; seed <= 12; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const auto below = [&](Time limit) { return static_cast<Time>(random()) % limit; };
    std::vector<TimerEntry> entries(seed % 2 == 0 ? 30 : 4000);
    std::set<std::pair<Time, TimerEntry*>> model;
    TimerQueue queue;
    Time now = 0;
    const auto advance = [&](Time span) {
      now += span;
      while (TimerEntry* entry = queue.take_due(now)) {
        ASSERT_LE(entry->due, now) << "early";
        ASSERT_EQ(entry->due, model.begin()->first) << "out of order";
        ASSERT_EQ(model.erase({entry->due, entry}), 1U);
      }
      ASSERT_TRUE(model.empty() || model.begin()->first > now) << "late";
    };
    for (int step = 1; step <= 10'000 && !HasFailure(); ++step) {
      TimerEntry& entry = entries[random() % entries.size()];
      ASSERT_EQ(queue.remove(entry), model.erase({entry.due, &entry}) == 1);
      if (below(4) != 0) {
        // Equal spans arrive in order, and so use the list; the others use the heap.
        entry.due = now + (below(3) < seed % 3 ? 5000 : below(10'000));
        entry.latest = entry.due + (below(5) == 0 ? below(300) : 0);
        queue.add(entry, now);
        model.emplace(entry.due, &entry);
      }
      advance(step % 5000 == 0 ? 9500 : below(3));
      if (step == 8000) advance(10'000);  // An empty heap starts its slots again.
      ASSERT_EQ(queue.next_wake(), last_due_within_all_windows(model));
    }
  }
}

constexpr Time second_long = 1'000'000'000;

// The queue is driven as the reactor does it, and looks at the time only when it has asked to.
TEST(TimerQueue, FarEntriesAreTakenOnTimeAndMergedAsIfTheyWereSorted) {
  for (unsigned seed = 1; seed <= 8; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    const auto below = [&](Time limit) { return static_cast<Time>(random() >> 1) % limit; };
    std::vector<TimerEntry> entries(seed % 2 == 0 ? 12 : 1500);
    std::set<std::pair<Time, TimerEntry*>> model;
    TimerQueue queue;
    Time now = 0;
    int sorts = 0;
    const auto advance_to = [&](Time end) {
      while (std::min(queue.next_wake(), queue.next_sort()) <= end) {
        now = std::max(now, std::min(queue.next_wake(), queue.next_sort()));
        if (queue.next_sort() <= now) {
          ++sorts;
          queue.sort_some(now);
          continue;
        }
        ASSERT_EQ(queue.next_wake(), last_due_within_all_windows(model));
        while (TimerEntry* entry = queue.take_due(now)) {
          ASSERT_LE(entry->due, now) << "early";
          ASSERT_GE(entry->latest, now) << "late";
          ASSERT_EQ(entry, model.begin()->second) << "out of order";
          model.erase(model.begin());
        }
      }
      now = end;
    };
    for (int step = 0; step < 4000 && !HasFailure(); ++step) {
      TimerEntry& entry = entries[random() % entries.size()];
      ASSERT_EQ(queue.remove(entry), model.erase({entry.due, &entry}) == 1);
      entry.due = now + below(60 * second_long);
      entry.latest = entry.due + (below(2) == 0 ? below(30 * second_long) : 0);
      queue.add(entry, now);
      model.emplace(entry.due, &entry);
      advance_to(now + below(100 * second_long / std::ssize(entries)));
    }
    advance_to(now + 100 * second_long);
    EXPECT_TRUE(model.empty());
    EXPECT_GT(sorts, 0);
  }
}

TEST(TimerQueue, AJumpOfTheClockSortsInBatchesAndKeepsTheOrder) {
  std::vector<TimerEntry> entries(std::size_t{10} * TimerQueue::most_merged);
  TimerQueue queue;
  Time due = 3600 * second_long;
  for (TimerEntry& entry : entries) {
    entry.due = entry.latest = --due;
    queue.add(entry, 0);
  }
  const Time now = 7200 * second_long;
  int batches = 0;
  std::size_t left = entries.size();
  for (; queue.next_sort() <= now; ++batches) {
    queue.sort_some(now);
    while (const TimerEntry* entry = queue.take_due(now)) ASSERT_EQ(entry, &entries[--left]);
  }
  EXPECT_EQ(batches, 10);
  EXPECT_EQ(left, 0U);
}

}  // namespace
}  // namespace spool::test
