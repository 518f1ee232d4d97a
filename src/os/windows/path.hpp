#pragma once

#include <string>
#include <string_view>

#include "os/windows/win32.hpp"

namespace spool::os {

/// The form in which the system takes a path of any length.
std::wstring system_path(std::string_view path);

/// Opens a file or a folder, and lets others read, write, rename and remove it meanwhile. It gives
/// no descriptor, and sets the last error, if it cannot or if the path names a device such as COM1.
Fd open_path(std::string_view path, DWORD access, DWORD disposition, DWORD flags = 0);

}  // namespace spool::os
