#include "capi/arguments.hpp"
#include "capi/handles.hpp"

using namespace spool;
using namespace spool::capi;

spool_status spool_dispatcher_current(spool_dispatcher** dispatcher) {
  return guard([&] {
    auto& made = output(dispatcher, "dispatcher");
    made = new spool_dispatcher{Dispatcher::current()};
  });
}

void spool_dispatcher_free(spool_dispatcher* dispatcher) { delete dispatcher; }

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

spool_status spool_dispatcher_on_ready(spool_dispatcher* dispatcher, spool_call_fn notify,
                                       void* user, spool_destroy_fn destroy) {
  return guard([&] {
    auto call = bind_shared(notify, {user, destroy});
    need(dispatcher, "dispatcher").dispatcher.on_ready(std::move(call));
  });
}
