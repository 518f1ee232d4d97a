#pragma once

#include "core/compose/driver.hpp"

namespace spool::detail {

/// For the driver's owner: sends the next step to a thread's mailbox. If the thread runs no mail
/// for the executor's `stall_after`, a worker reports the stall. Runs user code.
void send_step(Driver& driver, ThreadState& thread) noexcept;

}  // namespace spool::detail
