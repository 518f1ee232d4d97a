#pragma once

#include <chrono>
#include <cstdint>

#include "os/fd.hpp"

// How a worker process sets itself up and manages its memory. The process must have one thread.
// This is in the library spool_os_worker, which replaces the allocator of any program that links
// it.

namespace spool::os {

inline constexpr const char* pdfium_library_name = has_handles ? "pdfium.dll" : "libpdfium.so";

/// Whether the process was started with one end of a Channel at this descriptor.
bool inherited_channel(int fd) noexcept;

/// Closes the inherited descriptors above `channel`, resets the inherited signals, and makes the
/// process end as soon as its parent does. Call it first.
void set_up_worker_process(int channel);

/// Makes the allocator keep freed memory for the next request, and limits the process's private
/// memory to `limit` bytes unless that is 0. Throws std::system_error.
void configure_memory(std::uint64_t limit);

/// Returns to the system the memory of small blocks that have been freed. Call it between requests.
void trim_memory() noexcept;

/// Sets the function that runs when an allocation fails, or none. It runs inside the failed call,
/// so it must allocate nothing, and must end the process.
void on_memory_exhausted(void (*handler)() noexcept) noexcept;

/// How long this process has been on a CPU. On Windows, std::clock gives the time since its start.
std::chrono::microseconds cpu_time() noexcept;

/// Reads the process's resident size. One that was made before the sandbox still works inside it.
class MemoryGauge {
 public:
  MemoryGauge();
  std::uint64_t resident_bytes() const noexcept;

 private:
  Fd statistics_;
};

}  // namespace spool::os
