#include <new>
#include <stdexcept>

#include <spool/detail/ref.hpp>

#include "core/process/per_process.hpp"
#include "os/lifetime.hpp"

namespace spool::detail {

std::uint32_t fork_generation = 0;

namespace {

[[maybe_unused]] const bool counting_forks =
    (os::on_fork_in_child([] { ++fork_generation; }), true);

struct Kept {
  const void* memory;
  Kept* next;
};
std::atomic<Kept*> kept{nullptr};

}  // namespace

void keep_forever(const void* memory) noexcept {
  if (auto* entry = new (std::nothrow) Kept{memory, nullptr}) entry->next = kept.exchange(entry);
}

void ForkGuard::refuse() {
  throw std::logic_error(
      "spool: this object was made before fork(), and its threads are not in this process; "
      "make a new one in the child");
}

bool Counted::try_retain() noexcept {
  std::uint32_t seen = references_.load(std::memory_order_relaxed);
  while (seen != 0 && !references_.compare_exchange_weak(seen, seen + 1)) {
  }
  return seen != 0;
}

void Counted::expire() noexcept {
  if (inherited()) {
    keep_forever(this);
  } else {
    dispose();
  }
}

}  // namespace spool::detail
