#include <stdexcept>

#include <spool/detail/fork_guard.hpp>

#include "os/lifetime.hpp"

namespace spool::detail {

std::uint32_t fork_generation = 0;

namespace {
[[maybe_unused]] const bool counting_forks =
    (os::on_fork_in_child([] { ++fork_generation; }), true);
}

void ForkGuard::refuse() {
#ifdef _WIN32
  throw std::logic_error("spool: the process is exiting, and has ended this object's threads");
#else
  throw std::logic_error(
      "spool: this object was made before fork(), and its threads are not in this process; "
      "make a new one in the child");
#endif
}

}  // namespace spool::detail
