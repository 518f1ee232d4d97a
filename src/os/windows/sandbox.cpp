// The parent has started this process at low integrity, without privileges, on a desktop of its own
// and in a limited job. Here it gives up more. Then it reads each restriction back, and tries
// something harmless that this forbids: some systems, such as Wine, accept them all and enforce
// none.

#include "os/sandbox.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

#include "os/atomic_file.hpp"
#include "os/self.hpp"
#include "os/windows/win32.hpp"

namespace spool::os {
namespace {

constexpr std::array<std::pair<PROCESS_MITIGATION_POLICY, DWORD>, 4> code_policies{{
    {ProcessDynamicCodePolicy, 1},            // No memory becomes code.
    {ProcessExtensionPointDisablePolicy, 1},  // No DLL is injected.
    {ProcessImageLoadPolicy, 3},              // None from a share, or from a low process.
    {ProcessSignaturePolicy, 1},              // From now on, only Microsoft's.
}};

/// Nothing if this Windows cannot say.
std::optional<bool> has_policy(PROCESS_MITIGATION_POLICY policy, DWORD wanted) {
  DWORD flags = 0;
  if (GetProcessMitigationPolicy(GetCurrentProcess(), policy, &flags, sizeof flags) == 0) return {};
  return (flags & wanted) == wanted;
}

bool has_low_integrity(HANDLE token) {
  struct {
    TOKEN_MANDATORY_LABEL label;
    std::array<std::byte, SECURITY_MAX_SID_SIZE> room;
  } answer{};
  DWORD size = 0;
  return GetTokenInformation(token, TokenIntegrityLevel, &answer, sizeof answer, &size) != 0 &&
         *GetSidSubAuthority(answer.label.Label.Sid, 0) <= SECURITY_MANDATORY_LOW_RID;
}

// One remains, which lets it pass through folders. More would not fit in the answer.
bool lacks_privileges(HANDLE token) {
  struct {
    TOKEN_PRIVILEGES list;
    std::array<LUID_AND_ATTRIBUTES, 3> room;
  } answer{};
  DWORD size = 0;
  return GetTokenInformation(token, TokenPrivileges, &answer, sizeof answer, &size) != 0 &&
         answer.list.PrivilegeCount <= 1;
}

bool cannot_write(HANDLE token) {
  if (!has_low_integrity(token) || !lacks_privileges(token)) return false;
  HKEY key = nullptr;
  const LSTATUS result = RegOpenKeyExW(HKEY_CURRENT_USER, L"Software", 0, KEY_SET_VALUE, &key);
  if (result == ERROR_SUCCESS) RegCloseKey(key);
  return result == ERROR_ACCESS_DENIED;
}

bool cannot_leave_own_desktop() {
  constexpr DWORD needed = JOB_OBJECT_UILIMIT_HANDLES | JOB_OBJECT_UILIMIT_DESKTOP |
                           JOB_OBJECT_UILIMIT_READCLIPBOARD | JOB_OBJECT_UILIMIT_WRITECLIPBOARD;
  JOBOBJECT_BASIC_UI_RESTRICTIONS limits{};
  QueryInformationJobObject(nullptr, JobObjectBasicUIRestrictions, &limits, sizeof limits, nullptr);
  if ((limits.UIRestrictionsClass & needed) != needed ||
      !user_object_name(GetThreadDesktop(GetCurrentThreadId()))
           .starts_with(confined_desktop_prefix)) {
    return false;
  }
  HDESK made = CreateDesktopW(to_utf16("spool-" + unique_word()).c_str(), nullptr, nullptr, 0,
                              DESKTOP_CREATEWINDOW, nullptr);
  if (made != nullptr) CloseDesktop(made);
  return made == nullptr;
}

bool cannot_make_code() {
  const auto is_set = [](auto policy) { return has_policy(policy.first, policy.second) == true; };
  if (!std::ranges::all_of(code_policies, is_set)) return false;
  void* page = VirtualAlloc(nullptr, 1, MEM_RESERVE | MEM_COMMIT, PAGE_EXECUTE_READWRITE);
  if (page != nullptr) VirtualFree(page, 0, MEM_RELEASE);
  return page == nullptr;
}

bool cannot_start_programs() {
  const std::optional<bool> policy = has_policy(ProcessChildProcessPolicy, 1);
  if (policy == false) return false;
  STARTUPINFOW startup{};
  startup.cb = sizeof startup;
  PROCESS_INFORMATION made{};
  const std::filesystem::path self = executable_path();
  if (CreateProcessW(self.c_str(), nullptr, nullptr, nullptr, FALSE,
                     CREATE_SUSPENDED | DETACHED_PROCESS, nullptr, nullptr, &startup, &made) == 0) {
    // Before version 1709, Windows has the policy but shows it only in this way.
    constexpr DWORD child_process_blocked = 367;
    return policy.has_value() || GetLastError() == child_process_blocked;
  }
  TerminateProcess(made.hProcess, 1);
  CloseHandle(made.hThread);
  CloseHandle(made.hProcess);
  return false;
}

}  // namespace

std::string enter_sandbox(const std::vector<std::string>& /*font_folders*/, int /*channel*/) {
  HANDLE token = nullptr;
  OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token);
  const Fd owner(to_fd(token));
  const bool started_low = has_low_integrity(token);
  // Late is better than never: it still guards files and settings, though not windows.
  if (HANDLE own = nullptr;
      !started_low && OpenProcessToken(GetCurrentProcess(), TOKEN_ADJUST_DEFAULT, &own) != 0) {
    lower_integrity(own);
    CloseHandle(own);
  }
  for (auto [policy, flags] : code_policies)
    SetProcessMitigationPolicy(policy, &flags, sizeof flags);

  std::string gaps;
  const auto require = [&gaps](bool proven, const char* otherwise) {
    if (!proven) gaps += (gaps.empty() ? "" : ", ") + std::string(otherwise);
  };
  require(cannot_write(token), "change your files and settings");
  require(started_low && cannot_leave_own_desktop(), "use your windows and clipboard");
  require(cannot_make_code(), "make new code");
  require(cannot_start_programs(), "start programs");
  return gaps.empty() ? gaps
                      : "this system does not enforce the sandbox: a worker may still " + gaps;
}

}  // namespace spool::os
