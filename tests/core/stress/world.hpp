#pragma once

// One round of the stress test: threads that make random calls on shared objects, and the books
// that must balance afterwards.

#include <array>
#include <cstdint>
#include <deque>
#include <random>

#include "core/support.hpp"

namespace spool::test {

class Dice {
 public:
  explicit Dice(std::uint32_t seed) : engine_(std::mt19937(seed)()) {}
  std::uint32_t seed() { return static_cast<std::uint32_t>(engine_()); }
  int below(int limit) { return static_cast<int>(seed() % static_cast<std::uint32_t>(limit)); }
  bool one_in(int odds) { return below(odds) == 0; }
  template <class Enum>
  Enum up_to(Enum last) {
    return static_cast<Enum>(below(static_cast<int>(last) + 1));
  }
  auto& pick(auto& items) { return items[seed() % items.size()]; }
  /// Zero, or a time so short that it races with the call.
  Timeout moment();
  /// Mostly does nothing; sometimes yields, and seldom sleeps.
  void dawdle();

 private:
  std::minstd_rand engine_;
};

/// A count that orders nothing, so that it hides no race from ThreadSanitizer.
class Tally {
 public:
  /// Returns the new count.
  std::int64_t add(std::int64_t amount = 1) {
    return count_.fetch_add(amount, std::memory_order_relaxed) + amount;
  }
  operator std::int64_t() const { return count_.load(std::memory_order_relaxed); }

 private:
  std::atomic<std::int64_t> count_{0};
};

struct Totals {
  Tally operations, tasks, cancelled, refused, replies, callbacks, signals;
};

class World {
 public:
  World(std::uint32_t seed, Totals& totals);
  /// Runs the threads to their end, then checks the books.
  void run();

 private:
  static constexpr int actors = 4;
  static constexpr int steps = 250;

  struct Record {
    bool accepted = false;
    bool wants_reply = false;
    Tally runs, replies, freed;
  };
  struct Pool {
    explicit Pool(Dice& dice);
    Executor executor;
    std::atomic<bool> closing{false};
    Tally accepted, refused;
  };
  struct Signals {
    Semaphore semaphore;
    Tally released, consumed;
  };
  /// Objects that every thread arms, submits and waits for.
  struct Station {
    Signals* signals = nullptr;
    Tally inside_wait, inside_timer;
    Wait wait;
    Timer timer;
    Work work;
  };

  void act(Dice& dice);

  // In tasks.cpp.
  Task<int> submit(Dice& dice, bool nested);
  void post(Dice& dice);
  void run_remote(Dice& dice);
  void poke_task(Dice& dice);
  void await_relay(Dice& dice);
  void cancel_source(Dice& dice);
  TaskOptions task_options(Dice& dice);
  std::function<int(const CancelToken&)> body_for(Record& record, Dice& dice, bool nested);
  std::function<void(Task<int>&)> reply_for(Record& record, const TaskOptions& options, Dice& dice,
                                            bool nested);
  Record& new_record();
  void book(Record& record, Pool& pool, bool accepted);
  Task<int> some_task(Dice& dice);
  void share(const Task<int>& task, Dice& dice);
  CancelSource some_source(Dice& dice);

  // In world.cpp.
  void signal(Dice& dice);
  void use_station(Dice& dice);
  void use_own_wait(Dice& dice);
  void drain_something(Dice& dice);
  Environment environment(Dice& dice, Pool& pool, bool grouped);
  void check_books();

  Totals& totals_;
  Dice dice_;
  std::mutex mutex_;  // Guards the next five.
  std::deque<Record> records_;
  std::array<Task<int>, 8> tasks_;
  std::array<CancelSource, 3> sources_;
  int drain_target_ = 0;
  int drainers_ = 0;

  std::vector<Dispatcher> dispatchers_;  // Fixed before the first step.
  std::array<Signals, 2> signals_;
  Semaphore relay_;
  Event event_{Event::Reset::automatic};
  os::Flag flag_;
  std::deque<Pool> pools_;
  std::array<CleanupGroup, 2> groups_;
  std::array<Station, 4> stations_;
};

}  // namespace spool::test
