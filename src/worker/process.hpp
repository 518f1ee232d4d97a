#pragma once

namespace spool::worker {

/// Undoes what the host may have passed on (descriptors, blocked signals), and makes the process
/// end the moment that its parent does. Call it first.
void settle_process();

}  // namespace spool::worker
