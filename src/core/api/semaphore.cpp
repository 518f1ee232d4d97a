#include <stdexcept>
#include <string>

#include <spool/semaphore.hpp>

#include "core/base/access.hpp"
#include "core/dispatch/blocker.hpp"
#include "core/sync/signal.hpp"

namespace spool {
namespace {

int semaphore_count(int count) {
  if (count >= 0) return count;
  throw std::invalid_argument("spool: a semaphore's count cannot be negative, and this is " +
                              std::to_string(count));
}

}  // namespace

Semaphore::Semaphore(int count)
    : state_(detail::Ref<detail::Signal>::make(detail::Signal::Kind::semaphore,
                                               semaphore_count(count))) {}

void Semaphore::release(int count) const {
  detail::Wakeups wakeups;
  if (!use(state_).post(wakeups, semaphore_count(count))) {
    throw std::overflow_error("spool: this release would take a semaphore's count past INT_MAX");
  }
}

bool Semaphore::try_acquire() const { return use(state_).try_take(); }

bool Semaphore::wait(Timeout timeout) const {
  return try_acquire() ||
         detail::Blocker({.name = "Semaphore::wait()"}).take(state_, detail::Deadline(timeout));
}

}  // namespace spool
