#include "model/checker/memory.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>
#include <stdexcept>
#include <vector>

#include "model/checker/shadow.hpp"
#include "model/model.hpp"

namespace spool::model::memory {
namespace {

constexpr std::size_t guard_size = 65536;
constexpr std::size_t least_alignment = alignof(std::max_align_t);
constexpr int uninitialised_byte = 0xA5;
constexpr std::span<std::byte> heap = std::span(arena).last(heap_size);

std::vector<std::byte> initial_statics;
std::vector<Block> blocks;  // By address.
std::size_t heap_used = 0;
bool heap_open = false;

bool in_heap(const void* address) noexcept {
  return address >= heap.data() && address < heap.data() + heap.size();
}

/// The block that `address` is in or behind.
Block& block_at(const void* address) noexcept {
  const auto* byte = static_cast<const std::byte*>(address);
  return *(std::ranges::upper_bound(blocks, byte, {}, &Block::start) - 1);
}

void mark_reachable(std::span<const std::byte> from) noexcept {
  for (std::size_t at = 0; at + sizeof(void*) <= from.size(); at += sizeof(void*)) {
    const void* pointer = nullptr;
    std::memcpy(&pointer, &from[at], sizeof(pointer));
    if (!in_heap(pointer)) continue;
    Block& block = block_at(pointer);
    if (!block.freed && !std::exchange(block.reachable, true)) {
      mark_reachable({block.start, block.size});
    }
  }
}

/// The last writable segment, less the part that the loader has made read-only.
std::span<std::byte> writable_data(const void* address) {
  Dl_info library{};
  if (::dladdr(address, &library) == 0) throw std::runtime_error("cannot find the scenarios");
  auto* const base = static_cast<std::byte*>(library.dli_fbase);
  const auto* header = reinterpret_cast<const ElfW(Ehdr)*>(base);
  std::size_t first = 0;
  std::size_t last = 0;
  for (const auto& segment :
       std::span(reinterpret_cast<const ElfW(Phdr)*>(base + header->e_phoff), header->e_phnum)) {
    const std::size_t end = segment.p_vaddr + segment.p_memsz;
    if (segment.p_type == PT_GNU_RELRO) first = std::max(first, end);
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0) {
      first = std::max<std::size_t>(first, segment.p_vaddr);
      last = end;
    }
  }
  return {base + first, base + last};
}

void* allocate(std::size_t size, std::size_t alignment, const void* caller) noexcept {
  alignment = std::max(alignment, least_alignment);
  const auto aligned = [&](std::size_t count) {
    return (count + alignment - 1) & ~(alignment - 1);
  };
  size = std::max<std::size_t>(size, 1);
  if (!heap_open) return std::aligned_alloc(alignment, aligned(size));
  const std::size_t offset = aligned(heap_used);
  heap_used = offset + size;
  if (heap_used > heap_size) fail(Fault::limit, "over %zu bytes allocated", heap_size);
  blocks.push_back({&heap[offset], size, caller, false, false});
  return std::memset(&heap[offset], uninitialised_byte, size);
}

void deallocate(void* address, const void* caller) noexcept {
  if (!in_heap(address)) return std::free(address);
  Block& block = block_at(address);
  if (block.start != address) fail(Fault::use_after_free, "freed what was not allocated");
  shadow::free(address, block.size, caller);
  block.freed = true;
}

}  // namespace

void adopt_library(const void* address) {
  statics = writable_data(address);
  initial_statics.assign(statics.begin(), statics.end());
  blocks.reserve(heap_size / least_alignment);
  for (std::size_t id = 0; id < max_threads; ++id) {
    ::mprotect(&arena[id * stack_size], guard_size, PROT_NONE);
  }
}

void begin() noexcept {
  std::ranges::copy(initial_statics, statics.begin());
  blocks.clear();
  heap_used = 0;
  heap_open = true;
}

void end() noexcept { heap_open = false; }

std::span<std::byte> stack(ThreadId id) noexcept {
  const std::size_t stagger = id * std::size_t{1088};  // Keeps the tops in different cache sets.
  return std::span(arena).subspan(id * stack_size + guard_size, stack_size - guard_size - stagger);
}

const Block* find_leak(std::span<const std::byte> roots) noexcept {
  mark_reachable(statics);
  mark_reachable(roots);
  const auto leak = std::ranges::find_if(
      blocks, [](const Block& each) { return !each.freed && !each.reachable; });
  return leak != blocks.end() ? &*leak : nullptr;
}

}  // namespace spool::model::memory

// The standard library's other forms of new and delete call these.

void* operator new(std::size_t size) {
  return spool::model::memory::allocate(size, 1, __builtin_return_address(0));
}
void* operator new(std::size_t size, std::align_val_t alignment) {
  return spool::model::memory::allocate(size, static_cast<std::size_t>(alignment),
                                        __builtin_return_address(0));
}
void operator delete(void* address) noexcept {
  spool::model::memory::deallocate(address, __builtin_return_address(0));
}
void operator delete(void* address, std::align_val_t /*alignment*/) noexcept {
  spool::model::memory::deallocate(address, __builtin_return_address(0));
}
