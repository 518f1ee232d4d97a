#pragma once

#include <atomic>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include <spool/pdf/renderer.hpp>

#include "pdf/schedule/scheduler.hpp"
#include "pdf/source/input_table.hpp"
#include "pdf/supervise/command_queue.hpp"
#include "pdf/supervise/launch.hpp"
#include "pdf/supervise/operation.hpp"
#include "pdf/supervise/worker_pool.hpp"

namespace spool::pdf::detail {

/// Takes each operation from its submission to the end of its task. The Scheduler chooses a worker
/// for it, and the WorkerPool runs the processes. The supervisor sends the requests, turns replies
/// into results, and decides whether a failed attempt is tried again.
///
/// Everything here belongs to the one thread of a private executor, so there are no locks, and a
/// full pool of the user's cannot hold it up. Other threads reach it through the command queue.
/// Each event changes some state and then asks for dispatch(), which does whatever has become
/// possible.
class Supervisor final : private WorkerPool::Listener {
 public:
  /// `options.workers` must not be 0.
  Supervisor(RendererOptions options, Launch launch);

  const std::shared_ptr<CommandQueue>& commands() const { return commands_; }

  /// Cancels every operation and ends every worker. It waits for that, unless it is called on the
  /// supervisor's own thread. That can happen because ending a task may destroy the user's objects.
  static void stop(std::shared_ptr<Supervisor> supervisor);

 private:
  /// The synchronized reply that a worker waits for.
  struct Hold {
    OperationId operation = 0;
    Timer stall{};
  };

  /// An operation whose worker was killed. It is tried again, or fails, once that has been reaped.
  struct Retry {
    OperationId operation = 0;
    std::string misbehaviour{};  // Why the worker was killed, if it did not die by itself.
  };

  void run_commands();
  void run(Submit& command);
  void run(const Cancel& command);
  void run(const ChangePriority& command);
  void run(const ReleaseWorker& command);
  void run(const CloseDocument& command);
  void shut_down() noexcept;

  void dispatch_soon();
  void dispatch();
  void place(Operation& operation, std::size_t worker);
  os::Fd canvas_for(Operation& operation);
  void read_stream(Operation& operation, int stream);
  void answer_info_requests();
  void fail_all_for_lack_of_workers();

  void on_reply(std::size_t worker, protocol::Reply reply, os::Fd file) override;
  void on_fault(std::size_t worker, WorkItem& item, WorkerFault fault) override;
  void on_reaped(std::size_t worker, const std::string& ending) override;
  void on_progress() override { dispatch_soon(); }

  void on_opened(std::size_t worker, protocol::Opened reply, os::Fd file);
  void on_page(std::size_t worker, protocol::PageDone reply, os::Fd file);
  void on_exported(std::size_t worker, protocol::Exported reply, os::Fd file);
  void on_failed(std::size_t worker, const protocol::Failed& reply);
  void end_failed_request(std::size_t worker);
  bool should_retry_for_memory(const Operation& operation, std::size_t worker) const;
  void retry_once_reaped(Operation& operation, std::size_t worker, std::string misbehaviour);
  std::optional<Error> verify_input(const Operation& operation);

  Operation* find(OperationId id) const;
  Operation* current_operation(std::size_t worker) const;
  std::unique_ptr<Operation> remove(Operation& operation);
  template <class Result>
  void succeed(Operation& operation, std::size_t worker, Result result);
  void fail(Operation& operation, ErrorCode code, std::string cause);
  void fail_for_memory(Operation& operation, const std::string& cause);
  void fail_with(Operation& operation, Error error);
  bool is_own_thread() const { return thread_ == std::this_thread::get_id(); }

  const RendererOptions options_;
  const Launch launch_;
  Executor executor_;
  const std::shared_ptr<CommandQueue> commands_;
  std::atomic<std::thread::id> thread_;  // Known from the first command on. Any thread may read it.

  std::map<OperationId, std::unique_ptr<Operation>> operations_;
  std::vector<OperationId> info_requests_;  // Calls of worker_info() that wait for a ready worker.
  Scheduler scheduler_;
  InputTable inputs_;
  WorkerPool pool_;
  // These two have an entry for each worker.
  std::vector<Hold> holds_;
  std::vector<Retry> retries_;
  Work dispatch_;
  bool dispatch_is_queued_ = false;
};

}  // namespace spool::pdf::detail
