#include "pdf/api/renderer_impl.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <utility>

#include "base/text.hpp"
#include "os/input_file.hpp"
#include "os/quotas.hpp"
#include "pdf/options/table.hpp"
#include "pdf/supervise/memory_share.hpp"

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

int default_workers(std::int64_t max_memory) {
  const auto room = os::cgroup_memory_room();
  return room ? std::min(usable_cpus(), workers_that_fit(*room, max_memory)) : usable_cpus();
}

RendererOptions checked(RendererOptions options) {
  // A worker costs three descriptors. The workers get at most half of them.
  const auto affordable = std::clamp<std::size_t>(os::descriptor_limit() / 6, 1, 4096);
  options.workers =
      std::min(options.workers == 0 ? default_workers(options.max_memory) : options.workers,
               static_cast<int>(affordable));
  options::check_ranges(Option::Target::renderer, {.renderer = options});
  return options;
}

void require_utf8(const FieldValues& values) {
  const auto require = [](const std::string& text) {
    if (!base::valid_utf8(text)) throw OptionError("values", "names and values must be UTF-8");
  };
  for (const auto& [name, value] : values) {
    require(name);
    if (const auto* text = std::get_if<std::string>(&value)) require(*text);
    if (const auto* list = std::get_if<std::vector<std::string>>(&value))
      std::ranges::for_each(*list, require);
  }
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
  operation->watcher = operation->state->watcher = std::exchange(input->watcher, std::nullopt);
  operation->input = std::move(*input);
  operation->passwords = options.passwords;
  operation->outline = options.outline;
  return operation;
}

std::unique_ptr<Operation> RendererImpl::operation_on(const Document& document) {
  const std::shared_ptr<DocumentState>& state = Access::state(document);
  if (!state) throw std::invalid_argument("spool: the Document is empty");
  if (state->commands != commands_) {
    throw std::invalid_argument("spool: " + state->name + " was opened by another Renderer");
  }
  std::unique_ptr<Operation> operation = new_operation();
  operation->state = state;
  operation->watcher = state->watcher;
  operation->document = state->id;
  const std::int64_t most = options_.max_pixels;
  operation->asked = {.document = state->id,
                      .max_pixels = most > 0 ? most : std::numeric_limits<std::int64_t>::max()};
  return operation;
}

std::unique_ptr<Operation> RendererImpl::read(const Document& document, Export wanted) {
  if (const auto* copy = std::get_if<FilledCopy>(&wanted)) require_utf8(copy->values);
  std::unique_ptr<Operation> operation = operation_on(document);
  operation->is_export = true;
  if (const auto* list = std::get_if<ImageList>(&wanted)) operation->page = list->page;
  if (const auto* image = std::get_if<EmbeddedImage>(&wanted)) operation->page = image->page;
  operation->wanted = std::move(wanted);
  return operation;
}

std::unique_ptr<Operation> RendererImpl::page(const Document& document, int index,
                                              const PageRequest& request) {
  validate(request);
  std::unique_ptr<Operation> operation = operation_on(document);
  operation->page = operation->asked.index = index;
  operation->asked.request = request;
  operation->tile = operation->asked.geometry().is_partial();
  return operation;
}

std::shared_ptr<spool::detail::RemoteOwner> RendererImpl::observer_for(
    const Operation& operation) const {
  return std::make_shared<TaskObserver>(commands_, operation);
}

}  // namespace spool::pdf::detail
