#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "os/windows/win32.hpp"

namespace spool::os {

/// The form in which the system takes a path of any length.
std::wstring system_path(std::string_view path);

/// Opens a file or a folder, and lets others read, write, rename and remove it meanwhile. It gives
/// no descriptor, and sets the last error, if it cannot or if the path names a device such as COM1.
Fd open_path(std::string_view path, DWORD access, DWORD disposition, DWORD flags = 0);

/// Whether an open file is on this machine, as against a share or the folder of a remote desktop.
bool is_local(int fd) noexcept;

/// GetFinalPathNameByHandle. Empty if the system does not say.
std::wstring final_path(int fd, DWORD form);

/// FileStamp's device and inode. Both are 0 if nothing tells the file from others.
struct FileId {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  bool operator==(const FileId&) const = default;
};
/// From what the file system has `reported`. Where that is unknown, the file's name stands for it.
FileId file_id(int fd, const FILE_ID_INFO& reported);

}  // namespace spool::os
