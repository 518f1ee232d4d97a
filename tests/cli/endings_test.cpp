// Signals, closed pipes, killed workers, and long runs.

#include <algorithm>
#include <csignal>
#include <random>

#include "cli/shell.hpp"
#include "support/processes.hpp"

namespace spool::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

bool all_end(const std::vector<pid_t>& processes) {
  return eventually([&] { return std::none_of(processes.begin(), processes.end(), is_running); });
}

using Ending = CommandTest;

TEST_F(Ending, ASignalStopsInMidPageAndLeavesNoPartAndNoProcess) {
  put("a.pdf", pdfs::slow_middle());
  for (const int signal : {SIGINT, SIGTERM}) {
    Script script("exec spool render a.pdf -o out -p 1-2 -r 72 --json", folder.path());
    ASSERT_TRUE(script.read_line());
    const std::vector<pid_t> workers = children_of(script.pid());
    ASSERT_THAT(workers, testing::Not(IsEmpty()));
    ::kill(signal == SIGINT ? -script.pid() : script.pid(), signal);  // Ctrl-C hits the whole job.
    const Outcome outcome = script.finish();
    EXPECT_EQ(outcome.status, 128 + signal);
    EXPECT_THAT(outcome.fields({"page", "status"}), Each("2 cancelled"));
    EXPECT_THAT(files("out"), ElementsAre("a-1.png"));
    EXPECT_TRUE(all_end(workers));
  }
}

TEST_F(Ending, AFileOfManyPagesIsNotLeftHalfDone) {
  put("a.pdf", pdfs::slow_middle());
  put("out/a.tiff", "old");
  for (const int signal : {SIGTERM, SIGKILL}) {
    Script script("exec spool render a.pdf -o out/a.tiff -r 72 --json", folder.path());
    ASSERT_TRUE(script.read_line());
    const std::vector<pid_t> workers = children_of(script.pid());
    ::kill(script.pid(), signal);
    script.wait();
    EXPECT_THAT(contents("out"), ElementsAre(testing::Pair("a.tiff", "old")));
    EXPECT_TRUE(all_end(workers));
  }
}

TEST_F(Ending, ASignalStopsARunThatIsStuckOnItsReader) {
  put("a.pdf", pdfs::numbered(20));
  Script script("exec spool render a.pdf -o - -f ppm", folder.path());
  ASSERT_EQ(script.read_line(), "P6");
  const std::vector<pid_t> workers = children_of(script.pid());
  ::kill(script.pid(), SIGTERM);
  EXPECT_EQ(script.wait(), 143);
  EXPECT_TRUE(all_end(workers));
}

TEST_F(Ending, ASignalStopsARunThatWaitsForItsListOrItsInput) {
  put("a.pdf", pdfs::numbered(1));
  for (const std::string source : {"--files-from -", "-"}) {
    Script script("exec spool render a.pdf -o out -r 9 --json " + source, folder.path());
    ASSERT_TRUE(script.read_line());
    ::kill(script.pid(), SIGINT);
    EXPECT_EQ(script.wait(), 130);
  }
}

TEST_F(Ending, AClosedPipeEndsTheRunQuietly) {
  put("a.pdf", pdfs::numbered(2000));
  for (const std::string command :
       {"render -o out -r 9 --json", "render -o -", "text", "info --json"}) {
    Script script("exec spool " + command + " a.pdf", folder.path());
    script.close_output();
    const Outcome outcome = script.finish();
    EXPECT_EQ(outcome.status, 141) << command;
    EXPECT_EQ(outcome.err, "") << command;
  }
  EXPECT_EQ(files("out").size(), 1U);
}

TEST_F(Ending, ClosedStandardStreamsDoNoHarm) {
  put("a.pdf", pdfs::numbered(2));
  EXPECT_EQ(run("spool render a.pdf gone.pdf -o closed -r 9 <&- >&- 2>&-").status, 1);
  succeed("spool render a.pdf -o open -r 9");
  EXPECT_EQ(contents("closed"), contents("open"));
}

