#include <spool/pdf/batch.hpp>

#include <memory>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "pdf/batch/batch_state.hpp"
#include "pdf/batch/naming/extensions.hpp"
#include "pdf/source/input.hpp"
#include "pdf/supervise/handles.hpp"

namespace spool::pdf {
namespace {

const BatchOptions& without_short_options(const BatchOptions& options) {
  if (request_for(options.render, options.encode) != request_for({}, {})) {
    throw OptionError("render", "it and encode are for render_batch; give a Batch a PageRequest");
  }
  return options;
}

void add_to(detail::BatchState& state, batch::Input input) {
  if (state.inputs().add(std::move(input))) return;
  throw std::logic_error(
      "spool: the batch is closed; to add inputs after the first next(), set keep_open");
}

BatchSummary run_to_end(Renderer& renderer, const PageRequest& request, BatchOptions options,
                        const PageCallback& on_page) {
  options.keep_open = false;
  return detail::BatchState(renderer, request, std::move(options)).for_each(on_page);
}

}  // namespace

Batch::Batch(Renderer& renderer, const PageRequest& request, const BatchOptions& options)
    : executor_(renderer.executor()),
      state_(std::make_shared<detail::BatchState>(renderer, request,
                                                  without_short_options(options))) {}

Batch::~Batch() {
  if (fork_guard_.inherited()) {
    // Its locks may be held for ever here, and its unfinished files are the parent's.
    std::ignore = std::make_unique<decltype(state_)>(std::move(state_)).release();
  } else {
    state_->abandon();
  }
}

detail::BatchState& Batch::state() const {
  fork_guard_.check();
  return *state_;
}

void Batch::add(Source source, std::string name, std::string folder) {
  const detail::Input* const given = detail::Access::input(source);
  if (given == nullptr) throw std::invalid_argument("spool: the Source has been moved from");
  if (!folder.empty() && !folder.ends_with('/')) folder += '/';
  if (name.empty()) name = given->name();
  batch::Input input{.name = std::move(name), .folder = std::move(folder)};
  if (given->path()) {
    input.location = given->path()->string();
  } else {
    input.location.emplace();
    input.source = std::make_shared<Source>(std::move(source));
  }
  add_to(state(), std::move(input));
}

void Batch::add_failure(const Error& error) {
  add_to(state(), {.name = error.file(), .location = "", .error = error});
}

// A callback or another thread may destroy the Batch during these calls, so they hold its state.

bool Batch::wait_for_room() {
  fork_guard_.check();
  return std::shared_ptr(state_)->inputs().wait_for_room();
}

std::optional<PageReport> Batch::next(Timeout timeout) {
  fork_guard_.check();
  return std::shared_ptr(state_)->next(timeout);
}

Coroutine<std::optional<PageReport>> Batch::await_next() {
  fork_guard_.check();
  return detail::BatchState::await_next(state_);
}

void Batch::close() { state().inputs().close(); }

void Batch::cancel() {
  if (!fork_guard_.inherited()) state_->cancel();
}

bool Batch::ended() const { return state().ended(); }

BatchSummary Batch::summary() const { return state().summary(); }

const PageRequest& Batch::request() const noexcept { return state_->request(); }

BatchSummary render_batch(Renderer& renderer, const BatchOptions& options,
                          const PageCallback& on_page) {
  PageRequest request = request_for(options.render, options.encode);
  // EncodeOptions always has a format, so a name decides if it is one file's, or meets the default.
  if (batch::is_one_file(request, options.output) ||
      (request.format == EncodeOptions().format && format_of(options.name))) {
    request.format.reset();
  }
  return run_to_end(renderer, request, options, on_page);
}

BatchSummary text_batch(Renderer& renderer, const BatchOptions& options,
                        const PageCallback& on_page) {
  const TextOptions text{options.encode.order, options.encode.words, options.render.crop};
  return run_to_end(renderer, request_for(text), options, on_page);
}

}  // namespace spool::pdf
