// Every way to wait, for everything that can be waited for, from every place, with spares and
// without. No cell may hang in silence, and those that spool can serve must finish.

#include <array>
#include <list>

#include "core/support.hpp"

namespace spool::test::wait_table {
namespace {

using Action = std::function<void()>;

/// The executors of one cell. A report cancels what is awaited, so that the cell can end.
class Scene {
 public:
  Scene(bool spares, std::chrono::nanoseconds stall_after)
      : stall_after_(stall_after), pool(options(spares)), other(options(true)) {}

  ExecutorOptions options(bool spares, std::optional<int> capacity = {}) {
    return {.workers = 1,
            .queue_capacity = capacity,
            .max_spares = spares ? 8 : 0,
            .stall_after = stall_after_,
            .on_stall = [this](const Stall&) { give_up(); },
            .on_unobserved = [this](const std::exception_ptr&) { ++deadlocks; }};
  }

  void set_task(const Task<void>& awaited) {
    {
      const std::scoped_lock lock(mutex_);
      task = awaited;
    }
    if (reports > 0) awaited.cancel();
  }

  /// A body or callback that waits for the task.
  auto waiter() {
    return [this](auto...) {
      ++started;
      try {
        task.wait();
      } catch (const DeadlockError&) {
        ++deadlocks;
      }
    };
  }
  /// Calls `action` on another executor when the task ends.
  void afterwards(Action action) {
    watches_.emplace_back(other, [call = std::move(action)](WaitResult) { call(); }).arm(task);
  }

  Count started{0};
  Count reports{0};
  Count deadlocks{0};
  Task<void> task;
  std::optional<Work> work;

 private:
  void give_up() {
    ++reports;
    std::unique_lock lock(mutex_);
    const Task<void> awaited = task;
    lock.unlock();
    if (awaited) awaited.cancel();
  }

  const std::chrono::nanoseconds stall_after_;
  std::mutex mutex_;
  std::list<Wait> watches_;

