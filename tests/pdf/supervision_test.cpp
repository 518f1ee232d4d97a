#ifndef _WIN32
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "os/linux/pidfd.hpp"
#endif

#include <csignal>
#include <future>
#include <set>
#include <thread>

#include "pdf/fixtures.hpp"

#include "os/memory_file.hpp"

namespace spool::pdf {
namespace {

using Supervision = WithStandIn;

TEST_F(Supervision, StartsNoWorkerUntilThereIsWork) {
  start({.workers = 4});
  EXPECT_EQ(error_of(renderer->open(scratch / "missing.pdf")).code(), ErrorCode::not_found);
  EXPECT_TRUE(workers_of_this_process().empty());
  submit(open_pages("ok"), 0).get();
  EXPECT_EQ(workers_of_this_process().size(), 1U);
}

TEST_F(Supervision, APageWhoseWorkerDiesIsTriedAgainInAFreshOne) {
  const Document document = open_pages("ok crash-once");
  const pid_t first = worker_of(submit(document, 0).get());
  EXPECT_NE(worker_of(submit(document, 1).get()), first);
  EXPECT_EQ(logged("page 1").size(), 2U);
}

TEST_F(Supervision, APageThatCrashesTwiceFailsAlone) {
  const Document document = open_pages("ok crash ok ok");
  std::vector<Task<Image>> pages;
  for (const int page : {0, 1, 2, 3}) {
    pages.push_back(submit(document, page));
    // There a result that the parent has yet to take dies with its worker, and is made again.
    if (os::has_handles && page == 0) pages[0].wait();
  }

  const Error error = error_of(pages[1]);
  EXPECT_EQ(error.code(), ErrorCode::crashed);
  EXPECT_TRUE(mentions(error, "script: page 2: "));
  EXPECT_TRUE(mentions(error, os::has_handles ? "status 3" : "signal 15"));
  EXPECT_GT(error.elapsed(), 0s);
  for (const std::size_t page : {0U, 2U, 3U}) EXPECT_EQ(pages[page].get().width(), 150);
  EXPECT_EQ(logged("page"),
            (std::vector<std::string>{"page 0", "page 1", "page 1", "page 2", "page 3"}));
}

TEST_F(Supervision, APagesPriorityMayChangeWhileItsWorkerIsReplaced) {
  start({.workers = 2});
  const Document document = open_pages("ok junk");
  constexpr std::size_t rounds = 60;
  for (std::size_t round = 0; round < rounds; ++round) {
    const Task<Image> first = submit(document, 0);
    const Task<Image> second = submit(document, 0);
    const Task<Image> bad = submit(document, 1);
    while (!first.wait(0s) && !second.wait(0s)) std::this_thread::yield();
    while (bad.set_priority(Priority::normal)) std::this_thread::yield();
    ASSERT_EQ(error_of(bad).code(), ErrorCode::crashed);
    pool.wait_idle();
  }
}

TEST_F(Supervision, AWorkerThatDiesWhileIdleCostsNothing) {
  const Document document = open_pages("ok");
  test::kill_process(worker_of(submit(document, 0).get()));
  EXPECT_TRUE(eventually([] { return workers_of_this_process().empty(); }));
  EXPECT_EQ(submit(document, 0).get().width(), 150);
}

TEST_F(Supervision, ASilentPageTimesOutOnceAndThePageBehindItIsRendered) {
  start({.workers = 1, .timeout = 1500ms});
  const Document document = open_pages("hang ok");
  const auto began = std::chrono::steady_clock::now();
  const Task<Image> silent = submit(document, 0);
  Task<Image> behind = submit(document, 1);

  const Error error = error_of(silent);
  EXPECT_GE(std::chrono::steady_clock::now() - began, 1500ms);
  EXPECT_EQ(error.code(), ErrorCode::timeout);
  EXPECT_GE(error.elapsed(), 1500ms);
  EXPECT_STREQ(error.what(),
               "script: page 1: rendering took longer than 1.5s; raise the limit with "
               "RendererOptions::timeout");
  EXPECT_EQ(behind.get().width(), 150) << "its time counts from its own start";
  EXPECT_EQ(logged("page 0").size(), 1U);
}

TEST_F(Supervision, AnOpenCanTimeOutOrCrash) {
  start({.workers = 1, .timeout = 50ms});
  const Error late = error_of(renderer->open_bytes(std::string("hang ok")));
  EXPECT_EQ(late.cause(), "opening the document took longer than 50ms");
  EXPECT_EQ(late.page(), std::nullopt);
  start();
  EXPECT_EQ(error_of(renderer->open_bytes(std::string("crash ok"))).code(), ErrorCode::crashed);
}

TEST_F(Supervision, TimeOutsWorkWhileTheUsersPoolIsFull) {
  std::promise<void> release;
  const std::shared_future<void> released = release.get_future();
  for (int worker = 0; worker < 2; ++worker) pool.post([released] { released.wait(); });
  start({.workers = 1, .timeout = 50ms});
  EXPECT_EQ(error_of(renderer->open_bytes(std::string("hang ok"))).code(), ErrorCode::timeout);
  release.set_value();
}

TEST_F(Supervision, MemoryIsBlamedOnAPageOnlyInAFreshWorker) {
  const Document document = open_pages("ok peckish hungry");
  submit(document, 0).get();
  EXPECT_EQ(submit(document, 1).get().width(), 150);

  const Task<Image> hungry = submit(document, 2);
  Task<Image> behind = submit(document, 0);
  EXPECT_EQ(error_of(hungry).code(), ErrorCode::out_of_memory);
  EXPECT_TRUE(mentions(error_of(hungry), "RendererOptions::max_memory"));
  EXPECT_EQ(behind.get().width(), 150);
}

TEST_F(Supervision, TheMemoryLimitHoldsForAWorkerThatTheKernelDoesNotLimit) {
  start({.workers = 1, .max_memory = 64 << 20});
  const Document document = open_pages("ok hoard");
  submit(document, 0).get();
  const Task<Image> hoarding = submit(document, 1);
  Task<Image> behind = submit(document, 0);
  EXPECT_EQ(error_of(hoarding).code(), ErrorCode::out_of_memory);
  EXPECT_STREQ(error_of(hoarding).what(),
               "script: page 2: the worker ran out of memory; raise the limit with "
               "RendererOptions::max_memory");
  EXPECT_EQ(logged("page 1").size(), 2U) << "only a fresh worker proves the page to be the cause";
  EXPECT_EQ(behind.get().width(), 150);
}

TEST_F(Supervision, APageThatNoWorkerBeganTookNoTime) {
  EXPECT_EQ(error_of(submit(open_pages("ok"), 5)).elapsed(), 0s);
}

// Exits, replies and ticks are queued for the supervisor while it ends. The sanitizers would see a
// callback that outlived it.
TEST_F(Supervision, TheRendererMayBeDestroyedOnItsOwnThreadWhileWorkersAreBusy) {
  for (int round = 0; round < 10; ++round) {
    std::promise<void> submitted;
    std::promise<void> destroyed;
    const auto destroy = [&](const std::string&) {
      submitted.get_future().wait();
      renderer.reset();
      destroyed.set_value();
    };
    start({.workers = 3, .on_notice = destroy}, "unconfined");
    std::vector<Task<Document>> opens;
    for (const std::string script : {"hang ok", "crash ok", "ok ok", "hang ok"}) {
      opens.push_back(renderer->open_bytes(script));
    }
    submitted.set_value();
    destroyed.get_future().wait();
    pool.wait_idle();
    EXPECT_EQ(opens[0].state(), TaskState::cancelled);
    ASSERT_TRUE(eventually([] { return workers_of_this_process().empty(); }));
  }
}

TEST_F(Supervision, AWorkerThatHasGrownIsReplacedAndNoPageIsLostOrRepeated) {
  const Document document = open_pages(repeat("grow", 12));
  std::vector<Task<Image>> pages;
  pages.reserve(12);
  for (int page = 0; page < 12; ++page) pages.push_back(submit(document, page));
  std::set<pid_t> workers;
  for (Task<Image>& page : pages) workers.insert(worker_of(page.get()));
  EXPECT_GE(workers.size(), 3U);
  EXPECT_LE(workers.size(), 4U);
  EXPECT_EQ(logged("page").size(), 12U);
}

TEST_F(Supervision, ADocumentClosesInTheWorkerWithItsLastHandle) {
  Document document = open_pages("ok");
  const Image image = submit(document, 0).get();
  EXPECT_TRUE(logged("close").empty());
  document = {};
  EXPECT_TRUE(reaches("close"));
}

TEST_F(Supervision, EachPageGetsTheReasonWhenADocumentWillNotOpenAgain) {
  start();
  const Document document = open("only-once crash ok ok");
  std::vector<Task<Image>> pages;
  for (const int page : {0, 1, 2}) pages.push_back(submit(document, page));
  for (const Task<Image>& page : pages) EXPECT_EQ(error_of(page).cause(), "it opened only once");
}

#ifndef _WIN32  // It needs signals.
TEST_F(Supervision, WorkersAreReapedInAHostThatIgnoresSigchld) {
  const auto before = std::signal(SIGCHLD, SIG_IGN);
  const Document document = open_pages("crash ok");
  EXPECT_EQ(error_of(submit(document, 0)).code(), ErrorCode::crashed);
  EXPECT_EQ(submit(document, 1).get().width(), 150);
  renderer.reset();
  EXPECT_TRUE(eventually([] { return workers_of_this_process().empty(); }));
  std::signal(SIGCHLD, before);
}
#endif

#ifndef _WIN32  // It needs seccomp.
TEST_F(Supervision, WorksInAContainerThatRefusesProcessHandles) {
  // The filter binds this thread, and the renderer's that it starts.
  std::jthread([this] {
    sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                           BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_pidfd_open, 0, 1),
                           BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                           BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    const sock_fprog filter{std::size(rules), rules};
    ASSERT_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    ASSERT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter), 0);
    ASSERT_LT(syscall(SYS_pidfd_open, getpid(), 0), 0);
    start({.workers = 1, .cancel_grace = 0s});
  }).join();
  const Document document = open_pages("crash hang ok");
  EXPECT_TRUE(mentions(error_of(submit(document, 0)), "signal 15"));
  const Task<Image> stuck = submit(document, 1);
  ASSERT_TRUE(reaches("page 1"));
  stuck.cancel();
  EXPECT_EQ(submit(document, 2).get().width(), 150);
}
#endif

