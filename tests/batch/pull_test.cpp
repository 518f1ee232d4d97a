// The Batch that a caller pulls from.

#include <gmock/gmock.h>

#include <atomic>
#include <chrono>
#include <filesystem>
#include <future>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include <spool/pdf.hpp>

#include "support/files.hpp"
#include "support/pdfs.hpp"

namespace spool::pdf {
namespace {

class Pulling : public testing::Test {
 protected:
  using Report = std::optional<PageReport>;

  static Source numbered(int pages) { return Source::bytes(test::pdfs::numbered(pages)); }

  /// "FILE TEXT" for each report that is left, with the status or error for a page that has none.
  static std::vector<std::string> rest_of(Batch& batch) {
    std::vector<std::string> notes;
    while (const Report report = batch.next()) {
      const std::string_view status =
          report->error ? to_string(report->error->code()) : to_string(report->status);
      notes.push_back(report->file.generic_string() + ' ' +
                      (report->text.empty() ? std::string(status) : report->text));
    }
    return notes;
  }

  const PageRequest text{.image = false, .text = true};
  test::ScratchDir folder;
  std::filesystem::path out = folder / "out";
  Executor pool{{.workers = 1}};
  Renderer renderer{pool, {.workers = 2}};
};

TEST_F(Pulling, GivesAddedInputsInOrderByTheirShownNames) {
  folder.write("in/below/a.pdf", test::pdfs::numbered(1));
  Batch batch(renderer, text);
  batch.add(numbered(2), "upload.pdf");
  batch.add_failure(Error(ErrorCode::io, "the server is down", "remote.pdf"));
  batch.add(folder / "in", "inbox");
  batch.add(folder / "gone.pdf", "-");
  EXPECT_THAT(rest_of(batch),
              testing::ElementsAre("upload.pdf Page 1", "upload.pdf Page 2", "remote.pdf io",
                                   "inbox/below/a.pdf Page 1", "- not_found"));
  EXPECT_TRUE(batch.ended());
  EXPECT_EQ(batch.summary().ok, 3);
  EXPECT_EQ(batch.summary().failed, 2);
  EXPECT_FALSE(batch.next());
}

TEST_F(Pulling, EndsWithoutCloseAndThenRefusesInputs) {
  Batch batch(renderer, text);
  EXPECT_FALSE(batch.next());
  EXPECT_THAT([&] { batch.add(numbered(1)); },
              testing::ThrowsMessage<std::logic_error>(testing::HasSubstr("keep_open")));
}

TEST_F(Pulling, WithoutAFormatOrAnOutputGivesPixelsAndParts) {
  Batch batch(renderer, {.dpi = 9, .parts = Part::words | Part::links});
  batch.add(numbered(1));
  const Page page = batch.next().value().result;
  EXPECT_EQ(page.bytes().size(), 77U * 99 * 4);
  EXPECT_EQ(page.words().size(), 2U);
  EXPECT_TRUE(page.content().links.has_value());
}

TEST_F(Pulling, NamesOutputsAfterTheShownNameAndNeverLeavesTheFolder) {
  Batch batch(renderer, {.dpi = 9}, {.output = out, .name = "{name}/{page}.{ext}"});
  batch.add(numbered(1), "../../a.pdf", "mail");
  batch.add(numbered(1), "..");
  batch.add(numbered(1), "b.pdf", "../up");
  batch.add(numbered(1), "c.pdf", folder.path().generic_string());
  EXPECT_THAT(rest_of(batch),
              testing::UnorderedElementsAre("../../a.pdf ok", ".. io", "b.pdf io", "c.pdf io"));
  EXPECT_THAT(test::list_files(folder.path()), testing::ElementsAre("out/mail/a.pdf/1.png"));
}

TEST_F(Pulling, TheRootMirrorsTheNamesOfBytesThatLieBelowIt) {
  Batch batch(renderer, {.dpi = 9}, {.output = out, .root = folder.path()});
  batch.add(numbered(1), (folder / "a/x.pdf").string());
  batch.add(numbered(1), (folder / "b/x.pdf").string());
  batch.add(numbered(1), "/elsewhere/y.pdf");
  rest_of(batch);
  EXPECT_THAT(test::list_files(out), testing::ElementsAre("a/x-1.png", "b/x-1.png", "y-1.png"));
}

TEST_F(Pulling, ResumesAnAddedPathButNeverBytes) {
  const auto path = folder.write("a.pdf", test::pdfs::numbered(1));
  const auto run = [&](Source source) {
    Batch batch(renderer, {.dpi = 9}, {.output = out, .resume = true});
    batch.add(std::move(source), path.string());
    return batch.next().value().status;
  };
  EXPECT_EQ(run(path), PageStatus::ok);
  EXPECT_EQ(run(path), PageStatus::skipped);
  EXPECT_EQ(run(numbered(1)), PageStatus::ok);
}

TEST_F(Pulling, ShardsCoverAddedInputsOnce) {
  int pages = 0;
  for (int index = 0; index < 3; ++index) {
    Batch batch(renderer, {.dpi = 9}, {.output = out, .shard = {index, 3}});
    for (int n = 0; n < 20; ++n) {
      const std::string name = std::to_string(n) + ".pdf";
      batch.add(n == 7 ? numbered(2) : Source(folder.write("in/" + name, test::pdfs::numbered(2))),
                name);
    }
    rest_of(batch);
    pages += batch.summary().ok;
  }
  EXPECT_EQ(pages, 40);
  EXPECT_EQ(test::list_files(out).size(), 40U + 3);  // And a resume file for each share.
}

TEST_F(Pulling, KeptOpenItWaitsForMoreAndATimeOutLosesNothing) {
  Batch batch(renderer, text, {.keep_open = true});
  EXPECT_TRUE(batch.wait_for_room());
  for (const char* name : {"a", "b"}) {
    EXPECT_FALSE(batch.next(std::chrono::milliseconds(1)));
    EXPECT_FALSE(batch.ended());
    batch.add(numbered(1), name);
    EXPECT_EQ(batch.next().value().file, name);
  }
  batch.close();
  EXPECT_FALSE(batch.next());
  EXPECT_FALSE(batch.summary().interrupted);
}

TEST_F(Pulling, ItsTimeOutMayBeAnyDurationOrATimeOnEitherClock) {
  using namespace std::chrono;
  Batch batch(renderer, text, {.keep_open = true});
  EXPECT_FALSE(batch.next(duration<double>(-1)));
  const auto soon = steady_clock::now() + milliseconds(5);
  EXPECT_FALSE(batch.next(soon));
  EXPECT_GE(steady_clock::now(), soon);
  EXPECT_FALSE(batch.next(system_clock::now() + milliseconds(5)));
  batch.add(numbered(1));
  EXPECT_TRUE(batch.next(hours::max()));
}

TEST_F(Pulling, AShardThatIsClosedLateLosesNoInput) {
  int pages = 0;
  for (int index = 0; index < 2; ++index) {
    Batch batch(renderer, text, {.shard = {index, 2}, .keep_open = true});
    batch.add(numbered(2));
    batch.add(numbered(2));
    EXPECT_FALSE(batch.next(std::chrono::seconds(0)));  // It takes them, and waits for more.
    batch.close();
    rest_of(batch);
    pages += batch.summary().ok;
  }
  EXPECT_EQ(pages, 4);
}

TEST_F(Pulling, AFeederStaysABoundedDistanceAheadAndIsLetGoByACancel) {
  Batch batch(renderer, text, {.keep_open = true});
  std::atomic<int> added = 0;
  auto feeder = std::async(std::launch::async, [&] {
    do {
      ++added;
      batch.add(numbered(1));
    } while (batch.wait_for_room());
  });
  for (int taken = 1; taken <= 400; ++taken) {
    ASSERT_TRUE(batch.next());
    EXPECT_LE(added, taken + 300);
  }
  batch.cancel();
  feeder.get();
}

TEST_F(Pulling, ACancelThatDropsInputsIsAnInterruptionAndLeavesNoFile) {
  Batch batch(renderer, {.dpi = 9}, {.output = out / "all.tiff"});
  batch.add(numbered(1));
  batch.close();
  batch.cancel();
  EXPECT_THAT(rest_of(batch), testing::IsEmpty());
  EXPECT_TRUE(batch.summary().interrupted);
  EXPECT_THAT(test::list_files(folder.path()), testing::IsEmpty());
}

TEST_F(Pulling, ThreadsAndTasksThatShareItGetEachReportOnce) {
  Batch batch(renderer, text);
  batch.add(numbered(120));
  std::vector<std::atomic<int>> seen(120);
  const auto pull = [&](bool as_task) {
    while (const Report report = as_task ? batch.next_task().take() : batch.next()) {
      ++seen.at(static_cast<std::size_t>(report->page.value()));
    }
  };
  auto blocking = std::async(std::launch::async, pull, false);
  auto with_tasks = std::async(std::launch::async, pull, true);
  Task<void> on_the_pool = pool.submit([&] { pull(false); });
  pull(true);
  blocking.get();
  with_tasks.get();
  on_the_pool.get();
  for (const std::atomic<int>& count : seen) EXPECT_EQ(count, 1);
}

TEST_F(Pulling, CancelledTasksLoseNoReport) {
  Batch batch(renderer, text);
  batch.add(numbered(60));
  int pages = 0;
  for (int round = 0; !batch.ended(); ++round) {
    try {
      const Report report =
          batch.next_task({.timeout = std::chrono::microseconds(1 << (round % 16))}).take();
      if (report) {
        EXPECT_EQ(report->page, pages++);
      }
    } catch (const Cancelled&) {
      // The next task gets that page.
    }
  }
  EXPECT_EQ(pages, 60);
}

TEST_F(Pulling, DestroyingItEndsATaskThatWaitsAndRemovesWhatIsUnfinished) {
  auto batch = std::make_unique<Batch>(renderer, PageRequest{.dpi = 9},
                                       BatchOptions{.output = out / "all.tiff", .keep_open = true});
  batch->add(numbered(1));
  EXPECT_TRUE(batch->next());
  bool replied = false;
  const Task<Report> waiting = batch->next_task([&](Task<Report>& /*task*/) { replied = true; });
  batch.reset();
  EXPECT_THAT(test::list_files(folder.path()), testing::IsEmpty());
  EXPECT_FALSE(waiting.get());
  pool.wait_idle();
  EXPECT_TRUE(replied);
}

TEST_F(Pulling, ItsOwnCallbackMayDestroyItButNotWaitForIt) {
  std::unique_ptr<Batch> batch;
  const auto on_progress = [&](const BatchProgress& /*now*/) {
    EXPECT_THROW(batch->next(), DeadlockError);
    batch.reset();
  };
  batch = std::make_unique<Batch>(renderer, text, BatchOptions{.on_progress = on_progress});
  batch->add(Source::bytes(test::pdfs::slow_steps()));
  EXPECT_FALSE(batch->next());
  EXPECT_TRUE(pool.wait_idle());
}

TEST_F(Pulling, RefusesTheOptionsOfRenderBatch) {
  EXPECT_THROW(Batch(renderer, {}, {.render = {.dpi = 300}}), OptionError);
  EXPECT_THROW(Batch(renderer, {}, {.encode = {.words = true}}), OptionError);
}

}  // namespace
}  // namespace spool::pdf
