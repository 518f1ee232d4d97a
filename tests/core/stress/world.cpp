#include "core/stress/world.hpp"

namespace spool::test {
namespace {

void expect_alone(Tally& inside, Dice& dice) {
  EXPECT_EQ(inside.add(), 1) << "one object's callbacks overlapped";
  dice.dawdle();
  inside.add(-1);
}

void pump_until(const Count& count, int target) {
  while (count < target) Dispatcher::current().pump(1ms);
}

}  // namespace

Timeout Dice::moment() {
  const std::chrono::microseconds span(one_in(3) ? 0 : below(200));
  return one_in(8) ? Timeout(WallClock::now() + span) : Timeout(span);
}

void Dice::dawdle() {
  const int roll = below(128);
  if (roll == 0) std::this_thread::sleep_for(20us);
  if (roll > 112) std::this_thread::yield();
}

World::Pool::Pool(Dice& dice)
    : executor(
          {.workers = 1 + dice.below(3),
           .queue_capacity = dice.one_in(2) ? std::optional(dice.below(8)) : std::nullopt,
           .on_error =
               [](const std::exception_ptr& error) { EXPECT_EQ(message_of(error), "planned"); },
           .on_unobserved =
               [](const std::exception_ptr& error) { EXPECT_EQ(message_of(error), "planned"); }}) {}

World::World(std::uint32_t seed, Totals& totals) : totals_(totals), dice_(seed) {
  pools_.emplace_back(dice_);
  pools_.emplace_back(dice_);
  for (Station& station : stations_) {
    station.signals = &dice_.pick(signals_);
    const Environment place = environment(dice_, dice_.pick(pools_), dice_.one_in(4));
    station.wait = Wait(place, [&, dice = Dice(dice_.seed())](WaitResult result) mutable {
      totals_.callbacks.add();
      if (result == WaitResult::signalled) station.signals->consumed.add();
      if (dice.one_in(3)) station.wait.arm(station.signals->semaphore, dice.moment());
      expect_alone(station.inside_wait, dice);
    });
    station.timer = Timer(place, [&, dice = Dice(dice_.seed())]() mutable {
      totals_.callbacks.add();
      expect_alone(station.inside_timer, dice);
      if (dice.one_in(3)) station.timer.disarm();
    });
    station.work = Work(place, [&] {
      totals_.callbacks.add();
      station.signals->released.add();
      station.signals->semaphore.release();
    });
  }
}

void World::run() {
  Gate start;
  Count finished{0};
  Count drained{0};
  std::deque<Thread> threads;
  for (int actor = 1; actor <= actors; ++actor) {
    threads.emplace_back([&, seed = dice_.seed()] {
      Dice dice(seed);
      dispatchers_.push_back(Dispatcher::current());
      start.pass();
      for (int step = 0; step < steps; ++step) act(dice);
      ++finished;
      pump_until(drained, 1);  // A thread that ended would lose its replies.
    });
    start.await_arrivals(actor);
  }
  start.open();
  pump_until(finished, actors);
  for (Pool& pool : pools_) pool.executor.shutdown(dice_.up_to(Pending::cancel));
  ++drained;
  threads.clear();
  check_books();
}

void World::act(Dice& dice) {
  totals_.operations.add();
  switch (dice.below(20)) {
    case 0:
    case 1: post(dice); break;
    case 2: run_remote(dice); break;
    case 3:
    case 4:
    case 5: poke_task(dice); break;
    case 6: await_relay(dice); break;
    case 7: cancel_source(dice); break;
    case 8:
    case 9: signal(dice); break;
    case 10:
    case 11: use_station(dice); break;
    case 12: use_own_wait(dice); break;
    case 13: drain_something(dice); break;
    case 14: Dispatcher::current().pump(dice.moment()); break;
    default: share(submit(dice, false), dice);
  }
}

Environment World::environment(Dice& dice, Pool& pool, bool grouped) {
  return {.executor = pool.executor,
          .group = grouped ? &dice.pick(groups_) : nullptr,
          .priority = dice.up_to(Priority::critical)};
}

void World::signal(Dice& dice) {
  Signals& signals = dice.pick(signals_);
  switch (dice.below(7)) {
    case 0: signals.consumed.add(signals.semaphore.try_acquire() ? 1 : 0); break;
    case 1: signals.consumed.add(signals.semaphore.wait(dice.moment()) ? 1 : 0); break;
    case 2: event_.set(); break;
    case 3: event_.wait(dice.moment()); break;
    case 4: is_readable(flag_.fd()) ? flag_.lower() : flag_.raise(); break;
    default: signals.released.add(); signals.semaphore.release();
  }
}

void World::use_station(Dice& dice) {
  const Station& station = dice.pick(stations_);
  const std::array<const detail::CallbackHandle*, 3> handles{&station.wait, &station.timer,
                                                             &station.work};
  switch (dice.below(8)) {
    case 0: station.wait.arm(station.signals->semaphore); break;
    case 1: station.wait.arm(station.signals->semaphore, dice.moment()); break;
    case 2: station.wait.disarm(); break;
    case 3:
      station.timer.arm(dice.moment(),
                        {.period = dice.below(2) * 300us, .window = dice.below(2) * 100us});
      break;
    case 4: station.timer.disarm(); break;
    case 5: dice.pick(handles)->wait_callbacks(dice.up_to(Pending::cancel)); break;
    default: station.work.submit();
  }
  if (dice.one_in(200)) dice.pick(handles)->close();
}

void World::use_own_wait(Dice& dice) {
  Pool& pool = dice.pick(pools_);
  Signals& signals = dice.pick(signals_);
  const Task<int> task = some_task(dice);
  const bool grouped = dice.one_in(3);
  const int source = dice.below(task ? 5 : 4);
  const Timeout timeout = dice.one_in(2) ? dice.moment() : Timeout::never();
  // Plain, and on the heap, so that the sanitizers see a callback that outlives its wait.
  const auto calls = std::make_unique<int>(0);
  const Wait wait(environment(dice, pool, grouped), [&](WaitResult result) {
    totals_.callbacks.add();
    if (source == 0 && result == WaitResult::signalled) signals.consumed.add();
    ++*calls;
  });
  switch (source) {
    case 0: wait.arm(signals.semaphore, timeout); break;
    case 1: wait.arm(event_, timeout); break;
    case 2: wait.arm(some_source(dice).token(), timeout); break;
    case 3: wait.arm(detail::ready(flag_.fd()), timeout); break;
    default: wait.arm(task, timeout);
  }
  signal(dice);
  if (dice.one_in(2)) return;
  const bool stopped = wait.disarm();
  wait.wait_callbacks();
  if (stopped || (!grouped && !pool.closing)) {
    EXPECT_EQ(*calls, stopped ? 0 : 1) << "source " << source;
  }
}

void World::drain_something(Dice& dice) {
  Pool& pool = dice.pick(pools_);
  if (dice.one_in(2)) {
    pool.executor.wait_idle(dice.moment());
    return;
  }
  if (dice.one_in(3)) return dice.pick(groups_).cancel();

  // Threads that drain different things could each need the other's queued replies, which is the
  // caller's deadlock and not ours. So they only join those who drain the same thing.
  const int target = dice.one_in(20) ? 2 + dice.below(2) : dice.below(2);
  {
    const std::scoped_lock lock(mutex_);
    if (drainers_ > 0 && drain_target_ != target) return;
    drain_target_ = target;
    ++drainers_;
  }
  const auto index = static_cast<std::size_t>(target % 2);
  if (target < 2) {
    groups_[index].close_members(dice.up_to(Pending::cancel));
  } else {
    pools_[index].closing = true;
    pools_[index].executor.shutdown(dice.up_to(Pending::cancel));
  }
  const std::scoped_lock lock(mutex_);
  --drainers_;
}

void World::check_books() {
  for (const Record& record : records_) {
    EXPECT_LE(record.runs, record.accepted ? 1 : 0);
    EXPECT_EQ(record.freed, 1);
    EXPECT_EQ(record.replies, record.accepted && record.wants_reply ? 1 : 0);
  }
  for (const Pool& pool : pools_) {
    const ExecutorStats stats = pool.executor.stats();
    EXPECT_EQ(stats.succeeded + stats.failed + stats.cancelled, pool.accepted);
    EXPECT_EQ(stats.rejected, pool.refused);
    EXPECT_TRUE(stats.queued == 0 && stats.running == 0 && stats.blocked == 0 &&
                stats.replies_pending == 0);
    totals_.tasks.add(pool.accepted);
    totals_.refused.add(pool.refused);
    totals_.cancelled.add(stats.cancelled);
  }
  for (const Signals& signals : signals_) {
    EXPECT_EQ(signals.consumed + drain(signals.semaphore), signals.released);
    totals_.signals.add(signals.released);
  }
  EXPECT_EQ(drain(relay_), 0);
}

}  // namespace spool::test
