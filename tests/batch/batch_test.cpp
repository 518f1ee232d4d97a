#include <spool/pdf/batch.hpp>

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <future>
#include <stdexcept>
#include <string>
#include <vector>

#include "os/fd.hpp"
#include "pdf/batch/batch_state.hpp"
#include "support/files.hpp"
#include "support/pdfs.hpp"

namespace spool::pdf {
namespace {

namespace pdfs = test::pdfs;
using testing::ElementsAre;
using testing::UnorderedElementsAre;

class Batches : public testing::Test {
 protected:
  BatchOptions options_for(int pages) const {
    return {.inputs = {folder.write("a.pdf", pdfs::numbered(pages))},
            .output = out,
            .render = {.dpi = 9}};
  }

  /// Notes each report as "FILE PAGE STATUS", with the error's code for the status of a failure.
  PageCallback noting() {
    return [this](const PageReport& report) {
      notes.push_back(
          report.file.filename().string() + ' ' +
          (report.page ? std::to_string(*report.page) : "-") + ' ' +
          std::string(report.error ? to_string(report.error->code()) : to_string(report.status)));
    };
  }

  test::ScratchDir folder;
  std::filesystem::path out = folder / "out";
  Executor pool{{.workers = 1}};
  Renderer renderer{pool, {.workers = 2}};
  std::vector<std::string> notes;
};

TEST_F(Batches, ReportsEachPageOnceItsFileIsWhole) {
  BatchOptions options = options_for(3);
  options.encode.text = true;
  const Dispatcher caller = Dispatcher::current();
  const BatchSummary summary = render_batch(renderer, options, [&](const PageReport& report) {
    const std::string number = std::to_string(report.page.value() + 1);
    EXPECT_TRUE(caller.is_current());
    EXPECT_EQ(report.output, out / ("a-" + number + ".png"));
    EXPECT_EQ(file_size(report.output), report.image.bytes().size());
    EXPECT_EQ(test::read_file(out / ("a-" + number + ".txt")), "Page " + number);
    EXPECT_THAT(
        (std::vector{report.page_count.value(), report.width, report.height, report.chars.value()}),
        ElementsAre(3, 77, 99, 6));
  });
  EXPECT_EQ(summary.ok, 3);
  EXPECT_FALSE(summary.interrupted || summary.stopped_by || summary.failed > 0);
}

TEST_F(Batches, WithNoOutputPagesAndFailuresArriveInOrder) {
  const BatchOptions options{.inputs = {folder.write("a.pdf", pdfs::numbered(2)),
                                        folder / "gone.pdf",
                                        folder.write("b.pdf", pdfs::numbered(1))}};
  const BatchSummary summary = text_batch(renderer, options, noting());
  EXPECT_THAT(notes, ElementsAre("a.pdf 0 ok", "a.pdf 1 ok", "gone.pdf - not_found", "b.pdf 0 ok"));
  EXPECT_EQ(summary.failed, 1);
  EXPECT_THAT(test::list_files(folder.path()), ElementsAre("a.pdf", "b.pdf"));
}

TEST_F(Batches, AStreamGetsTextInOrderWithFormFeeds) {
  std::string streamed;
  std::string expected;
  for (int page = 1; page <= 40; ++page) expected += "Page " + std::to_string(page) + '\f';
  text_batch(renderer,
             {.inputs = options_for(40).inputs, .stream = [&](std::span<const std::byte> bytes) {
                streamed.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
              }});
  EXPECT_EQ(streamed, expected);
}

TEST_F(Batches, ASlowCallbackHoldsRenderingBack) {
  int reported = 0;
  render_batch(renderer, options_for(60), [&](const PageReport&) {
    pool.wait_idle();  // As slow as can be: it lets all that has been started finish.
    EXPECT_LE(pool.stats().succeeded, ++reported + 2 * 4 * 2 + 1);
  });
  EXPECT_EQ(reported, 60);
}

#ifndef _WIN32  // It needs mkfifo.
TEST_F(Batches, TheFirstInputKeepsItsNamesEvenIfItOpensLast) {
  const auto slow = folder / "first/a.pdf";
  create_directory(slow.parent_path());
  ASSERT_EQ(::mkfifo(slow.c_str(), 0600), 0);
  BatchOptions options = options_for(1);
  options.inputs = {slow, options.inputs[0], folder.write("b.pdf", pdfs::numbered(1))};
  render_batch(renderer, options, [&](const PageReport& report) {
    noting()(report);
    if (report.file.filename() == "b.pdf") test::write_file(slow, pdfs::numbered(2));
  });
  EXPECT_THAT(notes,
              UnorderedElementsAre("b.pdf 0 ok", "a.pdf 0 ok", "a.pdf 1 ok", "a.pdf - name_clash"));
}
#endif

TEST_F(Batches, AnInputThatFailsTakesNoNames) {
  BatchOptions options = options_for(1);
  options.inputs.insert(options.inputs.begin(), folder.write("x/a.pdf", pdfs::not_a_pdf()));
  render_batch(renderer, options, noting());
  EXPECT_THAT(notes, UnorderedElementsAre("a.pdf - not_pdf", "a.pdf 0 ok"));
}

#ifndef _WIN32  // Wine makes no symbolic links.
TEST_F(Batches, AShardLeavesAloneTheNamesOfAnInputThatAnotherMayHaveOpened) {
  BatchOptions options = options_for(2);
  const std::filesystem::path unreadable = folder / "x/a.pdf";
  std::filesystem::create_directory(folder / "x");
  std::filesystem::create_symlink(unreadable, unreadable);
  options.inputs.insert(options.inputs.begin(), unreadable);
  options.shard = {.index = 0, .count = 2};
  render_batch(renderer, options, noting());
  EXPECT_THAT(notes, ElementsAre("a.pdf - io", "a.pdf - io"));
  EXPECT_THAT(test::list_files(out), testing::IsEmpty());
}
#endif

TEST_F(Batches, CancellingReportsWhatWasUnderWayAndLeavesNoPartOfIt) {
  const CancelSource source;
  const BatchSummary summary = render_batch(renderer,
                                            {.inputs = {folder.write("a.pdf", pdfs::slow_steps())},
                                             .output = out / "a.tiff",
                                             .token = source.token()},
                                            [&](const PageReport& report) {
                                              noting()(report);
                                              source.cancel();
                                            });
  EXPECT_THAT(notes, ElementsAre("a.pdf 0 ok", "a.pdf 1 cancelled", "a.pdf 2 cancelled"));
  EXPECT_TRUE(summary.interrupted);
  EXPECT_THAT(test::list_files(out), testing::IsEmpty());
  EXPECT_TRUE(pool.wait_idle());
}

TEST_F(Batches, WithManyWorkersOtherThreadsWriteAndEveryFileIsStillReported) {
  Renderer many(pool, {.workers = 32});
  BatchOptions options = options_for(200);
  create_directories(out / "a-001.png/in-the-way");
  CancelSource source;
  options.token = source.token();
  std::vector<std::string> written;
  const auto on_page = [&](const PageReport& report) {
    if (report.status != PageStatus::ok) return;
    EXPECT_EQ(file_size(report.output), report.image.bytes().size());
    written.push_back(report.output.filename().string());
    if (written.size() == 10) source.cancel();
  };
  EXPECT_TRUE(render_batch(many, options, on_page).interrupted);
  std::vector<std::string> found = test::list_files(out);
  std::erase_if(found, [](const std::string& name) { return !name.ends_with(".png"); });
  EXPECT_THAT(found, testing::UnorderedElementsAreArray(written));

  options.token = {};
  options.resume = true;
  const BatchSummary rest = render_batch(many, options);
  EXPECT_EQ(rest.skipped, std::ssize(written));
  EXPECT_EQ(rest.ok + rest.skipped, 199);
  EXPECT_EQ(rest.failed, 1);
}

TEST_F(Batches, AnExceptionFromTheCallbackCancelsTheRest) {
  const BatchOptions options{.inputs = {folder.write("a.pdf", pdfs::slow_steps())}};
  EXPECT_THROW(
      render_batch(renderer, options, [](const PageReport&) { throw std::range_error("mine"); }),
      std::range_error);
  EXPECT_TRUE(pool.wait_idle());
  EXPECT_GE(pool.stats().cancelled, 1);
}

TEST_F(Batches, TheExecutorsShutdownInterruptsIt) {
  const BatchOptions options{.inputs = {folder.write("a.pdf", pdfs::slow_steps())}};
  EXPECT_TRUE(render_batch(renderer, options, [&](const PageReport&) {
                pool.shutdown(Pending::cancel);
              }).interrupted);
}

#ifndef _WIN32  // It needs mkfifo.
TEST_F(Batches, TheExecutorsShutdownInterruptsItsWaitForMoreNames) {
  ASSERT_EQ(::mkfifo((folder / "list").c_str(), 0600), 0);
  const os::Fd silent_writer(::open((folder / "list").c_str(), O_RDWR | O_CLOEXEC));
  const Event waiting(Event::Reset::manual);
  const BatchOptions options{.files_from = folder / "list",
                             .on_progress = [&](const BatchProgress&) { waiting.set(); }};
  auto pages = std::async(std::launch::async, [&] { return render_batch(renderer, options); });
  auto documents =
      std::async(std::launch::async, [&] { return open_batch(renderer, options, {}); });
  waiting.wait();
  pool.shutdown();
  EXPECT_TRUE(pages.get().interrupted);
  EXPECT_TRUE(documents.get().interrupted);
}
#endif

TEST_F(Batches, CancellingEndsItsWaitForRoomInTheQueue) {
  std::promise<void> busy;
  Executor tight({.workers = 1, .queue_capacity = 1});
  tight.post([released = busy.get_future()] { released.wait(); });
  tight.submit_blocking([] {});
  Renderer own(tight, {.workers = 1});
  const CancelSource source(std::chrono::milliseconds(20));
  BatchOptions options = options_for(1);
  options.token = source.token();
  EXPECT_TRUE(render_batch(own, options).interrupted);
  busy.set_value();
}

TEST_F(Batches, RunsAsATaskOfAPoolWithOneWorkerAndLittleRoom) {
  Executor tight({.workers = 1, .queue_capacity = 2});
  Renderer own(tight, {.workers = 2});
  const BatchOptions options = options_for(20);
  EXPECT_EQ(tight.submit([&] { return render_batch(own, options); }).get().ok, 20);
}

TEST_F(Batches, RunsNoneOfTheCallersQueuedReplies) {
  bool ran = false;
  Dispatcher::current().post([&] { ran = true; });
  EXPECT_EQ(render_batch(renderer, options_for(2)).ok, 2);
  EXPECT_FALSE(ran);
  EXPECT_EQ(Dispatcher::current().pump(), 1);
}

TEST_F(Batches, ProgressRisesToTheExactTotal) {
  for (int i = 0; i < 30; ++i) folder.write("in/" + std::to_string(i) + ".pdf", pdfs::numbered(2));
  BatchProgress last;
  text_batch(renderer, {.inputs = {folder / "in"}, .on_progress = [&](const BatchProgress& now) {
                          EXPECT_GE(now.pages_done, last.pages_done);
                          EXPECT_THAT(now.pages_expected, testing::AnyOf(0, 60));
                          last = now;
                        }});
  EXPECT_EQ(last.pages_done, 60);
  EXPECT_TRUE(last.exact);
}

TEST_F(Batches, ProgressGoesOnDuringASlowPageAndNamesIt) {
  const CancelSource source;
  const auto slow = folder.write("a.pdf", pdfs::slow_steps());
  std::vector<std::chrono::nanoseconds> ages;
  const auto on_progress = [&](const BatchProgress& now) {
    if (now.oldest_page != 1) return;
    EXPECT_EQ(now.oldest_file, slow);
    ages.push_back(now.oldest_age);
    if (ages.size() == 6) source.cancel();  // More calls than the one page's events could cause.
  };
  render_batch(
      renderer,
      {.inputs = {slow}, .pages = "2", .token = source.token(), .on_progress = on_progress});
  EXPECT_TRUE(std::is_sorted(ages.begin(), ages.end()));
  EXPECT_LT(ages.front(), ages.back());
}

TEST_F(Batches, StoppingEarlyLeavesNoFailureUnread) {
  BatchOptions options = options_for(40);
  options.inputs.resize(20, folder / "gone.pdf");
  options.output.clear();
  options.render.region = {.x = 5000, .y = 0, .width = 1, .height = 1};
  testing::internal::CaptureStderr();
  {
    Executor own_pool({.workers = 1});
    Renderer own(own_pool, {.workers = 2, .on_notice = [](const std::string&) {}});
    const auto leave = [&](const auto& /*report*/) {
      own_pool.wait_idle();  // So that the other tasks have failed too.
      throw std::range_error("mine");
    };
    EXPECT_THROW(render_batch(own, options, leave), std::range_error);
    EXPECT_THROW(open_batch(own, options, leave), std::range_error);
    EXPECT_GT(own_pool.stats().failed, 2);
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

/// The limit of 4 GiB is lowered to what a few pages fill.
class FullTiff : public Batches {
 protected:
  static constexpr int pages = 600;
  static constexpr std::uint32_t limit = 8000;

  FullTiff() { options.encode.format = Format::tiff; }

  BatchSummary run() {
    BatchSummary summary =
        detail::BatchState(renderer, request_for(options.render, options.encode), options, limit)
            .for_each(noting());
    pool.wait_idle();
    EXPECT_GT(summary.ok, 1);
    EXPECT_THAT(notes, testing::Contains(testing::EndsWith(" too_large")));
    EXPECT_LT(pool.stats().succeeded, pages * 2 / 3);
    return summary;
  }

  /// Follows the file's chain of directories to its end.
  static int pages_in(const std::string& tiff) {
    const auto number = [&](std::size_t at, std::size_t size) {
      std::size_t value = 0;
      while (size-- > 0) value = value << 8 | static_cast<unsigned char>(tiff.at(at + size));
      return value;
    };
    EXPECT_LE(tiff.size(), limit);
    int count = 0;
    for (std::size_t at = number(4, 4); at != 0; at = number(at + 2 + 12 * number(at, 2), 4))
      ++count;
    return count;
  }

  BatchOptions options = options_for(pages);
};

TEST_F(FullTiff, OneFileStopsTheBatchAndKeepsThePagesThatFit) {
  options.output = out / "all.tiff";
  const BatchSummary summary = run();
  EXPECT_EQ(summary.stopped_by.value().code(), ErrorCode::too_large);
  EXPECT_EQ(pages_in(test::read_file(options.output)), summary.ok);
}

TEST_F(FullTiff, AStreamStopsTheBatchAndIsEnded) {
  std::string tiff;
  options.output.clear();
  options.stream = [&](std::span<const std::byte> bytes) {
    tiff.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  };
  const BatchSummary summary = run();
  EXPECT_TRUE(summary.stopped_by);
  EXPECT_EQ(pages_in(tiff), summary.ok);
}

TEST_F(FullTiff, AFileForEachInputFailsTheRestOfThatInputUndrawn) {
  options.name = "{stem}.tiff";
  options.inputs.push_back(folder.write("b.pdf", pdfs::numbered(1)));
  const BatchSummary summary = run();
  EXPECT_EQ(summary.ok + summary.failed, pages + 1);
  EXPECT_EQ(pages_in(test::read_file(out / "a.tiff")), summary.ok - 1);
  EXPECT_EQ(pages_in(test::read_file(out / "b.tiff")), 1);
}

TEST_F(Batches, AWrongOptionIsNamedBeforeAnythingIsWritten) {
  const auto refuses = [&](const char* option, const auto& spoil) {
    BatchOptions options = options_for(2);
    spoil(options);
    EXPECT_THAT(
        [&] { render_batch(renderer, options); },
        testing::Throws<BatchOptionError>(testing::Property(&BatchOptionError::option, option)));
    EXPECT_THAT(test::list_files(folder.path()), ElementsAre("a.pdf"));
  };
  refuses("pages", [](BatchOptions& options) { options.pages = "0"; });
  refuses("name", [](BatchOptions& options) { options.name = "{nope}"; });
  refuses("shard", [](BatchOptions& options) { options.shard = {2, 2}; });
  refuses("root", [&](BatchOptions& options) { options.root = folder / "gone"; });
  refuses("inputs", [](BatchOptions& options) { options.inputs = {"-", "-"}; });
  refuses("output", [&](BatchOptions& options) { options.output = folder / "one.png"; });
  refuses("stream", [](BatchOptions& options) { options.stream = [](auto) {}; });
}

TEST_F(Batches, ANamesExtensionGivesTheFormatUnlessAnotherWasChosen) {
  BatchOptions options = options_for(1);
  options.name = "{page}.jpg";
  render_batch(renderer, options);
  EXPECT_THAT(test::read_file(out / "1.jpg"), testing::StartsWith("\xFF\xD8"));
  options.encode.format = Format::webp;
  EXPECT_THROW(render_batch(renderer, options), OptionError);
}

TEST_F(Batches, OpensDocumentsInOrder) {
  const BatchOptions options{.inputs = {folder.write("a.pdf", pdfs::many(200)),
                                        folder.write("b.pdf", pdfs::cut_short()),
                                        folder.write("c.pdf", pdfs::numbered(1))}};
  const BatchSummary summary = open_batch(renderer, options, [&](const DocumentReport& report) {
    notes.push_back(report.error ? std::string(to_string(report.error->code()))
                                 : std::to_string(report.document.page_count()));
  });
  EXPECT_THAT(notes, ElementsAre("200", "damaged", "1"));
  EXPECT_EQ(summary.ok, 2);
}

}  // namespace
}  // namespace spool::pdf
