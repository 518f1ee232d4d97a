#include "os/self.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "os/file.hpp"
#include "os/shared_library.hpp"
#include "os/windows/win32.hpp"

// NOLINTNEXTLINE(bugprone-reserved-identifier): it is the C runtime's.
extern "C" int __wgetmainargs(int* count, wchar_t*** arguments, wchar_t*** environment,
                              int expand_wildcards, int* new_mode);

namespace spool::os {
namespace {

// Internal, so that its address is this library's whatever else the process has loaded.
const wchar_t library_landmark = 0;

std::filesystem::path file_of_module(HMODULE module) {
  std::wstring name(32768, L'\0');
  name.resize(GetModuleFileNameW(module, name.data(), static_cast<DWORD>(name.size())));
  return name;
}

}  // namespace

std::filesystem::path executable_path() { return file_of_module(nullptr); }

std::filesystem::path library_path() {
  HMODULE module = nullptr;
  GetModuleHandleExW(
      GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
      &library_landmark, &module);
  if (module == nullptr || module == GetModuleHandleW(nullptr)) return {};
  return file_of_module(module);
}

std::vector<std::string> environment() {
  std::vector<std::string> entries;
  wchar_t* const block = GetEnvironmentStringsW();
  for (const wchar_t* next = block; next != nullptr && *next != 0; next += wcslen(next) + 1) {
    const std::string entry = to_utf8(next);
    const std::size_t name_size = std::min(entry.find('='), entry.size());
    entries.push_back(without_case(entry.substr(0, name_size)) + entry.substr(name_size));
  }
  FreeEnvironmentStringsW(block);
  return entries;
}

std::optional<std::string> environment_variable(const char* name) {
  const std::string start = std::string(name) + '=';
  for (const std::string& entry : environment()) {
    if (entry.starts_with(start)) return entry.substr(start.size());
  }
  return std::nullopt;
}

// main() gets them in the ANSI code page, which lacks most characters.
std::vector<std::string> program_arguments(int /*argc*/, char** /*argv*/) {
  int count = 0;
  wchar_t** wide = nullptr;
  wchar_t** variables = nullptr;
  int new_mode = 0;
  __wgetmainargs(&count, &wide, &variables, 0, &new_mode);
  std::vector<std::string> arguments;
  for (int i = 1; i < count; ++i) arguments.push_back(to_utf8(wide[i]));
  return arguments;
}

std::vector<std::string> system_font_folders() {
  std::array<wchar_t, MAX_PATH> windows{};
  GetSystemWindowsDirectoryW(windows.data(), static_cast<UINT>(windows.size()));
  return {to_utf8(windows.data()) + "\\Fonts"};
}

SharedLibrary::SharedLibrary(const std::filesystem::path& file)
    : handle_(LoadLibraryExW(std::filesystem::path(file).make_preferred().c_str(), nullptr,
                             LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_SYSTEM32)) {
  if (handle_ != nullptr) return;
  const std::error_code error = win32_error();
  throw std::runtime_error(file.string() + ": " + error.message());
}

void* SharedLibrary::find(const char* name) const noexcept {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), name));
}

}  // namespace spool::os
