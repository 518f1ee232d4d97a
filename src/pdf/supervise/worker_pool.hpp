#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <spool/pdf/renderer.hpp>

#include "pdf/schedule/running_clock.hpp"
#include "pdf/schedule/scheduler.hpp"
#include "pdf/schedule/start_policy.hpp"
#include "pdf/supervise/launch.hpp"
#include "pdf/supervise/worker_process.hpp"

namespace spool::pdf::detail {

/// Why a worker was killed in the middle of an item.
struct WorkerFault {
  enum class Kind {
    crashed,  ///< It died or broke the protocol.
    timed_out,
    over_memory_limit,
    cannot_receive,  ///< This process lacked the memory or a descriptor for the reply.
  };
  Kind kind = Kind::crashed;
  /// What a crashed worker did wrong, or empty if it died; or why the reply was not received.
  std::string detail{};
  bool while_opening = false;
  Clock::duration elapsed{};
};

/// Runs the worker processes. It starts them, makes sure that they answer in turn, holds them to
/// the limits on time and memory, and kills and reaps them. It knows nothing of tasks, documents or
/// results. Workers are numbered as in the scheduler, whose State for each it keeps up to date.
///
/// It belongs to the executor's only thread.
class WorkerPool {
 public:
  class Listener {
   public:
    /// A worker has answered its current request, which was not withdrawn. The listener must tell
    /// the scheduler so, or kill the worker. If it throws BadReply or std::system_error, it must
    /// have changed nothing, and on_fault() follows.
    virtual void on_reply(std::size_t worker, protocol::Reply reply, os::Fd file) = 0;
    /// The worker has been killed, and the item waits in the scheduler again.
    virtual void on_fault(std::size_t worker, WorkItem& item, WorkerFault fault) = 0;
    /// The worker's place is vacant. `ending` completes "the worker ...".
    virtual void on_reaped(std::size_t worker, const std::string& ending) = 0;
    /// Follows each event. The listener must not reap() inside any of the other calls.
    virtual void on_progress() = 0;

   protected:
    ~Listener() = default;
  };

  /// Everything that is passed by reference must outlive the pool.
  WorkerPool(Executor& executor, const RendererOptions& options, const Launch& launch,
             Scheduler& scheduler, Listener& listener);

  /// The time to give the scheduler. It stands still while this process is stopped.
  Clock::time_point now() { return clock_.read(Clock::now()); }

  StartPolicy& start_policy() { return start_policy_; }
  /// Known once a worker has been ready.
  const std::optional<WorkerInfo>& worker_info() const { return worker_info_; }
  bool has_any_process() const;
  /// Whether there has been work enough to pay for starting one more.
  bool deserves_another();
  /// For a worker that has a process.
  int process_id(std::size_t index) const { return workers_[index].process->id(); }
  /// Whether its process has answered for a page. It can be asked until that has been reaped.
  bool has_drawn(std::size_t index) const { return workers_[index].has_drawn; }
  /// How long the worker has been on its current request.
  Clock::duration time_on_request(std::size_t index);

  /// Starts a process for this worker unless it has one. False if none can start now.
  bool ensure_started(std::size_t index);
  /// Sends the scheduler's notices, and then the request.
  void send(std::size_t index, const protocol::Request& request, int file = -1);
  void send_notices();
  /// Its items wait again, and the listener is told of no fault.
  void kill(std::size_t index);
  /// Kills the workers that were only finishing their items, and reaps those that have exited.
  /// True if that made a place vacant.
  bool reap();
  /// Must follow whatever gives a worker a request or withdraws one.
  void watch_limits();
  /// Kills and reaps all processes. The listener hears nothing more.
  void shut_down();

 private:
  struct Worker {
    bool is_alive() const { return process && !killed; }

    std::unique_ptr<WorkerProcess> process;  // Set exactly while the scheduler's is not vacant.
    Clock::time_point spawned{};
    std::optional<Clock::time_point> ready{};  // When its Hello came.
    bool has_drawn = false;
    std::uint64_t least_memory = std::numeric_limits<std::uint64_t>::max();  // After any page.
    bool killed = false;
    bool start_failure_counted = false;
  };

  void on_event(std::size_t index);
  void read_replies(std::size_t index);
  void on_reply(std::size_t index, protocol::Reply reply, os::Fd file);
  void on_hello(std::size_t index, const protocol::Hello& hello);
  void replace_if_grown(std::size_t index, std::uint64_t memory);

  void on_tick();
  Clock::time_point deadline(std::size_t index) const;
  bool is_over_memory_limit(std::size_t index);

  void kill_for(std::size_t index, WorkerFault::Kind kind, std::string detail = {});
  void fail_start(std::size_t index, const std::string& cause);
  void on_exit(std::size_t index);
  std::string start_failure(const std::string& cause) const;

  Executor& executor_;
  const RendererOptions& options_;
  const Launch& launch_;
  Scheduler& scheduler_;
  Listener& listener_;

  std::vector<Worker> workers_;
  StartPolicy start_policy_;               // It goes by the real time.
  std::chrono::microseconds work_done_{};  // See deserves_another().
  std::optional<WorkerInfo> worker_info_;
  bool gave_notice_ = false;
  bool own_desktop_ = true;  // See os::ChildProcess::Setup.
  std::vector<std::byte> packet_buffer_;
  RunningClock clock_;
  Clock::time_point next_tick_ = Clock::time_point::max();  // In real time.
  Timer ticker_;
};

/// For messages: "250ms", "1.5s".
std::string format_duration(std::chrono::duration<double> span);

}  // namespace spool::pdf::detail
