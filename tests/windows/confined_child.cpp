// Stands in for a worker whose PDFium has gone wrong. It starts as a worker does, tries things on
// what the test has set up, and answers with the names of those that worked.
// The request is the lines: "on", "off" or "fail", a folder, a window, and the test's process id.

#include <chrono>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "os/channel.hpp"
#include "os/memory_file.hpp"
#include "os/sandbox.hpp"
#include "os/self.hpp"
#include "os/shared_library.hpp"
#include "os/windows/win32.hpp"
#include "os/worker_process.hpp"

namespace os = spool::os;

namespace {

bool starts_a_program() {
  STARTUPINFOW startup{};
  startup.cb = sizeof startup;
  PROCESS_INFORMATION made{};
  return CreateProcessW(os::executable_path().c_str(), nullptr, nullptr, nullptr, FALSE,
                        CREATE_SUSPENDED | DETACHED_PROCESS, nullptr, nullptr, &startup,
                        &made) != 0 &&
         TerminateProcess(made.hProcess, 0) != 0;
}

bool counts_sleep_as_cpu_time() {
  constexpr std::chrono::milliseconds nap{200};
  const auto before = os::cpu_time();
  Sleep(nap.count());
  return os::cpu_time() - before >= nap * 3 / 4;
}

}  // namespace

int main() {
  os::set_up_worker_process(3);
  const os::Channel channel = os::Channel::to_parent(3);
  std::vector<std::byte> buffer(4096);
  const auto request = channel.receive(buffer, os::Channel::Blocking::yes).bytes;
  std::istringstream lines({reinterpret_cast<const char*>(request.data()), request.size()});
  std::string mode;
  std::string folder_name;
  long window = 0;
  DWORD parent = 0;
  std::getline(std::getline(lines, mode), folder_name) >> window >> parent;
  constexpr UINT dll_could_not_start = 0xC0000142;
  if (mode == "fail") ExitProcess(dll_could_not_start);
  const std::filesystem::path folder = os::to_utf16(folder_name);

  const os::SharedLibrary pdfium(os::executable_path().parent_path() / os::pdfium_library_name);
  std::string answer = (mode == "on" ? os::enter_sandbox({}, 3) : "") + "\n";
  const auto note = [&answer](const char* name, bool worked) {
    if (worked) answer += std::string(name) + " ";
  };
  note("own-desktop", os::user_object_name(GetThreadDesktop(GetCurrentThreadId()))
                          .starts_with(os::confined_desktop_prefix));
  note("read", std::ifstream(folder / "given").get() == 'x');
  note("fonts", std::filesystem::is_directory(os::to_utf16(os::system_font_folders().at(0))));
  note("write", std::ofstream(folder / "made").is_open());
  note("window", PostMessageW(static_cast<HWND>(LongToHandle(window)), WM_APP, 0, 0) != 0);
  note("process", OpenProcess(PROCESS_SET_INFORMATION, FALSE, parent) != nullptr);
  note("code", VirtualAlloc(nullptr, 1, MEM_COMMIT, PAGE_EXECUTE_READWRITE) != nullptr);
  note("program", starts_a_program());
  note("wall-clock", counts_sleep_as_cpu_time());
  const auto bytes = std::as_bytes(std::span(answer));
  const os::Fd memory = os::make_sealed_file("answer", {bytes});
  if (channel.send(bytes, memory.get(), os::Channel::Blocking::yes) != os::Channel::Status::ok)
    return 1;
  Sleep(INFINITE);  // The test takes the handle out of this process, and then ends it.
}
