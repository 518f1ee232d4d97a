// Waits, timers, work and Io.

#include <tuple>

#include "capi/arguments.hpp"
#include "capi/handles.hpp"
#include "capi/task.hpp"

// The destructor of `object` waits for callbacks, which may go on using the handle until it ends.
struct spool_wait {
  spool::Wait object;
};
struct spool_timer {
  spool::Timer object;
};
struct spool_work {
  spool::Work object;
};
struct spool_io {
  struct Object : spool::Io {
    using Io::Io;
    using Io::start_operation;
  } object;
};

using namespace spool;
using namespace spool::capi;

namespace {

Environment environment_for(spool_executor* executor, const spool_callback_options* options,
                            UserData group_cancel_user) {
  const auto fields = read_options(options, "spool_callback_options");
  check_flags(fields.flags, 0, "spool_callback_options");
  return {.executor = need(executor, "executor").executor,
          .group = fields.group != nullptr ? &fields.group->group : nullptr,
          .priority = convert(fields.priority),
          .on_group_cancel = bind_shared(fields.on_group_cancel, std::move(group_cancel_user))};
}

/// Each gives the arguments that a C callback has after its handle.
std::tuple<> to_arguments() { return {}; }
std::tuple<spool_status> to_arguments(WaitResult result) {
  return result == WaitResult::signalled ? SPOOL_OK : SPOOL_TIMED_OUT;
}
std::tuple<void*, uint32_t, size_t> to_arguments(const IoResult& result) {
  return {result.context, static_cast<uint32_t>(result.error.value()), result.bytes};
}

/// `bound` is what the object's constructor takes between the environment and the callback.
template <class Handle, class... Result>
spool_status create(spool_executor* executor, void (*callback)(void*, Handle*, Result...),
                    void* user, spool_destroy_fn destroy, const spool_callback_options* options,
                    Handle** out, auto... bound) {
  return guard([&] {
    auto call = bind_user(callback, {user, destroy});
    const spool_callback_options fields = known_fields(options);
    UserData group_cancel_user(fields.group_cancel_user, fields.group_cancel_destroy);
    Handle*& made = output(out, "the pointer for the new handle");
    need(callback, "callback");
    auto handle = std::make_unique<Handle>();
    handle->object = {environment_for(executor, options, std::move(group_cancel_user)), bound...,
                      [call = std::move(call), self = handle.get()](const auto&... result) {
                        std::apply(call, std::tuple_cat(std::tuple(self), to_arguments(result...)));
                      }};
    made = handle.release();
  });
}

Outcome accepted(bool done) {
  return unless(done, SPOOL_CLOSED, "the object, its group or its executor is closed");
}

Outcome disarmed(bool done) { return unless(done, SPOOL_TOO_LATE, "nothing was armed"); }

template <class Handle>
int is_armed(const Handle* handle, const char* name) {
  bool armed = false;
  guard([&] { armed = need(handle, name).object.is_armed(); });
  return armed ? 1 : 0;
}

template <class Source>
Outcome arm(spool_wait* wait, const Source& source, spool_duration timeout) {
  return accepted(need(wait, "wait").object.arm(source, after(timeout)));
}

Timeout due_time(spool_duration due, spool_clock clock) {
  const std::chrono::nanoseconds since(due);
  switch (clock) {
    case SPOOL_CLOCK_RELATIVE: return after(due);
    case SPOOL_CLOCK_MONOTONIC: return std::chrono::steady_clock::time_point() + since;
    case SPOOL_CLOCK_REALTIME: return std::chrono::system_clock::time_point() + since;
  }
  refuse_value(clock, "spool_clock");
}

}  // namespace

spool_status spool_wait_new(spool_executor* executor, spool_wait_fn callback, void* user,
                            spool_destroy_fn destroy, const spool_callback_options* options,
                            spool_wait** wait) {
  return create(executor, callback, user, destroy, options, wait);
}

void spool_wait_free(spool_wait* wait) { free_handle(wait); }

spool_status spool_wait_close(spool_wait* wait) {
  return guard([&] { need(wait, "wait").object.close(); });
}

spool_status spool_wait_arm_event(spool_wait* wait, spool_event* event, spool_duration timeout) {
  return guard([&] { return arm(wait, need(event, "event").event, timeout); });
}

spool_status spool_wait_arm_semaphore(spool_wait* wait, spool_semaphore* semaphore,
                                      spool_duration timeout) {
  return guard([&] { return arm(wait, need(semaphore, "semaphore").semaphore, timeout); });
}

spool_status spool_wait_arm_token(spool_wait* wait, spool_token* token, spool_duration timeout) {
  return guard([&] { return arm(wait, need(token, "token").token, timeout); });
}

spool_status spool_wait_arm_task(spool_wait* wait, spool_task* task, spool_duration timeout) {
  return guard([&] { return arm(wait, need(task, "task").handle(), timeout); });
}

