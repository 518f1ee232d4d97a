#ifndef _WIN32
#include <fcntl.h>
#include <sys/socket.h>
#endif

#include <atomic>
#include <csignal>
#include <random>

#include "os/fd.hpp"
#include "pdf/fixtures.hpp"

#ifndef _WIN32
#include "support/descriptor_limit.hpp"

// Given no space for a descriptor, the kernel answers as it does when the process has none left.
// The channel's test has the real shortage. Here it would starve UBSan, whose checks open pipes.
static std::atomic<bool> discard_received_descriptors = false;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses the names.
extern "C" ssize_t __real_recvmsg(int socket, msghdr* message, int flags);
extern "C" ssize_t __wrap_recvmsg(int socket, msghdr* message, int flags) {
  if (discard_received_descriptors) message->msg_controllen = 0;
  return __real_recvmsg(socket, message, flags);
}
// NOLINTEND(bugprone-reserved-identifier)
#endif

namespace spool::pdf {
namespace {

class Limits : public WithRenderer {
 protected:
  /// Renders all three pages at once, expects the outer ones, and gives the middle one's error.
  Error middle_error(const std::string& bytes, const RenderOptions& options = {.dpi = 72}) {
    const Document document = open(bytes, {.name = "hard.pdf"});
    std::vector<Task<Image>> pages;
    for (const int page : {0, 1, 2}) pages.push_back(renderer->render(document, page, options));
    EXPECT_TRUE(pages[0].get().width() > 0 && pages[2].get().width() > 0);
    Error error = error_of(pages[1]);
    EXPECT_TRUE(mentions(error, "hard.pdf: page 2: "));
    EXPECT_EQ(error.page(), 1);
    return error;
  }

#ifndef _WIN32
  /// Returns once the only worker has been drawing page 2 for a while.
  Task<Image> start_slow_page(const Document& document) {
    const pid_t worker = workers_of_this_process().at(0);
    const auto before = test::cpu_time(worker);
    Task<Image> page = renderer->render(document, 1);
    EXPECT_TRUE(eventually([&] { return test::cpu_time(worker) > before + 300ms; }));
    return page;
  }
#endif
};

TEST_F(Limits, AGiantPageIsRefusedAndTheWayOutWorks) {
  const Error error = middle_error(pdfs::giant_middle(), {.dpi = 300});
  EXPECT_EQ(error.code(), ErrorCode::too_large);
  EXPECT_TRUE(mentions(error, "max_side"));
  EXPECT_EQ(render(open(pdfs::giant_middle()), 1, {.dpi = 300, .max_side = 100}).width(), 100);
}

TEST_F(Limits, MaxPixelsIsExactAndZeroLiftsIt) {
  start({.max_pixels = std::int64_t{612} * 792});
  const Document document = open(pdfs::numbered(1));
  EXPECT_EQ(render(document).width(), 612);
  EXPECT_EQ(error_of(renderer->render(document, 0, {.dpi = 72.1})).code(), ErrorCode::too_large);
  start({.timeout = 0s, .max_memory = 0, .max_pixels = 0});
  EXPECT_EQ(render(open(pdfs::numbered(1))).width(), 612);
}

TEST_F(Limits, AnEndlessPageTimesOut) {
  start({.workers = 1, .timeout = 2s});
  EXPECT_EQ(middle_error(pdfs::slow_middle()).code(), ErrorCode::timeout);
}

TEST_F(Limits, AHungryPageIsOutOfMemory) {
  start({.workers = 1, .max_memory = 128 << 20});
  EXPECT_EQ(middle_error(pdfs::hungry_middle()).code(), ErrorCode::out_of_memory);
}

#ifndef _WIN32  // Wine does not tell another process's CPU time.
TEST_F(Limits, APageThatCanPauseIsCancelledWithoutAKill) {
  start({.workers = 1, .cancel_grace = 1h});
  const Document document = open(pdfs::slow_steps());
  const std::vector<pid_t> workers = workers_of_this_process();
  start_slow_page(document).cancel();
  EXPECT_EQ(render(document, 2).width(), 612);
  EXPECT_EQ(workers_of_this_process(), workers);
}
#endif

#ifndef _WIN32  // Wine does not tell another process's CPU time.
TEST_F(Limits, APageThatCannotPauseCostsItsWorker) {
  const Document document = open(pdfs::slow_middle());
  const std::vector<pid_t> workers = workers_of_this_process();
  start_slow_page(document).cancel();
  EXPECT_EQ(render(document, 2).width(), 612);
  EXPECT_NE(workers_of_this_process(), workers);
}
#endif

TEST_F(Limits, CancellingManyTimesLeavesNoChildOrDescriptorBehind) {
  start({.workers = 2, .cancel_grace = 1ms});
  const Document document = open(pdfs::slow_steps());
  const int descriptors = test::open_descriptors(getpid());
  for (int round = 0; round < 200; ++round) {
    const Task<Image> page = renderer->render(document, 1);
    page.wait(std::chrono::microseconds(round * 10));
    ASSERT_TRUE(page.cancel());
    ASSERT_LE(workers_of_this_process().size(), 2U);
  }
  EXPECT_EQ(render(document, 0).width(), 612);
  renderer.reset();
  EXPECT_LT(test::open_descriptors(getpid()), descriptors);
}

#ifndef _WIN32  // It needs signals. The test of the command covers this.
TEST_F(Limits, NoWorkerOutlivesAParentKilledInMidPage) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  // The child runs this test again up to here, and inherits the folder's name.
  setenv("SPOOL_TEST_SCRATCH", scratch.path().c_str(), 0);
  const std::filesystem::path folder = std::getenv("SPOOL_TEST_SCRATCH");
  const auto die_in_mid_page = [&] {
    if (scratch.path() != folder) std::filesystem::remove(scratch.path());
    start_slow_page(open(pdfs::slow_middle()));
    test::write_file(folder / "worker", std::to_string(workers_of_this_process().at(0)));
    raise(SIGKILL);
  };
  EXPECT_EXIT(die_in_mid_page(), testing::KilledBySignal(SIGKILL), "");
  unsetenv("SPOOL_TEST_SCRATCH");
  const pid_t worker = std::stoi(test::read_file(folder / "worker"));
  EXPECT_TRUE(eventually([worker] { return !test::is_running(worker); }));
}
#endif

#ifndef _WIN32  // Handles have no such limit.
TEST_F(Limits, ManyDocumentsAndImagesFitInFewDescriptors) {
  const test::DescriptorLimit limit(64);
  start({.workers = 100});
  EXPECT_LE(renderer->options().workers, 10);

  constexpr int count = 150;
  std::vector<Task<Document>> documents;
  for (int i = 0; i < count; ++i) {
    const std::string bytes = pdfs::text({std::to_string(i)});
    const auto path = scratch.write(std::to_string(i), bytes);
    if (i % 3 == 0) documents.push_back(renderer->open(path));
    if (i % 3 == 1) documents.push_back(renderer->open_bytes(bytes));
    if (i % 3 == 2) {
      const os::Fd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
      documents.emplace_back(renderer->open(Source::descriptor(file.get()))).wait();
      std::filesystem::remove(path);
    }
  }
  std::vector<Task<EncodedImage>> pages;
  pages.reserve(count);
  for (const Task<Document>& document : documents) {
    pages.push_back(
        renderer->encode(document.get(), 0, {.dpi = 20}, {.format = Format::ppm, .text = true}));
  }
  for (std::size_t i = 0; i < pages.size(); ++i) {
    EXPECT_EQ(pages[i].get().text(), std::to_string(i));
  }
}
#endif

#ifndef _WIN32  // Without seals, the pixels are copied.
TEST_F(Limits, MuchInkIsTheWorkersOwnMemoryAndGoesWithItsImage) {
  const auto is_mapped = [](const std::string& name) {
    return test::read_file("/proc/self/maps").find(name) != std::string::npos;
  };
  const Document document = open(pdfs::quadrants());
  const int descriptors = test::open_descriptors(getpid());
  const Image expanded = render(document);
  ASSERT_NE(expanded.data(), nullptr);  // The pixels take the ink's place.
  EXPECT_FALSE(is_mapped("/memfd:spool-payload"));
  Image image = render(document);
  EXPECT_TRUE(is_mapped("/memfd:spool-payload"));
  EXPECT_FALSE(is_mapped("/dev/shm"));
  EXPECT_EQ(test::open_descriptors(getpid()), descriptors);
  image = {};
  EXPECT_TRUE(eventually([&] { return !is_mapped("/memfd:spool-p"); }));
}
#endif

#ifndef _WIN32  // Handles have no such limit.
TEST_F(Limits, AHostWithNoDescriptorLeftGetsAnErrorAndRecovers) {
  const Document document = open(pdfs::quadrants());  // Too much ink for a packet.
  discard_received_descriptors = true;
  EXPECT_TRUE(mentions(error_of(renderer->render(document, 0)), "Too many open files"));
  discard_received_descriptors = false;
  EXPECT_EQ(render(document).width(), 612);
}
#endif

TEST_F(Limits, PagesSurviveWorkersKilledAtRandom) {
  constexpr int count = 120;
  start({.workers = 3});
  const Document document = open(pdfs::numbered(count));
  std::mt19937 random(5);
  std::vector<Task<EncodedImage>> pages;
  pages.reserve(count);
  // One kill for each dozen pages, so that no page can meet two.
  for (int page = 0; page < count; ++page) {
    pages.push_back(renderer->encode(document, page, {.dpi = 50}, {.text = true}));
    if (page % 12 != 11) continue;
    pages[pages.size() - 1 - random() % 12].wait();
    const std::vector<pid_t> workers = workers_of_this_process();
    const pid_t victim = workers.at(random() % workers.size());
    test::kill_process(victim);
    ASSERT_TRUE(eventually([victim] {
      const std::vector<pid_t> left = workers_of_this_process();
      return std::ranges::count(left, victim) == 0;
    })) << "it is reaped";
    pool.wait_idle();
  }
  int number = 0;
  for (const auto& page : pages) EXPECT_EQ(page.get().text(), "Page " + std::to_string(++number));
}

}  // namespace
}  // namespace spool::pdf
