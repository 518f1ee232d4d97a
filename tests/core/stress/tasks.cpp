// The stress test's operations on tasks.

#include <spool/detail/remote_task.hpp>

#include "core/stress/world.hpp"

namespace spool::test {
namespace {

constexpr int answer = 42;

/// Counts what it hears, and checks that it heard of exactly one ending.
class StressOwner : public detail::RemoteOwner {
 public:
  ~StressOwner() override { EXPECT_EQ(endings_, accepted ? 1 : 0); }
  void on_cancelled() noexcept override { endings_.add(); }
  void on_priority_changed() noexcept override {}
  void on_released() noexcept override { endings_.add(); }
  bool accepted = false;

 private:
  Tally endings_;
};

/// False if the executor refused.
bool accepts(const std::function<void()>& submission) {
  try {
    submission();
    return true;
  } catch (const QueueFull&) {
    return false;
  } catch (const ShutDown&) {
    return false;
  }
}

}  // namespace

World::Record& World::new_record() {
  const std::scoped_lock lock(mutex_);
  return records_.emplace_back();
}

void World::book(Record& record, Pool& pool, bool accepted) {
  record.accepted = accepted;
  (accepted ? pool.accepted : pool.refused).add();
}

Task<int> World::some_task(Dice& dice) {
  const std::scoped_lock lock(mutex_);
  return dice.pick(tasks_);
}

void World::share(const Task<int>& task, Dice& dice) {
  if (!task || dice.one_in(3)) return;
  Task<int> replaced = task;
  const std::scoped_lock lock(mutex_);
  std::swap(dice.pick(tasks_), replaced);
}

CancelSource World::some_source(Dice& dice) {
  const std::scoped_lock lock(mutex_);
  return dice.pick(sources_);
}

TaskOptions World::task_options(Dice& dice) {
  TaskOptions options{.priority = dice.up_to(Priority::critical)};
  if (dice.one_in(3)) return options;  // These take the executor's shortest path.
  options.dispatch = dice.up_to(Dispatch::worker);
  if (options.dispatch != Dispatch::worker && !dice.one_in(4))
    options.reply_on = dice.pick(dispatchers_);
  if (dice.one_in(5)) options.token = some_source(dice).token();
  if (dice.one_in(6)) options.timeout = dice.moment();
  if (dice.one_in(3)) options.group = &dice.pick(groups_);
  return options;
}

// A body waits only for an older task, or for a child that waits for nothing, so no cycle can form.
std::function<int(const CancelToken&)> World::body_for(Record& record, Dice& dice, bool nested) {
  const int plan = dice.below(nested ? 8 : 12);
  return [this, &record, plan, dice = Dice(dice.seed()),
          older = plan == 8 ? some_task(dice) : Task<int>(), capture = on_destruction([&record] {
                                                               record.freed.add();
                                                             })](const CancelToken& token) mutable {
    record.runs.add();
    dice.dawdle();
    if (plan == 0) throw std::runtime_error("planned");
    if (plan == 1) token.wait(dice.moment());
    if (plan == 2) signal(dice);
    if (plan == 3) {
      const BlockingScope scope;
      dice.dawdle();
    }
    if (plan == 4) token.on_cancel(nothing).reset();
    if (plan == 9 || plan == 10) older = submit(dice, true);
    if (older) older.wait();
    if (dice.one_in(2)) token.throw_if_cancelled();
    return answer;
  };
}

std::function<void(Task<int>&)> World::reply_for(Record& record, const TaskOptions& options,
                                                 Dice& dice, bool nested) {
  record.wants_reply = true;
  return [this, &record, plan = dice.below(nested ? 8 : 16), dice = Dice(dice.seed()),
          on_worker = options.dispatch == Dispatch::worker,
          thread = options.reply_on](Task<int>& task) mutable {
    totals_.replies.add();
    record.replies.add();
    EXPECT_TRUE(on_worker || !thread || thread->is_current());
    EXPECT_EQ(record.freed, 1);
    EXPECT_GT(task.state(), TaskState::running);
    if (task.state() != TaskState::cancelled) {
      EXPECT_EQ(record.runs, 1);
      EXPECT_TRUE(task.state() == TaskState::succeeded
                      ? task.get() == answer
                      : message_of(task.snapshot().error) == "planned");
    }
    if (plan == 0) throw std::runtime_error("planned");
    if (plan == 8) Dispatcher::current().pump();
    if (plan == 9) submit(dice, true);
    if (plan == 10) poke_task(dice);
    if (plan == 11) signal(dice);
    if (plan == 12) await_relay(dice);
  };
}

Task<int> World::submit(Dice& dice, bool nested) {
  Pool& pool = dice.pick(pools_);
  Record& record = new_record();
  TaskOptions options = task_options(dice);
  Task<int> task;
  accepts([&] {
    auto body = body_for(record, dice, nested);
    if (dice.one_in(4)) {
      options.dispatch = Dispatch::queued;
      options.reply_on.reset();
      task = pool.executor.submit(std::move(body), options);
      return;
    }
    auto reply = reply_for(record, options, dice, nested);
    switch (dice.below(3)) {
      case 0: task = pool.executor.submit(std::move(body), reply, options); break;
      case 1: task = pool.executor.submit_blocking(std::move(body), reply, options); break;
      default: task = pool.executor.try_submit(std::move(body), reply, options).value_or(task);
    }
  });
  book(record, pool, static_cast<bool>(task));
  return task;
}

void World::post(Dice& dice) {
  Pool& pool = dice.pick(pools_);
  Record& record = new_record();
  book(record, pool, accepts([&] {
         pool.executor.post(body_for(record, dice, false), {dice.up_to(Priority::critical)});
       }));
}

void World::run_remote(Dice& dice) {
  Pool& pool = dice.pick(pools_);
  Record& record = new_record();
  record.freed.add();  // It has no body.
  const TaskOptions options = task_options(dice);
  const auto owner = std::make_shared<StressOwner>();
  const auto remote =
      detail::RemoteTask<int>::accept(pool.executor, detail::Admission::or_refuse, owner,
                                      reply_for(record, options, dice, true), options);
  book(record, pool, remote.has_value());
  if (!remote) return;
  owner->accepted = true;
  share(remote->task(), dice);
  dice.dawdle();
  if (remote->start()) record.runs.add();
  dice.dawdle();
  remote->succeed(answer);
}

void World::poke_task(Dice& dice) {
  const Task<int> task = some_task(dice);
  if (!task) return;
  switch (dice.below(5)) {
    case 0: task.set_priority(dice.up_to(Priority::critical)); break;
    case 1: task.wait(dice.moment()); break;
    case 2:
      task.wait();
      EXPECT_GT(task.snapshot().state, TaskState::running);
      break;
    default: task.cancel();
  }
}

// Untimed waits whose signal is sure to come, so that a lost wake-up hangs the round.
void World::await_relay(Dice& dice) {
  const Event event(dice.up_to(Event::Reset::automatic));
  const bool by_event = dice.one_in(2);
  Pool& pool = dice.pick(pools_);
  auto baton = on_destruction([=, this] { by_event ? event.set() : relay_.release(); });
  const bool accepted = accepts([&] { pool.executor.post([baton = std::move(baton)] {}); });
  (accepted ? pool.accepted : pool.refused).add();
  EXPECT_TRUE(by_event ? event.wait() : relay_.wait());
}

void World::cancel_source(Dice& dice) {
  const CancelSource source = some_source(dice);
  int calls = 0;  // Plain, so that the sanitizers see a callback that outlives its registration.
  source.token().on_cancel([&] { ++calls; }).reset();
  EXPECT_LE(calls, 1);
  if (dice.one_in(2)) source.cancel();
  CancelSource fresh = dice.one_in(2) ? CancelSource(dice.one_in(2) ? dice.moment() : Timeout(1h))
                                      : CancelSource::linked({some_source(dice).token()});
  const std::scoped_lock lock(mutex_);
  std::swap(dice.pick(sources_), fresh);
}

}  // namespace spool::test
