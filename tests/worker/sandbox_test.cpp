#include <gtest/gtest.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>

#include "support/files.hpp"
#include "worker/shell.hpp"
#include "worker/worker_client.hpp"

namespace spool::test {
namespace {

template <class Address>
os::Fd listen_at(int family, Address& address) {
  os::Fd fd = os::checked_fd(::socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket");
  auto* general = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (::bind(fd.get(), general, size) != 0 || ::listen(fd.get(), 1) != 0 ||
      ::getsockname(fd.get(), general, &size) != 0) {
    os::throw_errno("cannot listen");
  }
  return fd;
}

// What the stand-in manages to do to a folder and two sockets of ours.
std::string deeds_of_stand_in(const std::string& mode) {
  const ScratchDir scratch;
  scratch.write("fonts/a.ttf", "font");
  std::filesystem::create_symlink(scratch.write("secret", "secret"), scratch / "fonts/link");
  sockaddr_un local{AF_UNIX, {}};
  (scratch / "socket").string().copy(local.sun_path, sizeof local.sun_path - 1);
  sockaddr_in loopback{};
  loopback.sin_family = AF_INET;
  loopback.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  const os::Fd listeners[] = {listen_at(AF_UNIX, local), listen_at(AF_INET, loopback)};
  const Finished finished = run_program(
      {SPOOL_TEST_STAND_IN, mode, scratch.path(), std::to_string(ntohs(loopback.sin_port))});
  EXPECT_EQ(finished.status, 0);
  return finished.output;
}

// These two ask the kernel and not spool, so that a broken sandbox cannot excuse itself.
bool kernel_has_landlock() {
  constexpr long create_ruleset = 444;  // Older kernel headers lack both numbers.
  constexpr unsigned ask_for_version = 1;
  return ::syscall(create_ruleset, nullptr, std::size_t{0}, ask_for_version) >= 1;
}

// A kernel that has filters gets as far as reading this one, from a null address.
bool kernel_has_seccomp_filters() {
  return ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, nullptr, 0, 0) != 0 && errno == EFAULT;
}

class WorkerSandbox : public testing::Test {
 protected:
  void SetUp() override {
    if (!kernel_has_landlock()) GTEST_SKIP() << "the kernel offers no Landlock";
    if (!kernel_has_seccomp_filters()) GTEST_SKIP() << "the kernel offers no seccomp filters";
  }
};

TEST(WorkerWithoutSandbox, IsStoppedByNothing) {
  EXPECT_EQ(deeds_of_stand_in("off"),
            "read a given file\nread a font\nread another file\nread through a link\n"
            "list another folder\nwrite\ncreate\ntruncate\nchmod\ndelete\nconnect locally\n"
            "connect by TCP\nsignal\nmap code\nfork\nexec\n");
}

TEST_F(WorkerSandbox, LeavesOnlyFontsAndGivenFiles) {
  EXPECT_EQ(deeds_of_stand_in("on"), "read a given file\nread a font\n");
}

TEST_F(WorkerSandbox, WithoutLandlockSaysSoAndAllowsOnlyReading) {
  EXPECT_EQ(deeds_of_stand_in("no-landlock"),
            "gap in Landlock\nread a given file\nread a font\nread another file\n"
            "read through a link\nlist another folder\n");
}

TEST_F(WorkerSandbox, WithoutSeccompSaysSoAndStillHidesFiles) {
  EXPECT_EQ(deeds_of_stand_in("no-seccomp"),
            "gap in seccomp\nread a given file\nread a font\ntruncate\nchmod\nconnect locally\n"
            "connect by TCP\nsignal\nmap code\nfork\n");
}

TEST_F(WorkerSandbox, IsEnteredByTheRealWorkerUnlessOff) {
  const auto filters = [](protocol::Sandbox sandbox) {
    const WorkerClient worker({.sandbox = sandbox});
    EXPECT_EQ(worker.hello().error, "");
    EXPECT_EQ(worker.hello().sandbox_gap, "");
    const std::string status = read_file("/proc/" + std::to_string(worker.pid()) + "/status");
    const std::string key = "Seccomp_filters:";
    return std::stoi(status.substr(status.find(key) + key.size()));
  };
  const int inherited = filters(protocol::Sandbox::off);
  EXPECT_EQ(filters(protocol::Sandbox::automatic), inherited + 1);
  EXPECT_EQ(filters(protocol::Sandbox::require), inherited + 1);
}

TEST_F(WorkerSandbox, WithAGapStopsOnlyAWorkerThatRequiresIt) {
  const ScratchDir scratch;
  const auto wrapper = scratch.write(
      "worker", "#!/bin/sh\nexec '" SPOOL_TEST_STAND_IN "' no-landlock '" SPOOL_TEST_WORKER "'\n");
  permissions(wrapper, std::filesystem::perms::owner_all);
  const protocol::Hello lenient = WorkerClient({}, wrapper).hello();
  EXPECT_EQ(lenient.error, "");
  EXPECT_TRUE(lenient.sandbox_gap.starts_with("Landlock is unavailable"));
  EXPECT_TRUE(WorkerClient({.sandbox = protocol::Sandbox::require}, wrapper)
                  .hello()
                  .error.starts_with("the sandbox is required, but Landlock"));
}

}  // namespace
}  // namespace spool::test
