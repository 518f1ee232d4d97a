#include "core/cancel/canceller.hpp"

#include <string>

#include "core/dispatch/frame.hpp"

namespace spool::detail {

Cancellation cancelled_now(CancelReason reason, std::string_view message) {
  const std::chrono::steady_clock::time_point at{std::chrono::nanoseconds(now())};
  return {reason, std::string(message), at};
}

Canceller::~Canceller() {
  while (first_ != nullptr) std::exchange(first_, first_->next_)->release();
}

bool Canceller::add(CancelState& state, const Cancellation& cancellation, const TaskHandle* task,
                    Wakeups& wakeups) noexcept {
  using Cancel = CancelState::Cancel;
  const Cancel result = state.try_cancel(cancellation, task, wakeups);
  if (result != Cancel::begun) return result == Cancel::done;
  append(state, state);
  for (CancelState* parent = &state; parent != nullptr; parent = parent->next_) {
    const ScopedLock lock(parent->lock_);
    while (CancelState::ParentLink* link = parent->children_.pop_front()) {
      CancelState& child = *link->child;
      if (child.try_cancel(cancellation, nullptr, wakeups) == Cancel::begun) append(child, child);
    }
  }
  return true;
}

void Canceller::take_over(Canceller& other) noexcept {
  if (other.empty()) return;
  append(*std::exchange(other.first_, nullptr), *std::exchange(other.last_, nullptr));
  other.next_to_detach_ = other.next_to_call_ = nullptr;
}

void Canceller::append(CancelState& first, CancelState& last) noexcept {
  (last_ != nullptr ? last_->next_ : first_) = &first;
  last_ = &last;
  if (next_to_detach_ == nullptr) next_to_detach_ = &first;
  if (next_to_call_ == nullptr) next_to_call_ = &first;
}

void Canceller::run() noexcept {
  const Frame frame(Frame::Kind::cancelling, this);
  while (next_to_call_ != nullptr) {
    if (next_to_detach_ != nullptr) {
      CancelState& state = *std::exchange(next_to_detach_, next_to_detach_->next_);
      if (const TaskPin task = state.detach()) task.get()->on_cancel(*this);
    } else if (CancelState* state = next_to_call_; !state->run_one_callback()) {
      next_to_call_ = state->next_;
    }
  }
}

void Canceller::run_or_hand_over() noexcept {
  constexpr int deepest = 16;
  const auto is_cancelling = [](const Frame& frame) {
    return frame.kind == Frame::Kind::cancelling;
  };
  int depth = 0;
  Frame::for_each([&](const Frame& frame) { depth += is_cancelling(frame) ? 1 : 0; });
  if (depth < deepest) return run();
  static_cast<Canceller*>(Frame::find(is_cancelling)->subject)->take_over(*this);
}

void Canceller::finish_enclosing() noexcept {
  // Each of the remaining callbacks may wait in its turn, and the stack has to hold them.
  constexpr int deepest = 256;
  Frame::for_each([](const Frame& frame) {
    if (frame.kind == Frame::Kind::cancelling && Frame::count(frame.subject) < deepest) {
      static_cast<Canceller*>(frame.subject)->run();
    }
  });
}

}  // namespace spool::detail
