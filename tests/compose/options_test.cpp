// Every field of TaskOptions on every call: honoured or refused, and never ignored.

#include "compose/support.hpp"
#include "core/task/task_extras.hpp"

namespace spool::test {
namespace {

/// What one cell of the table runs in. Its task is made while the only worker is held.
struct Cell {
  Cell() { hold.emplace(pool); }

  auto body() {
    return [this](auto&&...) { log.add("body"); };
  }
  auto reply() {
    return [this](Task<void>&) { replied_on = thread_id(); };
  }
  auto coroutine() {
    return [this]() -> Coroutine<> { co_return log.add("body"); };
  }
  Task<void> ended() {
    const Promise<> done(pool);
    done.set_value();
    return done.task();
  }
  void finish() {
    hold.reset();
    if (promise) promise->set_value();
    pool.wait_idle();
  }

  Log log;
  Count replied_on{0};
  Executor pool{{.workers = 1}};
  const Strand strand{pool};
  std::optional<Promise<>> promise;
  std::optional<Hold> hold;
};

struct Call {
  const char* name;
  Task<void> (*start)(Cell& cell, const TaskOptions& options);
  bool has_reply = false;
  bool has_guarded_steps = false;
};

#define SPOOL_CALL(name, expression, ...)                                                         \
  Call {                                                                                          \
#name, [](Cell & c, const TaskOptions& o) -> Task < void> { return expression; }, __VA_ARGS__ \
  }

const Call calls[] = {
    SPOOL_CALL(submit, c.pool.submit(c.body(), o), false),
    SPOOL_CALL(submit_with_reply, c.pool.submit(c.body(), c.reply(), o), true),
    SPOOL_CALL(try_submit, *c.pool.try_submit(c.body(), o), false),
    SPOOL_CALL(try_submit_with_reply, *c.pool.try_submit(c.body(), c.reply(), o), true),
    SPOOL_CALL(submit_blocking, c.pool.submit_blocking(c.body(), o), false),
    SPOOL_CALL(submit_blocking_with_reply, c.pool.submit_blocking(c.body(), c.reply(), o), true),
    SPOOL_CALL(strand_submit, c.strand.submit(c.body(), o), false),
    SPOOL_CALL(strand_submit_with_reply, c.strand.submit(c.body(), c.reply(), o), true),
    SPOOL_CALL(spawn, c.pool.spawn(c.coroutine(), o), false, true),
    SPOOL_CALL(spawn_with_reply, c.pool.spawn(c.coroutine(), c.reply(), o), true, true),
    SPOOL_CALL(strand_spawn, c.strand.spawn(c.coroutine(), o), false, true),
    SPOOL_CALL(strand_spawn_with_reply, c.strand.spawn(c.coroutine(), c.reply(), o), true, true),
    SPOOL_CALL(then, c.ended().then(c.body(), o), false, true),
    SPOOL_CALL(then_in_place, c.ended().then(c.strand, c.body(), o), false, true),
    SPOOL_CALL(finally, c.ended().finally(c.body(), o), false, true),
    SPOOL_CALL(finally_in_place, c.ended().finally(c.strand, c.body(), o), false, true),
    SPOOL_CALL(bulk, c.pool.bulk(1, c.body(), o), false),
    SPOOL_CALL(promise, c.promise.emplace(c.pool, o).task(), false),
};

#undef SPOOL_CALL

class Option : public testing::TestWithParam<Call> {
 protected:
  Task<void> start(const TaskOptions& options) { return GetParam().start(cell, options); }

  void expect_refusal(const TaskOptions& options, const std::string& field) {
    EXPECT_TRUE(mentions(message_of<std::invalid_argument>([&] { start(options); }), {field}));
    cell.finish();
    EXPECT_EQ(cell.log.text(), "");
  }

