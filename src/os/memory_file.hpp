#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "os/fd.hpp"

// Files that live in memory alone and need no /dev/shm. Failures throw std::system_error.

namespace spool::os {

/// A new close-on-exec file of `size` zero bytes. The name shows only in /proc.
Fd make_memory_file(const char* name, std::uint64_t size = 0);

/// Fixes the size for good, so that no process can make a mapping of the file fault.
void seal_size(int fd);

/// Fixes the size and the contents for good. The file must have no writable mapping.
void seal_contents(int fd);

/// The size of a memory file after seal_contents(); nothing for any other descriptor.
std::optional<std::uint64_t> sealed_size(int fd) noexcept;

}  // namespace spool::os
