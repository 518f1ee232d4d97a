#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include <spool/pdf/renderer.hpp>

#include "pdf/schedule/scheduler.hpp"
#include "pdf/schedule/start_policy.hpp"
#include "pdf/source/input_table.hpp"
#include "pdf/supervise/job.hpp"
#include "pdf/supervise/launch.hpp"
#include "pdf/supervise/mailbox.hpp"
#include "pdf/supervise/worker_process.hpp"

namespace spool::pdf::detail {

/// Carries jobs to workers and their results back, and deals with workers that misbehave.
///
/// Everything here belongs to the one thread of a private executor, so there are no locks, and a
/// full pool of the user's cannot hold it up. Other threads reach it through the mailbox. Each
/// event changes some state and then calls dispatch(), which does whatever has become possible.
///
/// supervisor.cpp follows a job, and supervisor_workers.cpp a worker.
class Supervisor {
 public:
  /// `options.workers` must be worked out.
  Supervisor(RendererOptions options, Launch launch);

  const std::shared_ptr<Mailbox>& mailbox() const { return mailbox_; }

  /// Cancels every job and ends every worker. It waits for that, unless this is the supervisor's
  /// own thread, which runs user code when it destroys the captures of a reply that will not run.
  static void stop(std::shared_ptr<Supervisor> supervisor);

 private:
  /// The life of one worker process.
  struct Worker {
    std::unique_ptr<WorkerProcess> process;
    Clock::time_point spawned{};
    std::optional<Clock::time_point> greeted{};
    bool has_drawn = false;
    std::uint64_t least_memory = std::numeric_limits<std::uint64_t>::max();  // After any page.

    bool killed = false;
    bool start_failure_counted = false;
    JobId suspect = 0;      // What it was on. Settled once it has been reaped.
    std::string complaint;  // Why it was killed, if it did not die by itself.
  };

  /// The synchronized reply that a worker waits for.
  struct Hold {
    JobId job = 0;
    Timer stall{};
  };

  void read_mail();
  void on_mail(JobSubmitted& mail);
  void on_mail(const JobCancelled& mail);
  void on_mail(const JobMoved& mail);
  void on_mail(const JobReleased& mail);
  void on_mail(const DocumentDropped& mail);
  void wind_up();

  void dispatch();
  void place(Job& job, std::size_t index);
  void read_stream(Job& job, int stream);
  void tell_workers();
  void answer_inquiries();
  void fail_all_as_stranded();

  void on_opened(std::size_t index, protocol::Opened reply, os::Fd file);
  void on_page(std::size_t index, protocol::PageDone reply, os::Fd file);
  void on_failed(std::size_t index, const protocol::Failed& reply);
  Job* find(JobId id) const;
  Job* current_job(std::size_t index) const;
  std::unique_ptr<Job> retire(Job& job);
  template <class Result>
  void succeed(Job& job, std::size_t index, Result result);
  void fail(Job& job, ErrorCode code, std::string cause);

  bool has_process() const;
  bool clear_away_workers();
  bool start_worker(std::size_t index);
  void attend(std::size_t index);
  void read_replies(std::size_t index);
  void on_reply(std::size_t index, protocol::Reply reply, os::Fd file);
  void on_hello(std::size_t index, const protocol::Hello& hello);
  void recycle_if_grown(std::size_t index, std::uint64_t memory);
  Clock::time_point deadline(std::size_t index) const;
  void on_overdue(std::size_t index);
  void refuse_start(std::size_t index, const std::string& cause);
  void end_worker(std::size_t index);
  void lose_worker(std::size_t index, std::string complaint);
  void on_exit(std::size_t index);
  std::string start_failure(const std::string& cause) const;

  const RendererOptions options_;
  const Launch launch_;
  Executor executor_;
  const std::shared_ptr<Mailbox> mailbox_;
  std::atomic<std::thread::id> thread_;  // Known from the first mail on. Any thread may read it.

  std::map<JobId, std::unique_ptr<Job>> jobs_;
  std::vector<JobId> inquiries_;  // Calls of worker_info() that wait for a greeting.
  InputTable inputs_;
  Scheduler scheduler_;
  // These two have an entry for each of the scheduler's workers.
  std::vector<Worker> workers_;
  std::vector<Hold> holds_;
  StartPolicy start_policy_;
  std::optional<WorkerInfo> worker_info_;
  bool gave_notice_ = false;
  std::vector<std::byte> packet_buffer_;
};

}  // namespace spool::pdf::detail
