#include "core/sync/spin.hpp"

#include <algorithm>

#include "os/thread.hpp"

namespace spool::detail {
namespace {

constexpr os::Time spin_before_yielding = 1'000;
constexpr os::Time longest_spin = 35'000;
constexpr os::Time costly_yield = 200'000;
constexpr os::Time longest_crowding = 1'000'000'000;

thread_local os::Time crowded_until = 0;

os::Time monotonic_now() noexcept { return os::read_clock(os::Clock::monotonic); }

}  // namespace

Spin::Spin(os::Time limit) noexcept {
  if (!may_spin()) return;
  const os::Time start = monotonic_now();
  yield_from_ = start + spin_before_yielding;
  end_ = std::min(limit, start < crowded_until ? yield_from_ : start + longest_spin);
}

bool Spin::pause() noexcept {
  const os::Time before = monotonic_now();
  if (before >= end_) return false;
  if (before < yield_from_) {
    os::relax();
    return true;
  }
  os::yield();
  if (const os::Time lost = monotonic_now() - before; lost > costly_yield) {
    crowded_until = before + std::min(lost * 100, longest_crowding);
  }
  return true;
}

void pass_time(os::Time span, bool yielding) noexcept {
  for (const os::Time end = monotonic_now() + span; monotonic_now() < end;) {
    yielding ? os::yield() : os::relax();
  }
}

}  // namespace spool::detail
