#include "pdf/schedule/scheduler.hpp"
#include "pdf/schedule/running_clock.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <random>
#include <set>

namespace spool::pdf::detail {
namespace {

using Kind = Scheduler::Notice::Kind;

class Scheduling : public testing::Test {
 protected:
  void use_workers(std::size_t count) { scheduler = Scheduler(workers = count); }

  WorkItem& add(WorkItem item) {
    scheduler.add(items.emplace_back(item));
    return items.back();
  }
  WorkItem& add_page(int page, int lane = 1) {
    return add({.lane = lane, .document = 1, .page = page});
  }

  void dispatch() {
    while (const auto placement = scheduler.next(now, true)) {
      scheduler.set_state(placement->worker, Scheduler::State::serving);
      scheduler.assign(*placement, now);
    }
  }

  const WorkItem* running(std::size_t worker) const {
    const auto* assignment = scheduler.current(worker);
    return assignment ? assignment->item : nullptr;
  }

  /// Answers the worker's current item, and the withdrawn assignments right behind it.
  const WorkItem* finish(std::size_t worker) {
    const WorkItem* done = running(worker);
    while (scheduler.current(worker) && (running(worker) == done || !running(worker))) {
      scheduler.answered(worker, now);
    }
    dispatch();
    return done;
  }

