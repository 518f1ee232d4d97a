#ifndef _WIN32
#include <sys/wait.h>
#endif

#include <atomic>
#include <future>
#include <mutex>
#include <random>
#include <thread>

#include "os/thread.hpp"
#include "pdf/fixtures.hpp"

namespace spool::pdf {
namespace {

using PageTasks = WithStandIn;

template <class T>
std::optional<CancelReason> cancel_reason(const Task<T>& task) {
  const auto cancellation = task.snapshot().cancellation;
  if (task.state() != TaskState::cancelled || !cancellation) return std::nullopt;
  return cancellation->reason;
}

TEST_F(PageTasks, CancellingEndsAPageAtOnceAndKeepsAWorkerThatStops) {
  start({.workers = 1, .cancel_grace = 1h});
  const Document document = open_pages("gate ok");
  Task<Image> page = submit(document, 0);
  ASSERT_TRUE(reaches("page 0"));
  page.cancel();
  EXPECT_EQ(cancel_reason(page), CancelReason::user);
  EXPECT_EQ(submit(document, 1).get().width(), 150);
  EXPECT_EQ(logged("start").size(), 1U);
}

TEST_F(PageTasks, AWorkerThatDoesNotStopIsKilledAfterTheGrace) {
  start({.workers = 1, .timeout = 0s, .cancel_grace = 100ms});
  const Document document = open_pages("hang ok");
  Task<Image> page = submit(document, 0);
  ASSERT_TRUE(reaches("page 0"));
  const auto cancelled = std::chrono::steady_clock::now();
  page.cancel();
  EXPECT_EQ(page.state(), TaskState::cancelled);
  EXPECT_EQ(submit(document, 1).get().width(), 150);
  EXPECT_GE(std::chrono::steady_clock::now() - cancelled, 100ms);
  EXPECT_EQ(logged("page"), (std::vector<std::string>{"page 0", "page 1"}));
}

TEST_F(PageTasks, TokensTimeoutsGroupsAndShutdownCancelPages) {
  const Document document = open_pages("gate");
  CancelSource source;
  CleanupGroup group;
  const Task<Image> by_token = submit(document, 0, {.token = source.token()});
  const Task<Image> by_group = submit(document, 0, {.group = &group});
  Task<Image> by_timeout = submit(document, 0, {.timeout = 10ms});
  const Task<Image> by_shutdown = submit(document, 0);

  source.cancel(CancelReason::superseded);
  EXPECT_EQ(cancel_reason(by_token), CancelReason::superseded);
  EXPECT_EQ(cancel_reason(submit(document, 0, {.token = source.token()})),
            CancelReason::superseded);
  group.close_members(Pending::cancel);
  EXPECT_EQ(cancel_reason(by_group), CancelReason::group);
  by_timeout.wait();
  EXPECT_EQ(cancel_reason(by_timeout), CancelReason::timeout);
  pool.shutdown(Pending::cancel);
  EXPECT_EQ(cancel_reason(by_shutdown), CancelReason::shutdown);
  EXPECT_THROW(submit(document, 0), ShutDown);
  EXPECT_FALSE(renderer->try_render(document, 0));
}

TEST_F(PageTasks, ACriticalPageOvertakesAQueuedBatch) {
  const Document document = open_pages("gate ok ok ok ok");
  submit(document, 0, {.priority = Priority::low});
  ASSERT_TRUE(reaches("page 0"));
  submit(document, 1, {.priority = Priority::low});
  Task<Image> promoted = submit(document, 2, {.priority = Priority::low});
  renderer->worker_info().get();  // By now page 1 has been sent ahead.
  submit(document, 3, {.priority = Priority::low});
  submit(document, 4, {.priority = Priority::critical});
  promoted.set_priority(Priority::high);
  renderer->worker_info().get();

  open_gate();
  pool.wait_idle();
  EXPECT_EQ(logged("page"),
            (std::vector<std::string>{"page 0", "page 4", "page 2", "page 1", "page 3"}));
}

TEST_F(PageTasks, ASlowPageHoldsUpNoOtherPage) {
  start({.workers = 2});
  const Document document = open_pages("hang " + repeat("ok", 9));
  std::vector<Task<Image>> pages;
  pages.reserve(10);
  for (int page = 0; page < 10; ++page) pages.push_back(submit(document, page));
  for (std::size_t page = 1; page < 10; ++page) EXPECT_EQ(pages[page].get().width(), 150);
  EXPECT_EQ(pages[0].state(), TaskState::running);
}

TEST_F(PageTasks, TheQueuesCapacityCountsOnlyPagesThatWait) {
  Executor bounded({.workers = 1, .queue_capacity = 2});
  Renderer own(bounded, with_stand_in({.workers = 1}));
  const Document document = own.open_bytes(std::string("ok gate ok")).get();
  const Task<Image> running = own.render(document, 0);
  ASSERT_TRUE(eventually([&] { return running.state() == TaskState::running; }));
  Task<Image> waiting = own.render(document, 1);
  own.render(document, 1);
  EXPECT_THROW(own.render(document, 1), QueueFull);
  EXPECT_FALSE(own.try_render(document, 1));
  EXPECT_FALSE(own.try_open(scratch / "any.pdf"));
  EXPECT_FALSE(bounded.wait_idle(0s));

  waiting.cancel();
  EXPECT_TRUE(own.try_render(document, 1));
  open_gate();
  for (int page = 0; page < 10; ++page) own.render_blocking(document, 1);
  bounded.wait_idle();
  EXPECT_EQ(bounded.stats().succeeded, 14);
  EXPECT_EQ(bounded.stats().rejected, 3);
}

TEST_F(PageTasks, EachReplyRunsOnceOnTheOwnersThreadWhateverTheEnding) {
  const Document document = open_pages("ok crash gate");
  std::vector<TaskState> endings(3, TaskState::queued);
  for (int page = 0; page < 3; ++page) {
    auto reply = [&, page, owner = std::make_unique<std::thread::id>(std::this_thread::get_id())](
                     Task<Image>& task) {
      EXPECT_EQ(*owner, std::this_thread::get_id());
      EXPECT_EQ(std::exchange(endings[std::size_t(page)], task.state()), TaskState::queued);
    };
    Task<Image> task = renderer->render(document, page, {}, std::move(reply));
    if (page == 2) task.cancel();
  }
  pool.wait_idle();
  EXPECT_EQ(endings, (std::vector{TaskState::succeeded, TaskState::failed, TaskState::cancelled}));
}

TEST_F(PageTasks, ASlowConsumerHoldsRenderingBack) {
  start({.workers = 2});
  const Document document = open_pages(repeat("ok", 40));
  std::size_t consumed = 0;
  const auto consume = [&](Task<Image>&) {
    ASSERT_TRUE(reaches("page", std::min<std::size_t>(consumed + 2, 40)));
    EXPECT_LE(logged("page").size(), consumed + 2);
    ++consumed;
  };
  std::optional<Task<Image>> last;
  for (int page = 0; page < 40; ++page) {
    last = renderer->render(document, page, {}, consume, {.dispatch = Dispatch::synchronize});
  }
  last->wait();
  pool.wait_idle();
  EXPECT_EQ(consumed, 40U);
}

TEST_F(PageTasks, ASynchronizedReplyMayWaitForAnotherPage) {
  const Document document = open_pages("ok ok");
  int width = 0;
  renderer->render(document, 0, {},
                   [&](Task<Image>&) { width = submit(document, 1).get().width(); },
                   {.dispatch = Dispatch::synchronize});
  pool.wait_idle();
  EXPECT_EQ(width, 150);
}

TEST_F(PageTasks, AWorkerThatAnUndeliveredReplyHoldsIsReportedAsAStall) {
  std::promise<Stall> stall;
  std::once_flag first;
  Executor watched({.stall_after = 1ms, .on_stall = [&](const Stall& seen) {
                      std::call_once(first, [&] { stall.set_value(seen); });
                    }});
  Renderer own(watched, with_stand_in({.workers = 1}));
  own.render(own.open_bytes(std::string("ok ok")).get(), 0, {}, [](Task<Image>&) {},
             {.dispatch = Dispatch::synchronize, .name = "cover"});
  const Stall seen = stall.get_future().get();
  EXPECT_EQ(seen.task, "cover");
  EXPECT_EQ(seen.thread_id, os::thread_id());
  watched.wait_idle();
}

TEST_F(PageTasks, DestructionCancelsWhatIsPendingAndLeavesResultsValid) {
  const Document document = open_pages("ok hang");
  const Image image = submit(document, 0).get();
  const pid_t worker = worker_of(image);
  int replies = 0;
  std::vector<Task<Image>> pages;
  pages.reserve(5);
  for (int i = 0; i < 5; ++i) {
    pages.push_back(renderer->render(document, 1, {}, [&](Task<Image>&) { ++replies; },
                                     {.dispatch = Dispatch::synchronize}));
  }
  ASSERT_TRUE(reaches("page 1"));

  renderer.reset();
  EXPECT_EQ(replies, 0);
  EXPECT_TRUE(workers_of_this_process().empty());
  for (const Task<Image>& page : pages) EXPECT_EQ(cancel_reason(page), CancelReason::shutdown);
  pool.wait_idle();
  EXPECT_EQ(replies, 5);
  EXPECT_EQ(worker_of(image), worker);
  EXPECT_EQ(document.page_count(), 2);
  start();
  EXPECT_THROW(submit(document, 0), std::invalid_argument);
}

TEST_F(PageTasks, AReplyMayDestroyTheRenderer) {
  for (const Dispatch dispatch : {Dispatch::queued, Dispatch::synchronize, Dispatch::worker}) {
    std::filesystem::remove(scratch / "gate");
    start();
    const Document document = open_pages("gate hang");
    Event submitted;
    const auto destroy = [&](Task<Image>&) {
      submitted.wait();
      renderer.reset();
    };
    renderer->render(document, 0, {}, destroy, {.dispatch = dispatch});
    const Task<Image> pending = submit(document, 1);
    submitted.set();
    open_gate();
    pool.wait_idle();
    EXPECT_EQ(cancel_reason(pending), CancelReason::shutdown);
  }
}

TEST_F(PageTasks, TheRenderersOwnThreadMayDestroyIt) {
  Event submitted;
  Event destroyed;
  start({.on_notice =
             [&](const std::string&) {
               submitted.wait();
               renderer.reset();
               destroyed.set();
             }},
        "unconfined");
  Task<Document> opening = renderer->open_bytes(std::string("hang ok"));
  submitted.set();
  destroyed.wait();
  opening.wait();
  EXPECT_EQ(cancel_reason(opening), CancelReason::shutdown);
  EXPECT_TRUE(eventually([] { return workers_of_this_process().empty(); }));
}

TEST_F(PageTasks, ARendererMayOutliveItsExecutor) {
  auto brief = std::make_unique<Executor>();
  Renderer own(*brief, with_stand_in({}));
  const Document document = own.open_bytes(std::string("ok ok")).get();
  brief.reset();
  EXPECT_THROW(own.render(document, 0), ShutDown);
}

#ifndef _WIN32  // It needs fork.
TEST_F(PageTasks, AForkedChildGetsAnErrorAndLeavesTheParentUnharmed) {
  Document document = open_pages("ok");
  const pid_t child = fork();
  if (child == 0) {
    try {
      submit(document, 0);
    } catch (const std::logic_error&) {
      document = {};
      renderer.reset();
      _exit(0);
    }
    _exit(1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(submit(document, 0).get().width(), 150);
  EXPECT_EQ(logged("start").size(), 1U);
}
#endif

TEST_F(PageTasks, EveryTaskEndsOnceWhileThreadsSubmitCancelAndReorder) {
  start({.workers = 3, .cancel_grace = 0s});
  std::vector<Document> documents;
  documents.reserve(20);
  for (int i = 0; i < 20; ++i) documents.push_back(open_pages("ok ok ok"));
  std::atomic<int> replies = 0;

  const auto stir = [&](unsigned seed) {
    std::mt19937 random(seed);
    std::vector<Task<Image>> tasks;
    for (int i = 0; i < 150; ++i) {
      tasks.push_back(
          renderer->render(documents[random() % documents.size()], int(random() % 3), {.dpi = 10},
                           [&](Task<Image>&) { ++replies; },
                           {.priority = Priority(random() % 4), .dispatch = Dispatch::worker}));
      Task<Image>& recent = tasks[tasks.size() - 1 - random() % std::min<size_t>(tasks.size(), 4)];
      switch (random() % 6) {
        case 0: recent.cancel(); break;
        case 1: recent.set_priority(Priority(random() % 4)); break;
        case 2: recent.wait(); break;
        default: break;
      }
    }
  };
  {
    const std::jthread first(stir, 1);
    const std::jthread second(stir, 2);
    stir(3);
  }
  pool.wait_idle();
  EXPECT_EQ(replies, 450);
  EXPECT_EQ(pool.stats().failed, 0);
}

TEST_F(PageTasks, SlowPagesGetEveryWorkerEvenPastTheFirstFew) {
  start({.workers = 10});
  const Document document = open_pages("gate gate gate gate gate gate gate gate gate gate");
  std::vector<Task<Image>> pages;
  pages.reserve(10);
  for (int page = 0; page < 10; ++page) pages.push_back(submit(document, page));
  EXPECT_TRUE(eventually([&] { return logged("page").size() == 10; }));
  EXPECT_EQ(logged("start").size(), 10U);
}

TEST_F(PageTasks, ACoroutineAwaitsPagesAndCancellingItCancelsThem) {
  const Document document = open_pages("ok gate");
  int width = 0;
  const auto task = pool.spawn([&]() -> Coroutine<> {
    width = (co_await renderer->render(document, 0, {.dpi = 150})).width();
    co_await renderer->render(document, 1);
  });
  ASSERT_TRUE(reaches("page 1"));
  task.cancel(CancelReason::superseded);
  task.wait();
  EXPECT_EQ(cancel_reason(task), CancelReason::superseded);
  EXPECT_EQ(width, 150);
}

}  // namespace
}  // namespace spool::pdf
