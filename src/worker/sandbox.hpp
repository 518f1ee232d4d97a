#pragma once

#include <string>
#include <vector>

namespace spool::worker {

/// Confines this process, which must have one thread, for good. Afterwards it can read below
/// `readable_folders`, use the descriptors that it has or is sent, and make memory files.
/// Whatever else it tries fails with EPERM or EACCES.
/// Returns which part the kernel refused, and why, or nothing. The other part is in force anyway.
std::string enter_sandbox(const std::vector<std::string>& readable_folders);

}  // namespace spool::worker
