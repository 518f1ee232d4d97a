#include "pdf/api/renderer_impl.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <utility>

#include "os/input_file.hpp"
#include "pdf/options/table.hpp"

namespace spool::pdf::detail {
namespace {

/// Tells the supervisor what the executor does to one task.
class TaskObserver final : public spool::detail::RemoteOwner {
 public:
  TaskObserver(std::shared_ptr<CommandQueue> commands, const Operation& operation)
      : commands_(std::move(commands)), id_(operation.id), holds_worker_(operation.holds_worker) {}

  void on_cancelled() noexcept override { commands_->push(Cancel{id_}); }
  void on_priority_changed() noexcept override { commands_->push(ChangePriority{id_}); }
  void on_released() noexcept override {
    if (holds_worker_) commands_->push(ReleaseWorker{id_});
  }

 private:
  std::shared_ptr<CommandQueue> commands_;
  OperationId id_;
  bool holds_worker_;
};

RendererOptions checked(RendererOptions options) {
  // A worker costs three descriptors. The workers get at most half of them.
  const auto affordable = std::clamp<std::size_t>(os::descriptor_limit() / 6, 1, 4096);
  options.workers = std::min(options.workers == 0 ? usable_cpus() : options.workers,
                             static_cast<int>(affordable));
  options::check_ranges(Option::Target::renderer, {.renderer = options});
  return options;
}

}  // namespace

RendererImpl::RendererImpl(Executor& executor, RendererOptions options, const char* package_worker)
    : executor_(executor),
      executor_handle_(executor),
      options_(checked(std::move(options))),
      supervisor_(std::make_shared<Supervisor>(options_, plan_launch(options_, package_worker))),
      commands_(supervisor_->commands()) {}

std::unique_ptr<Operation> RendererImpl::new_operation() {
  auto operation = std::make_unique<Operation>();
  operation->id = ++last_id_;
  return operation;
}

std::unique_ptr<Operation> RendererImpl::open(Source source, const OpenOptions& options) {
  Input* input = Access::input(source);
  if (!input) throw std::invalid_argument("spool: the Source has been moved from");
  std::unique_ptr<Operation> operation = new_operation();
  operation->state = std::make_shared<DocumentState>();
  operation->state->commands = commands_;
  operation->state->id = operation->document = operation->id;
  operation->state->name = options.name.empty() ? input->name() : options.name;
  operation->input = std::move(*input);
  operation->passwords = options.passwords;
  operation->outline = options.outline;
  return operation;
}

std::unique_ptr<Operation> RendererImpl::page(const Document& document, int index,
                                              const PageRequest& request) {
  validate(request);
  const std::shared_ptr<DocumentState>& state = Access::state(document);
  if (!state) throw std::invalid_argument("spool: the Document is empty");
  if (state->commands != commands_) {
    throw std::invalid_argument("spool: " + state->name + " was opened by another Renderer");
  }
  std::unique_ptr<Operation> operation = new_operation();
  operation->state = state;
  operation->document = state->id;
  operation->page = index;
  const std::int64_t most = options_.max_pixels;
  operation->asked = {.document = state->id,
                      .index = index,
                      .request = request,
                      .max_pixels = most > 0 ? most : std::numeric_limits<std::int64_t>::max()};
  operation->tile = operation->asked.geometry().is_partial();
  return operation;
}

std::shared_ptr<spool::detail::RemoteOwner> RendererImpl::observer_for(
    const Operation& operation) const {
  return std::make_shared<TaskObserver>(commands_, operation);
}

}  // namespace spool::pdf::detail
