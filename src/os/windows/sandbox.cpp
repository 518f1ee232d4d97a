// The parent has given this process a token without privileges, and a job that allows no second
// process. Here it gives up more, and then tries what should be forbidden: some systems, such as
// Wine, accept every restriction and enforce none.

#include "os/sandbox.hpp"

#include <filesystem>

#include "os/self.hpp"
#include "os/windows/win32.hpp"

namespace spool::os {
namespace {

// At low integrity it cannot write to the user's files, registry keys, processes or windows.
void lower_integrity() {
  HANDLE handle = nullptr;
  if (OpenProcessToken(GetCurrentProcess(), TOKEN_ADJUST_DEFAULT, &handle) == 0) return;
  const Fd token(to_fd(handle));
  SID low{SID_REVISION, 1, {SECURITY_MANDATORY_LABEL_AUTHORITY}, {SECURITY_MANDATORY_LOW_RID}};
  TOKEN_MANDATORY_LABEL label{{&low, SE_GROUP_INTEGRITY}};
  SetTokenInformation(handle, TokenIntegrityLevel, &label, sizeof label + sizeof low);
}

void set_mitigation_policies() {
  const auto set = [](PROCESS_MITIGATION_POLICY policy, DWORD flags) {
    SetProcessMitigationPolicy(policy, &flags, sizeof flags);
  };
  set(ProcessDynamicCodePolicy, 1);            // No memory becomes code.
  set(ProcessExtensionPointDisablePolicy, 1);  // No DLL is injected.
  set(ProcessImageLoadPolicy, 3);              // None from a share, or from a low process.
  set(ProcessSignaturePolicy, 1);              // From now on, only Microsoft's.
}

bool can_change_users_settings() {
  HKEY key = nullptr;
  const LSTATUS result = RegOpenKeyExW(HKEY_CURRENT_USER, L"Software", 0, KEY_SET_VALUE, &key);
  if (result == ERROR_SUCCESS) RegCloseKey(key);
  return result != ERROR_ACCESS_DENIED;
}

bool can_make_code() {
  void* page = VirtualAlloc(nullptr, 1, MEM_RESERVE | MEM_COMMIT, PAGE_EXECUTE_READWRITE);
  if (page != nullptr) VirtualFree(page, 0, MEM_RELEASE);
  return page != nullptr;
}

bool can_start_programs() {
  STARTUPINFOW startup{};
  startup.cb = sizeof startup;
  PROCESS_INFORMATION made{};
  if (CreateProcessW(executable_path().c_str(), nullptr, nullptr, nullptr, FALSE,
                     CREATE_SUSPENDED | DETACHED_PROCESS, nullptr, nullptr, &startup, &made) == 0) {
    return false;
  }
  TerminateProcess(made.hProcess, 1);
  CloseHandle(made.hThread);
  CloseHandle(made.hProcess);
  return true;
}

}  // namespace

std::string enter_sandbox(const std::vector<std::string>& /*font_folders*/, int /*channel*/) {
  lower_integrity();
  set_mitigation_policies();
  const std::string start = "this system does not enforce the sandbox: a worker can still ";
  if (can_change_users_settings()) return start + "change your files and settings";
  if (can_make_code()) return start + "make new code";
  if (can_start_programs()) return start + "start programs";
  return {};
}

}  // namespace spool::os
