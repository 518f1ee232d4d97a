// Tests of the checker. Each fault that it must find stands beside a program that it must accept.

#include <atomic>
#include <cstdlib>
#include <memory>

#include "model/model.hpp"
#include "os/futex.hpp"

namespace spool::model {
namespace {

using namespace std::chrono_literals;
constexpr auto relaxed = std::memory_order_relaxed;
constexpr auto acquire = std::memory_order_acquire;
constexpr auto release = std::memory_order_release;
constexpr auto seq_cst = std::memory_order_seq_cst;

SPOOL_SCENARIO(finds_a_race, .bound = 0, .finds = Fault::race) {
  int shared = 0;
  const Thread other([&] { shared = 1; });
  SPOOL_CHECK(shared < 2);
}

SPOOL_SCENARIO(accepts_writes_to_neighbouring_bytes, .bound = 2) {
  alignas(2) char bytes[2] = {};
  Thread other([&] { bytes[0] = 1; });
  bytes[1] = 2;
  other.join();
  SPOOL_CHECK(bytes[0] + bytes[1] == 3);
}

void increment_in_two_steps() {
  std::atomic<int> count{0};
  const auto increment = [&] { count.store(count.load() + 1); };
  Thread other(increment);
  increment();
  other.join();
  SPOOL_CHECK(count.load() == 2);
}
SPOOL_SCENARIO(keeps_to_its_bound, .bound = 0) { increment_in_two_steps(); }
SPOOL_SCENARIO(finds_a_lost_update, .bound = 1, .finds = Fault::check) { increment_in_two_steps(); }
SPOOL_SCENARIO(finds_a_lost_update_at_random, .seeds = 1'000, .finds = Fault::check) {
  increment_in_two_steps();
}

template <std::memory_order store_order, std::memory_order load_order>
void pass_a_message() {
  int message = 0;
  std::atomic<int> sent{0};
  const Thread sender([&] {
    message = 1;
    sent.store(1, store_order);
  });
  const Thread bystander([&] { sent.fetch_add(2, relaxed); });
  if (sent.load(load_order) % 2 == 1) SPOOL_CHECK(message == 1);
}
SPOOL_SCENARIO(accepts_a_release_sequence, .bound = 3) { pass_a_message<release, acquire>(); }
SPOOL_SCENARIO(finds_a_weak_store, .bound = 1, .finds = Fault::race) {
  pass_a_message<relaxed, acquire>();
}
SPOOL_SCENARIO(finds_a_weak_load, .bound = 1, .finds = Fault::race) {
  pass_a_message<release, relaxed>();
}

template <std::memory_order store_order, std::memory_order load_order>
void store_then_load() {
  std::atomic<bool> mine{false};
  std::atomic<bool> theirs{false};
  bool they_saw = false;
  Thread other([&] {
    theirs.store(true, store_order);
    they_saw = mine.load(load_order);
  });
  mine.store(true, store_order);
  const bool i_saw = theirs.load(load_order);
  other.join();
  SPOOL_CHECK(i_saw || they_saw);
}
SPOOL_SCENARIO(accepts_seq_cst_store_then_load, .bound = 3) { store_then_load<seq_cst, seq_cst>(); }
SPOOL_SCENARIO(finds_a_buffered_store, .bound = 1, .finds = Fault::check) {
  store_then_load<release, seq_cst>();
}
SPOOL_SCENARIO(finds_an_early_load, .seeds = 1'000, .finds = Fault::check) {
  store_then_load<seq_cst, acquire>();
}

SPOOL_SCENARIO(never_reads_backwards, .bound = 4) {
  std::atomic<int> value{0};
  std::atomic<int> passed_on{0};
  const Thread writer([&] {
    value.store(1, relaxed);
    value.store(2, relaxed);
  });
  const Thread reader([&] { passed_on.store(value.load(relaxed), release); });
  const int seen = passed_on.load(acquire);
  SPOOL_CHECK(value.load(relaxed) >= seen);
}

SPOOL_SCENARIO(finds_a_deadlock, .bound = 1, .finds = Fault::deadlock) {
  os::Futex first{0};
  os::Futex second{0};
  const auto take_both = [](os::Futex& outer, os::Futex& inner) {
    for (os::Futex* lock : {&outer, &inner}) {
      while (lock->exchange(1) == 1) os::futex_wait(*lock, 1);
    }
    for (os::Futex* lock : {&inner, &outer}) {
      lock->store(0);
      os::futex_wake(lock);
    }
  };
  const Thread other([&] { take_both(first, second); });
  take_both(second, first);
}

enum class Mistake { none, wakes_too_early, trusts_the_wake_up };

void signal_through_a_futex(Mistake mistake, std::chrono::nanoseconds limit = 1h) {
  os::Futex ready{0};
  const Thread waker([&] {
    if (mistake != Mistake::wakes_too_early) ready.store(1);
    os::futex_wake(&ready);
    ready.store(1);
  });
  do {
    os::futex_wait(ready, 0, (now() + limit).count());
  } while (mistake != Mistake::trusts_the_wake_up && ready.load() == 0);
  SPOOL_CHECK(ready.load() == 1);
}
SPOOL_SCENARIO(accepts_a_futex, .bound = 3) { signal_through_a_futex(Mistake::none); }
SPOOL_SCENARIO(finds_a_lost_wake_up_behind_a_long_time_out, .bound = 1, .finds = Fault::deadlock) {
  signal_through_a_futex(Mistake::wakes_too_early);
}
SPOOL_SCENARIO(ends_a_short_sleep, .bound = 2) {
  signal_through_a_futex(Mistake::wakes_too_early, 1ms);
}
SPOOL_SCENARIO(wakes_spuriously, .bound = 2, .finds = Fault::check) {
  signal_through_a_futex(Mistake::trusts_the_wake_up);
}

SPOOL_SCENARIO(finds_a_livelock, .bound = 0, .finds = Fault::livelock) {
  std::atomic<bool> never_set{false};
  while (!never_set.load()) os::yield();
}

SPOOL_SCENARIO(finds_a_use_after_free, .bound = 0, .finds = Fault::use_after_free) {
  auto owner = std::make_unique<std::atomic<int>>(0);
  const Thread user([number = owner.get()] { number->store(1); });
  owner.reset();
}

SPOOL_SCENARIO(finds_a_leak, .bound = 0, .finds = Fault::leak) {
  const Thread user([number = new std::atomic<int>(0)] { number->store(1); });
}

SPOOL_SCENARIO(finds_a_crash, .bound = 0, .finds = Fault::crash) { std::abort(); }

SPOOL_SCENARIO(keeps_schedules_and_threads_apart, .bound = 2) {
  static int runs = 0;
  SPOOL_CHECK(++runs == 1);
  const auto use_own_state = [](int number) {
    static thread_local int own = 7;
    SPOOL_CHECK(std::exchange(own, number) == 7);
    try {
      throw int{number};
    } catch (...) {
      step();
      try {
        throw;
      } catch (const int thrown) {
        SPOOL_CHECK(thrown == number && own == number);
      }
    }
  };
  const Thread other([&] { use_own_state(1); });
  use_own_state(2);
}

}  // namespace
}  // namespace spool::model
