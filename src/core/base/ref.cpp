#include <spool/detail/ref.hpp>

#include "core/base/per_process.hpp"

namespace spool::detail {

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
