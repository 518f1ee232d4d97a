#include "pdf/api/reception.hpp"

#include <algorithm>
#include <stdexcept>

namespace spool::pdf::detail {
namespace {

/// Passes on what the executor does to one task.
class TaskRelay final : public spool::detail::RemoteOwner {
 public:
  TaskRelay(std::shared_ptr<Mailbox> mailbox, const Job& job)
      : mailbox_(std::move(mailbox)), id_(job.id), holds_worker_(job.holds_worker) {}

  void on_cancelled() noexcept override { mailbox_->post(JobCancelled{id_}); }
  void on_priority_changed() noexcept override { mailbox_->post(JobMoved{id_}); }
  void on_released() noexcept override {
    if (holds_worker_) mailbox_->post(JobReleased{id_});
  }

 private:
  std::shared_ptr<Mailbox> mailbox_;
  JobId id_;
  bool holds_worker_;
};

RendererOptions with_workers_settled(RendererOptions options) {
  // A worker costs three descriptors while it starts. The workers get at most half of them.
  const auto affordable = std::clamp<std::size_t>(os::descriptor_limit() / 6, 1, 4096);
  options.workers = std::min(options.workers == 0 ? usable_cpus() : options.workers,
                             static_cast<int>(affordable));
  return options;
}

}  // namespace

Reception::Reception(Executor& executor, RendererOptions options, const char* package_worker)
    : executor_(executor),
      executor_handle_(executor),
      options_(with_workers_settled(std::move(options))),
      supervisor_(std::make_shared<Supervisor>(options_, plan_launch(options_, package_worker))),
      mailbox_(supervisor_->mailbox()) {}

std::unique_ptr<Job> Reception::new_job() {
  auto job = std::make_unique<Job>();
  job->id = ++last_id_;
  return job;
}

std::unique_ptr<Job> Reception::open(Source source, OpenOptions options) {
  Input* input = Access::input(source);
  if (!input) throw std::invalid_argument("spool: the Source has been moved from");
  std::unique_ptr<Job> job = new_job();
  job->state = std::make_shared<DocumentState>();
  job->state->mailbox = mailbox_;
  job->state->id = job->document = job->id;
  job->state->name = options.name.empty() ? input->name() : options.name;
  job->input = std::move(*input);
  job->passwords = std::move(options.passwords);
  return job;
}

std::unique_ptr<Job> Reception::page_job(const Document& document, int page,
                                         const protocol::Page& request) {
  const std::shared_ptr<DocumentState>& state = Access::state(document);
  if (!state) throw std::invalid_argument("spool: the Document is empty");
  if (state->mailbox != mailbox_) {
    throw std::invalid_argument("spool: " + state->name + " was opened by another Renderer");
  }
  std::unique_ptr<Job> job = new_job();
  job->state = state;
  job->request = request;
  job->request.document = job->document = state->id;
  job->page = job->request.index = page;
  job->tile = request.geometry.region.has_value();
  return job;
}

std::shared_ptr<spool::detail::RemoteOwner> Reception::relay_for(const Job& job) const {
  return std::make_shared<TaskRelay>(mailbox_, job);
}

}  // namespace spool::pdf::detail
