#pragma once

#include <cstdint>

#include "os/fd.hpp"

namespace spool::worker {

/// Makes the allocator keep freed memory for the next page, and limits the process's private
/// memory to `limit` bytes unless that is 0.
void configure_memory(std::uint64_t limit);

/// Between requests: gives back what a page of very many objects has left behind.
void trim_memory() noexcept;

/// When malloc fails, PDFium either aborts or silently leaves an image out. So `handler` runs
/// instead, inside the failed call: it must allocate nothing, and must end the process.
void on_memory_exhausted(void (*handler)() noexcept) noexcept;

/// Tells the process's resident size, also from inside the sandbox if it was made before.
class MemoryGauge {
 public:
  MemoryGauge();
  std::uint64_t resident_bytes() const noexcept;

 private:
  os::Fd statistics_;
};

}  // namespace spool::worker
