#pragma once

#include <functional>

#include <spool/dispatcher.hpp>

namespace spool::detail {

enum class WaitStage { begins, woken, ends };

/// Lets another language's run-time library serve its own queue while a thread waits in spool.
/// The thread calls it in every wait that is not satisfied at once, even one that runs no replies.
/// It must not throw. It may wait in turn, and the calls then nest.
using WaitHook = std::function<void(WaitStage)>;

/// For the calling thread. An empty hook removes it. A wait that has begun keeps the one it had.
void set_wait_hook(WaitHook hook);
/// From any thread: makes that thread's wait call its hook with WaitStage::woken.
void wake_wait_hook(const Dispatcher& dispatcher);

}  // namespace spool::detail
