#pragma once

#include <utility>

#include <spool/detail/callback.hpp>

namespace spool {

namespace detail {
void call_on_return(Callback<> action);
}

/// Calls for the callback of a Wait, Timer or Work, and for the body of a task. Elsewhere, as in a
/// reply, they throw std::logic_error.
namespace this_callback {

/// Runs `action` on this thread once the callback has returned or thrown, and before any wait for
/// the callback ends. Actions run in the order given. What one throws goes to the error handler.
template <detail::CallableWith F>
void on_return(F&& action) {
  detail::call_on_return(std::forward<F>(action));
}

/// From here on, the object's wait_callbacks() and destructor do not wait for this callback, so it
/// must not use the handle any more. Its captures stay alive, and its cleanup group and executor
/// still wait for it. In a task it does nothing.
void disassociate();

}  // namespace this_callback
}  // namespace spool
