#include "model/checker/fiber.hpp"

#include <cxxabi.h>

#include <boost/context/detail/fcontext.hpp>
#include <utility>

namespace spool::model {
namespace {

// boost::context::fiber unwinds its stack when it is destroyed, so this uses the layer below.
namespace fcontext = boost::context::detail;

struct Switch {
  Fiber* from;
  Fiber* to;
};

}  // namespace

Fiber::Fiber(std::span<std::byte> stack, void (*entry)()) noexcept : entry_(entry) {
  const auto start = [](fcontext::transfer_t arrival) {
    const Switch fibers = *static_cast<Switch*>(arrival.data);
    fibers.from->context_ = arrival.fctx;
    fibers.to->entry_();
  };
  context_ = fcontext::make_fcontext(stack.data() + stack.size(), stack.size(), start);
}

void Fiber::switch_to(Fiber& next) noexcept {
  static auto* const live = reinterpret_cast<Exceptions*>(abi::__cxa_get_globals());
  exceptions_ = std::exchange(*live, next.exceptions_);
  Switch fibers{.from = this, .to = &next};
  const fcontext::transfer_t arrival = fcontext::jump_fcontext(next.context_, &fibers);
  static_cast<Switch*>(arrival.data)->from->context_ = arrival.fctx;
}

}  // namespace spool::model
