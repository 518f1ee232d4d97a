#include "os/child_process.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <vector>

#include "os/windows/win32.hpp"
// It needs <windows.h> first.
#include <psapi.h>

namespace spool::os {
namespace {

// Only we have a handle to the job, so it closes however this process ends.
Fd make_job(const ChildProcess::Setup& setup) {
  Fd job = checked_handle(CreateJobObjectW(nullptr, nullptr), "cannot make a job");
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  DWORD& flags = limits.BasicLimitInformation.LimitFlags;
  flags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
  if (setup.max_memory > 0) {
    flags |= JOB_OBJECT_LIMIT_PROCESS_MEMORY;
    limits.ProcessMemoryLimit = job_memory_limit(setup.max_memory);
  }
  if (setup.confined) {
    flags |= JOB_OBJECT_LIMIT_ACTIVE_PROCESS;
    limits.BasicLimitInformation.ActiveProcessLimit = 1;
  }
  if (SetInformationJobObject(to_handle(job.get()), JobObjectExtendedLimitInformation, &limits,
                              sizeof limits) == 0) {
    throw_last_error("cannot limit a job");
  }
  return job;
}

/// Our own token without its privileges. None if the system refuses.
Fd make_restricted_token() {
  HANDLE handle = nullptr;
  if (OpenProcessToken(GetCurrentProcess(), TOKEN_ALL_ACCESS, &handle) == 0) return {};
  const Fd own(to_fd(handle));
  const BOOL made = CreateRestrictedToken(to_handle(own.get()), DISABLE_MAX_PRIVILEGE, 0, nullptr,
                                          0, nullptr, 0, nullptr, &handle);
  return Fd(made != 0 ? to_fd(handle) : -1);
}

class StartupAttributes {
 public:
  explicit StartupAttributes(DWORD count) {
    SIZE_T size = 0;
    InitializeProcThreadAttributeList(nullptr, count, 0, &size);
    memory_.resize(size);
    if (InitializeProcThreadAttributeList(list(), count, 0, &size) == 0) throw_last_error("");
  }
  StartupAttributes(const StartupAttributes&) = delete;
  StartupAttributes& operator=(const StartupAttributes&) = delete;
  ~StartupAttributes() { DeleteProcThreadAttributeList(list()); }

  /// `handle` must outlast this.
  void set(DWORD_PTR attribute, HANDLE& handle) {
    if (UpdateProcThreadAttribute(list(), 0, attribute, &handle, sizeof handle, nullptr, nullptr) ==
        0) {
      throw_last_error("");
    }
  }
  LPPROC_THREAD_ATTRIBUTE_LIST list() {
    return reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(memory_.data());
  }

 private:
  std::vector<std::byte> memory_;
};

const char* meaning_of_status(DWORD status) {
  switch (status) {
    case 0xC0000005: return " (access violation)";
    case 0xC000001D: return " (illegal instruction)";
    case 0xC00000FD: return " (stack overflow)";
    case 0xC0000135: return " (a DLL that it needs is missing)";
    case 0x80000003:
    case 0xC0000409: return " (a failed check)";
    case 0xC0000017:
    case 0xE0000008: return " (out of memory)";
    default: return "";
  }
}

}  // namespace

SIZE_T job_memory_limit(std::uint64_t wanted) noexcept {
  constexpr SIZE_T enough_to_start = SIZE_T{32} << 20U;
  constexpr SIZE_T most_in_whole_pages = ~SIZE_T{0xFFF};
  return static_cast<SIZE_T>(
      std::clamp<std::uint64_t>(wanted, enough_to_start, most_in_whole_pages));
}

// The child is in its job from its first instruction, so there is no moment at which our death
// would leave it behind. It has no console, so Ctrl-C does not reach it.
ChildProcess::ChildProcess(const Setup& setup) : lifeline_(make_job(setup)) {
  const Fd channel = duplicate(setup.channel_fd);
  HANDLE inherited = to_handle(channel.get());
  SetHandleInformation(inherited, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  HANDLE job = to_handle(lifeline_.get());
  constexpr DWORD_PTR job_list = 0x2000D;  // PROC_THREAD_ATTRIBUTE_JOB_LIST, which MinGW lacks.
  StartupAttributes attributes(2);
  attributes.set(PROC_THREAD_ATTRIBUTE_HANDLE_LIST, inherited);
  attributes.set(job_list, job);

  STARTUPINFOEXW startup{};
  startup.StartupInfo.cb = sizeof startup;
  startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES | STARTF_FORCEOFFFEEDBACK;
  startup.StartupInfo.hStdInput = inherited;
  startup.lpAttributeList = attributes.list();

  std::wstring environment;
  for (const std::string& entry : setup.environment) environment += to_utf16(entry) + L'\0';
  environment += L'\0';
  std::wstring command = L'"' + setup.program.native() + L'"';
  const Fd token = setup.confined ? make_restricted_token() : Fd();
  // Nobody can remove or rename a folder that is some process's current one.
  std::array<wchar_t, MAX_PATH> folder{};
  if (GetSystemDirectoryW(folder.data(), MAX_PATH) == 0) throw_last_error("");
  PROCESS_INFORMATION made{};
  if (CreateProcessAsUserW(
          token ? to_handle(token.get()) : nullptr, setup.program.c_str(), command.data(), nullptr,
          nullptr, TRUE,
          DETACHED_PROCESS | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT,
          environment.data(), folder.data(), &startup.StartupInfo, &made) == 0) {
    throw_last_error("");
  }
  CloseHandle(made.hThread);
  handle_.reset(to_fd(made.hProcess));
  pid_ = static_cast<int>(made.dwProcessId);
}

ChildProcess::~ChildProcess() {
  kill();
  reap();
}

void ChildProcess::make_nicer(int steps) noexcept {
  if (steps <= 0) return;
  SetPriorityClass(to_handle(handle_.get()),
                   steps < 15 ? BELOW_NORMAL_PRIORITY_CLASS : IDLE_PRIORITY_CLASS);
}

std::uint64_t ChildProcess::private_memory() const {
  PROCESS_MEMORY_COUNTERS counters{};
  K32GetProcessMemoryInfo(to_handle(handle_.get()), &counters, sizeof counters);
  return counters.PagefileUsage;
}

void ChildProcess::kill() noexcept {
  // A process that is already on its way out keeps its own status.
  if (pid_ != 0) TerminateProcess(to_handle(handle_.get()), 1);
}

std::string ChildProcess::reap() {
  DWORD status = 0;
  if (std::exchange(pid_, 0) == 0 ||
      WaitForSingleObject(to_handle(handle_.get()), INFINITE) != WAIT_OBJECT_0 ||
      GetExitCodeProcess(to_handle(handle_.get()), &status) == 0) {
    return "ended";
  }
  if (status < 0x80000000) return "exited with status " + std::to_string(status);
  std::array<char, 16> code{};
  std::snprintf(code.data(), code.size(), "0x%08lX", status);
  return std::string("ended with exception ") + code.data() + meaning_of_status(status);
}

std::optional<MemoryLimit> inherited_memory_limit() noexcept {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  if (QueryInformationJobObject(nullptr, JobObjectExtendedLimitInformation, &limits, sizeof limits,
                                nullptr) == 0 ||
      (limits.BasicLimitInformation.LimitFlags & JOB_OBJECT_LIMIT_PROCESS_MEMORY) == 0) {
    return std::nullopt;
  }
  return MemoryLimit{limits.ProcessMemoryLimit, "the job of this program"};
}

}  // namespace spool::os
