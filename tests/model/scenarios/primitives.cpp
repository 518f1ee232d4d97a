// The core's lock-free types and its lock, exhaustively.

#include <array>
#include <atomic>
#include <utility>

#include <spool/detail/job.hpp>
#include <spool/detail/task_life.hpp>

#include "core/dispatch/inbox.hpp"
#include "core/sync/lock.hpp"
#include "core/sync/parker.hpp"
#include "core/sync/signal.hpp"
#include "core/sync/spin.hpp"
#include "model/model.hpp"

namespace spool::model {
namespace {

using namespace std::chrono_literals;
using detail::Inbox;
using detail::Latch;
using detail::Lock;
using detail::Parker;
using detail::Ref;
using detail::Signal;
using detail::TaskLife;
using detail::Wakeups;

void contend_for_the_lock(int rounds) {
  Lock lock;
  int guarded = 0;
  const auto increment = [&] {
    for (int round = 0; round < rounds; ++round) {
      const detail::ScopedLock guard(lock);
      ++guarded;
    }
  };
  {
    const Thread first(increment);
    const Thread second(increment);
    increment();
  }
  SPOOL_CHECK(guarded == 3 * rounds);
}

SPOOL_SCENARIO(lock_excludes_and_wakes, .bound = 4) { contend_for_the_lock(2); }

SPOOL_SCENARIO(lock_excludes_and_wakes_when_it_spins, .bound = 4) {
  detail::spinning_cpus.store(2);
  contend_for_the_lock(1);
}

SPOOL_SCENARIO(lock_may_be_destroyed_once_unlocked, .bound = 4) {
  struct Shared {
    Lock lock;
    int users = 3;
  };
  const auto leave = [shared = new Shared] {
    shared->lock.lock();
    const bool last = --shared->users == 0;
    shared->lock.unlock();
    if (last) delete shared;
  };
  const Thread first(leave);
  const Thread second(leave);
  leave();
}

void notify(Parker& parker) {
  Wakeups wakeups;
  parker.notify(wakeups);
}

// The flags are relaxed, so only the parker makes them visible.
SPOOL_SCENARIO(parker_loses_no_notice, .bound = 4) {
  Parker parker;
  std::array<std::atomic<bool>, 2> flags{};
  const auto raise = [&](std::atomic<bool>& flag) {
    flag.store(true, std::memory_order_relaxed);
    notify(parker);
  };
  const Thread first([&] { raise(flags[0]); });
  const Thread second([&] { raise(flags[1]); });
  if (maybe()) parker.park((now() + 1ms).count());
  for (const auto& flag : flags) {
    while (!flag.load(std::memory_order_relaxed)) parker.park();
  }
}

SPOOL_SCENARIO(parkers_take_turns, .bound = 4) {
  std::array<Parker, 2> parkers;
  std::atomic<int> turn{0};
  const auto play = [&](std::size_t self) {
    for (auto mine = static_cast<int>(self); mine < 4; mine += 2) {
      while (turn.load(std::memory_order_relaxed) != mine) parkers[self].park();
      turn.store(mine + 1, std::memory_order_relaxed);
      notify(parkers[1 - self]);
    }
  };
  const Thread other([&] { play(1); });
  play(0);
}

struct Letter : detail::Job {
  Letter() noexcept : Job(Kind::function) {}
  int text = 0;
  int times_received = 0;
  bool refused = false;
};

SPOOL_SCENARIO(inbox_delivers_or_refuses_each_job_once, .bound = 4) {
  Inbox inbox;
  std::array<Letter, 3> letters;
  const auto send = [&](Letter& letter) {
    letter.text = 1;
    letter.refused = inbox.push(letter) == Inbox::Pushed::refused;
  };
  const auto receive = [&](detail::Job& job) {
    auto& letter = static_cast<Letter&>(job);
    letter.times_received += letter.text;
  };
  {
    const Thread first([&] {
      send(letters[0]);
      send(letters[1]);
    });
    const Thread second([&] { send(letters[2]); });
    if (!inbox.empty()) inbox.take_all(false, receive);
    inbox.take_all(true, receive);
    SPOOL_CHECK(inbox.empty());
  }
  for (const Letter& letter : letters)
    SPOOL_CHECK(letter.times_received == (letter.refused ? 0 : 1));
}

SPOOL_SCENARIO(inbox_tells_the_first_sender_to_wake_the_owner, .bound = 4) {
  Inbox inbox;
  Parker parker;
  std::array<Letter, 2> letters;
  const auto send = [&](Letter& letter) {
    if (inbox.push(letter) == Inbox::Pushed::first) notify(parker);
  };
  const Thread first([&] { send(letters[0]); });
  const Thread second([&] { send(letters[1]); });
  for (int received = 0; received < 2;) {
    inbox.empty() ? parker.park() : inbox.take_all(false, [&](detail::Job&) { ++received; });
  }
}

SPOOL_SCENARIO(inbox_is_seen_by_an_owner_who_asks_for_an_alert, .bound = 4) {
  Inbox inbox;
  Letter letter;
  std::atomic<bool> alert_wanted{false};
  bool alerted = false;
  Thread sender([&] {
    inbox.push(letter);
    alerted = alert_wanted.load();
  });
  alert_wanted.store(true);
  const bool seen = !inbox.empty();
  sender.join();
  SPOOL_CHECK(seen || alerted);
}

/// A second delete, a use after it and a missing one each fail the schedule.
struct Owned {
  explicit Owned(bool has_reply) noexcept : life(has_reply) {}
  void drop(TaskLife::Share share) {
    if (life.drop(share)) delete this;
  }
  TaskLife life;
  int result = 0;
};

SPOOL_SCENARIO(task_life_has_one_last_owner, .bound = 4) {
  auto* const task = new Owned(true);
  const auto read_and_drop = [task](TaskLife::Share share) {
    if (task->life.settled()) SPOOL_CHECK(task->result == 42);
    task->drop(share);
  };
  task->life.add_handle();
  const Thread worker([task] {
    task->result = 42;
    if (task->life.settle([] {}).orphaned) delete task;
  });
  const Thread reply([&] { read_and_drop(TaskLife::reply); });
  const Thread other_handle([&] { read_and_drop(TaskLife::handle); });
  read_and_drop(TaskLife::handle);
}

SPOOL_SCENARIO(task_life_tells_a_watcher_or_refuses_it, .bound = 4) {
  auto* const task = new Owned(false);
  const auto watch = [task](TaskLife::Watcher watcher) {
    const bool accepted = task->life.watch(watcher);
    SPOOL_CHECK(accepted || task->result == 42);
    task->drop(TaskLife::handle);
    return accepted;
  };
  task->life.add_handle();
  bool told = false;
  bool told_of_wait = false;
  Thread worker([&] {
    task->result = 42;
    const TaskLife::Settled settled = task->life.settle([&] { told = task->result == 42; });
    told_of_wait = settled.has_wait;
    if (settled.orphaned) delete task;
  });
  bool wait_accepted = false;
  Thread armer([&] { wait_accepted = watch(TaskLife::Watcher::wait); });
  const bool thread_accepted = watch(TaskLife::Watcher::thread);
  armer.join();
  worker.join();
  SPOOL_CHECK(told == (thread_accepted || wait_accepted) && told_of_wait == wait_accepted);
}

SPOOL_SCENARIO(task_life_lets_the_only_handle_move_the_result, .bound = 4) {
  auto* const task = new Owned(false);
  task->life.add_handle();
  const Thread worker([task] {
    task->result = 42;
    if (task->life.settle([] {}).orphaned) delete task;
  });
  const Thread reader([task] {
    if (task->life.settled()) SPOOL_CHECK(task->result == 42);
    task->drop(TaskLife::handle);
  });
  if (task->life.settled() && task->life.has_one_handle()) task->result = 0;
  task->drop(TaskLife::handle);
}

/// A thread that waits for a Signal.
class Sleeper final : public Signal::Watcher {
 public:
  enum class Patience { unlimited, none };

