// Each call works on a copy of the handle, so a thread that it wakes may free the original at once.

#include "capi/arguments.hpp"
#include "capi/handles.hpp"

using namespace spool;
using namespace spool::capi;

namespace {

Event copy_of(spool_event* event) { return need(event, "event").event; }
Semaphore copy_of(spool_semaphore* semaphore) { return need(semaphore, "semaphore").semaphore; }

}  // namespace

spool_status spool_event_new(spool_reset reset, spool_event** event) {
  return guard([&] {
    auto& made = output(event, "event");
    made = new spool_event{Event(convert(reset, Event::Reset::automatic, "spool_reset"))};
  });
}

void spool_event_free(spool_event* event) { free_handle(event); }

spool_status spool_event_set(spool_event* event) {
  return guard([&] { copy_of(event).set(); });
}

spool_status spool_event_reset(spool_event* event) {
  return guard([&] { copy_of(event).reset(); });
}

spool_status spool_event_wait(spool_event* event, spool_duration timeout) {
  return guard([&] { return in_time(copy_of(event).wait(after(timeout))); });
}

spool_status spool_semaphore_new(int count, spool_semaphore** semaphore) {
  return guard([&] {
    auto& made = output(semaphore, "semaphore");
    made = new spool_semaphore{Semaphore(count)};
  });
}

void spool_semaphore_free(spool_semaphore* semaphore) { free_handle(semaphore); }

spool_status spool_semaphore_release(spool_semaphore* semaphore, int count) {
  return guard([&] { copy_of(semaphore).release(count); });
}

spool_status spool_semaphore_wait(spool_semaphore* semaphore, spool_duration timeout) {
  return guard([&] { return in_time(copy_of(semaphore).wait(after(timeout))); });
}
