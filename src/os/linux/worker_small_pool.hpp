#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/assert.hpp"

namespace spool::os {

/// An allocator of small blocks, for one thread. PDFium makes and drops millions of them for a page
/// of vector art, and the C library would spend a quarter of that page's time merging and splitting
/// them. The general allocators that do better reserve so much that a memory limit would lose its
/// meaning.
class SmallPool {
 public:
  static constexpr std::size_t max_block = 512;
  static constexpr std::size_t max_capacity = std::size_t{128} << 20U;

  /// Maps the pool's memory. Call it at most once. Until then, or if the kernel refuses, the pool
  /// is full.
  void reserve(std::size_t capacity) noexcept;

  /// Null if the size is 0 or too large, or the pool is full. Aligned like malloc's.
  void* allocate(std::size_t size) noexcept {
    if (size - 1 >= max_block) return nullptr;
    const std::size_t kind = (size - 1) / grain;
    Slab* slab = current_[kind];
    if ((slab == nullptr || slab->free == nullptr) && (slab = next_slab(kind)) == nullptr) {
      return nullptr;
    }
    Block* block = slab->free;
    slab->free = block->next;
    ++slab->live;
    return block;
  }

  bool owns(const void* block) const noexcept { return index_of(block) < used_; }

  /// These two take only a block that the pool owns.
  std::size_t size_of(const void* block) const noexcept {
    return size_of_kind(slabs_[index_of(block)].kind);
  }
  void release(void* block) noexcept {
    Slab& slab = slabs_[index_of(block)];
    SPOOL_ASSERT(slab.live > 0);
    if (slab.free == nullptr && &slab != current_[slab.kind]) push(with_room_[slab.kind], slab);
    static_cast<Block*>(block)->next = slab.free;
    slab.free = static_cast<Block*>(block);
    --slab.live;
  }

  /// Lets empty slabs serve any size, and gives most of them back to the kernel.
  void trim() noexcept;

 private:
  static constexpr std::size_t grain = alignof(std::max_align_t);
  static constexpr std::size_t slab_size = std::size_t{16} * 1024;

  struct Block {
    Block* next;
  };
  // A slab holds blocks of one size. It is current, or on one of the lists, or else full.
  struct Slab {
    Block* free = nullptr;
    Slab* next = nullptr;
    std::uint32_t live = 0;
    std::uint16_t kind = 0;
    std::uint16_t carved = 0;  // In bytes. The rest has not been made into blocks yet.
  };

  static std::size_t size_of_kind(std::size_t kind) noexcept { return (kind + 1) * grain; }
  static void push(Slab*& list, Slab& slab) noexcept {
    slab.next = list;
    list = &slab;
  }
  std::size_t index_of(const void* block) const noexcept {
    return (reinterpret_cast<std::uintptr_t>(block) - reinterpret_cast<std::uintptr_t>(base_)) /
           slab_size;
  }
  /// Fills the empty free list from the rest of the slab. False if there is no rest.
  bool carve(Slab& slab) noexcept;
  Slab* next_slab(std::size_t kind) noexcept;
  void give_back(std::size_t first, std::size_t end) noexcept;

  std::byte* base_ = nullptr;
  std::size_t capacity_ = 0;  // In slabs, as is used_.
  std::size_t used_ = 0;
  std::array<Slab*, max_block / grain> current_{};
  std::array<Slab*, max_block / grain> with_room_{};
  Slab* empty_ = nullptr;
  std::array<Slab, max_capacity / slab_size> slabs_{};
};

}  // namespace spool::os
