// What is done to the whole program that holds a Renderer. See stand_in_host.cpp.

#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <thread>

#include "pdf/fixtures.hpp"

namespace spool::pdf {
namespace {

class Host : public WithStandIn {
 protected:
  /// With no manner it has the real worker. `limits` is a shell command that runs first.
  void launch(const std::string& scene, const std::string& manner, const std::string& document,
              const std::string& limits = ":") {
    const std::string script = limits + R"(; exec "$@" >"$0" 2>&1)";
    const std::string output = scratch / "output";
    const std::string worker = manner.empty() ? "" : with_stand_in({}, manner).worker_path;
    const std::string file = scratch.write("document", document);
    const char* arguments[] = {
        "sh",          "-c",           script.c_str(), output.c_str(), SPOOL_STAND_IN_HOST,
        scene.c_str(), worker.c_str(), file.c_str(),   nullptr};
    ASSERT_EQ(posix_spawnp(&host, "sh", nullptr, nullptr, const_cast<char**>(arguments), environ),
              0);
  }

  /// Waits for the host to exit, and gives what it printed.
  std::string finish() {
    if (!eventually([&] { return !test::is_running(host); })) kill(host, SIGKILL);
    int status = -1;
    waitpid(host, &status, 0);
    EXPECT_EQ(status, 0);
    return test::read_file(scratch / "output");
  }

  /// The worker can answer only after the host has run again for a while.
  void stop_the_job_for(std::chrono::milliseconds span) {
    const pid_t worker = test::children_of(host).at(0);
    kill(host, SIGSTOP);
    kill(worker, SIGSTOP);
    std::this_thread::sleep_for(span);
    open_gate();
    kill(host, SIGCONT);
    std::this_thread::sleep_for(100ms);
    kill(worker, SIGCONT);
  }

  pid_t host = 0;
};

TEST_F(Host, AStopDoesNotCountTowardsAPagesTimeOut) {
  launch("timed", "sound", "ok gate");
  ASSERT_TRUE(reaches("page 0"));
  stop_the_job_for(3100ms);
  EXPECT_EQ(finish(), "ok\n");
}

TEST_F(Host, AStopDoesNotCountTowardsAWorkersStart) {
  launch("timed", "gated", "ok ok");
  ASSERT_TRUE(reaches("start"));
  stop_the_job_for(5100ms);
  EXPECT_EQ(finish(), "ok\n");
}

TEST_F(Host, AStopDoesNotCountTowardsTheGraceOfACancelledPage) {
  launch("cancel", "sound", "ok deaf-gate ok");
  ASSERT_TRUE(reaches("page 0"));
  scratch.write("cancel", "");
  ASSERT_TRUE(eventually([&] { return std::filesystem::exists(scratch / "cancelled"); }));
  stop_the_job_for(3100ms);
  EXPECT_EQ(finish(), "ok\n");
  EXPECT_EQ(logged("start").size(), 1U);
}

TEST_F(Host, AWorkerThatSleepsOrSpinsStillTimesOutAfterAStop) {
  for (const std::string word : {"hang", "spin"}) {
    std::filesystem::remove(scratch / "log");
    launch("timed", "sound", "ok " + word);
    ASSERT_TRUE(reaches("page 0"));
    stop_the_job_for(100ms);
    EXPECT_NE(finish().find("rendering took longer than 3s"), std::string::npos) << word;
  }
}

// The kernel continues a stopped process group when it becomes orphaned, which would hide the fault
// in some runs. It does not while a process of the same session adopts the worker.
TEST_F(Host, AStoppedWorkerDiesWithItsHost) {
  ASSERT_EQ(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
  for (const std::string manner : {"silent", ""}) {
    launch("plain", manner, pdfs::slow_middle());
    // The host has finished starting the worker once that has received something.
    ASSERT_TRUE(eventually([&] {
      const std::vector<pid_t> workers = test::children_of(host);
      return !workers.empty() &&
             (manner.empty() ? test::cpu_time(workers[0]) > 200ms : !logged("greeting").empty());
    }));
    const pid_t worker = test::children_of(host).at(0);
    kill(worker, SIGSTOP);
    kill(host, SIGKILL);
    waitpid(host, nullptr, 0);
    EXPECT_TRUE(eventually([worker] { return !test::is_running(worker); })) << manner;
    kill(worker, SIGKILL);
    waitpid(worker, nullptr, 0);
  }
  prctl(PR_SET_CHILD_SUBREAPER, 0);
}

// A sanitizer needs terabytes of address space.
#ifndef SPOOL_SANITIZED
TEST_F(Host, ALowLimitOfTheSystemIsEnoughForAPlainPageAndIsNamedForAHungryOne) {
  for (const std::string setting : {"ulimit -v", "ulimit -d"}) {
    launch("plain", "", pdfs::numbered(1), setting + " 150000");
    EXPECT_EQ(finish(), "ok\n");
    launch("plain", "", pdfs::hungry_middle(), setting + " 150000");
    EXPECT_EQ(finish(), (scratch / "document").string() +
                            ": page 2: the worker ran out of memory; " + setting +
                            " allows a process only 146 MiB\n");
  }
}

TEST_F(Host, AThreadThatCannotStartNamesTheLimit) {
  launch("plain", "sound", "ok ok", "ulimit -s 200000; ulimit -v 150000");
  EXPECT_NE(finish().find("no memory for its stack; see ulimit -v"), std::string::npos);
  launch("one-process", "sound", "ok ok");
  EXPECT_NE(finish().find("ulimit -u"), std::string::npos);
}
#endif

TEST_F(Host, ExitsFromAnotherThreadWhileAReplyIsPending) {
  for (const std::string scene : {"exit", "exit-synchronized"}) {
    launch(scene, "sound", "ok ok hang");
    EXPECT_EQ(finish(), "ok\n") << scene;
  }
}

TEST_F(Host, HearsOfAFailedPageThatItDroppedAndOfNothingElse) {
  launch("drop", "sound", "ok escapes ok");
  EXPECT_NE(finish().find("document: page 1: a "), std::string::npos);
  launch("plain", "sound", "ok ok crash");
  const std::string output = finish();
  EXPECT_EQ(std::count(output.begin(), output.end(), '\n'), 1) << output;
}

}  // namespace
}  // namespace spool::pdf