  /// Whether it got the signal.
  bool take(Signal& signal, Patience patience = Patience::unlimited) {
    {
      Wakeups wakeups;
      signal.watch(*this, wakeups);
    }
    while (patience == Patience::unlimited && !woken_.load(std::memory_order_relaxed))
      parker_.park();
    signal.unwatch(*this);
    return accepted_;
  }

 private:
  bool accept(Wakeups& wakeups) noexcept override {
    SPOOL_CHECK(!std::exchange(accepted_, true));
    woken_.store(true, std::memory_order_relaxed);
    parker_.notify(wakeups);
    return true;
  }

  Parker parker_;
  bool accepted_ = false;
  std::atomic<bool> woken_{false};
};

void post(Signal& signal, int count = 1) {
  Wakeups wakeups;
  signal.post(wakeups, count);
}

SPOOL_SCENARIO(signal_conserves_a_semaphores_count, .bound = 4) {
  const auto signal = Ref<Signal>::make(Signal::Kind::semaphore);
  Count taken;
  {
    const Thread patient([&] { taken += Sleeper().take(*signal) ? 1 : 0; });
    const Thread hasty([&] {
      if (Sleeper().take(*signal, Sleeper::Patience::none)) signal->give_back();
    });
    post(*signal);
  }
  SPOOL_CHECK(taken == 1 && !signal->try_take());
}

SPOOL_SCENARIO(signal_lets_one_through_for_each_automatic_set, .bound = 4) {
  const auto signal = Ref<Signal>::make(Signal::Kind::automatic);
  int passed = 0;
  const auto pass_on = [&] {
    SPOOL_CHECK(Sleeper().take(*signal));
    ++passed;
    post(*signal);
  };
  {
    const Thread first(pass_on);
    const Thread second(pass_on);
    post(*signal);
  }
  SPOOL_CHECK(passed == 2 && signal->try_take() && !signal->is_set());
}

SPOOL_SCENARIO(signal_lets_all_through_when_manual, .bound = 4) {
  const auto signal = Ref<Signal>::make(Signal::Kind::manual);
  int message = 0;
  const auto receive = [&] { SPOOL_CHECK(Sleeper().take(*signal) && message == 1); };
  const Thread first(receive);
  const Thread second(receive);
  message = 1;
  post(*signal);
}

SPOOL_SCENARIO(latch_sets_every_signal_that_it_gave_out, .bound = 4) {
  Latch latch;
  int message = 0;
  const Thread sleeper([&] { SPOOL_CHECK(Sleeper().take(*latch.signal()) && message == 1); });
  const Thread poller([&] {
    const bool was_open = latch.is_open();
    if (was_open) SPOOL_CHECK(message == 1);
    const bool is_set = latch.signal()->is_set();
    SPOOL_CHECK(is_set ? message == 1 : !was_open);
  });
  message = 1;
  Wakeups wakeups;
  latch.open(wakeups);
}

}  // namespace
}  // namespace spool::model
