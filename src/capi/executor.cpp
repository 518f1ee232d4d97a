#include <exception>
#include <memory>

#include <spool/detail/wait_hook.hpp>

#include "capi/arguments.hpp"
#include "capi/handles.hpp"

using namespace spool;
using namespace spool::capi;

namespace {

/// For a field in which 0 means the default.
int count_or_zero(int count) { return count == SPOOL_ZERO ? 0 : count; }

ErrorHandler to_error_handler(spool_failure_fn handler, UserData user) {
  if (handler == nullptr) return {};
  return [tell = bind_shared(handler, std::move(user))](const std::exception_ptr& error) {
    try {
      std::rethrow_exception(error);
    } catch (...) {
      const Outcome failure = translate_exception();
      tell(failure.status, failure.message);
    }
  };
}

}  // namespace

spool_status spool_executor_new(const spool_executor_options* options, spool_executor** executor) {
  return guard([&] {
    const spool_executor_options fields = known_fields(options);
    UserData stall_user(fields.stall_user, fields.stall_destroy);
    UserData unobserved_user(fields.unobserved_user, fields.unobserved_destroy);
    auto& made = output(executor, "executor");
    check_options(options, "spool_executor_options");
    check_flags(fields.flags, SPOOL_EXECUTOR_ALLOW_SIGNALS, "spool_executor_options");

    ExecutorOptions converted{
        .workers = fields.workers,
        .on_unobserved = to_error_handler(fields.on_unobserved, std::move(unobserved_user)),
        .block_signals = (fields.flags & SPOOL_EXECUTOR_ALLOW_SIGNALS) == 0,
        .stack_size = fields.stack_size};
    if (fields.queue_capacity != 0) converted.queue_capacity = count_or_zero(fields.queue_capacity);
    if (fields.max_spares != 0) converted.max_spares = count_or_zero(fields.max_spares);
    if (fields.name != nullptr) converted.name = fields.name;
    if (fields.stall_after != 0)
      converted.stall_after = std::chrono::nanoseconds(fields.stall_after);
    if (auto tell = bind_shared(fields.on_stall, std::move(stall_user))) {
      converted.on_stall = [tell](const Stall& stall) { tell(stall.message.c_str()); };
    }
    share_traps_with_workers();
    auto owned = std::make_unique<Executor>(std::move(converted));
    made = new spool_executor{*owned, std::move(owned)};
  });
}

spool_status spool_executor_shared(spool_executor** executor) {
  return guard([&] {
    auto& made = output(executor, "executor");
    share_traps_with_workers();
    made = new spool_executor{Executor::shared()};
  });
}

void spool_executor_free(spool_executor* executor) { free_handle(executor); }

spool_status spool_executor_wait_idle(spool_executor* executor, spool_duration timeout) {
  return guard(
      [&] { return in_time(need(executor, "executor").executor.wait_idle(after(timeout))); });
}

spool_status spool_executor_shutdown(spool_executor* executor, spool_pending pending) {
  return guard([&] { need(executor, "executor").executor.shutdown(convert(pending)); });
}

spool_status spool_executor_cancel_at_exit(spool_executor* executor) {
  return guard([&] { detail::cancel_at_exit(need(executor, "executor").executor); });
}

spool_status spool_executor_stats(spool_executor* executor, spool_stats* stats) {
  return guard([&] {
    fill(stats, "spool_stats", [&] {
      const ExecutorStats now = need(executor, "executor").executor.stats();
      return spool_stats{0,
                         now.queued,
                         now.running,
                         now.blocked,
                         now.replies_pending,
                         now.rejected,
                         now.succeeded,
                         now.failed,
                         now.cancelled};
    });
  });
}

spool_status spool_executor_post(spool_executor* executor, spool_call_fn function, void* user,
                                 spool_destroy_fn destroy, spool_priority priority) {
  return guard([&] {
    auto call = bind_user(function, {user, destroy});
    need(function, "function");
    need(executor, "executor").executor.post(std::move(call), {.priority = convert(priority)});
  });
}

spool_status spool_call_blocking(spool_call_fn function, void* user) {
  return guard([&] {
    need(function, "function");
    const BlockingScope blocking;
    call_program(function, user);
  });
}

spool_status spool_callback_on_return(spool_call_fn action, void* user, spool_destroy_fn destroy) {
  return guard([&] {
    auto call = bind_user(action, {user, destroy});
    need(action, "action");
    this_callback::on_return(std::move(call));
  });
}

spool_status spool_callback_disassociate() { return guard(this_callback::disassociate); }

spool_status spool_group_new(spool_group** group) {
  return guard([&] {
    auto& made = output(group, "group");
    made = new spool_group;
  });
}

void spool_group_free(spool_group* group) { free_handle(group); }

spool_status spool_group_close_members(spool_group* group, spool_pending pending) {
  return guard([&] { need(group, "group").group.close_members(convert(pending)); });
}

spool_status spool_group_cancel(spool_group* group) {
  return guard([&] { need(group, "group").group.cancel(); });
}