  Cell cell;
};

// A new field stops this from compiling, until it has a test below.
[[maybe_unused]] void list_the_fields(const TaskOptions& options) {
  [[maybe_unused]] const auto& [priority, dispatch, reply_on, reply_while, token, timeout, group,
                                name, not_in_await] = options;
}

TEST_P(Option, Priority) {
  cell.pool.post(cell.log.note("normal"));
  const auto task = start({.priority = Priority::high});
  if (cell.promise) {
    task.then(cell.body());  // A promise has no body, but passes its priority on.
    cell.promise->set_value();
  }
  cell.finish();
  EXPECT_EQ(cell.log.text(), "body normal");
}

TEST_P(Option, DispatchWorker) {
  if (!GetParam().has_reply) return expect_refusal({.dispatch = Dispatch::worker}, "dispatch");
  start({.dispatch = Dispatch::worker});
  cell.finish();
  EXPECT_EQ(os::thread_name(cell.replied_on), "spool-1");
}

TEST_P(Option, DispatchSynchronize) {
  if (!GetParam().has_reply) return expect_refusal({.dispatch = Dispatch::synchronize}, "dispatch");
  start({.dispatch = Dispatch::synchronize});
  cell.hold.reset();
  await([&] { return !Event().wait(0s) && cell.replied_on != 0; }, "any wait to run the reply");
  EXPECT_EQ(cell.replied_on, thread_id());
}

TEST_P(Option, ReplyOn) {
  Executor other({.workers = 1});
  const Dispatcher there = other.submit(Dispatcher::current).get();
  if (!GetParam().has_reply) return expect_refusal({.reply_on = there}, "reply_on");
  start({.reply_on = there});
  cell.finish();
  EXPECT_EQ(cell.replied_on, other.submit(thread_id).get());
}

TEST_P(Option, ReplyOnAWorker) {
  expect_refusal({.dispatch = Dispatch::worker, .reply_on = Dispatcher::current()}, "reply_on");
}

TEST_P(Option, ReplyWhile) {
  auto owner = std::make_shared<int>();
  const bool guards_steps = GetParam().has_guarded_steps;
  if (!GetParam().has_reply && !guards_steps) {
    return expect_refusal({.reply_while = owner}, "reply_while");
  }
  const auto task = start({.reply_while = owner});
  owner.reset();
  cell.finish();
  EXPECT_EQ(cell.replied_on, 0);
  EXPECT_EQ(cell.log.text(), guards_steps ? "" : "body");
  EXPECT_EQ(error_of(task), guards_steps ? "cancelled (user): its reply_while owner has gone" : "");
}

TEST_P(Option, Token) {
  const CancelSource source;
  const auto task = start({.token = source.token()});
  source.cancel(CancelReason::superseded);
  EXPECT_EQ(error_of(task), "cancelled (superseded)");
}

TEST_P(Option, Timeout) { EXPECT_EQ(error_of(start({.timeout = 1ms})), "cancelled (timeout)"); }

TEST_P(Option, Group) {
  CleanupGroup group;
  const auto task = start({.group = &group});
  group.close_members(Pending::cancel);
  EXPECT_EQ(error_of(task), "cancelled (group)");
}

TEST_P(Option, Name) {
  const auto task = start({.name = "export"});
  cell.finish();
  EXPECT_EQ(detail::name_of(*detail::TaskAccess::task(task)), "export");
}

INSTANTIATE_TEST_SUITE_P(Every, Option, testing::ValuesIn(calls),
                         [](const auto& cell) { return std::string(cell.param.name); });

TEST(ReplyWhile, KeepsTheOwnerAliveDuringAStep) {
  Log log;
  Executor pool({.workers = 1});
  auto owner = on_destruction(log.note("freed"));
  const auto use = [&] { owner.reset(), log.add("used"); };
  pool.submit(nothing).then(Dispatcher::current(), use, {.reply_while = owner}).get();
  EXPECT_EQ(log.text(), "used freed");
}

TEST(ReplyWhile, DoesNotHideTheFailureOfASource) {
  Executor pool({.workers = 1});
  const TaskOptions gone{.reply_while = std::weak_ptr<int>()};
  EXPECT_EQ(error_of(pool.submit(fail).then([](int) {}, gone)), "planned");
}

TEST(ReplyWhile, DestroysASuspendedCoroutineWhichConsumesNothing) {
  Log log;
  Executor pool({.workers = 1});
  const Semaphore semaphore;
  auto owner = std::make_shared<int>();
  const auto inner = [&]() -> Coroutine<> {
    const auto local = on_destruction(log.note("frame"));
    try {
      co_await until(semaphore);
    } catch (...) {
      log.add("handler");
    }
    log.add("resumed");
  };
  const auto task = pool.spawn(when_all(inner()), {.reply_while = owner});
  pool.submit(nothing).then(nothing).wait();  // Both coroutines have suspended.
  owner.reset();
  semaphore.release();
  EXPECT_THROW(task.get(), Cancelled);
  EXPECT_EQ(log.text(), "frame");
  EXPECT_EQ(drain(semaphore), 1);
}

}  // namespace
}  // namespace spool::test
