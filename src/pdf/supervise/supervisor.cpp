#include "pdf/supervise/supervisor.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

#include <spool/detail/no_replies_scope.hpp>

#include "pdf/wire/replies.hpp"
#include "pdf/wire/requests.hpp"

namespace spool::pdf::detail {
namespace {

// Most descriptors are left to the host, and to results as they arrive.
std::size_t descriptors_for_inputs() {
  return std::clamp<std::size_t>(os::descriptor_limit() / 8, 1, 256);
}

std::vector<std::string> passwords_to_send(const Job& job) {
  if (job.page) return job.state->password;
  return passwords_for_one_open(std::span(job.passwords).subspan(job.passwords_tried));
}

}  // namespace

Supervisor::Supervisor(RendererOptions options, Launch launch)
    : options_(std::move(options)),
      launch_(std::move(launch)),
      executor_({.workers = 1, .name = "spool-pdf", .max_spares = 0}),
      mailbox_(std::make_shared<Mailbox>([this] { executor_.post([this] { read_mail(); }); })),
      inputs_(descriptors_for_inputs()),
      scheduler_(static_cast<std::size_t>(options_.workers)),
      workers_(static_cast<std::size_t>(options_.workers)),
      holds_(workers_.size()),
      packet_buffer_(protocol::max_packet_size) {}

void Supervisor::stop(std::shared_ptr<Supervisor> supervisor) {
  Supervisor& self = *supervisor;
  self.mailbox_->close();
  if (self.thread_ == std::this_thread::get_id()) {
    return self.executor_.post([kept = std::move(supervisor)] { kept->wind_up(); });
  }
  // The Renderer's owner may be half destroyed, so none of its replies may run here.
  const spool::detail::NoRepliesScope no_replies;
  self.executor_.submit([&self] { self.wind_up(); }).wait();
  self.executor_.shutdown();
}

void Supervisor::read_mail() {
  thread_ = std::this_thread::get_id();
  for (Mail& mail : mailbox_->take()) std::visit([this](auto& item) { on_mail(item); }, mail);
  dispatch();
}

void Supervisor::on_mail(JobSubmitted& mail) {
  // Word of an early cancellation can overtake the job, even before its task has ended.
  if (mail.job->remote().handle().snapshot().cancellation) return;
  const JobId id = mail.job->id;
  Job& job = *(jobs_[id] = std::move(mail.job));
  if (!job.state) return inquiries_.push_back(id);
  if (job.input) inputs_.put(job.document, *std::exchange(job.input, std::nullopt));
  try {
    if (job.page) require_page(*job.state, *job.page);
  } catch (const Error& error) {
    return fail(job, error.code(), error.cause());
  }
  scheduler_.add(job);
}

void Supervisor::on_mail(const JobCancelled& mail) {
  if (Job* job = find(mail.id)) retire(*job);
}

void Supervisor::on_mail(const JobMoved& mail) {
  Job* job = find(mail.id);
  if (!job || job->started || !job->state) return;
  scheduler_.set_lane(*job, static_cast<int>(job->remote().priority()), Clock::now());
}

void Supervisor::on_mail(const JobReleased& mail) {
  for (std::size_t index = 0; index < holds_.size(); ++index) {
    if (holds_[index].job != mail.id) continue;
    holds_[index] = {};
    scheduler_.set_held(index, false);
  }
}

void Supervisor::on_mail(const DocumentDropped& mail) {
  scheduler_.close(mail.id);
  inputs_.erase(mail.id);
}

// The mailbox is closed, and has been read, since that was posted before this.
void Supervisor::wind_up() {
  for (Worker& worker : workers_) {
    if (worker.process) worker.process->kill();
  }
  while (!jobs_.empty()) cancel_at_shutdown(retire(*jobs_.begin()->second)->remote());
  workers_.clear();
  holds_.clear();
}

void Supervisor::dispatch() {
  // One moment for both questions: were a pause to end in between, jobs would neither start nor
  // fail.
  const auto may_start = [this, now = Clock::now()] { return start_policy_.may_start(now); };
  clear_away_workers();
  do {
    while (const auto placement = scheduler_.next(Clock::now(), may_start())) {
      place(static_cast<Job&>(*placement->ticket), placement->worker);
    }
  } while (clear_away_workers());
  tell_workers();
  answer_inquiries();
  if (!has_process() && !may_start()) fail_all_as_stranded();
  for (std::size_t index = 0; index < workers_.size(); ++index) {
    if (!workers_[index].process || workers_[index].killed) continue;
    if (Job* job = current_job(index)) job->mark_started();
    workers_[index].process->set_alarm(deadline(index));
  }
}

// Afterwards the job is with the worker, has failed, is being read, or still waits because no
// worker may start.
void Supervisor::place(Job& job, std::size_t index) {
  int file = -1;
  try {
    if (!scheduler_.has_open(index, job.document)) {
      Input& input = inputs_.use(job.document);
      file = input.descriptor();
      if (input.is_stream()) return read_stream(job, file);
    }
  } catch (const Error& error) {
    return fail(job, error.code(), error.cause());
  } catch (const std::system_error& error) {
    return fail(job, ErrorCode::io, "cannot read it: " + error.code().message());
  }
  if (!workers_[index].process && !start_worker(index)) return;

  const Scheduler::Assignment& asked = scheduler_.assign({&job, index}, Clock::now());
  tell_workers();
  WorkerProcess& process = *workers_[index].process;
  if (asked.open != 0) {
    process.send(protocol::Open{.id = asked.open,
                                .document = job.document,
                                .passwords = passwords_to_send(job),
                                .page_sizes = !job.page},
                 file);
  }
  if (asked.page != 0) {
    job.request.id = asked.page;
    process.send(job.request);
  }
}

// The job leaves the scheduler meanwhile, so a slow writer takes no worker and meets no time-out.
void Supervisor::read_stream(Job& job, int stream) {
  scheduler_.remove(job, Clock::now());
  job.mark_started();
  const auto done = [this, &job](os::Fd file, const std::optional<Error>& error) {
    job.reader.reset();
    if (error) {
      fail(job, error->code(), error->cause());
    } else {
      inputs_.put(job.document, Input::of_descriptor(std::move(file)));
      scheduler_.add(job);
    }
    dispatch();
  };
  job.reader = std::make_unique<StreamReader>(executor_, stream, launch_.start.max_memory, done);
}

void Supervisor::tell_workers() {
  for (const Scheduler::Notice& notice : scheduler_.take_notices()) {
    WorkerProcess& process = *workers_[notice.worker].process;
    if (notice.kind == Scheduler::Notice::Kind::cancel_request) {
      process.cancel(notice.id);
    } else {
      process.send(protocol::Close{notice.id});
    }
  }
}

void Supervisor::answer_inquiries() {
  if (inquiries_.empty()) return;
  if (!worker_info_) {
    if (!has_process()) start_worker(0);
    return;
  }
  for (const JobId id : std::exchange(inquiries_, {})) {
    if (Job* job = find(id)) {
      std::get<RemoteTask<WorkerInfo>>(retire(*job)->task).succeed(*worker_info_);
    }
  }
}

void Supervisor::fail_all_as_stranded() {
  inquiries_.clear();
  while (!jobs_.empty()) {
    const Error error(ErrorCode::worker_unavailable, start_policy_.reason());
    retire(*jobs_.begin()->second)->remote().fail(std::make_exception_ptr(error));
  }
}

void Supervisor::on_opened(std::size_t index, protocol::Opened reply, os::Fd file) {
  Job& job = *current_job(index);
  if (job.page) {
    check_reopened(*job.state, reply);
    return scheduler_.answered(index, Clock::now());
  }
  describe_document(*job.state, std::move(reply), std::move(file), passwords_to_send(job));
  succeed(job, index, Access::document(job.state));
}

void Supervisor::on_page(std::size_t index, protocol::PageDone reply, os::Fd file) {
  Job& job = *current_job(index);
  PageOutput output = page_output(*job.state, job.request, std::move(reply), std::move(file));
  switch (job.request.encoding.format) {
    case protocol::Format::none:
      return succeed(job, index, Access::result<PageText>(std::move(output)));
    case protocol::Format::pixels:
      return succeed(job, index, Access::result<Image>(std::move(output)));
    default: return succeed(job, index, Access::result<EncodedImage>(std::move(output)));
  }
}

void Supervisor::on_failed(std::size_t index, const protocol::Failed& reply) {
  Job& job = *current_job(index);
  const bool of_open = scheduler_.current(index)->open != 0;
  const ErrorCode code = error_code(reply, of_open);
  // What earlier pages left behind may be what took the memory.
  if (code == ErrorCode::out_of_memory && workers_[index].has_drawn && !job.retried) {
    return lose_worker(index, {});
  }
  // This also withdraws whatever was sent in the belief that the document would be open.
  if (of_open) scheduler_.remove(job, Clock::now());
  scheduler_.answered(index, Clock::now());

  if (code == ErrorCode::wrong_password && !job.page) {
    job.passwords_tried += passwords_to_send(job).size();
    if (job.passwords_tried < job.passwords.size()) return scheduler_.add(job);
  }
  fail(job, code, quotable(reply.message));
}

Job* Supervisor::find(JobId id) const {
  const auto found = jobs_.find(id);
  return found == jobs_.end() ? nullptr : found->second.get();
}

Job* Supervisor::current_job(std::size_t index) const {
  const Scheduler::Assignment* asked = scheduler_.current(index);
  return asked ? static_cast<Job*>(asked->ticket) : nullptr;
}

std::unique_ptr<Job> Supervisor::retire(Job& job) {
  scheduler_.remove(job, Clock::now());
  return std::move(jobs_.extract(job.id).mapped());
}

template <class Result>
void Supervisor::succeed(Job& job, std::size_t index, Result result) {
  scheduler_.answered(index, Clock::now());
  const std::unique_ptr<Job> done = retire(job);
  if (std::get<RemoteTask<Result>>(done->task).succeed(std::move(result)) && done->holds_worker) {
    holds_[index] = {done->id, done->remote().stall_timer(executor_, "a PDF worker of")};
    scheduler_.set_held(index, true);
  }
}

void Supervisor::fail(Job& job, ErrorCode code, std::string cause) {
  auto error = std::make_exception_ptr(failure(code, std::move(cause), *job.state, job.page));
  retire(job)->remote().fail(std::move(error));
}

}  // namespace spool::pdf::detail
