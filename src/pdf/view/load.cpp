#include "pdf/view/load.hpp"

#include <algorithm>
#include <utility>

namespace spool::pdf::view {

Load::Load(const PageSupply& supply, int page, const PageRequest& request, Priority priority) {
  // It runs even if the Load has gone, so that no failure is reported as unobserved.
  const auto reply = [weak = std::weak_ptr(state_), tell = supply.on_arrival](Task<Page>& task) {
    const std::shared_ptr<State> state = weak.lock();
    try {
      const Page& result = task.get();
      if (state) state->page = result;
    } catch (const std::exception& error) {
      if (state) state->error = error.what();
    }
    if (!state) return;
    state->task = {};
    state->partial = {};
    tell();
  };
  const auto show = [weak = std::weak_ptr(state_), tell = supply.on_arrival](const Page& picture) {
    const std::shared_ptr<State> state = weak.lock();
    if (!state) return;
    state->partial = picture;
    tell();
  };
  state_->priority = priority;
  try {
    Renderer& renderer = *supply.renderer;
    const TaskOptions options{.priority = priority, .reply_on = Dispatcher::current()};
    state_->task =
        request.image && supply.in_stages
            ? renderer.page_progressively(supply.document, page, request, show, reply, options)
            : renderer.page(supply.document, page, request, reply, options);
  } catch (const std::exception& error) {
    state_->error = error.what();
  }
}

Load::State::~State() {
  if (task) task.cancel(CancelReason::superseded, "the view no longer needs it");
}

void Load::set_priority(Priority priority) {
  if (std::exchange(state_->priority, priority) == priority || done()) return;
  state_->task.set_priority(priority);
}

std::size_t background_loads(const PageSupply& supply) {
  constexpr int most = 4;  // Each starts a worker, which then holds the document.
  // A running page is not interrupted, so one worker is left for what scrolls into view.
  return static_cast<std::size_t>(std::clamp(supply.renderer->options().workers - 1, 1, most));
}

}  // namespace spool::pdf::view