#ifndef _WIN32  // It reads /proc.
TEST_F(Supervision, AWorkerInheritsNoDescriptorSecretOrProcessGroup) {
  setenv("SPOOL_PASSWORD", "hunter2", 1);
  setenv("SOME_TOKEN", "hunter2", 1);
  const int inheritable = fcntl(STDERR_FILENO, F_DUPFD, 50);
  const pid_t worker = worker_of(submit(open_pages("ok"), 0).get());
  const std::string folder = "/proc/" + std::to_string(worker);
  EXPECT_EQ(test::read_file(folder + "/environ").find("hunter2"), std::string::npos);
  EXPECT_FALSE(std::filesystem::is_symlink(folder + "/fd/" + std::to_string(inheritable)));
  EXPECT_NE(getpgid(worker), getpgid(0));
  close(inheritable);
  unsetenv("SPOOL_PASSWORD");
  unsetenv("SOME_TOKEN");
}
#endif

#ifndef _WIN32  // It needs getpriority.
TEST_F(Supervision, WorkersCanBeNicerThanTheHost) {
  const int own = getpriority(PRIO_PROCESS, 0);
  start({.nice = 3});
  const pid_t worker = worker_of(submit(open_pages("ok"), 0).get());
  EXPECT_EQ(getpriority(PRIO_PROCESS, static_cast<id_t>(worker)), std::min(own + 3, 19));
  EXPECT_EQ(getpriority(PRIO_PROCESS, 0), own);
}
#endif

