#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <utility>

#include <spool/detail/callback.hpp>

namespace spool::detail {

/// Posted functions, first in, first out, stored in place in chunks. An empty queue
/// keeps at most two chunks. (std::deque would allocate for every ten functions.)
class PostQueue {
 public:
  PostQueue() noexcept = default;
  PostQueue(const PostQueue&) = delete;
  PostQueue& operator=(const PostQueue&) = delete;
  ~PostQueue() {
    while (!empty()) pop();
    delete first_;
  }

  void swap(PostQueue& other) noexcept {
    std::swap(first_, other.first_);
    std::swap(last_, other.last_);
    std::swap(spare_, other.spare_);
    std::swap(pushed_, other.pushed_);
    std::swap(popped_, other.popped_);
  }

  bool empty() const noexcept { return pushed_ == popped_; }
  /// Totals since it was made.
  std::uint64_t pushed() const noexcept { return pushed_; }
  std::uint64_t popped() const noexcept { return popped_; }

  void push(Callback<>&& function) {
    const std::size_t index = pushed_ % chunk_size;
    if (index == 0) add_chunk();
    std::construct_at(&last_->cells[index].function, std::move(function));
    ++pushed_;
  }

  Callback<> pop() noexcept {
    Callback<> function = std::move(first_->cells[popped_ % chunk_size].function);
    if (++popped_ % chunk_size == 0) spare_.reset(std::exchange(first_, first_->next));
    return function;
  }

 private:
  static constexpr std::size_t chunk_size = 64;

  union Cell {
    Cell() noexcept {}    // NOLINT(modernize-use-equals-default): that would be deleted
    ~Cell() {}            // NOLINT(modernize-use-equals-default): likewise
    Callback<> function;  // Once moved from, it needs no destruction.
  };
  struct Chunk {
    std::array<Cell, chunk_size> cells;
    Chunk* next;
  };

  void add_chunk() {
    Chunk* chunk = spare_ ? spare_.release() : new Chunk;
    chunk->next = nullptr;
    (first_ != nullptr ? last_->next : first_) = chunk;
    last_ = chunk;
  }

  Chunk* first_ = nullptr;
  Chunk* last_ = nullptr;  // Stale while first_ is null.
  std::unique_ptr<Chunk> spare_;
  std::uint64_t pushed_ = 0;
  std::uint64_t popped_ = 0;
};

}  // namespace spool::detail