 public:
  Executor pool;
  Executor other;
  const Strand strand{pool};
};

/// What a thing needs, what a way to wait gives it, or what a place withholds.
enum Need : std::uint8_t { worker = 1, the_strand = 2, step = 4, post = 8, reply = 16 };

struct Thing {
  const char* name;
  int needs;
  std::function<Task<void>(Scene&)> make;
};

Coroutine<> pause() { co_await delay(100us); }

std::vector<Thing> things() {
  return {
      {"a task", worker, [](Scene& s) { return s.pool.submit(nothing); }},
      {"a chain", worker, [](Scene& s) { return s.pool.submit(nothing).then(nothing); }},
      {"a join", worker,
       [](Scene& s) {
         return when_all(std::vector{s.pool.submit(nothing), s.pool.bulk(3, [](std::size_t) {})});
       }},
      {"a coroutine", worker, [](Scene& s) { return s.pool.spawn(pause()); }},
      {"a strand's task", worker | the_strand, [](Scene& s) { return s.strand.submit(nothing); }},
      {"a promise", 0,
       [](Scene& s) {
         const Promise<> promise(s.pool);
         s.other.post([promise] { promise.set_value(); });
         return promise.task();
       }},
      {"a step", worker | step,
       [](Scene& s) { return s.pool.submit(nothing).then(Dispatcher::current(), nothing); }},
      {"a post", post,
       [](Scene& s) {
         const Promise<> promise(s.pool);
         s.other.post([promise, here = Dispatcher::current()] {
           here.post([promise] { promise.set_value(); });
         });
         return promise.task();
       }},
      {"a reply", reply,
       [](Scene& s) {
         const Promise<> promise(s.pool);
         s.other.submit(nothing, [promise](auto&) { promise.set_value(); },
                        {.reply_on = Dispatcher::current()});
         return promise.task();
       }},
  };
}

struct Way {
  const char* name;
  int serves;  // `worker` if it runs the jobs that it needs.
  std::function<void(Scene&)> wait;
};

Event event_at_end(Scene& s) {
  Event event;
  s.afterwards([event] { event.set(); });
  return event;
}

/// Waits with `wait` for an executor whose one task waits in its turn.
Way through_executor(const char* name, int serves, void (*wait)(std::optional<Executor>&)) {
  return {name, serves, [wait](Scene& s) {
            std::optional<Executor> busy(s.options(false, 0));
            busy->post(s.waiter());
            await(s.started, 1);
            wait(busy);
          }};
}

/// The same for a group's Work.
Way through_work(const char* name, int serves,
                 void (*wait)(std::optional<CleanupGroup>&, std::optional<Work>&)) {
  return {name, serves, [wait](Scene& s) {
            std::optional<CleanupGroup> group(std::in_place);
            std::optional<Work> work(std::in_place, Environment{s.other, &*group}, s.waiter());
            work->submit();
            await(s.started, 1);
            wait(group, work);
          }};
}

Way through_coroutine(const char* name, int serves, Coroutine<> (*body)(Scene&)) {
  return {name, serves, [body](Scene& s) { s.pool.spawn(body(s)).get(); }};
}

std::vector<Way> ways() {
  return {
      {"wait", worker | step, [](Scene& s) { s.task.wait(); }},
      {"take", worker | step, [](Scene& s) { s.task.take(); }},
      {"an event", step, [](Scene& s) { event_at_end(s).wait(); }},
      {"a semaphore", step,
       [](Scene& s) {
         const Semaphore semaphore;
         s.afterwards([semaphore] { semaphore.release(); });
         semaphore.wait();
       }},
      {"a token", step,
       [](Scene& s) {
         const CancelSource source;
         s.afterwards([source] { source.cancel(); });
         source.token().wait();
       }},
      {"pump", step | post | reply,
       [](Scene& s) {
         const auto here = Dispatcher::current();
         s.afterwards([here] { here.post(nothing); });
         while (s.task.state() <= TaskState::running) here.pump(Timeout::never());
       }},
      {"its own wait_idle", step | post, [](Scene& s) { s.pool.wait_idle(); }},
      through_executor("submit_blocking", step, [](auto& busy) { busy->submit_blocking(nothing); }),
      through_executor("wait_idle", step | post, [](auto& busy) { busy->wait_idle(); }),
      through_executor("shutdown", step | post, [](auto& busy) { busy->shutdown(); }),
      through_executor("~Executor", step | post, [](auto& busy) { busy.reset(); }),
      through_work("wait_callbacks", step, [](auto&, auto& work) { work->wait_callbacks(); }),
      through_work("~Work", step, [](auto&, auto& work) { work.reset(); }),
      through_work("close_members", step | post, [](auto& all, auto&) { all->close_members(); }),
      through_work("~CleanupGroup", step | post, [](auto& all, auto&) { all.reset(); }),
      {"~Timer", step,
       [](Scene& s) {
         const Timer timer(s.other, s.waiter());
         timer.arm(0s);
         await(s.started, 1);
       }},
      {"~Wait", step,
       [](Scene& s) {
         const Wait wait(s.other, s.waiter());
         wait.arm(Semaphore(1));
         await(s.started, 1);
       }},
      {"~CancelRegistration", step,
       [](Scene& s) {
         const CancelSource source;
         const auto registration = source.token().on_cancel(s.waiter());
         s.other.post([source] { source.cancel(); });
         await(s.started, 1);
       }},
      {"then", worker | step, [](Scene& s) { s.task.finally(s.pool, ignore_reply).get(); }},
      {"when_all", worker | step, [](Scene& s) { when_all(std::vector{s.task}).get(); }},
      {"when_any", worker | step, [](Scene& s) { when_any(std::vector{s.task}).get(); }},
      through_coroutine("co_await", worker | step,
                        [](Scene& s) -> Coroutine<> { co_await s.task; }),
      through_coroutine("shield", worker | step,
                        [](Scene& s) -> Coroutine<> { co_await shield(s.task); }),
      through_coroutine("until a task", worker | step,
                        [](Scene& s) -> Coroutine<> { co_await until(s.task); }),
      through_coroutine("until an event", step,
                        [](Scene& s) -> Coroutine<> {
                          const Event event = event_at_end(s);
                          co_await until(event);
                        }),
  };
}

struct Place {
  const char* name;
  int holds;
  std::function<void(Scene&, const Action&)> run;
};

std::vector<Place> places() {
  return {
      {"the main thread", 0, [](Scene&, const Action& action) { action(); }},
      {"a worker", worker, [](Scene& s, const Action& action) { s.pool.submit(action); }},
      {"a strand", worker | the_strand,
       [](Scene& s, const Action& action) { s.strand.submit(action); }},
      {"a reply", post | reply,
       [](Scene& s, const Action& action) {
         s.pool.submit(nothing, [action](auto&) { action(); });
       }},
      {"a step", 0,
       [](Scene& s, const Action& action) {
         s.pool.submit(nothing).then(Dispatcher::current(), action);
       }},
      {"a callback", worker,
       [](Scene& s, const Action& action) { s.work.emplace(s.pool, action).submit(); }},
  };
}

struct Cell {
  const Way& way;
  const Thing& thing;
  const Place& place;
  bool spares;

