#include "os/windows/path.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <utility>

#include "base/device_name.hpp"
#include "base/text.hpp"
#include "os/file.hpp"
// It needs <windows.h> first.
#include <winternl.h>

namespace spool::os {
namespace {

std::wstring in_upper_case(std::wstring text) {
  const int size = static_cast<int>(text.size());
  LCMapStringEx(LOCALE_NAME_INVARIANT, LCMAP_UPPERCASE, text.data(), size, text.data(), size,
                nullptr, nullptr, 0);
  return text;
}

// A folder in cloud storage is a reparse point too, but is no link.
bool stands_for_another_name(const WIN32_FIND_DATAW& entry) {
  return (entry.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 &&
         IsReparseTagNameSurrogate(entry.dwReserved0) != 0;
}

// A system path would let us make a folder with a device's name, which few programs can remove.
DWORD make_folders_at(std::wstring path) {
  path.erase(path.find_last_not_of(L'\\') + 1);
  const std::size_t last = path.rfind(L'\\');
  if (last == path.npos || base::is_device_name(to_utf8(path.substr(last + 1))))
    return ERROR_INVALID_NAME;
  if (CreateDirectoryW(path.c_str(), nullptr) != 0) return ERROR_SUCCESS;
  const DWORD error = GetLastError();
  if (error != ERROR_PATH_NOT_FOUND || last < 4) return error;
  const DWORD above = make_folders_at(path.substr(0, last));
  if (above != ERROR_SUCCESS && above != ERROR_ALREADY_EXISTS) return above;
  return CreateDirectoryW(path.c_str(), nullptr) != 0 ? ERROR_SUCCESS : GetLastError();
}

// FindFirstFile's own matching also tries short names, so that *.pdf would find a.pdfx.
bool matches(std::wstring_view pattern, std::wstring_view name) {
  std::size_t at = 0;
  std::size_t star = pattern.npos;
  std::size_t swallowed = 0;
  for (std::size_t next = 0; next < name.size();) {
    if (at < pattern.size() && pattern[at] == L'*') {
      star = at++;
      swallowed = next;
    } else if (at < pattern.size() && (pattern[at] == L'?' || pattern[at] == name[next])) {
      next += pattern[at++] == L'?' && IS_HIGH_SURROGATE(name[next]) ? 2 : 1;
    } else if (star != pattern.npos) {
      at = star + 1;
      next = ++swallowed;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of(L'*', at) == pattern.npos;
}

void add_matches(const std::string& path, std::size_t from, std::vector<std::string>& found) {
  const std::size_t wildcard = path.find_first_of("*?", from);
  if (wildcard == path.npos) {
    if (is_present(path)) found.push_back(path);
    return;
  }
  const std::string folder = path.substr(0, path.find_last_of("/\\:", wildcard) + 1);
  const std::size_t end = std::min(path.find_first_of(path_separators, wildcard), path.size());
  const std::wstring pattern =
      in_upper_case(to_utf16(path.substr(folder.size(), end - folder.size())));

  std::vector<std::string> names;
  list_folder(folder.empty() ? "." : folder, [&](const FolderEntry& entry) {
    const bool hidden = entry.name[0] == '.' && pattern[0] != L'.';
    if (!hidden && matches(pattern, in_upper_case(to_utf16(entry.name)))) {
      names.push_back(entry.name);
    }
    return true;
  });
  std::ranges::sort(names);
  for (const std::string& name : names) {
    add_matches(folder + name + path.substr(end), folder.size() + name.size(), found);
  }
}

// Remote Desktop, and others like it, give a file's id to another once its last handle has closed.
bool has_lasting_ids(int fd) {
  constexpr ULONG smb = 0x20000;  // WNNC_NET_SMB
  FILE_REMOTE_PROTOCOL_INFO remote{};
  return is_local(fd) || (GetFileInformationByHandleEx(to_handle(fd), FileRemoteProtocolInfo,
                                                       &remote, sizeof remote) != 0 &&
                          remote.Protocol == smb);
}

}  // namespace

std::filesystem::path absolute_path(const std::filesystem::path& path) {
  std::wstring full(GetFullPathNameW(path.c_str(), 0, nullptr, nullptr), L'\0');
  const DWORD length =
      GetFullPathNameW(path.c_str(), static_cast<DWORD>(full.size()), full.data(), nullptr);
  full.resize(length < full.size() ? length : 0);
  // One spelling for each place, and one that std::filesystem::path can take apart.
  if (full.starts_with(LR"(\\?\UNC\)")) return full.erase(2, 6);
  if (full.starts_with(LR"(\\?\)") && full.find(L':') == 5) return full.substr(4);
  return full;
}

std::wstring system_path(std::string_view path) {
  std::wstring full = absolute_path(to_utf16(path)).native();
  if (full.empty() || full.starts_with(LR"(\\?\)") || full.starts_with(LR"(\\.\)")) return full;
  return full.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + full.substr(1) : LR"(\\?\)" + full;
}

void make_folders(const std::string& folder) {
  const std::wstring path = system_path(folder);
  const DWORD error = make_folders_at(path);
  if (error != ERROR_SUCCESS && !is_folder(path)) throw_win32(error, "cannot make a folder");
}

std::error_code list_folder(const std::string& folder,
                            const std::function<bool(const FolderEntry&)>& visit) {
  std::wstring pattern = system_path(folder);
  pattern += pattern.ends_with(L'\\') ? L"*" : L"\\*";
  WIN32_FIND_DATAW entry{};
  HANDLE handle = FindFirstFileW(pattern.c_str(), &entry);
  if (handle == INVALID_HANDLE_VALUE) {
    // The root of an empty drive does not even hold ".".
    return GetLastError() == ERROR_FILE_NOT_FOUND ? std::error_code() : win32_error();
  }
  const std::unique_ptr<void, decltype(&FindClose)> search(handle, FindClose);
  const auto kind = [&entry] {
    if ((entry.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) == 0) return FolderEntry::Kind::file;
    return stands_for_another_name(entry) ? FolderEntry::Kind::other : FolderEntry::Kind::folder;
  };
  do {
    const std::string name = to_utf8(entry.cFileName);
    if (name != "." && name != ".." && !visit({name, kind})) return {};
  } while (FindNextFileW(handle, &entry) != 0);
  return GetLastError() == ERROR_NO_MORE_FILES ? std::error_code() : win32_error();
}

bool is_link(const std::string& path) {
  WIN32_FIND_DATAW entry{};
  HANDLE search = FindFirstFileW(system_path(path).c_str(), &entry);
  if (search == INVALID_HANDLE_VALUE) return false;
  FindClose(search);
  return stands_for_another_name(entry);
}

Fd open_path(std::string_view path, DWORD access, DWORD disposition, DWORD flags) {
  if (base::is_device_name(path.substr(path.find_last_of("/\\:") + 1))) {
    SetLastError(ERROR_INVALID_NAME);
    return {};
  }
  HANDLE file = CreateFileW(system_path(path).c_str(), access,
                            FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                            disposition, flags, nullptr);
  return Fd(to_fd(file));
}

bool is_local(int fd) noexcept {
  constexpr ULONG remote_device = 0x10;  // FILE_REMOTE_DEVICE
  IO_STATUS_BLOCK status{};
  FILE_FS_DEVICE_INFORMATION device{};
  return NtQueryVolumeInformationFile(to_handle(fd), &status, &device, sizeof device,
                                      FileFsDeviceInformation) == 0 &&
         (device.Characteristics & remote_device) == 0;
}

std::wstring final_path(int fd, DWORD form) {
  std::wstring name(GetFinalPathNameByHandleW(to_handle(fd), nullptr, 0, form), L'\0');
  const DWORD length =
      GetFinalPathNameByHandleW(to_handle(fd), name.data(), static_cast<DWORD>(name.size()), form);
  name.resize(length < name.size() ? length : 0);
  return name;
}

FileId file_id(int fd, const FILE_ID_INFO& reported) {
  std::array<std::uint64_t, 2> halves{};  // Only ReFS uses the second.
  std::memcpy(halves.data(), &reported.FileId, sizeof halves);
  const auto [low, high] = halves;
  const bool unknown = (low == 0 || low == UINT64_MAX) && (high == 0 || high == low);
  if (!unknown && has_lasting_ids(fd)) return {reported.VolumeSerialNumber ^ high, low};
  // This form needs neither a drive letter nor the server.
  const std::wstring name = final_path(fd, FILE_NAME_OPENED | VOLUME_NAME_NT);
  return {0, name.empty() ? 0 : std::hash<std::wstring>()(in_upper_case(name))};
}

std::string without_case(std::string_view name) {
  return to_utf8(in_upper_case(to_utf16(std::string(name))));
}

bool ignores_case(const std::string& /*folder*/) { return true; }

std::string why_name_is_refused(std::string_view name) {
  for (std::size_t at = 0; at < name.size();) {
    const std::string_view step = name.substr(at, name.find('/', at) - at);
    const auto is_refused = [](char c) {
      return static_cast<unsigned char>(c) < ' ' ||
             std::string_view(R"(<>:"\|?*)").find(c) != std::string_view::npos;
    };
    if (std::ranges::any_of(step, is_refused)) {
      return R"(Windows allows no control character and none of < > : " \ | ? * in a name)";
    }
    if (step.ends_with('.') || step.ends_with(' ')) {
      return "Windows allows no dot or space at the end of a name";
    }
    if (base::is_device_name(step)) return "Windows keeps that name for a device";
    at += step.size() + 1;
  }
  return {};
}

std::vector<std::string> expand_wildcards(const std::string& path) {
  std::vector<std::string> found;
  const std::size_t from = path.starts_with(R"(\\?\)") ? 4 : 0;
  if (path.find_first_of("*?", from) != path.npos) add_matches(path, from, found);
  if (found.empty()) found.push_back(path);
  return found;
}

}  // namespace spool::os
