// Waits on kernel objects.

#include <climits>

#include "core/support.hpp"
#include "os/poller.hpp"
#include "os/windows/win32.hpp"

namespace spool::test {
namespace {

using Handle = std::unique_ptr<void, decltype(&CloseHandle)>;

Handle own(HANDLE made) { return {made, CloseHandle}; }
Handle manual_event() { return own(CreateEventW(nullptr, TRUE, FALSE, nullptr)); }
Handle automatic_event() { return own(CreateEventW(nullptr, FALSE, FALSE, nullptr)); }
Handle kernel_semaphore() { return own(CreateSemaphoreW(nullptr, 0, LONG_MAX, nullptr)); }

bool take(const Handle& object) { return WaitForSingleObject(object.get(), 0) == WAIT_OBJECT_0; }

int take_all(const Handle& semaphore) {
  int count = 0;
  while (take(semaphore)) ++count;
  return count;
}

class Handles : public testing::Test {
 protected:
  Log log;
  Executor pool{{.workers = 1}};
  Wait wait{pool, log.results()};
};

TEST_F(Handles, AManualEventCallsBackAndStaysSet) {
  const Handle event = manual_event();
  wait.arm(handle(event.get()), 2ms);
  log.await_words(1);
  wait.arm(handle(event.get()));
  SetEvent(event.get());
  log.await_words(2);
  wait.arm(handle(event.get()), 0s);
  EXPECT_EQ(log.await_words(3), "timed_out signalled signalled");
  EXPECT_TRUE(take(event));
}

TEST_F(Handles, EachCallbackConsumesOneSignal) {
  const Handle event = automatic_event();
  wait.arm(handle(event.get()));
  SetEvent(event.get());
  log.await_words(1);
  EXPECT_FALSE(take(event));

  const Handle semaphore = kernel_semaphore();
  wait.arm(handle(semaphore.get()));
  ReleaseSemaphore(semaphore.get(), 4, nullptr);
  log.await_words(2);
  wait.arm(handle(semaphore.get()), 0s);
  EXPECT_EQ(log.await_words(3), "signalled signalled signalled");
  EXPECT_EQ(take_all(semaphore), 2);
}

TEST_F(Handles, ADroppedCallbackGivesItsSignalBack) {
  const Handle event = automatic_event();
  const Handle semaphore = kernel_semaphore();
  const Handle manual = manual_event();
  const Hold hold(pool);
  for (const Handle* object : {&event, &semaphore, &manual}) {
    wait.arm(handle(object->get()));
    object == &semaphore ? ReleaseSemaphore(object->get(), 1, nullptr) : SetEvent(object->get());
    await([&] { return !wait.is_armed(); });
  }
  ResetEvent(manual.get());
  EXPECT_FALSE(take(event) || take(semaphore));
  wait.wait_callbacks(Pending::cancel);
  EXPECT_TRUE(take(event));
  EXPECT_EQ(take_all(semaphore), 1);
  EXPECT_FALSE(take(manual));
  EXPECT_EQ(log.text(), "");
}

TEST_F(Handles, ASignalThatComesAfterTheTimeOutIsLeftForOthersWhileTheCallbackIsQueued) {
  const Handle event = automatic_event();
  Hold hold(pool);
  wait.arm(handle(event.get()), 1ms);
  await([&] { return !wait.is_armed(); });
  SetEvent(event.get());
  await([&] { return take(event); });
  hold.release();
  EXPECT_EQ(log.await_words(1), "timed_out");
}

TEST_F(Handles, NoCountIsLostOrMadeWhenDisarmingAndTimeOutsRaceWithTheSignal) {
  constexpr int rounds = 1500;
  const Handle semaphore = kernel_semaphore();
  Count consumed{0};
  const Wait racer(pool, [&](WaitResult result) { consumed += result == WaitResult::signalled; });
  for (int round = 0; round < rounds; ++round) {
    racer.arm(handle(semaphore.get()), round % 3 == 0 ? Timeout(50us) : Timeout::never());
    if (round % 2 == 0) racer.disarm();
    ReleaseSemaphore(semaphore.get(), 1, nullptr);
    racer.disarm();
    racer.wait_callbacks(round % 5 == 0 ? Pending::cancel : Pending::run);
    consumed += take_all(semaphore);
    ASSERT_EQ(consumed, round + 1);
  }
}

TEST_F(Handles, ATimerAndAThreadCallBack) {
  const Handle timer = own(CreateWaitableTimerW(nullptr, FALSE, nullptr));
  wait.arm(handle(timer.get()));
  const LARGE_INTEGER soon{.QuadPart = -10'000};
  SetWaitableTimer(timer.get(), &soon, 0, nullptr, nullptr, FALSE);
  log.await_words(1);

  Gate gate;
  Count id{0};
  const Thread thread([&] {
    id = thread_id();
    gate.pass();
  });
  gate.await_arrivals();
  wait.arm(handle(own(OpenThread(SYNCHRONIZE, FALSE, static_cast<DWORD>(id))).get()));
  EXPECT_TRUE(wait.is_armed());
  gate.open();
  EXPECT_EQ(log.await_words(2), "signalled signalled");
}

TEST_F(Handles, AProcessCallsBackWhenItEnds) {
  std::array<wchar_t, 4096> program{};
  GetModuleFileNameW(nullptr, program.data(), static_cast<DWORD>(program.size()));
  STARTUPINFOW start{};
  start.cb = sizeof start;
  PROCESS_INFORMATION child{};
  ASSERT_TRUE(CreateProcessW(program.data(), nullptr, nullptr, nullptr, FALSE, CREATE_SUSPENDED,
                             nullptr, nullptr, &start, &child));
  const Handle process = own(child.hProcess);
  const Handle thread = own(child.hThread);
  const auto pid = static_cast<int>(child.dwProcessId);
  wait.arm(process_exit(pid), 1ms);
  log.await_words(1);
  wait.arm(process_exit(pid));
  TerminateProcess(process.get(), 0);
  log.await_words(2);
  wait.arm(handle(process.get()), 0s);
  EXPECT_EQ(log.await_words(3), "timed_out signalled signalled");
}

TEST_F(Handles, AWaitDoesNotFollowAClosedHandlesValueToAnotherObject) {
  wait.arm(handle(manual_event().get()), 20ms);
  const Handle next = manual_event();
  SetEvent(next.get());
  EXPECT_EQ(log.await_words(1), "timed_out");
}

TEST_F(Handles, WhatCannotBeWaitedForIsRefusedAndLeavesItDisarmed) {
  const Handle event = manual_event();
  const Handle mutex = own(CreateMutexW(nullptr, FALSE, nullptr));
  const Handle no_right = own(CreateEventExW(nullptr, nullptr, 0, EVENT_MODIFY_STATE));
  const std::pair<detail::SystemSource, std::errc> cases[] = {
      {handle(nullptr), std::errc::bad_file_descriptor},
      {handle(INVALID_HANDLE_VALUE), std::errc::bad_file_descriptor},
      {handle(LongToHandle(0xFFFF0)), std::errc::bad_file_descriptor},
      {handle(mutex.get()), std::errc::not_supported},
      {handle(no_right.get()), std::errc::permission_denied},
      {readable(0), std::errc::not_supported},
      {writable(1), std::errc::not_supported},
      {process_exit(INT_MAX - 3), std::errc::no_such_process}};
  for (const auto& refused : cases) {
    SCOPED_TRACE(&refused - cases);
    wait.arm(handle(event.get()));
    try {
      wait.arm(refused.first);
      ADD_FAILURE();
    } catch (const std::system_error& error) {
      EXPECT_TRUE(error.code() == refused.second) << error.what();
      EXPECT_TRUE(mentions(error.what(), {"spool: "}));
    }
    EXPECT_FALSE(wait.disarm());
  }
  EXPECT_THROW(Dispatcher::current().fd(), std::system_error);
}

TEST_F(Handles, NoneIsLeakedOrInherited) {
  const auto inheritable = [] {
    int count = 0;
    for (int fd = 4; fd < 4096; fd += 4) {
      DWORD flags = 0;
      GetHandleInformation(os::to_handle(fd), &flags);
      count += (flags & HANDLE_FLAG_INHERIT) != 0;
    }
    return count;
  };
  const int inheritable_before = inheritable();
  const Handle event = manual_event();
  wait.arm(handle(Dispatcher::current().handle()), 1h);
  EXPECT_EQ(inheritable(), inheritable_before);
  const auto before = descriptors_in_use();
  for (int round = 0; round < 100; ++round) {
    wait.arm(handle(event.get()));
    wait.arm(process_exit(static_cast<int>(GetCurrentProcessId())));
  }
  EXPECT_LT(descriptors_in_use(), before + 20);  // The system's pool has some of its own.
}

TEST_F(Handles, TenThousandAtOnceNeedNoThreadOfOurs) {
  constexpr int count = 10'000;
  const int threads_before = threads_named("spool");
  Count calls{0};
  std::vector<Handle> events;
  std::vector<Wait> waits;
  for (int i = 0; i < count; ++i) {
    events.push_back(automatic_event());
    waits.emplace_back(pool, counting(calls)).arm(handle(events.back().get()));
  }
  EXPECT_EQ(threads_named("spool"), threads_before);
  // Wine's pool, unlike that of Windows, has a thread for every 63 handles.
  EXPECT_LT(thread_ids().size(), count / 50U);
  EXPECT_EQ(calls, 0);
  for (const Handle& event : events) SetEvent(event.get());
  await(calls, count);
  pool.wait_idle();
  EXPECT_EQ(calls, count);
}

TEST(Workers, TheDefaultCountFollowsTheAffinityMask) {
  DWORD_PTR allowed = 0;
  DWORD_PTR all = 0;
  ASSERT_TRUE(GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all));
  EXPECT_EQ(Executor().workers(), usable_cpus());
  ASSERT_TRUE(SetProcessAffinityMask(GetCurrentProcess(), allowed & (0 - allowed)));
  EXPECT_EQ(Executor().workers(), 1);
  SetProcessAffinityMask(GetCurrentProcess(), allowed);
}

// Wine keeps no rate for a job, so this tests only what is made of one.
TEST(Workers, AJobsCapIsAShareOfTheMachineRoundedUp) {
  constexpr DWORD enabled = JOB_OBJECT_CPU_RATE_CONTROL_ENABLE;
  constexpr DWORD capped = enabled | JOB_OBJECT_CPU_RATE_CONTROL_HARD_CAP;
  EXPECT_EQ(os::job_cpu_limit(capped, 2500, 16), 4);
  EXPECT_EQ(os::job_cpu_limit(capped, 2501, 16), 5);
  EXPECT_EQ(os::job_cpu_limit(capped, 1, 16), 1);
  EXPECT_EQ(os::job_cpu_limit(enabled | 0x10, MAKELONG(1000, 5000), 16), 8);
  EXPECT_EQ(os::job_cpu_limit(enabled | JOB_OBJECT_CPU_RATE_CONTROL_WEIGHT_BASED, 5, 16),
            std::nullopt);
  EXPECT_EQ(os::job_cpu_limit(0, 2500, 16), std::nullopt);
}

}  // namespace
}  // namespace spool::test
