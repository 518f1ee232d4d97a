#include "pdf/supervise/supervisor.hpp"

#include <algorithm>
#include <exception>
#include <span>
#include <system_error>
#include <utility>
#include <variant>

#include <spool/detail/no_replies_scope.hpp>

#include "base/assert.hpp"
#include "os/input_file.hpp"
#include "pdf/supervise/worker_trace.hpp"
#include "pdf/wire/replies.hpp"
#include "pdf/wire/requests.hpp"

namespace spool::pdf::detail {
namespace {

// Most descriptors are left to the host, and to results as they arrive.
std::size_t descriptors_for_inputs() {
  return std::clamp<std::size_t>(os::descriptor_limit() / 8, 1, 256);
}

std::vector<std::string> passwords_to_send(const Operation& operation) {
  if (!operation.is_first_open()) return operation.state->password;
  return passwords_for_one_open(std::span(operation.passwords).subspan(operation.passwords_tried));
}

bool is_fill(const Operation& operation) {
  return std::holds_alternative<FilledCopy>(operation.wanted);
}

const char* activity_of(const Operation& operation, bool opening) {
  if (opening) return "opening the document";
  if (operation.is_export) return is_fill(operation) ? "filling the form" : "extracting";
  return operation.asked.request.image ? "rendering" : "extracting the text";
}

}  // namespace

Supervisor::Supervisor(RendererOptions options, Launch launch)
    : options_(std::move(options)),
      launch_(std::move(launch)),
      executor_({.workers = 1, .name = "spool-pdf", .max_spares = 0}),
      commands_(
          std::make_shared<CommandQueue>([this] { executor_.post([this] { run_commands(); }); })),
      scheduler_(static_cast<std::size_t>(options_.workers)),
      inputs_(descriptors_for_inputs(),
              {.is_in_use = [this](protocol::DocumentId id) { return scheduler_.is_in_use(id); },
               .close = [this](protocol::DocumentId id) { scheduler_.close(id); }}),
      pool_(executor_, options_, launch_, scheduler_, *this),
      holds_(static_cast<std::size_t>(options_.workers)),
      retries_(holds_.size()),
      dispatch_(executor_, [this] { dispatch(); }) {
  SPOOL_ASSERT(options_.workers > 0);
}

// Every callback that refers to the supervisor is either posted by the command queue, and so comes
// before shut_down(), or belongs to a Wait, Timer or Work that shut_down() closes on the same
// thread. The supervisor lives until shut_down() has returned.
void Supervisor::stop(std::shared_ptr<Supervisor> supervisor) {
  Supervisor& self = *supervisor;
  self.commands_->close();
  if (self.is_own_thread()) {
    return self.executor_.post([kept = std::move(supervisor)] { kept->shut_down(); });
  }
  // The Renderer's owner may be half destroyed, so none of its replies may run here.
  const spool::detail::NoRepliesScope no_replies;
  self.executor_.submit([&self] { self.shut_down(); }).wait();
  self.executor_.shutdown();
  supervisor.reset();  // Its executor waits once more.
}

void Supervisor::run_commands() {
  thread_ = std::this_thread::get_id();
  for (Command& command : commands_->take()) std::visit([this](auto& one) { run(one); }, command);
  dispatch_soon();
}

void Supervisor::run(Submit& command) {
  // The Cancel of an operation can arrive before its Submit, and even before its task has ended.
  if (command.operation->remote().handle().snapshot().cancellation) return;
  const OperationId id = command.operation->id;
  SPOOL_ASSERT(id != 0 && !operations_.contains(id));
  Operation& operation = *(operations_[id] = std::move(command.operation));
  if (!operation.state) return info_requests_.push_back(id);
  if (operation.input) {
    inputs_.put(operation.document, *std::exchange(operation.input, std::nullopt));
  }
  try {
    if (operation.page) require_page(*operation.state, *operation.page);
  } catch (const Error& error) {
    return fail_with(operation, error);
  }
  scheduler_.add(operation);
}

void Supervisor::run(const Cancel& command) {
  if (Operation* operation = find(command.id)) remove(*operation);
}

void Supervisor::run(const ChangePriority& command) {
  Operation* operation = find(command.id);
  if (!operation || operation->started || !operation->state) return;
  scheduler_.set_lane(*operation, static_cast<int>(operation->remote().priority()), pool_.now());
}

void Supervisor::run(const ReleaseWorker& command) {
  for (std::size_t worker = 0; worker < holds_.size(); ++worker) {
    if (holds_[worker].operation != command.id) continue;
    holds_[worker] = {};
    scheduler_.set_held(worker, false);
  }
}

void Supervisor::run(const CloseDocument& command) {
  SPOOL_ASSERT(!scheduler_.is_in_use(command.id));  // Each operation keeps its document open.
  scheduler_.close(command.id);
  inputs_.erase(command.id);
}

void Supervisor::shut_down() noexcept {
  while (!operations_.empty()) cancel_at_shutdown(remove(*operations_.begin()->second)->remote());
  dispatch_.close();
  pool_.shut_down();
  holds_.clear();
}

// It goes behind the events that are ready. So the busier this thread is, the more pages share one
// look at all the workers, and none is thought slow whose answer is only waiting to be read.
void Supervisor::dispatch_soon() {
  pool_.send_notices();  // The grace of a cancelled request has begun already.
  if (!std::exchange(dispatch_is_queued_, true)) dispatch_.submit();
}

void Supervisor::dispatch() {
  SPOOL_ASSERT(is_own_thread());
  dispatch_is_queued_ = false;
  // Both uses ask about the same moment. If a pause in starting workers ended between them,
  // operations would neither start nor fail.
  const auto may_start = [this, now = Clock::now()] { return pool_.start_policy().may_start(now); };
  pool_.reap();
  do {
    while (const auto placement =
               scheduler_.next(pool_.now(), may_start() && pool_.deserves_another())) {
      place(static_cast<Operation&>(*placement->item), placement->worker);
    }
  } while (pool_.reap());
  pool_.send_notices();
  answer_info_requests();
  if (!pool_.has_any_process() && !may_start()) fail_all_for_lack_of_workers();
  for (std::size_t worker = 0; worker < holds_.size(); ++worker) {
    if (Operation* operation = current_operation(worker)) operation->mark_started();
  }
  pool_.watch_limits();
}

// Afterwards the operation is with the worker, has failed, is being read, or still waits because no
// worker may start.
void Supervisor::place(Operation& operation, std::size_t worker) {
  int file = -1;
  protocol::OutgoingPayload wanted;  // Made only now, as it may hold a descriptor.
  try {
    if (!scheduler_.has_open(worker, operation.document)) {
      Input& input = inputs_.use(operation.document);
      file = input.descriptor();
      if (input.is_stream()) return read_stream(operation, file);
    }
    if (operation.is_export) wanted = payload_for(operation.wanted);
  } catch (const Error& error) {
    return fail(operation, error.code(), error.cause());
  } catch (const std::system_error& error) {
    return fail(operation, ErrorCode::io, "cannot read it: " + error.code().message());
  }
  if (!pool_.ensure_started(worker)) return;

  const Scheduler::Assignment& asked = scheduler_.assign({&operation, worker}, pool_.now());
  if (asked.open != 0) {
    pool_.send(worker,
               protocol::Open{.id = asked.open,
                              .document = operation.document,
                              .passwords = passwords_to_send(operation),
                              .page_sizes = operation.is_first_open(),
                              .outline = operation.outline},
               file);
  }
  if (operation.is_export) {
    pool_.send(worker,
               protocol::Export{asked.page, operation.document, std::move(wanted.payload),
                                operation.asked.max_pixels},
               wanted.file.get());
  } else if (asked.page != 0) {
    operation.asked.id = asked.page;
    pool_.send(worker, operation.asked, canvas_for(operation).get());
  }
}

// None unless the operation wants partial pictures, and there is memory for them.
os::Fd Supervisor::canvas_for(Operation& operation) try {
  if (!operation.show_partial) return {};
  constexpr std::int64_t most_pixels = 100'000'000;  // Far more than any screen shows.
  const protocol::Page& asked = operation.asked;
  const protocol::PageSize size =
      operation.state->page_sizes[static_cast<std::size_t>(asked.index)];
  if (size == protocol::PageSize{}) return {};
  const protocol::Layout layout = protocol::lay_out(
      size, protocol::geometry_of(asked.request, std::min(asked.max_pixels, most_pixels)));
  if (layout.verdict != protocol::Layout::Verdict::ok) return {};
  operation.canvas = std::make_unique<LiveCanvas>(
      executor_, size, layout, asked.request.transparent, [&operation](Page picture) {
        operation.show_partial(operation.remote(), std::move(picture));
      });
  return operation.canvas->take_file();
} catch (const std::system_error&) {
  return {};
}

// The operation leaves the scheduler meanwhile, so a slow writer takes no worker and meets no
// time-out. The operation owns the reader, so `done` cannot outlive it.
void Supervisor::read_stream(Operation& operation, int stream) {
  SPOOL_ASSERT(operation.is_first_open() && !operation.reader);
  scheduler_.remove(operation, pool_.now());
  operation.mark_started();
  const auto done = [this, &operation](os::Fd file, const std::optional<Error>& error) {
    operation.reader.reset();
    if (error) {
      fail(operation, error->code(), error->cause());
    } else {
      inputs_.put(operation.document, Input::of_descriptor(std::move(file)));
      scheduler_.add(operation);
    }
    dispatch_soon();
  };
  operation.reader = std::make_unique<StreamReader>(
      executor_, stream,
      launch_.container_share.value_or(static_cast<std::uint64_t>(options_.max_memory)), done);
}

void Supervisor::answer_info_requests() {
  if (info_requests_.empty()) return;
  if (!pool_.worker_info()) {
    if (!pool_.has_any_process()) pool_.ensure_started(0);
    return;
  }
  for (const OperationId id : std::exchange(info_requests_, {})) {
    if (Operation* operation = find(id)) {
      std::get<RemoteTask<WorkerInfo>>(remove(*operation)->task).succeed(*pool_.worker_info());
    }
  }
}

void Supervisor::fail_all_for_lack_of_workers() {
  info_requests_.clear();
  while (!operations_.empty()) {
    fail_with(*operations_.begin()->second,
              Error(ErrorCode::worker_unavailable, pool_.start_policy().reason()));
  }
  pool_.start_policy().gave_up();
}

// The worker read the file before it answered. So if the file is unchanged now, the answer comes
// from the original bytes alone.
void Supervisor::on_reply(std::size_t worker, protocol::Reply reply, os::Fd file) {
  SPOOL_ASSERT(current_operation(worker));
  Operation& operation = *current_operation(worker);
  if (spool::detail::tracing()) trace_reply(pool_.process_id(worker), operation, reply);
  if (const std::optional<Error> error = verify_input(operation)) {
    end_failed_request(worker);
    scheduler_.close(operation.document);  // Its other pages then fail without being drawn.
    fail(operation, error->code(), error->cause());
  } else if (auto* opened = std::get_if<protocol::Opened>(&reply)) {
    on_opened(worker, std::move(*opened), std::move(file));
  } else if (auto* page = std::get_if<protocol::PageDone>(&reply)) {
    on_page(worker, std::move(*page), std::move(file));
  } else if (auto* exported = std::get_if<protocol::Exported>(&reply)) {
    on_exported(worker, std::move(*exported), std::move(file));
  } else {
    on_failed(worker, std::get<protocol::Failed>(reply));
  }
}

void Supervisor::on_fault(std::size_t worker, WorkItem& item, WorkerFault fault) {
  auto& operation = static_cast<Operation&>(item);
  if (spool::detail::tracing()) trace_fault(pool_.process_id(worker), operation, fault.elapsed);
  operation.elapsed += fault.elapsed;
  // Mixed bytes can make a worker do anything, and then the change is the true cause.
  if (const std::optional<Error> error = verify_input(operation)) {
    return fail(operation, error->code(), error->cause());
  }
  switch (fault.kind) {
    case WorkerFault::Kind::crashed:
      return retry_once_reaped(operation, worker, std::move(fault.detail));
    case WorkerFault::Kind::timed_out:
      return fail(operation, ErrorCode::timeout,
                  activity_of(operation, fault.while_opening) +
                      (" took longer than " + format_duration(options_.timeout)));
    case WorkerFault::Kind::over_memory_limit:
      if (should_retry_for_memory(operation, worker)) {
        return retry_once_reaped(operation, worker, {});
      }
      return fail_for_memory(operation, "the worker ran out of memory");
    case WorkerFault::Kind::cannot_receive:
      // The shortage is in this process, so another worker would not help.
      return fail(operation, ErrorCode::io, std::move(fault.detail));
  }
}

void Supervisor::on_reaped(std::size_t worker, const std::string& ending) {
  const Retry retry = std::exchange(retries_[worker], {});
  Operation* operation = find(retry.operation);
  if (!operation) return;
  if (std::exchange(operation->retried, true)) {
    return fail(*operation, ErrorCode::crashed,
                "two workers in turn failed on it; the second " +
                    (retry.misbehaviour.empty() ? ending : retry.misbehaviour));
  }
  scheduler_.add(*operation);
  place(*operation, worker);
}

void Supervisor::on_opened(std::size_t worker, protocol::Opened reply, os::Fd file) {
  Operation& operation = *current_operation(worker);
  if (!operation.is_first_open()) {
    check_reopened(*operation.state, reply);
    return scheduler_.answered(worker, pool_.now());
  }
  describe_document(*operation.state, std::move(reply), std::move(file),
                    passwords_to_send(operation));
  succeed(operation, worker, Access::document(operation.state));
}

void Supervisor::on_page(std::size_t worker, protocol::PageDone reply, os::Fd file) {
  Operation& operation = *current_operation(worker);
  succeed(operation, worker,
          Access::page(
              page_output(*operation.state, operation.asked, std::move(reply), std::move(file))));
}

void Supervisor::on_exported(std::size_t worker, protocol::Exported reply, os::Fd file) {
  Operation& operation = *current_operation(worker);
  succeed(operation, worker,
          export_result(*operation.state, operation.wanted, std::move(reply), std::move(file)));
}

void Supervisor::on_failed(std::size_t worker, const protocol::Failed& reply) {
  Operation& operation = *current_operation(worker);
  const ErrorCode code =
      error_code(reply, scheduler_.current(worker)->open != 0, is_fill(operation));
  if (code == ErrorCode::out_of_memory && should_retry_for_memory(operation, worker)) {
    operation.elapsed += pool_.time_on_request(worker);
    pool_.kill(worker);
    return retry_once_reaped(operation, worker, {});
  }
  end_failed_request(worker);

  if (code == ErrorCode::wrong_password && operation.is_first_open()) {
    operation.passwords_tried += passwords_to_send(operation).size();
    if (operation.passwords_tried < operation.passwords.size()) return scheduler_.add(operation);
  }
  if (code == ErrorCode::out_of_memory) return fail_for_memory(operation, quotable(reply.message));
  fail(operation, code, quotable(reply.message));
}

// Afterwards the operation is not in the scheduler.
void Supervisor::end_failed_request(std::size_t worker) {
  Operation& operation = *current_operation(worker);
  operation.elapsed += pool_.time_on_request(worker);
  // Removing a failed Open also withdraws the pages that were sent to follow it.
  if (scheduler_.current(worker)->open != 0) scheduler_.remove(operation, pool_.now());
  scheduler_.answered(worker, pool_.now());
  SPOOL_ASSERT(!operation.worker);
}

// What earlier pages left behind in the worker may be what took the memory.
bool Supervisor::should_retry_for_memory(const Operation& operation, std::size_t worker) const {
  return pool_.has_drawn(worker) && !operation.retried;
}

void Supervisor::retry_once_reaped(Operation& operation, std::size_t worker,
                                   std::string misbehaviour) {
  SPOOL_ASSERT(retries_[worker].operation == 0);
  operation.mark_started();  // Otherwise a change of priority would put it back in the scheduler.
  scheduler_.remove(operation, pool_.now());
  retries_[worker] = {operation.id, std::move(misbehaviour)};
}

std::optional<Error> Supervisor::verify_input(const Operation& operation) {
  try {
    inputs_.use(operation.document).verify();
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  }
}

Operation* Supervisor::find(OperationId id) const {
  const auto found = operations_.find(id);
  return found == operations_.end() ? nullptr : found->second.get();
}

Operation* Supervisor::current_operation(std::size_t worker) const {
  const Scheduler::Assignment* asked = scheduler_.current(worker);
  return asked ? static_cast<Operation*>(asked->item) : nullptr;
}

std::unique_ptr<Operation> Supervisor::remove(Operation& operation) {
  SPOOL_ASSERT(find(operation.id) == &operation);
  scheduler_.remove(operation, pool_.now());
  return std::move(operations_.extract(operation.id).mapped());
}

template <class Result>
void Supervisor::succeed(Operation& operation, std::size_t worker, Result result) {
  scheduler_.answered(worker, pool_.now());
  const std::unique_ptr<Operation> done = remove(operation);
  if (done->succeed(std::move(result)) && done->holds_worker) {
    SPOOL_ASSERT(holds_[worker].operation == 0);
    holds_[worker] = {done->id, done->remote().stall_timer(executor_, "a PDF worker of")};
    scheduler_.set_held(worker, true);
  }
}

void Supervisor::fail(Operation& operation, ErrorCode code, std::string cause) {
  if (operation.is_export && code == ErrorCode::too_large) {  // No option shrinks it.
    return fail_with(operation, Error(code, std::move(cause), operation.state->name));
  }
  fail_with(operation, failure(code, std::move(cause), *operation.state, operation.page));
}

void Supervisor::fail_for_memory(Operation& operation, const std::string& cause) {
  const std::string note =
      launch_.system_limit ? system_limit_note(launch_) : container_note(launch_, options_.workers);
  if (note.empty()) return fail(operation, ErrorCode::out_of_memory, cause);
  // Raising max_memory would not help, so the error has no remedy.
  fail_with(operation,
            Error(ErrorCode::out_of_memory, cause + note, operation.state->name, operation.page));
}

void Supervisor::fail_with(Operation& operation, Error error) {
  Access::set_elapsed(error, operation.elapsed);
  const std::unique_ptr<Operation> done = remove(operation);
  done->remote().fail(std::make_exception_ptr(std::move(error)));
  // A batch that has stopped may have dropped the task a moment before.
  if (done->watcher) done->remote().handle().snapshot();
}

}  // namespace spool::pdf::detail
