#include "os/windows/win32.hpp"
#include "support/processes.hpp"
// They need <windows.h> first.
#include <psapi.h>
#include <tlhelp32.h>

#include <array>

namespace spool::test {
namespace {

class OpenedProcess {
 public:
  explicit OpenedProcess(pid_t pid)
      : fd_(os::to_fd(OpenProcess(PROCESS_ALL_ACCESS, FALSE, static_cast<DWORD>(pid)))) {}
  operator HANDLE() const { return fd_ ? os::to_handle(fd_.get()) : nullptr; }

 private:
  os::Fd fd_;
};

}  // namespace

std::vector<pid_t> children_of(pid_t parent) {
  const os::Fd list =
      os::checked_handle(CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0), "cannot list processes");
  std::vector<pid_t> children;
  PROCESSENTRY32W entry{};
  entry.dwSize = sizeof entry;
  for (BOOL more = Process32FirstW(os::to_handle(list.get()), &entry); more != 0;
       more = Process32NextW(os::to_handle(list.get()), &entry)) {
    // The system's helpers may be children too. The stand-ins for a worker end in .com.
    const std::wstring_view name = entry.szExeFile;
    const bool is_worker = name == L"spool-worker.exe" || name.ends_with(L".com");
    if (is_worker && entry.th32ParentProcessID == static_cast<DWORD>(parent)) {
      children.push_back(static_cast<pid_t>(entry.th32ProcessID));
    }
  }
  return children;
}

bool is_running(pid_t pid) { return WaitForSingleObject(OpenedProcess(pid), 0) == WAIT_TIMEOUT; }

void kill_process(pid_t pid) { TerminateProcess(OpenedProcess(pid), 1); }

std::int64_t memory_figure(pid_t pid, const std::string& name) {
  PROCESS_MEMORY_COUNTERS counters{};
  K32GetProcessMemoryInfo(OpenedProcess(pid), &counters, sizeof counters);
  return static_cast<std::int64_t>(name == "VmHWM" ? counters.PeakWorkingSetSize
                                                   : counters.WorkingSetSize);
}

// Wine's GetProcessHandleCount always says 0. Handles are small multiples of four.
int open_descriptors(pid_t pid) {
  if (pid != static_cast<pid_t>(GetCurrentProcessId())) throw std::logic_error("another process");
  int count = 0;
  for (int value = 4; value < 1024; value += 4) {
    DWORD flags = 0;
    count += GetHandleInformation(os::to_handle(value), &flags) != 0 ? 1 : 0;
  }
  return count;
}

std::pair<os::Fd, os::Fd> make_pipe() {
  std::array<HANDLE, 2> ends{};
  if (CreatePipe(&ends[0], &ends[1], nullptr, 0) == 0) os::throw_last_error("cannot make a pipe");
  return {os::Fd(os::to_fd(ends[0])), os::Fd(os::to_fd(ends[1]))};
}

}  // namespace spool::test
