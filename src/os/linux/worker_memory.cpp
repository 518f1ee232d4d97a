#include <fcntl.h>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <new>

#include "os/linux/worker_small_pool.hpp"
#include "os/worker_process.hpp"

namespace spool::os {
namespace {

void (*exhaustion_handler)() noexcept = nullptr;
constinit SmallPool small_blocks;

// A sanitizer brings its own allocator, and its shadow memory would count towards any limit.
#ifdef SPOOL_SANITIZED
constexpr bool own_allocator = false;
#else
constexpr bool own_allocator = true;
#endif

[[maybe_unused]] void* checked_allocation(void* memory, bool wanted) noexcept {
  if (memory == nullptr && wanted && exhaustion_handler != nullptr) exhaustion_handler();
  return memory;
}

}  // namespace

void configure_memory(std::uint64_t limit) {
  if (!own_allocator) return;
  // Keeping freed memory saves page faults, which would take a tenth of the rendering time.
  ::mallopt(M_MMAP_THRESHOLD, 32 << 20);
  ::mallopt(M_TRIM_THRESHOLD, 64 << 20);
  small_blocks.reserve(limit == 0 ? SmallPool::max_capacity : limit / 16);
  if (limit == 0) return;
  limit = std::max(limit, std::uint64_t{4} << 20U);  // Enough to start, and to report a failure.
  // Unlike RLIMIT_AS, this leaves out the code of PDFium and the other libraries.
  rlimit data{};
  ::getrlimit(RLIMIT_DATA, &data);
  data.rlim_cur = data.rlim_max = std::min<rlim_t>(limit, data.rlim_cur);
  if (::setrlimit(RLIMIT_DATA, &data) != 0) throw_errno("cannot limit the worker's memory");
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

}  // namespace spool::os

// A program's own definitions take the place of the C library's in every library that it loads.
// The set must be complete: an allocator in LD_PRELOAD would supply any function that is missing
// here, and one allocator would then free the blocks of another.
#ifndef SPOOL_SANITIZED
// NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)
extern "C" {
void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_realloc(void* memory, std::size_t size);
void __libc_free(void* memory);
void* __libc_memalign(std::size_t alignment, std::size_t size);

using spool::os::checked_allocation;
using spool::os::small_blocks;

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

void* memalign(std::size_t alignment, std::size_t size) noexcept {
  return aligned_alloc(alignment, size);
}

int posix_memalign(void** result, std::size_t alignment, std::size_t size) noexcept {
  *result = checked_allocation(__libc_memalign(alignment, size), true);
  return *result == nullptr ? ENOMEM : 0;
}
}

namespace {

void* or_throw(void* memory) { return memory != nullptr ? memory : throw std::bad_alloc(); }

}  // namespace

// The standard library's own array, sized and nothrow forms call the plain ones, but those of
// another allocator do not.
// clang-format off
#define SPOOL_DEFINE_OPERATORS(NEW, DELETE) \
  void* NEW(std::size_t size) { return or_throw(malloc(size)); } \
  void* NEW(std::size_t size, const std::nothrow_t&) noexcept { return malloc(size); } \
  void* NEW(std::size_t size, std::align_val_t alignment) { \
    return or_throw(aligned_alloc(static_cast<std::size_t>(alignment), size)); \
  } \
  void* NEW(std::size_t size, std::align_val_t alignment, const std::nothrow_t&) noexcept { \
    return aligned_alloc(static_cast<std::size_t>(alignment), size); \
  } \
  void DELETE(void* memory) noexcept { free(memory); } \
  void DELETE(void* memory, std::size_t) noexcept { free(memory); } \
  void DELETE(void* memory, const std::nothrow_t&) noexcept { free(memory); } \
  void DELETE(void* memory, std::align_val_t) noexcept { free(memory); } \
  void DELETE(void* memory, std::size_t, std::align_val_t) noexcept { free(memory); } \
  void DELETE(void* memory, std::align_val_t, const std::nothrow_t&) noexcept { free(memory); }
// clang-format on
SPOOL_DEFINE_OPERATORS(operator new, operator delete)
SPOOL_DEFINE_OPERATORS(operator new[], operator delete[])
// NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)
#endif
