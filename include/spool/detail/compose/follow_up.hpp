#pragma once

#include <spool/detail/callback.hpp>
#include <spool/detail/ref.hpp>

namespace spool::detail {

class ExecutorCore;

/// Posts the next part of another library's work, which cannot take a refusal. Like a step, it
/// needs no room and is accepted during a shutdown. If that cancels or has finished, it is
/// destroyed.
void post_follow_up(const Ref<ExecutorCore>& executor, Callback<> function);

}  // namespace spool::detail
