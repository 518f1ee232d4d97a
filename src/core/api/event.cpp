#include <spool/event.hpp>

#include "core/base/access.hpp"
#include "core/dispatch/blocker.hpp"
#include "core/sync/signal.hpp"

namespace spool {

Event::Event(Reset reset, bool initially_set)
    : state_(detail::Ref<detail::Signal>::make(
          reset == Reset::manual ? detail::Signal::Kind::manual : detail::Signal::Kind::automatic,
          initially_set ? 1 : 0)) {}

void Event::set() const {
  detail::Wakeups wakeups;
  use(state_).post(wakeups);
}

void Event::reset() const { use(state_).clear(); }

bool Event::is_set() const { return use(state_).is_set(); }

bool Event::wait(Timeout timeout) const {
  return use(state_).try_take() ||
         detail::Blocker({.name = "Event::wait()"}).take(state_, detail::Deadline(timeout));
}

}  // namespace spool