spool_status spool_wait_arm_readable(spool_wait* wait, int fd, spool_duration timeout) {
  return guard([&] { return arm(wait, readable(fd), timeout); });
}

spool_status spool_wait_arm_writable(spool_wait* wait, int fd, spool_duration timeout) {
  return guard([&] { return arm(wait, writable(fd), timeout); });
}

spool_status spool_wait_arm_handle(spool_wait* wait, void* handle, spool_duration timeout) {
  return guard([&] { return arm(wait, spool::handle(handle), timeout); });
}

spool_status spool_wait_arm_process_exit(spool_wait* wait, int pid, spool_duration timeout) {
  return guard([&] { return arm(wait, process_exit(pid), timeout); });
}

spool_status spool_wait_disarm(spool_wait* wait) {
  return guard([&] { return disarmed(need(wait, "wait").object.disarm()); });
}

int spool_wait_is_armed(spool_wait* wait) { return is_armed(wait, "wait"); }

spool_status spool_wait_wait_callbacks(spool_wait* wait, spool_pending pending) {
  return guard([&] { need(wait, "wait").object.wait_callbacks(convert(pending)); });
}

spool_status spool_timer_new(spool_executor* executor, spool_timer_fn callback, void* user,
                             spool_destroy_fn destroy, const spool_callback_options* options,
                             spool_timer** timer) {
  return create(executor, callback, user, destroy, options, timer);
}

void spool_timer_free(spool_timer* timer) { free_handle(timer); }

spool_status spool_timer_close(spool_timer* timer) {
  return guard([&] { need(timer, "timer").object.close(); });
}

spool_status spool_timer_arm(spool_timer* timer, spool_duration due,
                             const spool_timer_options* options) {
  return guard([&] {
    const auto fields = read_options(options, "spool_timer_options");
    check_flags(fields.flags, 0, "spool_timer_options");
    const TimerOptions converted{.period = std::chrono::nanoseconds(fields.period),
                                 .window = std::chrono::nanoseconds(fields.window)};
    return accepted(need(timer, "timer").object.arm(due_time(due, fields.clock), converted));
  });
}

spool_status spool_timer_disarm(spool_timer* timer) {
  return guard([&] { return disarmed(need(timer, "timer").object.disarm()); });
}

int spool_timer_is_armed(spool_timer* timer) { return is_armed(timer, "timer"); }

spool_status spool_timer_wait_callbacks(spool_timer* timer, spool_pending pending) {
  return guard([&] { need(timer, "timer").object.wait_callbacks(convert(pending)); });
}

spool_status spool_work_new(spool_executor* executor, spool_work_fn callback, void* user,
                            spool_destroy_fn destroy, const spool_callback_options* options,
                            spool_work** work) {
  return create(executor, callback, user, destroy, options, work);
}

void spool_work_free(spool_work* work) { free_handle(work); }

spool_status spool_work_close(spool_work* work) {
  return guard([&] { need(work, "work").object.close(); });
}

spool_status spool_work_submit(spool_work* work) {
  return guard([&] { return accepted(need(work, "work").object.submit()); });
}

spool_status spool_work_wait_callbacks(spool_work* work, spool_pending pending) {
  return guard([&] { need(work, "work").object.wait_callbacks(convert(pending)); });
}

spool_status spool_io_new(spool_executor* executor, void* handle, spool_io_fn callback, void* user,
                          spool_destroy_fn destroy, const spool_callback_options* options,
                          spool_io** io) {
  return create(executor, callback, user, destroy, options, io, handle);
}

void spool_io_free(spool_io* io) { free_handle(io); }

spool_status spool_io_close(spool_io* io) {
  return guard([&] { need(io, "io").object.close(); });
}

spool_status spool_io_read(spool_io* io, void* buffer, size_t size, uint64_t offset,
                           void* context) {
  return guard([&] {
    const auto bytes = items(static_cast<std::byte*>(buffer), size, "buffer");
    return accepted(need(io, "io").object.read(bytes, {offset, context}));
  });
}

spool_status spool_io_write(spool_io* io, const void* buffer, size_t size, uint64_t offset,
                            void* context) {
  return guard([&] {
    const auto bytes = items(static_cast<const std::byte*>(buffer), size, "buffer");
    return accepted(need(io, "io").object.write(bytes, {offset, context}));
  });
}

spool_status spool_io_start(spool_io* io, spool_io_begin_fn begin, void* user, void* context) {
  return guard([&] {
    need(begin, "begin");
    const auto call = [&](void* overlapped) { return call_program(begin, user, overlapped); };
    return accepted(need(io, "io").object.start_operation(call, {.context = context}));
  });
}

spool_status spool_io_cancel(spool_io* io) {
  return guard([&] { need(io, "io").object.cancel(); });
}

spool_status spool_io_wait_callbacks(spool_io* io, spool_pending pending) {
  return guard([&] { need(io, "io").object.wait_callbacks(convert(pending)); });
}
