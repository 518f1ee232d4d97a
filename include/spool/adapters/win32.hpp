#pragma once

#include <memory>

#include <spool/dispatcher.hpp>

namespace spool {

namespace os {
class MessageWindow;
}

/// While it lives, any Windows message loop on this thread runs the thread's replies: the program's
/// own, a toolkit's, or the one that Windows runs for a modal dialog, a menu or a dragged window.
/// Destroy it on the same thread. A reply may destroy it. Replies that are left stay queued.
class Win32Adapter {
 public:
  /// Throws std::system_error, as it always does on other systems.
  Win32Adapter();
  Win32Adapter(const Win32Adapter&) = delete;
  Win32Adapter& operator=(const Win32Adapter&) = delete;

 private:
  std::shared_ptr<os::MessageWindow> window_;
};

}  // namespace spool