using Starting = WithStandIn;

TEST_F(Starting, AMissingProgramFailsTheTaskAndIsNamed) {
  WithRenderer::start({.worker_path = scratch / "nowhere"});
  const Error error = error_of(renderer->open_bytes(std::string("ok ok")));
  EXPECT_EQ(error.code(), ErrorCode::worker_unavailable);
  EXPECT_TRUE(mentions(error, (scratch / "nowhere").string() + ": "));
  EXPECT_TRUE(mentions(error, os::has_handles ? "not found" : "No such file"));
  EXPECT_EQ(error_of(renderer->worker_info()).code(), ErrorCode::worker_unavailable);
}

TEST_F(Starting, AWorkerThatCannotStartFailsEverythingWithItsReasonAndNoLoop) {
  for (const auto& [manner, reason] : std::vector<std::pair<std::string, std::string>>{
           {"refusing", "no PDFium here"},
           {"babbling", "cannot read"},
           {"dying", os::has_handles ? "exited with status 127"
                                     : "exited with status 127: libthing.so:  [1mnot found"}}) {
    SCOPED_TRACE(manner);
    std::filesystem::remove(scratch / "log");
    start({.workers = 2}, manner);
    std::vector<Task<Document>> opens;
    opens.reserve(50);
    for (int i = 0; i < 50; ++i) opens.push_back(renderer->open_bytes(std::string("ok ok")));
    for (const Task<Document>& task : opens) {
      ASSERT_EQ(error_of(task).code(), ErrorCode::worker_unavailable);
      ASSERT_TRUE(mentions(error_of(task), reason));
    }
    EXPECT_LE(logged("start").size(), 4U);
  }
}

