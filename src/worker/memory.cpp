#include "worker/memory.hpp"

#include <fcntl.h>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <cstring>

#include "worker/small_pool.hpp"

namespace spool::worker {
namespace {

void (*exhaustion_handler)() noexcept = nullptr;
constinit SmallPool small_blocks;

[[maybe_unused]] void* checked_allocation(void* memory, bool wanted) noexcept {
  if (memory == nullptr && wanted && exhaustion_handler != nullptr) exhaustion_handler();
  return memory;
}

}  // namespace

void configure_memory(std::uint64_t limit) {
  // Faulting pages in again would cost a tenth of the time.
  ::mallopt(M_MMAP_THRESHOLD, 32 << 20);
  ::mallopt(M_TRIM_THRESHOLD, 64 << 20);
  small_blocks.reserve(limit == 0 ? SmallPool::max_capacity : limit / 16);
  if (limit == 0) return;
  limit = std::max(limit, std::uint64_t{4} << 20U);  // Enough to start, and to report a failure.
  // Unlike RLIMIT_AS, this leaves out the code of PDFium and the other libraries.
  rlimit data{};
  ::getrlimit(RLIMIT_DATA, &data);
  data.rlim_cur = data.rlim_max = std::min<rlim_t>(limit, data.rlim_cur);
  if (::setrlimit(RLIMIT_DATA, &data) != 0) os::throw_errno("cannot limit the worker's memory");
}

void trim_memory() noexcept { small_blocks.trim(); }

void on_memory_exhausted(void (*handler)() noexcept) noexcept { exhaustion_handler = handler; }

MemoryGauge::MemoryGauge() : statistics_(::open("/proc/self/statm", O_RDONLY | O_CLOEXEC)) {}

std::uint64_t MemoryGauge::resident_bytes() const noexcept {
  char text[128] = {};
  std::uint64_t pages = 0;
  if (::pread(statistics_.get(), text, sizeof text - 1, 0) > 0) {
    std::sscanf(text, "%*s %" SCNu64, &pages);
  }
  return pages * static_cast<std::uint64_t>(::getpagesize());
}

}  // namespace spool::worker

// A program's own definitions take the place of the C library's in every library that it loads.
// A sanitizer brings its own.
#ifndef SPOOL_SANITIZED
// NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)
extern "C" {
void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_realloc(void* memory, std::size_t size);
void __libc_free(void* memory);
void* __libc_memalign(std::size_t alignment, std::size_t size);

using spool::worker::checked_allocation;
using spool::worker::small_blocks;

void* malloc(std::size_t size) noexcept {
  if (void* block = small_blocks.allocate(size)) return block;
  return checked_allocation(__libc_malloc(size), true);
}

void free(void* memory) noexcept {
  small_blocks.owns(memory) ? small_blocks.release(memory) : __libc_free(memory);
}

void* calloc(std::size_t count, std::size_t size) noexcept {
  if (std::size_t total = 0; !__builtin_mul_overflow(count, size, &total)) {
    if (void* block = small_blocks.allocate(total)) return std::memset(block, 0, total);
  }
  return checked_allocation(__libc_calloc(count, size), true);
}

void* realloc(void* memory, std::size_t size) noexcept {
  if (memory == nullptr) return malloc(size);
  if (!small_blocks.owns(memory)) return checked_allocation(__libc_realloc(memory, size), size > 0);
  const std::size_t room = small_blocks.size_of(memory);
  if (size <= room) return memory;
  void* larger = malloc(size);
  if (larger == nullptr) return nullptr;
  std::memcpy(larger, memory, room);
  small_blocks.release(memory);
  return larger;
}

void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return checked_allocation(__libc_memalign(alignment, size), true);
}

int posix_memalign(void** result, std::size_t alignment, std::size_t size) noexcept {
  *result = checked_allocation(__libc_memalign(alignment, size), true);
  return *result == nullptr ? ENOMEM : 0;
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)
#endif
