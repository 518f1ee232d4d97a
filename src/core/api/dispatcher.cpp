#include <cstdint>
#include <memory>
#include <stdexcept>
#include <system_error>

#include <spool/dispatcher.hpp>

#include "core/base/access.hpp"
#include "core/dispatch/blocker.hpp"
#include "core/dispatch/frame.hpp"
#include "core/dispatch/thread_state.hpp"
#include "core/executor/executor_core.hpp"
#include "core/group/post_member.hpp"
#include "core/report/report.hpp"
#include "core/trace/trace.hpp"

namespace spool {
namespace detail {
namespace {

class PostedFunction final : public Mail {
 public:
  PostedFunction(Callback<> function, const Ref<ThreadState>& target)
      : Mail(target.get() == ThreadState::current_if_any() && !is_in_task() ? Kind::function
                                                                            : Kind::sent_function),
        function_(std::move(function)) {
    if (kind != Kind::sent_function) return;
    if (const Frame* sender = Frame::innermost(); sender != nullptr && sender->core != nullptr) {
      executor_ = sender->core;
      if (GroupState* group = group_of(*sender)) {
        member_ = Ref<PostMember>::make(target);
        group->add(*member_, {});
      }
    } else if (const Worker* worker = Worker::current()) {
      executor_ = &worker->core;
    }
  }

  PostedFunction(const PostedFunction&) = delete;
  PostedFunction& operator=(const PostedFunction&) = delete;
  ~PostedFunction() {
    function_.reset();
    if (member_) member_->leave();
  }

  bool belongs_to(const void* owner) const noexcept override {
    return owner == executor_ || owner == (member_ ? member_->group() : nullptr);
  }
  bool is_post_of_work() const noexcept override { return executor_ != nullptr; }

  bool deliver(const Mailbox& /*mailbox*/, bool run) noexcept override {
    const Frame frame(Frame::Kind::reply);
    if (member_) member_->begin();
    try {
      const TraceSlice slice("post");
      if (run) function_();
    } catch (...) {
      report_error(std::current_exception(), "a function posted to a dispatcher");
    }
    delete this;
    return run;
  }

 private:
  static bool is_in_task() noexcept {
    const Frame* frame = Frame::innermost();
    return frame != nullptr && frame->kind == Frame::Kind::task;
  }

  Callback<> function_;
  const void* executor_ = nullptr;  // The sender's, only to compare.
  Ref<PostMember> member_;
};

}  // namespace
}  // namespace detail

using detail::ThreadState;

Dispatcher Dispatcher::current() {
  return detail::Access::wrap<Dispatcher>(detail::Ref<ThreadState>::share(&ThreadState::current()));
}

int Dispatcher::pump(Timeout timeout) const {
  if (const ThreadState& owner = use(state_); !is_current()) {
    throw std::logic_error("spool: pump() on " + detail::describe_thread(os::thread_id()) +
                           ", but the dispatcher belongs to " + detail::describe_thread(owner.id));
  }
  detail::Blocker blocker({.name = "pump()"}, {.all = true});
  blocker.until([&] { return blocker.served().taken > 0; }, detail::Deadline(timeout));
  return blocker.served().ran;
}

bool Dispatcher::enqueue(detail::Callback<> function) const {
  state_->check();
  const auto target = state_;  // The function may run, and destroy this handle, before we return.
  auto* posted = new detail::PostedFunction(std::move(function), target);
  if (detail::Wakeups wakeups; !target->mailbox.push(*posted, wakeups)) {
    delete posted;
    return false;
  }
  if (target->alerts.wanted()) target->alerts.alert();
  return true;
}

int Dispatcher::fd() const {
  if (!os::has_handles) return use(state_).alerts.fd();
  throw std::system_error(std::make_error_code(std::errc::not_supported),
                          "spool: on Windows a dispatcher has a handle, and no descriptor");
}

void* Dispatcher::handle() const {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a handle is no address
  if (os::has_handles) return reinterpret_cast<void*>(std::intptr_t{use(state_).alerts.fd()});
  throw std::system_error(std::make_error_code(std::errc::not_supported),
                          "spool: a dispatcher has a handle only on Windows; use its descriptor");
}

void Dispatcher::on_ready(detail::Hook<> notify) const {
  std::function<void()>& function = notify;  // Wrapped anew, an empty one would not be empty.
  use(state_).alerts.set_listener(std::move(function));
}

bool Dispatcher::is_current() const noexcept {
  return state_.get() == ThreadState::current_if_any();
}

}  // namespace spool
