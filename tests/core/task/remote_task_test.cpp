#include <spool/detail/remote_task.hpp>

#include "core/support.hpp"

namespace spool::test {
namespace {

class RemoteTasks : public testing::Test {
 protected:
  using Remote = detail::RemoteTask<int>;

  class Owner : public detail::RemoteOwner {
   public:
    explicit Owner(RemoteTasks& test) : test_(test) { ++test_.owners; }
    ~Owner() override { --test_.owners; }
    void on_cancelled() noexcept override { hear("cancelled"); }
    void on_priority_changed() noexcept override { hear("priority"); }
    void on_released() noexcept override { hear("released"); }

   private:
    void hear(const char* word) {
      test_.pool.stats();  // Would hang under the executor's lock.
      test_.log.add(word);
    }
    RemoteTasks& test_;
  };

  std::optional<Remote> offer(detail::Admission admission, const TaskOptions& options = {}) {
    return Remote::accept(pool, admission, std::make_shared<Owner>(*this), log.note("reply"),
                          options);
  }
  Remote accept(const TaskOptions& options = {}) {
    return *offer(detail::Admission::or_throw, options);
  }
  ~RemoteTasks() override {
    pool.shutdown();
    EXPECT_EQ(owners, 0);
  }

  Log log;
  Count owners{0};
  Executor pool{{.workers = 1, .queue_capacity = 2}};
};

TEST_F(RemoteTasks, CountAsTheExecutorsOwnButTakeNoWorker) {
  const Remote remote = accept();
  EXPECT_EQ(remote.task().state(), TaskState::queued);
  EXPECT_EQ(pool.stats().queued, 1);
  EXPECT_TRUE(remote.start());
  EXPECT_TRUE(remote.start());
  EXPECT_EQ(remote.task().state(), TaskState::running);
  EXPECT_EQ(pool.stats().queued, 0);
  EXPECT_EQ(pool.stats().running, 1);
  EXPECT_FALSE(pool.wait_idle(0s));
  EXPECT_TRUE(pool.submit([&] { return remote.succeed(7); }).get());
  EXPECT_FALSE(remote.succeed(8));
  EXPECT_FALSE(remote.start());
  EXPECT_EQ(remote.task().get(), 7);
  pool.wait_idle();
  EXPECT_EQ(log.text(), "released reply");
  EXPECT_EQ(owners, 0);
}

TEST_F(RemoteTasks, MayFailWithoutHavingStarted) {
  const Remote remote = accept();
  EXPECT_TRUE(remote.fail(std::make_exception_ptr(std::runtime_error("crashed"))));
  EXPECT_EQ(message_of<std::runtime_error>([&] { remote.task().get(); }), "crashed");
  EXPECT_EQ(pool.stats().queued, 0);
  EXPECT_EQ(pool.stats().failed, 1);
}

TEST_F(RemoteTasks, FillTheQueueUntilTheyStart) {
  const Remote first = accept();
  const Remote second = accept();
  EXPECT_THROW(accept(), QueueFull);
  EXPECT_FALSE(offer(detail::Admission::or_refuse));
  const Thread starter = once_blocked([&] { first.start(); });
  EXPECT_TRUE(offer(detail::Admission::blocking));
  EXPECT_EQ(first.task().state(), TaskState::running);
  pool.shutdown(Pending::cancel);
  EXPECT_EQ(why(first.handle()), "shutdown");
  EXPECT_EQ(log.text(), "cancelled cancelled cancelled reply reply reply");
  EXPECT_THROW(accept(), ShutDown);
}

TEST_F(RemoteTasks, EndAtOnceWhenCancelledEvenIfRunning) {
  const Remote remote = accept();
  remote.start();
  EXPECT_TRUE(remote.task().cancel());
  EXPECT_EQ(remote.task().state(), TaskState::cancelled);
  EXPECT_FALSE(remote.succeed(1));
  EXPECT_FALSE(remote.fail(std::make_exception_ptr(1)));
  pool.wait_idle();
  EXPECT_EQ(log.text(), "cancelled reply");
}

TEST_F(RemoteTasks, ObeyTokensTimeoutsAndGroups) {
  const CancelSource source;
  source.cancel(CancelReason::superseded);
  EXPECT_EQ(why(accept({.token = source.token()}).handle()), "superseded");
  EXPECT_THROW(accept({.timeout = 1ms}).task().get(), Cancelled);
  CleanupGroup group;
  const Remote member = accept({.group = &group});
  member.start();
  group.close_members(Pending::cancel);
  EXPECT_EQ(why(member.handle()), "group");
}

TEST_F(RemoteTasks, TellTheirOwnerOfANewPriorityWhileWaiting) {
  const Remote remote = accept({.priority = Priority::low});
  EXPECT_EQ(remote.priority(), Priority::low);
  EXPECT_TRUE(remote.task().set_priority(Priority::critical));
  EXPECT_EQ(remote.priority(), Priority::critical);
  remote.start();
  EXPECT_FALSE(remote.task().set_priority(Priority::low));
  EXPECT_EQ(log.text(), "priority");
  remote.succeed(0);
}

TEST_F(RemoteTasks, WithSynchronizeAreReleasedAfterTheReply) {
  accept({.dispatch = Dispatch::synchronize}).succeed(1);
  EXPECT_EQ(log.text(), "");
  EXPECT_EQ(Dispatcher::current().pump(), 1);
  EXPECT_EQ(log.text(), "reply released");
}

TEST_F(RemoteTasks, WithSynchronizeAreReleasedWhenTheThreadLetsGo) {
  Dispatcher::current().post([&] {
    accept({.dispatch = Dispatch::synchronize}).succeed(1);
    Event().wait(1ms);
  });
  Dispatcher::current().pump();
  pool.wait_idle();
  EXPECT_EQ(log.text(), "released reply");
}

TEST_F(RemoteTasks, AreNeverRunByAWorkerThatWaitsForThem) {
  const Remote remote = accept();
  const auto waiter = pool.submit([&] { return remote.task().get(); });
  await([&] { return pool.stats().blocked == 1; });
  remote.succeed(9);
  EXPECT_EQ(waiter.get(), 9);
}

TEST_F(RemoteTasks, EndOnceWhenSuccessRacesWithCancellation) {
  for (int round = 0; round < 1000; ++round) {
    const Remote remote = accept({.dispatch = Dispatch::synchronize});
    const auto producer = pool.submit([&] { return remote.start() && remote.succeed(1); });
    if (round % 2 == 0) std::this_thread::yield();
    remote.task().cancel();
    pool.wait_idle();
    ASSERT_EQ(remote.task().state(), producer.get() ? TaskState::succeeded : TaskState::cancelled);
  }
}

}  // namespace
}  // namespace spool::test
