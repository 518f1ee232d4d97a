#pragma once

#include <string>
#include <vector>

namespace spool::os {

/// Confines this process, which must have one thread, until it ends. Afterwards it can read the
/// files in `font_folders`, use the descriptors that it has, exchange packets over `channel`, and
/// make memory files. Whatever else it tries fails. On Windows it can still read the user's files
/// and use the network, and it must have been started as a confined ChildProcess. Returns which
/// layers the system refused, or nothing. The other layers are still in force. This is in the
/// library spool_os_sandbox, so that only a worker links what it needs.
std::string enter_sandbox(const std::vector<std::string>& font_folders, int channel);

}  // namespace spool::os
