#include <spool/adapters/win32.hpp>

#include <system_error>

#include "core/dispatch/thread_state.hpp"
#include "os/poller.hpp"

namespace spool {

Win32Adapter::Win32Adapter() {
#ifdef _WIN32
  // The function's dispatcher keeps the event open.
  window_ = std::make_shared<os::MessageWindow>(
      detail::ThreadState::current().alerts.fd(),
      [dispatcher = Dispatcher::current()] { dispatcher.pump(); });
#else
  throw std::system_error(std::make_error_code(std::errc::not_supported),
                          "spool: only Windows has a message loop");
#endif
}

}  // namespace spool
