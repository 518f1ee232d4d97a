#include "core/cancel/cancel_state.hpp"

#include <spool/detail/task_node.hpp>

#include "core/base/access.hpp"
#include "core/cancel/canceller.hpp"
#include "core/cancel/deadline_thread.hpp"
#include "core/dispatch/frame.hpp"
#include "core/dispatch/thread_state.hpp"
#include "core/reactor/reactor.hpp"
#include "core/report/report.hpp"

namespace spool::detail {

void CancelCallback::run() noexcept {
  LockOrder::assert_none_held();
  try {
    function();
  } catch (...) {
    report_error(std::current_exception(), "a cancel callback");
  }
  function.reset();
}

Ref<CancelState> CancelState::linked(std::span<const CancelToken> parents, Timeout timeout) {
  auto state = Ref<CancelState>::make();
  auto last = state->parents_.before_begin();
  for (const CancelToken& token : parents) {
    if (const Ref<CancelState>& parent = Access::state(token)) {
      parent->check();
      last = state->parents_.insert_after(last, ParentLink{{}, parent, state.get()});
    }
  }
  const Deadline deadline(timeout);
  if (!deadline.is_never() && !deadline.had_passed_when_made()) {
    DeadlineThread::get().start();
    state->timers_ = &Reactor::get().timers();
  }

  Canceller canceller;
  for (ParentLink& link : state->parents_) state->follow(link, canceller);
  if (deadline.had_passed_when_made()) canceller.add(*state, cancelled_now(CancelReason::timeout));
  if (state->timers_ != nullptr) state->timers_->add(*state, deadline);
  // A parent's canceller may have come and gone while we were still linking.
  if (state->cancelled()) state->unlink();
  return state;
}

#ifdef __cpp_lib_jthread
Ref<CancelState> CancelState::following(const std::stop_token& stop) {
  auto state = Ref<CancelState>::make();
  auto bridge = std::make_unique<StopBridge>();
  bridge->token = stop;
  // The state may be dying, but ~stop_callback then keeps its memory until this has returned.
  bridge->callback.emplace(stop, [raw = state.get()] {
    Canceller canceller;
    canceller.add(*raw, cancelled_now(CancelReason::user));
    canceller.run();
  });
  const ScopedLock lock(state->lock_);
  state->stop_ = std::move(bridge);
  return state;
}

std::stop_token CancelState::stop_token() {
  const ScopedLock lock(lock_);
  if (!stop_) {
    auto bridge = std::make_unique<StopBridge>();
    std::stop_source source;
    bridge->token = source.get_token();
    if (cancelled()) source.request_stop();  // It has no callbacks yet.
    bridge->request_stop = [source]() mutable { source.request_stop(); };
    stop_ = std::move(bridge);
  }
  return stop_->token;
}
#endif

bool CancelState::add_callback(CancelCallback& callback) noexcept {
  const ScopedLock lock(lock_);
  if (cancelled()) return false;
  callback.retain();
  callbacks_.push_back(callback);
  return true;
}

const ThreadState* CancelState::remove_callback(CancelCallback& callback) noexcept {
  const ScopedLock lock(lock_);
  if (callbacks_.remove_if_present(callback)) callback.release();  // The caller has another.
  return callback.runner;
}

void CancelState::set_task(const TaskHandle& task) noexcept {
  const ScopedLock lock(lock_);
  if (!cancelled()) task_ = TaskPin(*TaskAccess::task(task));
}

TaskPin CancelState::detach() noexcept {
  unlink();
  const ScopedLock lock(lock_);
  return std::move(task_);
}

CancelState::Cancel CancelState::try_cancel(const Cancellation& cancellation,
                                            const TaskHandle* task, Wakeups& wakeups) noexcept {
  const ScopedLock lock(lock_);
  const bool bare = task == nullptr && !task_ && children_.empty() && callbacks_.empty() && !stop_;
  if (cancelled() || (!bare && !try_retain())) return Cancel::too_late;
  cancellation_ = cancellation;
  if (task != nullptr && !task_) task_ = TaskPin(*TaskAccess::task(*task));
  flag_.open(wakeups);
  return bare ? Cancel::done : Cancel::begun;
}

bool CancelState::run_one_callback() noexcept {
  Callback<> request_stop;
  Ref<CancelCallback> callback;
  {
    const ScopedLock lock(lock_);
    if (stop_) request_stop = std::move(stop_->request_stop);
    if (!request_stop && !callbacks_.empty()) {
      callback = Ref<CancelCallback>::adopt(callbacks_.pop_front());
      callback->runner = &ThreadState::current();
      callback->runner_id = callback->runner->id;
    }
  }
  if (request_stop) {
    request_stop();
    return true;
  }
  if (!callback) return false;
  {
    const Frame frame(Frame::Kind::callback, callback.get());
    callback->run();
  }
  Wakeups wakeups;
  callback->returned.open(wakeups);
  return true;
}

void CancelState::follow(ParentLink& link, Canceller& canceller) noexcept {
  CancelState& parent = *link.parent;
  {
    const ScopedLock lock(parent.lock_);
    if (!parent.cancelled()) return parent.children_.push_back(link);
  }
  canceller.add(*this, parent.cancellation());
}

void CancelState::unlink() noexcept {
  if (timers_ != nullptr) timers_->remove(*this);
  for (ParentLink& link : parents_) {
    const ScopedLock lock(link.parent->lock_);
    link.parent->children_.remove_if_present(link);
  }
}

// The flag is set here, so that it is on time even while the deadline thread is in a callback.
Time CancelState::expire(Wakeups& wakeups) noexcept {
  Canceller canceller;
  canceller.add(*this, cancelled_now(CancelReason::timeout), nullptr, wakeups);
  if (!canceller.empty()) DeadlineThread::get().finish(canceller, wakeups);
  return 0;
}

// Deleting a state releases its parents. A list in place of recursion lets a chain be any length.
void CancelState::dispose() noexcept {
  static thread_local CancelState* dying = nullptr;
  static thread_local bool disposing = false;
  unlink();
  next_ = std::exchange(dying, this);
  if (std::exchange(disposing, true)) return;
  while (dying != nullptr) {
    CancelState* state = std::exchange(dying, dying->next_);
#ifdef __cpp_lib_jthread
    // First, since that callback may still be looking at the rest, and at `stop_`.
    if (state->stop_) state->stop_->callback.reset();
#endif
    delete state;
  }
  disposing = false;
}

}  // namespace spool::detail
