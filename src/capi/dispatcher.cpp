#include <spool/adapters/win32.hpp>
#include <spool/detail/wait_hook.hpp>

#include "capi/arguments.hpp"
#include "capi/handles.hpp"

struct spool_message_loop {
  spool::Win32Adapter adapter;
};

using namespace spool;
using namespace spool::capi;

namespace {

void need_own_thread(spool_dispatcher* dispatcher, const std::string& action) {
  if (!need(dispatcher, "dispatcher").dispatcher.is_current()) {
    throw Failure(SPOOL_MISUSE, "only a dispatcher's own thread may " + action);
  }
}

}  // namespace

spool_status spool_dispatcher_current(spool_dispatcher** dispatcher) {
  return guard([&] {
    auto& made = output(dispatcher, "dispatcher");
    made = new spool_dispatcher{Dispatcher::current()};
  });
}

void spool_dispatcher_free(spool_dispatcher* dispatcher) { free_handle(dispatcher); }

spool_status spool_dispatcher_pump(spool_dispatcher* dispatcher, spool_duration timeout,
                                   int* count) {
  return guard([&] {
    int unwanted = 0;
    int& ran = output(count != nullptr ? count : &unwanted, "count");
    const Dispatcher kept = need(dispatcher, "dispatcher").dispatcher;  // A reply may free it.
    ran = kept.pump(after(timeout));
  });
}

spool_status spool_dispatcher_post(spool_dispatcher* dispatcher, spool_call_fn function, void* user,
                                   spool_destroy_fn destroy) {
  return guard([&] {
    auto call = bind_user(function, {user, destroy});
    need(function, "function");
    return unless(need(dispatcher, "dispatcher").dispatcher.post(std::move(call)), SPOOL_CLOSED,
                  "the dispatcher's thread has ended");
  });
}

spool_status spool_dispatcher_fd(spool_dispatcher* dispatcher, int* fd) {
  return guard([&] {
    need(fd, "fd") = -1;
    *fd = need(dispatcher, "dispatcher").dispatcher.fd();
  });
}

spool_status spool_dispatcher_handle(spool_dispatcher* dispatcher, void** handle) {
  return guard([&] {
    void*& given = output(handle, "handle");
    given = need(dispatcher, "dispatcher").dispatcher.handle();
  });
}

spool_status spool_dispatcher_on_ready(spool_dispatcher* dispatcher, spool_call_fn notify,
                                       void* user, spool_destroy_fn destroy) {
  return guard([&] {
    auto call = bind_shared(notify, {user, destroy});
    need(dispatcher, "dispatcher").dispatcher.on_ready(std::move(call));
  });
}

spool_status spool_message_loop_new(spool_message_loop** loop) {
  return guard([&] {
    auto& made = output(loop, "loop");
    made = new spool_message_loop;
  });
}

void spool_message_loop_free(spool_message_loop* loop) { free_handle(loop); }

spool_status spool_dispatcher_on_wait(spool_dispatcher* dispatcher, spool_wait_hook_fn hook,
                                      void* user, spool_destroy_fn destroy) {
  static_assert(SPOOL_WAIT_ENDS == static_cast<int>(detail::WaitStage::ends));
  return guard([&] {
    auto call = bind_shared(hook, {user, destroy});
    need_own_thread(dispatcher, "set its wait hook");
    if (!call) return detail::set_wait_hook(nullptr);
    detail::set_wait_hook(
        [call](detail::WaitStage stage) { call(static_cast<spool_wait_stage>(stage)); });
  });
}

spool_status spool_dispatcher_wake(spool_dispatcher* dispatcher) {
  return guard([&] {
    const Dispatcher kept = need(dispatcher, "dispatcher").dispatcher;  // The hook may free it.
    detail::wake_wait_hook(kept);
  });
}

spool_status spool_dispatcher_mark(spool_dispatcher* dispatcher, uint64_t* mark) {
  return guard([&] {
    uint64_t& given = output(mark, "mark");
    need_own_thread(dispatcher, "mark it");
    given = detail::mark_mail();
  });
}

spool_status spool_dispatcher_pump_marked(spool_dispatcher* dispatcher, uint64_t mark) {
  return guard([&] {
    need_own_thread(dispatcher, "pump it");
    detail::pump_marked(mark);
  });
}

const spool_caller* spool_caller_current() {
  return reinterpret_cast<const spool_caller*>(detail::current_frames());
}

spool_status spool_call_on_behalf(const spool_caller* caller, spool_call_fn function, void* user) {
  return guard([&] {
    need(function, "function");
    detail::call_on_behalf(reinterpret_cast<const detail::Frame*>(caller),
                           [&] { call_program(function, user); });
  });
}