  std::string name() const {
    return std::string(way.name) + " for " + thing.name + " from " + place.name +
           (spares ? ", with spares" : ", with no spare");
  }
  bool waits_for_itself() const {
    return std::string_view(way.name) == "its own wait_idle" &&
           std::string_view(place.name) != "the main thread";
  }
  bool must_finish() const {
    const int withheld = std::string_view(way.name) == "pump" ? 0 : place.holds & (post | reply);
    const bool has_worker = spares || (place.holds & worker) == 0;
    const int given =
        (way.serves & ~withheld) | (has_worker ? worker : 0) | (~place.holds & the_strand);
    return (thing.needs & ~given) == 0 && !waits_for_itself();
  }
};

enum class Outcome : std::uint8_t { finished, refused, reported };

/// A cell that must finish gets no report to save it.
Outcome run(const Cell& cell) {
  Scene scene(cell.spares, cell.must_finish() ? 3'600'000ms : 2ms);
  const auto main = Dispatcher::current();
  bool done = false;
  const Action action = [&] {
    try {
      scene.set_task(cell.thing.make(scene));
      cell.way.wait(scene);
    } catch (const DeadlockError&) {
      ++scene.deadlocks;
    } catch (const Cancelled&) {
      EXPECT_GT(scene.reports, 0) << cell.name();
    }
    main.post([&done] { done = true; });
  };
  cell.place.run(scene, action);
  while (!done) main.pump(Timeout::never());
  if (scene.deadlocks > 0) return Outcome::refused;
  return scene.reports > 0 ? Outcome::reported : Outcome::finished;
}

class WaitTable : public testing::TestWithParam<std::size_t> {};

TEST_P(WaitTable, EachCellFinishesIsRefusedOrIsReported) {
  const Place place = places()[GetParam()];
  const std::vector<Thing> all_things = things();
  std::array<Count, 3> outcomes{};
  for (const Way& way : ways()) {
    // A report takes a while to come, so the cells of a row run side by side.
    std::list<Count> ended;
    std::list<Thread> threads;
    std::vector<std::string> names;
    for (const Thing& thing : all_things) {
      for (const bool spares : {true, false}) {
        const Cell cell{way, thing, place, spares};
        names.push_back(cell.name());
        threads.emplace_back([cell, &outcomes, &has_ended = ended.emplace_back(0)] {
          const Outcome outcome = run(cell);
          EXPECT_TRUE(!cell.must_finish() || outcome == Outcome::finished) << cell.name();
          EXPECT_TRUE(!cell.waits_for_itself() || outcome == Outcome::refused) << cell.name();
          ++outcomes.at(static_cast<std::size_t>(outcome));
          ++has_ended;
        });
      }
    }
    auto name = names.begin();
    for (const Count& has_ended : ended) await([&] { return has_ended > 0; }, *name++);
  }
  EXPECT_GT(outcomes[static_cast<std::size_t>(Outcome::reported)], 0);
}

INSTANTIATE_TEST_SUITE_P(Places, WaitTable, testing::Range<std::size_t>(0, places().size()));

}  // namespace
}  // namespace spool::test::wait_table
