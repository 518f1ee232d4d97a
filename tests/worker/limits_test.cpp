#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "support/files.hpp"
#include "support/pdfs.hpp"
#include "support/processes.hpp"
#include "worker/replies.hpp"

namespace spool::test {
namespace {

using namespace protocol;
using namespace std::chrono_literals;

constexpr std::uint64_t megabyte = 1 << 20;

// Returns once the worker is well into a page that would take it minutes.
RequestId start_slow_page(WorkerClient& worker, const std::string& pdf) {
  worker.open(pdf);
  const auto before = cpu_time(worker.pid());
  const RequestId id = worker.send({.index = 1});
  EXPECT_TRUE(eventually([&] { return cpu_time(worker.pid()) > before + 300ms; }));
  return id;
}

TEST(WorkerLimits, RefuseTooManyPixelsBeforeParsingThePage) {
  WorkerClient worker({.max_memory = 100 * megabyte});
  worker.open(pdfs::hungry_middle());
  const auto failed = as<Failed>(worker.page({.index = 1, .max_pixels = 1000}));
  EXPECT_EQ(failed.code, Code::too_large);
  EXPECT_EQ(failed.message, "1275 x 1650 pixels is over the limit of 1000");
  EXPECT_EQ(failure_of(worker.page({.index = 1, .request = {.dpi = 1500, .format = Format::webp}})),
            Code::too_large);
}

class WorkerMemoryLimit : public testing::Test {
  void SetUp() override {
    if (!limits_memory) GTEST_SKIP() << "a sanitized worker has none";
  }
};

TEST_F(WorkerMemoryLimit, AHungryPageIsOutOfMemoryAndNotACrash) {
  WorkerClient worker({.max_memory = 100 * megabyte});
  worker.open(pdfs::hungry_middle());
  EXPECT_FALSE(draw_pixels(worker).blank());
  const auto failed = as<Failed>(worker.page({.index = 1}));
  EXPECT_EQ(failed.code, Code::out_of_memory);
  EXPECT_TRUE(failed.exiting);
  EXPECT_TRUE(WIFEXITED(worker.finish()));
}

TEST_F(WorkerMemoryLimit, ALayerThatDoesNotFitIsNotSilentlyLeftOut) {
  PdfBuilder pdf;
  const std::string layer = pdf.add_form("0 0 612 792 re f");
  pdf.add_page({.content = "/Half gs /X Do", .resources = "/XObject<</X " + layer + ">>"});
  WorkerClient worker({.max_memory = 100 * megabyte});
  worker.open(pdfs::numbered(1));
  EXPECT_EQ(failure_of(worker.page({.request = {.dpi = 400}})), std::nullopt);
  worker.open(pdf.bytes());
  EXPECT_EQ(failure_of(worker.page({.request = {.dpi = 400}})), Code::out_of_memory);
}

TEST_F(WorkerMemoryLimit, ABitmapThatDoesNotFitCostsOnlyItsPage) {
  WorkerClient worker({.max_memory = 100 * megabyte});
  worker.open(pdfs::numbered(1));
  for (const auto format : {std::optional<Format>(), std::optional(Format::png)}) {
    for (const double dpi : {525, 1000}) {
      const Received reply = worker.page({.request = {.dpi = dpi, .format = format}});
      EXPECT_EQ(failure_of(reply), Code::out_of_memory) << dpi;
    }
  }
  EXPECT_FALSE(draw_pixels(worker).blank());
}

TEST_F(WorkerMemoryLimit, ADocumentLargerThanTheLimitRendersPageByPage) {
  constexpr int pages = 20;
  const std::string samples(std::size_t{2000} * 2000, 'x');
  PdfBuilder pdf;
  for (int page = 0; page < pages; ++page) {
    const std::string image = pdf.add_stream(
        samples, "/Subtype/Image/Width 2000/Height 2000/ColorSpace/DeviceGray/BitsPerComponent 8");
    pdf.add_page(
        {.content = "612 0 0 792 0 0 cm /X Do", .resources = "/XObject<</X " + image + ">>"});
  }
  WorkerClient worker({.max_memory = 64 * megabyte});
  worker.open(pdf.bytes());
  for (int page = 0; page < pages; ++page) {
    ASSERT_EQ(draw_pixels(worker, {.index = page, .request = {.dpi = 4}}).at(9, 9), 0xFF787878);
  }
}

TEST(WorkerCancelling, StopsInMidPageAndSkipsWhatIsQueued) {
  WorkerClient worker;
  const RequestId running = start_slow_page(worker, pdfs::slow_steps());
  const RequestId queued = worker.send({.index = 1});
  worker.cancel(queued);
  worker.cancel(running);
  for (const RequestId id : {running, queued}) {
    const auto failed = as<Failed>(worker.receive());
    EXPECT_EQ(failed.id, id);
    EXPECT_EQ(failed.code, Code::cancelled);
  }
  EXPECT_FALSE(draw_pixels(worker).blank());
}

TEST(WorkerCancelling, LeavesNothingBehindThatOutlivesItsDocument) {
  WorkerClient worker;
  worker.cancel(start_slow_page(worker, pdfs::slow_steps()));
  EXPECT_EQ(failure_of(worker.receive()), Code::cancelled);
  worker.close(0);
  worker.open(pdfs::quadrants());
  EXPECT_EQ(draw_pixels(worker).at(5, 5), Pixels::red);
}

TEST(WorkerLife, EndsCleanlyWithTheChannel) { EXPECT_EQ(WorkerClient().finish(), 0); }

TEST(WorkerLife, OutlastsTheThreadThatStartedItAndAnInterrupt) {
  std::optional<WorkerClient> worker;
  pid_t thread = 0;
  std::thread([&] {
    thread = ::gettid();
    worker.emplace();
  }).join();
  // A join returns before the kernel has passed the thread's children on.
  ASSERT_TRUE(eventually([&] { return ::tgkill(::getpid(), thread, 0) != 0; }));
  ::kill(worker->pid(), SIGINT);
  EXPECT_EQ(failure_of(worker->open(pdfs::numbered(1))), std::nullopt);
}

TEST(WorkerLife, EndsInMidPageWhenItsParentIsKilled) {
  int pipe[2];
  ASSERT_EQ(::pipe(pipe), 0);
  const os::Fd reader(pipe[0]);
  os::Fd writer(pipe[1]);
  const pid_t parent = ::fork();
  if (parent == 0) {
    sigset_t all;
    ::sigfillset(&all);
    ::sigprocmask(SIG_BLOCK, &all, nullptr);
    WorkerClient worker;
    start_slow_page(worker, pdfs::slow_middle());
    const pid_t pid = worker.pid();
    std::ignore = ::write(writer.get(), &pid, sizeof pid);
    ::raise(SIGKILL);
  }
  writer.reset();
  pid_t worker = 0;
  ASSERT_EQ(::read(reader.get(), &worker, sizeof worker), sizeof worker);
  ::waitpid(parent, nullptr, 0);
  if (!eventually([&] { return !is_running(worker); }, 30s)) {
    ::kill(worker, SIGKILL);
    FAIL() << "the worker outlived its parent";
  }
}

TEST(WorkerLife, SaysWhyItCannotStartWithoutPdfium) {
  const ScratchDir scratch;
  std::filesystem::copy_file(SPOOL_TEST_WORKER, scratch / "spool-worker");
  const std::string error = WorkerClient({}, scratch / "spool-worker").hello().error;
  EXPECT_NE(error.find((scratch / "libpdfium.so").string()), std::string::npos) << error;
}

}  // namespace
}  // namespace spool::test
