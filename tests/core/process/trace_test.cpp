// The command's tests parse a whole trace. These look for single lines.

#include <filesystem>
#include <fstream>
#include <sstream>

#include <spool/detail/trace.hpp>

#include "core/support.hpp"

namespace spool::test {
namespace {

class Traces : public testing::Test {
 protected:
  ~Traces() override { std::filesystem::remove(file); }

  std::string written() const {
    std::ostringstream text;
    text << std::ifstream(file).rdbuf();
    return text.str();
  }
  int count(const std::string& part) const {
    const std::string text = written();
    int found = 0;
    for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++found;
    return found;
  }

  const std::string file = testing::TempDir() + "spool-trace-" + std::to_string(thread_id());
};

TEST_F(Traces, ArrowsLeadFromASubmissionThroughItsTaskToItsReply) {
  {
    const Trace trace(file);
    Executor pool({.workers = 1, .name = "pool"});
    pool.submit(nothing, ignore_reply, {.name = "a\"\n\xFF"});
  }
  const std::string name = R"( a\u0022\u000a\ufffd")";
  EXPECT_TRUE(mentions(written(), {"\"submit" + name, "\"task" + name, "\"reply" + name,
                                   "queued_us", "\"dropped_events\":0"}));
  EXPECT_EQ(count(R"("ph":"s")"), 2);
  EXPECT_EQ(count(R"("ph":"f")"), 2);
  EXPECT_EQ(count(R"("ph":"B")"), count(R"("ph":"E")"));
}

TEST_F(Traces, AStallWritesItWithTheWaitStillOpen) {
  const Trace trace(file);
  Count stalls{0};
  Gate go;
  Executor pool({.workers = 2, .stall_after = 1ms, .on_stall = counting(stalls)});
  const auto slow = pool.submit([&] { go.pass(); }, {.name = "slow"});
  go.await_arrivals();
  pool.post([&] { slow.wait(); });
  await([&] { return pool.stats().blocked == 1; });
  pool.submit(nothing, ignore_reply, {.dispatch = Dispatch::synchronize});
  await(stalls, 1);
  EXPECT_TRUE(mentions(written(), {"\"stall\"", "\"task slow\"", "\"wait for task slow\""}));
  go.open();
}

TEST_F(Traces, ADeadlockWritesIt) {
  const Trace trace(file);
  Executor pool({.workers = 1});
  EXPECT_THROW(pool.submit([&] { pool.wait_idle(); }).get(), DeadlockError);
  EXPECT_EQ(count(R"("name":"deadlock")"), 1);
}

TEST_F(Traces, KeepOnlyTheLatestEventsAndNothingFromBefore) {
  Executor pool({.workers = 1});
  pool.submit(nothing, {.name = "early"}).wait();
  const Trace trace(file);
  trace.write();
  EXPECT_EQ(count("early"), 0);
  for (int slice = 0; slice < 125'010; ++slice) const detail::TraceSlice filler("x");
  trace.write();
  EXPECT_EQ(count(R"("cat":"x")"), 125'000);
  EXPECT_EQ(count("\"dropped_events\":20}"), 1);
}

TEST_F(Traces, AFileThatCannotBeWrittenIsRefusedAtOnce) {
  EXPECT_THROW(Trace(file + "/missing/trace.json"), std::system_error);
  EXPECT_FALSE(detail::tracing());
}

}  // namespace
}  // namespace spool::test
