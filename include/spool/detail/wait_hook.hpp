#pragma once

#include <cstdint>
#include <functional>

#include <spool/dispatcher.hpp>

namespace spool {
class Executor;
}

namespace spool::detail {

enum class WaitStage { begins, woken, ends };

/// Lets another language's run-time library serve its own queue while a thread waits in spool.
/// The thread calls it in every wait that is not satisfied at once, even one that runs no replies.
/// It calls it again after replies have come and before it runs them.
/// It must not throw. It may wait in turn, and the calls then nest.
using WaitHook = std::function<void(WaitStage)>;

/// For the calling thread. An empty hook removes it. A wait that has begun keeps the one it had.
void set_wait_hook(WaitHook hook);
/// From any thread: makes that thread's wait call its hook with WaitStage::woken.
void wake_wait_hook(const Dispatcher& dispatcher);

/// A pump in two halves, between which a loop can serve its own queue. The mark stands for the
/// calling thread's present mail, and is 0 if there is none. Neither calls the hook.
std::uint64_t mark_mail();
void pump_marked(std::uint64_t mark);

class Frame;
/// The tasks and callbacks that the calling thread is inside, for call_on_behalf(). May be null.
const Frame* current_frames() noexcept;
/// Calls `function` as if from inside those, so that its waits know that they cannot end first.
/// Their thread must stay blocked until this returns.
void call_on_behalf(const Frame* frames, const std::function<void()>& function);

/// For a program that is ending, perhaps inside the executor's own work. It cancels as
/// shutdown(Pending::cancel) does, and waits as the destructor does.
void cancel_at_exit(Executor& executor);

}  // namespace spool::detail
