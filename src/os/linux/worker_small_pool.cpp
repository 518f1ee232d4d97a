#include "os/linux/worker_small_pool.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

namespace spool::os {

void SmallPool::reserve(std::size_t capacity) noexcept {
  SPOOL_ASSERT(base_ == nullptr);
  const std::size_t slabs = std::min(capacity, max_capacity) / slab_size;
  void* memory = ::mmap(nullptr, slabs * slab_size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return;
  ::madvise(memory, slabs * slab_size, MADV_HUGEPAGE);
  base_ = static_cast<std::byte*>(memory);
  capacity_ = slabs;
}

// A little at a time, since most slabs serve only a few blocks between two trims. The list is in
// order of address, so that blocks allocated together are neighbours.
bool SmallPool::carve(Slab& slab) noexcept {
  constexpr std::size_t step = 1024;  // In bytes.
  const std::size_t size = size_of_kind(slab.kind);
  const std::size_t end = std::min(slab.carved + step, slab_size);
  std::byte* start = base_ + static_cast<std::size_t>(&slab - slabs_.data()) * slab_size;
  Block** link = &slab.free;
  std::size_t at = slab.carved;
  for (; at + size <= end; at += size) {
    *link = reinterpret_cast<Block*>(start + at);
    link = &(*link)->next;
  }
  *link = nullptr;
  slab.carved = static_cast<std::uint16_t>(at);
  return slab.free != nullptr;
}

SmallPool::Slab* SmallPool::next_slab(std::size_t kind) noexcept {
  if (current_[kind] != nullptr && carve(*current_[kind])) return current_[kind];
  Slab*& list = with_room_[kind] != nullptr ? with_room_[kind] : empty_;
  Slab* slab = list;
  if (slab != nullptr) {
    list = slab->next;
  } else if (used_ < capacity_) {
    slab = &slabs_[used_++];
  } else {
    return nullptr;
  }
  if (slab->live == 0) {
    *slab = {.kind = static_cast<std::uint16_t>(kind)};
    carve(*slab);
  }
  return current_[kind] = slab;
}

// A page may hold several slabs, and the kernel would zero all of it. So the run grows over the
// empty slabs that share its first and last pages, and leaves out such a page if it has a live one.
void SmallPool::give_back(std::size_t first, std::size_t end) noexcept {
  const std::size_t page = std::max(static_cast<std::size_t>(::getpagesize()) / slab_size, 1UL);
  while (first % page != 0 && slabs_[first - 1].live == 0) --first;
  while (end % page != 0 && slabs_[end].live == 0) ++end;
  first = (first + page - 1) / page * page;
  end = end / page * page;
  if (first < end) ::madvise(base_ + first * slab_size, (end - first) * slab_size, MADV_DONTNEED);
}

void SmallPool::trim() noexcept {
  constexpr std::size_t kept_slabs = (std::size_t{16} << 20U) / slab_size;
  current_ = {};
  with_room_ = {};
  empty_ = nullptr;
  // The loop runs downwards, so that each list starts with its lowest slab. A slab whose memory
  // has been returned to the kernel is marked by having neither live blocks nor a free list.
  std::size_t run = 0;
  for (std::size_t index = used_; index-- > 0;) {
    Slab& slab = slabs_[index];
    if (slab.live == 0 && slab.free != nullptr && index >= kept_slabs) {
      slab.free = nullptr;
      ++run;
    } else if (run > 0) {
      give_back(index + 1, index + 1 + run);
      run = 0;
    }
    if (slab.live == 0) {
      push(empty_, slab);
    } else if (slab.free != nullptr || carve(slab)) {
      push(with_room_[slab.kind], slab);
    }
  }
}

}  // namespace spool::os
