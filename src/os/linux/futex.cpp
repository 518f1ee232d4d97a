#include "os/futex.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/posix/timespec.hpp"

namespace spool::os {

void futex_wait(const Futex& word, std::uint32_t expected, Time until) noexcept {
  const timespec time = to_timespec(until);
  // The BITSET form is the one that takes an absolute time.
  ::syscall(SYS_futex, &word, FUTEX_WAIT_BITSET_PRIVATE, expected, until == never ? nullptr : &time,
            nullptr, FUTEX_BITSET_MATCH_ANY);
}

void futex_wake(const Futex* word) noexcept { ::syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1); }

}  // namespace spool::os
