#include <spool/this_callback.hpp>

#include "core/executor/worker.hpp"

namespace spool {

void detail::call_on_return(Callback<> action) {
  Worker::Call::current("on_return").on_return(std::move(action));
}

void this_callback::disassociate() { detail::Worker::Call::current("disassociate").disassociate(); }

}  // namespace spool