TEST_F(Ending, APageThatKillsEveryWorkerIsReportedAsCrashed) {
  put("a.pdf", pdfs::slow_middle());
  // The limit ends each worker after a second of work, as a fault in PDFium would.
  const Outcome outcome = run("ulimit -t 1 -c 0; spool render a.pdf -o out -r 72 --json");
  EXPECT_THAT(outcome, Exits(1, "a.pdf: page 2: "));
  EXPECT_THAT(outcome.fields({"page", "error/code"}), UnorderedElementsAre("1", "2 crashed", "3"));
}

TEST_F(Ending, ARunOfKilledWorkersAndParentsEqualsACalmOne) {
  put("a.pdf", pdfs::numbered(1000));
  const std::string command = "exec spool render a.pdf -r 20 -j 3 --text --json -q -o ";
  succeed(command + "calm");
  std::mt19937 random(1);
  int kills = 0;
  for (const int pages : {300, 300, 1000}) {
    Script script(command + "chaos --resume", folder.path());
    std::vector<pid_t> workers;
    for (int made = 0; made < pages;) {
      const auto line = script.read_line();
      if (!line) break;
      // A page fails only if two workers in turn die on it, and a later run then makes it.
      JsonLine report = parse_json_line(*line);
      ASSERT_THAT(report["error/code"], testing::AnyOf("", "crashed")) << *line;
      if (report["status"] == "skipped" || ++made % 20 != 0) continue;
      workers = children_of(script.pid());
      if (!workers.empty() && ::kill(workers[random() % workers.size()], SIGKILL) == 0) ++kills;
    }
    ::kill(script.pid(), SIGKILL);
    script.wait();
    EXPECT_TRUE(all_end(workers));
  }
  EXPECT_GE(kills, 20);
  const auto statuses = succeed(command + "chaos --resume").fields({"status"});
  EXPECT_GE(std::count(statuses.begin(), statuses.end(), "skipped"), 950);
  EXPECT_EQ(files("chaos"), files("calm"));
  EXPECT_TRUE(contents("chaos") == contents("calm"));
}

using LongRun = CommandTest;

TEST_F(LongRun, TheParentsMemoryAndDescriptorsLevelOff) {
#ifdef __has_feature
#if __has_feature(address_sanitizer)
  GTEST_SKIP() << "AddressSanitizer holds on to freed memory";
#endif
#endif
  put("a.pdf", pdfs::numbered(3100));
  Script script("ulimit -n 64; exec spool render a.pdf -o out -r 9 -j 2 --json", folder.path());
  const auto memory_after = [&](int pages) {
    for (int i = 0; i < pages; ++i) script.read_line();
    EXPECT_LT(open_descriptors(script.pid()), 32);
    return memory_figure(script.pid(), "VmHWM");
  };
  const std::int64_t early = memory_after(300);
  ASSERT_GT(early, 0);
  EXPECT_LE(memory_after(2700), early * 12 / 10);
  EXPECT_THAT(script.finish(), Exits(0, "3100 pages done"));
}

TEST_F(LongRun, ManyFilesAndWorkersFitInFewDescriptors) {
  for (int i = 0; i < 300; ++i) put("in/" + std::to_string(i) + ".pdf", pdfs::numbered(1));
  EXPECT_THAT(run("ulimit -n 64; spool render in -o out -r 9 -j 8 --text"),
              Exits(0, "300 pages done"));
}

TEST_F(LongRun, ThereAreNoMoreWorkersThanPages) {
  put("a.pdf", pdfs::slow_middle());
  Script script("exec spool render a.pdf -o out -p 1-2 -j 16 -r 72 --json", folder.path());
  ASSERT_TRUE(script.read_line());
  EXPECT_THAT(children_of(script.pid()).size(), testing::AnyOf(1U, 2U));
}

}  // namespace
}  // namespace spool::test
