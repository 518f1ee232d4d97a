#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>

#include "os/fd.hpp"

// Files that live in memory alone and need no /dev/shm. Failures throw std::system_error.

namespace spool::os {

/// Windows has no seals. There a file that is made with a size can only be mapped, and its maker
/// can change it at any time. One that is made empty is a temporary file.
inline constexpr bool has_seals = !has_handles;

/// A new close-on-exec file of `size` zero bytes. The name shows only in /proc.
Fd make_memory_file(const char* name, std::uint64_t size = 0);

/// A file to map, which holds the parts and has been through seal_contents(). They are not all
/// empty.
Fd make_sealed_file(const char* name, std::initializer_list<std::span<const std::byte>> parts);

/// Fixes the size for good, so that no process can make a mapping of the file fault.
void seal_size(int fd);

/// Fixes the size and the contents for good. The file must have no writable mapping.
void seal_contents(int fd);

/// The size of a memory file after seal_contents(); nothing for any other descriptor.
std::optional<std::uint64_t> sealed_size(int fd) noexcept;

/// Whether it is a memory file of this size, as firmly sealed as the system allows.
bool is_safe_to_map(int fd, std::uint64_t size) noexcept;

}  // namespace spool::os
