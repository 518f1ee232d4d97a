#include <spool/detail/callback_handle.hpp>

#include "core/base/access.hpp"
#include "core/base/per_process.hpp"
#include "core/callback/callback_object.hpp"

namespace spool::detail {

void CallbackHandle::wait_callbacks(Pending pending) const {
  if (const auto object = object_) use(object).wait_callbacks(pending);
}

void CallbackHandle::close() const {
  if (const auto object = object_) use(object).close_by_handle();
}

CallbackHandle& CallbackHandle::operator=(CallbackHandle&& other) noexcept {
  if (this == &other) return *this;
  // The callback's captures may own this handle, so destroying them is the last step.
  const auto old = object_;
  const bool live = old && !old->inherited();
  if (live) old->pin(true);
  destroy_object();
  object_ = std::move(other.object_);
  if (live) old->pin(false);
  return *this;
}

// The handle stays whole meanwhile, since a running callback may still use it.
void CallbackHandle::destroy_object() const noexcept {
  if (object_) object_->inherited() ? keep_forever(object_.get()) : object_->close_and_wait();
}

}  // namespace spool::detail
