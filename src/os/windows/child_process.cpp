#include "os/child_process.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <vector>

#include "os/atomic_file.hpp"
#include "os/windows/win32.hpp"
// They need <windows.h> first.
#include <aclapi.h>
#include <psapi.h>
#include <sddl.h>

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

// The job's processes cannot reach the clipboard, the session's settings, or others' windows.
bool limit_user_interface(const Fd& job) {
  // JOB_OBJECT_UILIMIT_ALL has more bits in newer headers, and an older Windows refuses those.
  constexpr DWORD known_to_every_windows = 0xFF;
  JOBOBJECT_BASIC_UI_RESTRICTIONS limits{known_to_every_windows};
  return SetInformationJobObject(to_handle(job.get()), JobObjectBasicUIRestrictions, &limits,
                                 sizeof limits) != 0;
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

// Opens the desktop to processes of low integrity. The handle needs WRITE_OWNER.
bool label_as_low(HDESK desktop) {
  PSECURITY_DESCRIPTOR label = nullptr;
  if (ConvertStringSecurityDescriptorToSecurityDescriptorW(L"S:(ML;;NW;;;LW)", SDDL_REVISION_1,
                                                           &label, nullptr) == 0) {
    return false;
  }
  BOOL present = FALSE;
  BOOL defaulted = FALSE;
  ACL* list = nullptr;
  const bool labelled = GetSecurityDescriptorSacl(label, &present, &list, &defaulted) != 0 &&
                        SetSecurityInfo(desktop, SE_WINDOW_OBJECT, LABEL_SECURITY_INFORMATION,
                                        nullptr, nullptr, nullptr, list) == ERROR_SUCCESS;
  LocalFree(label);
  return labelled;
}

// It admits whom our own desktop admits, which suits a service's account too. It is in our window
// station, since to make it in another we would have to move all of the host's threads there.
std::wstring make_desktop() {
  HDESK own = GetThreadDesktop(GetCurrentThreadId());
  const std::wstring station = user_object_name(GetProcessWindowStation());
  SECURITY_INFORMATION part = DACL_SECURITY_INFORMATION;
  DWORD size = 0;
  GetUserObjectSecurity(own, &part, nullptr, 0, &size);
  std::vector<std::byte> access(size);
  if (station.empty() || GetUserObjectSecurity(own, &part, access.data(), size, &size) == 0) {
    return {};
  }
  SECURITY_ATTRIBUTES security{sizeof security, access.data(), FALSE};
  const std::wstring name = std::wstring(confined_desktop_prefix) + to_utf16(unique_word());
  // Windows grants the last three only together with the two before them.
  constexpr ACCESS_MASK rights = DESKTOP_CREATEWINDOW | DESKTOP_READOBJECTS | DESKTOP_WRITEOBJECTS |
                                 READ_CONTROL | WRITE_DAC | WRITE_OWNER;
  HDESK desktop = CreateDesktopW(name.c_str(), nullptr, nullptr, 0, rights, &security);
  if (desktop == nullptr) return {};
  if (label_as_low(desktop)) return station + L'\\' + name;
  CloseDesktop(desktop);
  return {};
}

/// The full name of the desktop of all confined children, which lasts as long as this process.
/// Empty if the system refuses one.
std::wstring confined_desktop() {
  // Never destroyed: a worker may start while the process exits.
  static const std::wstring& name = *new std::wstring(make_desktop());
  return name;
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

  /// `value` must outlast this.
  template <class Value>
  bool set(DWORD_PTR attribute, Value& value) {
    return UpdateProcThreadAttribute(list(), 0, attribute, &value, sizeof value, nullptr,
                                     nullptr) != 0;
  }
  LPPROC_THREAD_ATTRIBUTE_LIST list() {
    return reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(memory_.data());
  }

 private:
  std::vector<std::byte> memory_;
};

constexpr DWORD dll_could_not_start = 0xC0000142;

const char* meaning_of_status(DWORD status) {
  switch (status) {
    case 0xC0000005: return " (access violation)";
    case 0xC000001D: return " (illegal instruction)";
    case 0xC00000FD: return " (stack overflow)";
    case 0xC0000135: return " (a DLL that it needs is missing)";
    case dll_could_not_start: return " (a DLL that it needs could not start)";
    case 0x80000003:
    case 0xC0000409: return " (a failed check)";
    case 0xC0000017:
    case 0xE0000008: return " (out of memory)";
    default: return "";
  }
}

// The child is in its job from its first instruction, so there is no moment at which our death
// would leave it behind. It has no console, so Ctrl-C does not reach it. A restriction that the
// system refuses is left out: the child finds that out and tells, in enter_sandbox().
// Returns the error, if any.
DWORD start_in_job(const ChildProcess::Setup& setup, const Fd& job, PROCESS_INFORMATION& made) {
  const Fd channel = duplicate(setup.channel_fd);
  HANDLE inherited = to_handle(channel.get());
  SetHandleInformation(inherited, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  HANDLE job_handle = to_handle(job.get());
  DWORD no_children = 1;  // PROCESS_CREATION_CHILD_PROCESS_RESTRICTED
  // PROC_THREAD_ATTRIBUTE_JOB_LIST and _CHILD_PROCESS_POLICY, which MinGW lacks.
  constexpr DWORD_PTR job_list = 0x2000D;
  constexpr DWORD_PTR child_process_policy = 0x2000E;
  StartupAttributes attributes(3);
  if (!attributes.set(PROC_THREAD_ATTRIBUTE_HANDLE_LIST, inherited) ||
      !attributes.set(job_list, job_handle)) {
    return GetLastError();
  }

  STARTUPINFOEXW startup{};
  startup.StartupInfo.cb = sizeof startup;
  startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES | STARTF_FORCEOFFFEEDBACK;
  startup.StartupInfo.hStdInput = inherited;
  startup.lpAttributeList = attributes.list();

  Fd token;
  std::wstring desktop;
  if (setup.confined) {
    attributes.set(child_process_policy, no_children);
    token = make_restricted_token();
    // USER32 takes note of a process's integrity as it loads, so lowering that later would leave
    // the user's windows open to it. It may not load at all on a desktop of higher integrity.
    if (setup.own_desktop) desktop = confined_desktop();
    if (!desktop.empty()) {
      startup.StartupInfo.lpDesktop = desktop.data();
      if (token) lower_integrity(to_handle(token.get()));
    }
  }

  std::wstring environment;
  for (const std::string& entry : setup.environment) environment += to_utf16(entry) + L'\0';
  environment += L'\0';
  std::wstring command = L'"' + setup.program.native() + L'"';
  // Nobody can remove or rename a folder that is some process's current one.
  std::array<wchar_t, MAX_PATH> folder{};
  if (GetSystemDirectoryW(folder.data(), MAX_PATH) == 0) return GetLastError();
  const BOOL started = CreateProcessAsUserW(
      token ? to_handle(token.get()) : nullptr, setup.program.c_str(), command.data(), nullptr,
      nullptr, TRUE, DETACHED_PROCESS | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT,
      environment.data(), folder.data(), &startup.StartupInfo, &made);
  return started != 0 ? ERROR_SUCCESS : GetLastError();
}

}  // namespace

SIZE_T job_memory_limit(std::uint64_t wanted) noexcept {
  constexpr SIZE_T enough_to_start = SIZE_T{32} << 20U;
  constexpr SIZE_T most_in_whole_pages = ~SIZE_T{0xFFF};
  return static_cast<SIZE_T>(
      std::clamp<std::uint64_t>(wanted, enough_to_start, most_in_whole_pages));
}

bool lower_integrity(HANDLE token) noexcept {
  SID low{SID_REVISION, 1, {SECURITY_MANDATORY_LABEL_AUTHORITY}, {SECURITY_MANDATORY_LOW_RID}};
  TOKEN_MANDATORY_LABEL label{{&low, SE_GROUP_INTEGRITY}};
  return SetTokenInformation(token, TokenIntegrityLevel, &label, sizeof label + sizeof low) != 0;
}

std::wstring user_object_name(HANDLE object) {
  std::array<wchar_t, MAX_PATH> name{};
  GetUserObjectInformationW(object, UOI_NAME, name.data(), sizeof name - sizeof name[0], nullptr);
  return name.data();
}

ChildProcess::ChildProcess(const Setup& setup)
    : own_desktop_(setup.confined && setup.own_desktop), lifeline_(make_job(setup)) {
  const bool limited = own_desktop_ && limit_user_interface(lifeline_);
  PROCESS_INFORMATION made{};
  DWORD error = start_in_job(setup, lifeline_, made);
  if (error != ERROR_SUCCESS && limited) {
    // Windows need not let a job with those limits nest in the one that we may be in.
    lifeline_ = make_job(setup);
    error = start_in_job(setup, lifeline_, made);
  }
  if (error != ERROR_SUCCESS) throw_win32(error, "");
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
  dll_failed_ = status == dll_could_not_start;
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
