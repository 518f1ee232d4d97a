#include "pdf/view/load.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace spool::pdf::view {

Load::Load(const PageSupply& supply, int page, const PageRequest& request, Priority priority) {
  state_->supply = supply;
  state_->index = page;
  state_->request = request;
  state_->priority = priority;
  ask(state_);
}

void Load::ask(const std::shared_ptr<State>& state) {
  // It runs even if the Load has gone, so that no failure is reported as unobserved.
  const auto reply = [weak = std::weak_ptr(state)](Task<Page>& task) {
    const std::shared_ptr<State> alive = weak.lock();
    try {
      const Page& result = task.get();
      if (alive) alive->page = result;
    } catch (const std::exception& error) {
      if (alive) alive->error = error.what();
    }
    if (!alive) return;
    alive->done = true;
    alive->task = {};
    alive->partial = {};
    alive->supply.on_arrival();
  };
  const auto show = [weak = std::weak_ptr(state)](const Page& picture) {
    const std::shared_ptr<State> alive = weak.lock();
    if (!alive) return;
    alive->partial = picture;
    alive->supply.on_arrival();
  };
  try {
    const PageSupply& supply = state->supply;
    const PageRequest& request = state->request;
    const TaskOptions options{.priority = state->priority, .reply_on = Dispatcher::current()};
    state->task =
        request.image && supply.in_stages
            ? supply.renderer->page_progressively(supply.document, state->index, request, show,
                                                  reply, options)
            : supply.renderer->page(supply.document, state->index, request, reply, options);
  } catch (const QueueFull&) {
    ask_later(state);
  } catch (const std::exception& error) {
    state->done = true;
    state->error = error.what();
  }
}

// The timer is the shared pool's, since one of the renderer's executor would end with its shutdown.
void Load::ask_later(const std::shared_ptr<State>& state) {
  constexpr std::chrono::milliseconds pause{20};  // About a frame.
  state->retry = Timer([weak = std::weak_ptr(state), thread = Dispatcher::current()] {
    thread.post([weak] {
      const std::shared_ptr<State> alive = weak.lock();
      if (!alive) return;
      ask(alive);
      if (alive->done) alive->supply.on_arrival();
    });
  });
  state->retry.arm(pause);
}

Load::State::~State() {
  if (task) task.cancel(CancelReason::superseded, "the view no longer needs it");
}

void Load::set_priority(Priority priority) {
  if (std::exchange(state_->priority, priority) == priority || !state_->task) return;
  state_->task.set_priority(priority);
}

std::size_t background_loads(const PageSupply& supply) {
  constexpr int most = 4;  // Each starts a worker, which then holds the document.
  // A running page is not interrupted, so one worker is left for what scrolls into view.
  return static_cast<std::size_t>(std::clamp(supply.renderer->options().workers - 1, 1, most));
}

}  // namespace spool::pdf::view
