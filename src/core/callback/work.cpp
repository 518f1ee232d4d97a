#include <spool/work.hpp>

#include "core/base/access.hpp"
#include "core/callback/callback_object.hpp"

namespace spool {
namespace detail {
namespace {

class WorkObject final : public CallbackObject {
 public:
  WorkObject(const Environment& environment, Callback<> function)
      : CallbackObject(environment, Overlap::allowed), function_(std::move(function)) {}

  bool submit() noexcept {
    Section section(core().lock);
    if (inert()) return false;
    queue_one(section);
    return true;
  }

 private:
  void call(WaitResult /*result*/) override { function_(); }
  void destroy_function() noexcept override { function_.reset(); }

  Callback<> function_;
};

}  // namespace
}  // namespace detail

void Work::create(const Environment& environment, detail::Callback<> callback) {
  object_ = detail::CallbackObject::create<detail::WorkObject>(environment, std::move(callback));
}

bool Work::submit() const {
  return object_ && static_cast<detail::WorkObject&>(use(object_)).submit();
}

}  // namespace spool
