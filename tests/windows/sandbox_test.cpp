// On Windows these assert that the sandbox holds. Wine enforces none of it, so there they assert
// that none of it is claimed. They need only confined_child.exe and pdfium.dll, beside them.

#include <gmock/gmock.h>

#include <span>
#include <string>
#include <vector>

#include "os/channel.hpp"
#include "os/child_process.hpp"
#include "os/mapping.hpp"
#include "os/self.hpp"
#include "os/windows/win32.hpp"
#include "support/files.hpp"

namespace spool::test {
namespace {

bool is_wine() { return os::find_function<void()>(L"ntdll.dll", "wine_get_version") != nullptr; }

class WindowsSandbox : public testing::Test {
 protected:
  struct Answer {
    std::string gap;
    std::string worked;
    bool failed_on_own_desktop = false;
  };

  ~WindowsSandbox() override { DestroyWindow(window); }

  Answer ask_child(bool confined, const std::string& mode, bool own_desktop = true) const {
    folder.write("given", "x");
    const std::vector<std::string> environment{"SYSTEMROOT=" +
                                               os::environment_variable("SYSTEMROOT").value()};
    auto [ours, theirs] = os::Channel::make_pair();
    os::ChildProcess child({.program = os::executable_path().parent_path() / "confined_child.exe",
                            .environment = environment,
                            .channel_fd = theirs.fd(),
                            .max_memory = 256 << 20,
                            .confined = confined,
                            .own_desktop = own_desktop});
    theirs = {};
    ours.set_child(child.exit_fd());
    const std::string request = mode + "\n" + os::to_utf8(folder.path().native()) + "\n" +
                                std::to_string(HandleToLong(window)) + "\n" +
                                std::to_string(GetCurrentProcessId());
    EXPECT_EQ(ours.send(std::as_bytes(std::span(request)), -1, os::Channel::Blocking::yes),
              os::Channel::Status::ok);
    std::vector<std::byte> buffer(4096);
    const os::Channel::Packet packet = ours.receive(buffer, os::Channel::Blocking::yes);
    if (packet.status != os::Channel::Status::ok) {
      return {"the child " + child.reap(), "", child.failed_on_own_desktop()};
    }
    const os::Mapping memory = os::Mapping::read_only(packet.fd.get(), packet.bytes.size());
    const std::string text(reinterpret_cast<const char*>(memory.bytes().data()),
                           packet.bytes.size());
    return {text.substr(0, text.find('\n')), text.substr(text.find('\n') + 1)};
  }

  void expect_full_sandbox_or_no_claim() const {
    const Answer answer = ask_child(true, "on");
    if (is_wine()) {
      EXPECT_EQ(answer.gap,
                "this system does not enforce the sandbox: a worker may still change your files "
                "and settings, use your windows and clipboard, make new code, start programs");
      EXPECT_THAT(answer.worked, testing::StartsWith("own-desktop read fonts "));
    } else {
      EXPECT_EQ(answer.gap, "");
      EXPECT_EQ(answer.worked, "own-desktop read fonts ");
    }
  }

  ScratchDir folder;
  HWND window =
      CreateWindowW(L"STATIC", L"", 0, 0, 0, 0, 0, HWND_MESSAGE, nullptr, nullptr, nullptr);
};

TEST_F(WindowsSandbox, WithoutItNothingIsStopped) {
  const Answer answer = ask_child(false, "off");
  EXPECT_EQ(answer.gap, "");
  EXPECT_EQ(answer.worked, "read fonts write window process code program ");
}

TEST_F(WindowsSandbox, LeavesOnlyReading) { expect_full_sandbox_or_no_claim(); }

// As under a CI runner, the task scheduler, or the launcher of a Python environment.
TEST_F(WindowsSandbox, HoldsInsideTheJobOfAnotherProgram) {
  const os::Fd job = os::checked_handle(CreateJobObjectW(nullptr, nullptr), "job");
  ASSERT_TRUE(AssignProcessToJobObject(os::to_handle(job.get()), GetCurrentProcess()));
  expect_full_sandbox_or_no_claim();
}

TEST_F(WindowsSandbox, OnlyAChildOnItsOwnDesktopFailsThere) {
  EXPECT_TRUE(ask_child(true, "fail").failed_on_own_desktop);
  EXPECT_FALSE(ask_child(true, "fail", false).failed_on_own_desktop);
  EXPECT_FALSE(ask_child(false, "fail").failed_on_own_desktop);
}

TEST_F(WindowsSandbox, WithoutADesktopOfItsOwnOnlyTheWindowsAreOpen) {
  const Answer answer = ask_child(true, "on", false);
  EXPECT_THAT(answer.worked, testing::StartsWith("read fonts "));
  EXPECT_THAT(answer.gap, testing::HasSubstr("use your windows"));
  if (!is_wine()) {
    EXPECT_THAT(answer.gap, testing::EndsWith("may still use your windows and clipboard"));
    EXPECT_THAT(answer.worked, testing::Not(testing::HasSubstr("write")));
  }
}

TEST_F(WindowsSandbox, IsNotClaimedByAChildThatDidNotStartInIt) {
  const std::string gap = ask_child(false, "on").gap;
  EXPECT_THAT(gap, testing::HasSubstr("use your windows"));
  EXPECT_THAT(gap, testing::HasSubstr("start programs"));
}

}  // namespace
}  // namespace spool::test