  std::size_t workers = 2;
  Scheduler scheduler{workers};
  std::deque<WorkItem> items;
  Clock::time_point now;
};

TEST_F(Scheduling, StartsNoMoreWorkersThanThereAreItems) {
  add_page(0);
  dispatch();
  EXPECT_EQ(scheduler.state(0), Scheduler::State::serving);
  EXPECT_EQ(scheduler.state(1), Scheduler::State::vacant);
}

TEST_F(Scheduling, SpreadsPagesBeforeItSendsOneAheadToEachWorker) {
  for (int page = 0; page < 5; ++page) add_page(page);
  dispatch();
  EXPECT_EQ(running(0), &items[0]);
  EXPECT_EQ(running(1), &items[1]);
  EXPECT_EQ(items[2].worker, 0U);
  EXPECT_EQ(items[3].worker, 1U);
  EXPECT_EQ(items[4].worker, std::nullopt);
}

TEST_F(Scheduling, RunsLanesInOrderAndEachLaneFirstInFirstOut) {
  use_workers(1);
  int page = 0;
  for (const int lane : {0, 2, 1, 2, 0, 3}) add_page(page++, lane);
  dispatch();
  for (const int expected : {5, 1, 3, 2, 0, 4}) EXPECT_EQ(finish(0)->page, expected);
}

TEST_F(Scheduling, ACriticalPageGoesToWhicheverWorkerFinishesFirst) {
  for (const std::size_t first : {0U, 1U}) {
    use_workers(2);
    for (int page = 0; page < 10; ++page) add_page(page);
    dispatch();
    const WorkItem& critical = add_page(99, 3);
    dispatch();
    finish(first);
    EXPECT_EQ(running(first), &critical);
    finish(0);
    finish(1);
    EXPECT_EQ((std::set{running(0)->page, running(1)->page}), (std::set<std::optional<int>>{2, 3}))
        << "pages that were taken back keep their places";
  }
}

TEST_F(Scheduling, AnIdleWorkerTakesThePageThatWasSentAheadToAnother) {
  for (int page = 0; page < 3; ++page) add_page(page);
  dispatch();
  ASSERT_EQ(items[2].worker, 0U);
  finish(1);
  EXPECT_EQ(running(1), &items[2]);
  const auto notices = scheduler.take_notices();
  ASSERT_EQ(notices.size(), 1U);
  EXPECT_EQ(notices[0].kind, Kind::cancel_request);
  EXPECT_EQ(notices[0].worker, 0U);
}

TEST_F(Scheduling, APageStuckBehindASlowOneMovesBeforeTheQueueEnds) {
  for (int page = 0; page < 100; ++page) add_page(page);
  dispatch();
  finish(1);
  EXPECT_EQ(items[2].worker, 0U);
  now += Scheduler::slow_after;
  finish(1);
  EXPECT_EQ(items[2].worker, 1U);
}

TEST_F(Scheduling, ChangingLaneMovesAPageToTheBackOfIt) {
  use_workers(1);
  for (int page = 0; page < 4; ++page) add_page(page);
  dispatch();
  scheduler.set_lane(items[0], 0, now);  // Too late: it has begun.
  scheduler.set_lane(items[1], 1, now);
  scheduler.set_lane(items[3], 2, now);
  dispatch();
  for (const int expected : {0, 3, 2, 1}) EXPECT_EQ(finish(0)->page, expected);
}

TEST_F(Scheduling, PagesGoWhereTheirDocumentIsOpen) {
  add({.document = 1});
  add({.document = 2});
  dispatch();
  finish(0);
  finish(1);
  const WorkItem& of_second = add({.document = 2, .page = 0});
  const WorkItem& of_first = add({.document = 1, .page = 0});
  dispatch();
  EXPECT_EQ(running(0), &of_first);
  EXPECT_EQ(running(1), &of_second);
  EXPECT_EQ(scheduler.current(0)->open, 0U);
  EXPECT_EQ(scheduler.current(1)->open, 0U);
}

TEST_F(Scheduling, TilesOfTheLoadedPageGoFirstButNotForEver) {
  use_workers(1);
  add({.document = 1, .page = 0, .tile = true});
  const WorkItem& other = add({.document = 1, .page = 1, .tile = true});
  for (int tile = 0; tile < 100; ++tile) add({.document = 1, .page = 0, .tile = true});
  dispatch();
  int before_other = 0;
  while (finish(0) != &other) ++before_other;
  EXPECT_EQ(before_other, 1 + Scheduler::lookahead);
}

TEST_F(Scheduling, AWorkerClosesItsOldestDocumentToOpenOneTooMany) {
  use_workers(1);
  for (std::size_t document = 1; document <= Scheduler::max_documents + 1; ++document) {
    add({.document = document});
  }
  dispatch();
  while (running(0)) finish(0);
  const std::vector<Scheduler::Notice> expected{{Kind::close_document, 0, 1}};
  EXPECT_EQ(scheduler.take_notices(), expected);
}

TEST_F(Scheduling, APageWhoseOpenWasWithdrawnOpensTheDocumentItself) {
  use_workers(1);
  add_page(0);
  add_page(1);
  dispatch();
  scheduler.remove(items[0], now);
  dispatch();
  finish(0);
  ASSERT_EQ(running(0), &items[1]);
  EXPECT_NE(scheduler.current(0)->open, 0U);
}

TEST_F(Scheduling, NothingIsSentBehindAnItemThatHoldsItsWorker) {
  use_workers(1);
  add({.document = 1, .page = 0, .holds_worker = true});
  const WorkItem& next = add({.document = 1, .page = 1});
  dispatch();
  scheduler.set_held(0, true);
  finish(0);
  EXPECT_EQ(next.worker, std::nullopt);
  scheduler.set_held(0, false);
  dispatch();
  EXPECT_EQ(running(0), &next);
}

// Random events, against a model of workers that do only what they were told.
TEST_F(Scheduling, EveryItemEndsOnceAndFindsItsDocumentOpen) {
  std::mt19937 random(7);
  const auto below = [&random](std::size_t limit) { return random() % limit; };
  use_workers(3);
  std::vector<std::set<protocol::DocumentId>> open(workers);
  std::set<WorkItem*> live;

  const auto obey_notices = [&] {
    for (const Scheduler::Notice& notice : scheduler.take_notices()) {
      if (notice.kind == Kind::close_document) {
        ASSERT_EQ(open[notice.worker].erase(notice.id), 1U);
      }
    }
  };
  const auto dispatch_and_check = [&] {
    while (const auto placement = scheduler.next(now, true)) {
      for (const WorkItem* other : live) {
        const bool begun = other->worker && running(*other->worker) == other;
        ASSERT_TRUE(begun || other->lane <= placement->item->lane);
      }
      scheduler.set_state(placement->worker, Scheduler::State::serving);
      const auto assignment = scheduler.assign(*placement, now);
      obey_notices();
      ASSERT_EQ(open[placement->worker].insert(assignment.document).second, assignment.open != 0);
      ASSERT_LE(open[placement->worker].size(), Scheduler::max_documents);
    }
    obey_notices();
    const bool some_wait = std::any_of(live.begin(), live.end(), [this](const WorkItem* item) {
      return !item->worker || running(*item->worker) != item;
    });
    for (std::size_t worker = 0; worker < workers && some_wait; ++worker) {
      ASSERT_NE(scheduler.current(worker), nullptr) << "a worker idles while an item waits";
    }
  };
  const auto answer = [&](std::size_t worker) {
    if (!scheduler.current(worker)) return;
    WorkItem* item = scheduler.current(worker)->item;
    scheduler.answered(worker, now);
    if (item && !item->worker) {
      ASSERT_EQ(live.erase(item), 1U);
    }
  };

  for (int step = 0; step < 20'000 && !HasFailure(); ++step) {
    now += std::chrono::milliseconds(below(30));
    const std::size_t worker = below(workers);
    const std::size_t event = below(100);
    WorkItem* some = live.empty() ? nullptr : *std::next(live.begin(), int(below(live.size())));
    if (event < 30 || !some) {
      live.insert(&add({.lane = int(below(4)),
                        .document = below(24),
                        .page = int(below(3)),
                        .tile = below(2) == 0}));
    } else if (event < 36) {
      scheduler.remove(*some, now);
      live.erase(some);
    } else if (event < 42) {
      scheduler.set_lane(*some, int(below(4)), now);
    } else if (event < 43) {
      scheduler.requeue_all(worker);
      scheduler.set_state(worker, Scheduler::State::vacant);
      open[worker].clear();
    } else {
      answer(worker);
    }
    dispatch_and_check();
  }
  for (std::size_t step = 0; step < 10'000 && !live.empty(); ++step) {
    answer(step % workers);
    dispatch_and_check();
  }
  EXPECT_TRUE(live.empty());
}

TEST(RunningClock, FollowsTheRealTimeButCountsAStopAsTwoTicks) {
  using std::chrono::milliseconds;
  RunningClock clock(milliseconds(25));
  Clock::time_point real(std::chrono::hours(1));
  const Clock::time_point start = clock.read(real);
  EXPECT_EQ(clock.read(real += milliseconds(3)) - start, milliseconds(3));
  EXPECT_EQ(clock.read(real += milliseconds(40)) - start, milliseconds(43));
  EXPECT_EQ(clock.read(real += std::chrono::hours(5)) - start, milliseconds(93));
  EXPECT_EQ(clock.read(real += milliseconds(25)) - start, milliseconds(118));
}

}  // namespace
}  // namespace spool::pdf::detail