TEST_F(Starting, AWorkerThatNeverGreetsIsGivenUp) {
  start({.workers = 1, .timeout = 1ms}, "silent");
  const Error error = error_of(renderer->worker_info());
  EXPECT_EQ(error.code(), ErrorCode::worker_unavailable);
  EXPECT_TRUE(mentions(error, "did not answer within 5s"));
}

TEST_F(Starting, OneDeathDuringStartUpIsForgiven) {
  start({.workers = 1}, "dying-once");
  EXPECT_EQ(open_pages("ok").page_count(), 1);
}

#ifndef _WIN32  // It needs setenv. The test of the command sets SPOOL_WORKER.
TEST_F(Starting, TheOptionComesBeforeTheEnvironment) {
  const char* set = std::getenv("SPOOL_WORKER");
  const std::string before = set ? set : "";
  const auto named = with_stand_in({}, "named").worker_path;
  setenv("SPOOL_WORKER", named.c_str(), 1);
  WithRenderer::start({});
  EXPECT_EQ(renderer->worker_info().get().path, named);
  start();
  EXPECT_EQ(renderer->worker_info().get().path, scratch / "sound");
  setenv("SPOOL_WORKER", before.c_str(), 1);
}
#endif

TEST_F(Starting, AGapInTheSandboxIsToldOnceOrRefused) {
  std::vector<std::string> notices;
  start({.workers = 1, .on_notice = [&](const std::string& text) { notices.push_back(text); }},
        "unconfined");
  submit(open_pages("crash-once"), 0).get();
  EXPECT_FALSE(renderer->worker_info().get().sandboxed);
  renderer.reset();
  EXPECT_EQ(notices, std::vector<std::string>{"no Landlock here"});

  start({.sandbox = Sandbox::require}, "unconfined");
  EXPECT_TRUE(mentions(error_of(renderer->worker_info()), "no Landlock here"));
}

class LyingAboutAPage : public WithStandIn, public testing::WithParamInterface<const char*> {};

TEST_P(LyingAboutAPage, FailsThatPageAlone) {
  if (!os::has_seals && std::string_view(GetParam()) == "unsealed") {
    GTEST_SKIP() << "there are no seals, so the parent takes a copy";
  }
  const Document document = open_pages(std::string("ok ") + GetParam());
  const int descriptors = (submit(document, 0).get(), test::open_descriptors(getpid()));
  const Task<Image> lie = submit(document, 1);
  Task<Image> behind = submit(document, 0);
  EXPECT_EQ(error_of(lie).code(), ErrorCode::crashed);
  EXPECT_EQ(behind.get().width(), 150);
  if (os::has_handles) return;  // An armed wait holds a handle, so their number is never steady.
  EXPECT_TRUE(eventually([&] { return test::open_descriptors(getpid()) <= descriptors; }));
}

INSTANTIATE_TEST_SUITE_P(, LyingAboutAPage,
                         testing::Values("junk", "long-packet", "flood", "hang-up", "second-hello",
                                         "open-for-page", "false-cancel", "false-reason",
                                         "wrong-id", "wrong-page-size", "endless-time",
                                         "short-image", "long-span", "unwanted-text", "no-memory",
                                         "not-memory", "unsealed", "short-memory", "vast-memory"),
                         [](const testing::TestParamInfo<const char*>& lie) {
                           std::string name = lie.param;
                           std::replace(name.begin(), name.end(), '-', '_');
                           return name;
                         });

using Lying = WithStandIn;

TEST_F(Lying, AboutADocumentFailsThatOpenAlone) {
  start();
  for (const std::string lie :
       {"no-sizes", "negative-size", "invented-password", "page-for-open"}) {
    EXPECT_EQ(error_of(renderer->open_bytes(lie + " ok")).code(), ErrorCode::crashed) << lie;
  }
  EXPECT_TRUE(mentions(error_of(submit(open("growing crash"), 0)), "differently the second time"));
  EXPECT_EQ(open_pages("ok ok").page_count(), 2);
}

TEST_F(Lying, AboutTextOrEncodedBytesIsCaught) {
  const Document document = open_pages("bad-text vast-memory");
  EXPECT_TRUE(mentions(error_of(renderer->encode(document, 0, {}, {.text = true})), "not UTF-8"));
  EXPECT_TRUE(mentions(error_of(renderer->encode(document, 1)), "wrong size"));
  EXPECT_TRUE(mentions(error_of(renderer->text(document, 1)), "nobody asked for"));
}

TEST_F(Lying, WithControlCharactersDoesNotReachAMessage) {
  const Document document = open_pages("escapes");
  EXPECT_EQ(error_of(submit(document, 0)).cause(), "a [2J   b\xC3\xA9");
}

}  // namespace
}  // namespace spool::pdf
