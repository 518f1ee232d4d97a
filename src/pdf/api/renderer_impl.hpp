#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <utility>

#include <spool/pdf/renderer.hpp>

#include "pdf/supervise/supervisor.hpp"

namespace spool::pdf::detail {

using spool::detail::Admission;
using spool::detail::NoReply;

/// The callers' side of a Renderer: it turns each call into an Operation, and sends that to the
/// supervisor. Any thread may use it.
class RendererImpl {
 public:
  RendererImpl(Executor& executor, RendererOptions options, const char* package_worker);
  RendererImpl(const RendererImpl&) = delete;
  RendererImpl& operator=(const RendererImpl&) = delete;
  ~RendererImpl() { Supervisor::stop(std::move(supervisor_)); }

  bool inherited() const { return commands_->inherited(); }
  Executor& executor() const { return executor_; }
  const spool::detail::ExecutorHandle& executor_handle() const { return executor_handle_; }
  const RendererOptions& options() const { return options_; }

  std::unique_ptr<Operation> new_operation();
  std::unique_ptr<Operation> open(Source source, const OpenOptions& options);
  std::unique_ptr<Operation> page(const Document& document, int index, const PageRequest& request);
  std::unique_ptr<Operation> read(const Document& document, Export wanted);

  template <class T>
  std::optional<Task<T>> submit(Admission admission, std::unique_ptr<Operation> operation,
                                std::optional<Reply<T>> reply, const TaskOptions& options);

 private:
  std::unique_ptr<Operation> operation_on(const Document& document);
  std::shared_ptr<spool::detail::RemoteOwner> observer_for(const Operation& operation) const;

  Executor& executor_;
  const spool::detail::ExecutorHandle executor_handle_;
  const RendererOptions options_;
  std::shared_ptr<Supervisor> supervisor_;
  const std::shared_ptr<CommandQueue> commands_;
  std::atomic<OperationId> last_id_ = 0;
};

template <class T>
std::optional<Task<T>> RendererImpl::submit(Admission admission,
                                            std::unique_ptr<Operation> operation,
                                            std::optional<Reply<T>> reply,
                                            const TaskOptions& options) {
  operation->lane = static_cast<int>(options.priority);
  operation->holds_worker = options.dispatch == Dispatch::synchronize && reply;
  // A blocking call runs replies, and one of those may destroy the Renderer.
  const std::shared_ptr<CommandQueue> commands = commands_;
  const auto accept = [&](auto its_reply) {
    return RemoteTask<T>::accept(executor_handle_, admission, observer_for(*operation),
                                 std::move(its_reply), options);
  };
  const auto remote = reply ? accept(std::move(*reply)) : accept(NoReply{});
  if (!remote) return std::nullopt;
  operation->task = *remote;
  if (!commands->push(Submit{std::move(operation)})) cancel_at_shutdown(*remote);
  return remote->task();
}

}  // namespace spool::pdf::detail
