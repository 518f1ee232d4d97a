#include "os/clock.hpp"

#include "os/posix/timespec.hpp"

namespace spool::os {

Time read_clock(Clock clock) noexcept {
  timespec time{};
  ::clock_gettime(clock_id(clock), &time);
  return time.tv_sec * nanoseconds_a_second + time.tv_nsec;
}

}  // namespace spool::os
