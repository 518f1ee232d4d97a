#include <algorithm>
#include <cstdio>
#include <sstream>
#include <system_error>
#include <utility>

#include "pdf/supervise/supervisor.hpp"
#include "pdf/wire/replies.hpp"
#include "protocol/codec.hpp"

namespace spool::pdf::detail {
namespace {

using Seconds = std::chrono::duration<double>;

// PDFium keeps every stream that it has touched, and a heap seldom shrinks.
constexpr std::uint64_t max_growth = std::uint64_t{128} << 20U;

Clock::time_point after(Clock::time_point start, Seconds span) {
  constexpr Seconds as_good_as_never{1e9};
  return span >= as_good_as_never ? Clock::time_point::max()
                                  : start + std::chrono::ceil<Clock::duration>(span);
}

Seconds page_limit(const RendererOptions& options) {
  return options.timeout.count() > 0 ? options.timeout : Seconds::max();
}

// A limit that suits a page can be too short for a cold start, or too long to wait for nothing.
Seconds start_limit(const RendererOptions& options) {
  return std::clamp(page_limit(options), Seconds(5), Seconds(30));
}

std::string spell(Seconds span) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  if (span < Seconds(1)) {
    text << span.count() * 1000 << "ms";
  } else {
    text << span.count() << "s";
  }
  return text.str();
}

}  // namespace

bool Supervisor::has_process() const {
  return std::any_of(workers_.begin(), workers_.end(),
                     [](const Worker& worker) { return worker.process != nullptr; });
}

// Ends the workers that were only finishing their jobs, and reaps those that have exited. True if
// that freed a place.
bool Supervisor::clear_away_workers() {
  bool freed = false;
  for (std::size_t index = 0; index < workers_.size(); ++index) {
    const Worker& worker = workers_[index];
    if (scheduler_.state(index) != Scheduler::State::leaving) continue;
    if (!worker.killed && !scheduler_.current(index)) end_worker(index);
    if (worker.killed && worker.process->has_exited()) {
      on_exit(index);
      freed = true;
    }
  }
  return freed;
}

bool Supervisor::start_worker(std::size_t index) {
  const Clock::time_point now = Clock::now();
  if (!start_policy_.may_start(now)) return false;
  try {
    workers_[index].process =
        std::make_unique<WorkerProcess>(executor_, launch_, [this, index] { attend(index); });
  } catch (const std::system_error& error) {
    std::string cause = error.code().message();
    if (error.code() == std::errc::no_such_file_or_directory) {
      cause += "; set SPOOL_WORKER to the path of spool-worker";
    }
    start_policy_.refused(start_failure(cause), now);
    return false;
  }
  workers_[index].spawned = now;
  scheduler_.set_state(index, Scheduler::State::serving);
  return true;
}

// Replies come first: a worker that has answered is neither late nor to blame for that job.
void Supervisor::attend(std::size_t index) {
  Worker& worker = workers_[index];
  read_replies(index);
  if (!worker.killed && worker.process->has_exited()) lose_worker(index, {});
  if (!worker.killed && Clock::now() >= deadline(index)) on_overdue(index);
  dispatch();
}

// It ends, because each packet either uses up a request or gets the worker killed.
void Supervisor::read_replies(std::size_t index) {
  using Status = os::Channel::Status;
  Worker& worker = workers_[index];
  try {
    while (!worker.killed) {
      os::Channel::Packet packet = worker.process->receive(packet_buffer_);
      if (packet.status == Status::would_block) return;
      if (packet.status == Status::closed) return lose_worker(index, {});
      if (packet.status == Status::no_room) {
        throw std::system_error(std::make_error_code(std::errc::too_many_files_open));
      }
      auto reply = protocol::decode_reply(packet.bytes);
      if (!reply) throw BadReply("sent a message that this version of spool cannot read");
      on_reply(index, std::move(*reply), std::move(packet.fd));
    }
  } catch (const BadReply& error) {
    if (!worker.greeted) return refuse_start(index, std::string("it ") + error.what());
    lose_worker(index, error.what());
  } catch (const std::system_error& error) {
    // The shortage is ours, so another worker would fare no better.
    const std::string cause = "cannot receive the result: " + error.code().message();
    if (!worker.greeted) return refuse_start(index, cause);
    Job* job = current_job(index);
    end_worker(index);
    if (job) fail(*job, ErrorCode::io, cause);
  }
}

void Supervisor::on_reply(std::size_t index, protocol::Reply reply, os::Fd file) {
  auto* hello = std::get_if<protocol::Hello>(&reply);
  auto* opened = std::get_if<protocol::Opened>(&reply);
  auto* page = std::get_if<protocol::PageDone>(&reply);
  auto* failed = std::get_if<protocol::Failed>(&reply);
  if (file && (hello || failed)) throw BadReply("sent a stray descriptor");
  if (hello && !workers_[index].greeted) return on_hello(index, *hello);

  const Scheduler::Assignment* asked = scheduler_.current(index);
  const bool expected =
      workers_[index].greeted && asked &&
      (asked->open != 0
           ? (opened && opened->id == asked->open) || (failed && failed->id == asked->open)
           : (page && page->id == asked->page) || (failed && failed->id == asked->page));
  if (!expected) throw BadReply("spoke out of turn");

  const bool of_page = asked->open == 0;
  const bool last_words = failed && failed->exiting;
  const std::uint64_t memory = page ? page->usage.resident_bytes : 0;
  if (!asked->ticket) {
    scheduler_.answered(index, Clock::now());
  } else if (opened) {
    on_opened(index, std::move(*opened), std::move(file));
  } else if (page) {
    on_page(index, std::move(*page), std::move(file));
  } else {
    on_failed(index, *failed);
  }

  if (workers_[index].killed) return;
  if (last_words) return end_worker(index);
  workers_[index].has_drawn = workers_[index].has_drawn || of_page;
  if (page) recycle_if_grown(index, memory);
}

void Supervisor::on_hello(std::size_t index, const protocol::Hello& hello) {
  if (!hello.error.empty()) return refuse_start(index, quotable(hello.error));
  const std::string gap = quotable(hello.sandbox_gap);
  if (!gap.empty() && options_.sandbox == Sandbox::require) return refuse_start(index, gap);

  workers_[index].greeted = Clock::now();
  workers_[index].process->forget_stderr();
  start_policy_.started();
  worker_info_ = {.path = launch_.program,
                  .pdfium_version = quotable(hello.pdfium_version),
                  .sandboxed = options_.sandbox != Sandbox::off && gap.empty()};

  if (gap.empty() || std::exchange(gave_notice_, true)) return;
  if (!options_.on_notice) {
    std::fprintf(stderr, "spool: %s\n", gap.c_str());
    return;
  }
  // As a task of its own, so that an exception from it goes to the error handler.
  executor_.post([this, gap] { options_.on_notice(gap); });
}

// Growth is measured, and not size, because what every page needs would only come back.
void Supervisor::recycle_if_grown(std::size_t index, std::uint64_t memory) {
  Worker& worker = workers_[index];
  worker.least_memory = std::min(worker.least_memory, memory);
  const std::uint64_t limit = launch_.start.max_memory;
  if (memory - worker.least_memory > (limit > 0 ? std::min(max_growth, limit / 4) : max_growth)) {
    scheduler_.set_state(index, Scheduler::State::leaving);
  }
}

Clock::time_point Supervisor::deadline(std::size_t index) const {
  const Worker& worker = workers_[index];
  if (!worker.greeted) return after(worker.spawned, start_limit(options_));
  const Scheduler::Assignment* asked = scheduler_.current(index);
  if (!asked) return Clock::time_point::max();

  Seconds limit = page_limit(options_);
  if (!asked->ticket) {
    limit = std::min(limit, options_.cancel_grace);
    // However short the grace, a worker needs a moment to skip a request that it never began.
    if (!asked->interrupted) limit = std::max(limit, RendererOptions().cancel_grace);
  }
  return after(std::max(asked->since, *worker.greeted), limit);
}

void Supervisor::on_overdue(std::size_t index) {
  if (!workers_[index].greeted) {
    return refuse_start(index, "it did not answer within " + spell(start_limit(options_)));
  }
  Job* job = current_job(index);
  const bool opening = scheduler_.current(index)->open != 0;
  end_worker(index);
  if (!job) return;
  const char* work =
      job->request.encoding.format == protocol::Format::none ? "extracting the text" : "rendering";
  fail(
      *job, ErrorCode::timeout,
      (opening ? "opening the document" : work) + (" took longer than " + spell(options_.timeout)));
}

void Supervisor::refuse_start(std::size_t index, const std::string& cause) {
  start_policy_.refused(start_failure(cause), Clock::now());
  workers_[index].start_failure_counted = true;
  end_worker(index);
}

// Its jobs wait again, with no blame.
void Supervisor::end_worker(std::size_t index) {
  scheduler_.evacuate(index);
  workers_[index].killed = true;
  workers_[index].process->kill();
}

void Supervisor::lose_worker(std::size_t index, std::string complaint) {
  Worker& worker = workers_[index];
  Job* job = worker.greeted ? current_job(index) : nullptr;
  end_worker(index);
  if (!job) return;
  job->mark_started();  // Or a new priority would schedule it, and on_exit would do so again.
  scheduler_.remove(*job, Clock::now());
  worker.suspect = job->id;
  worker.complaint = std::move(complaint);
}

void Supervisor::on_exit(std::size_t index) {
  Worker worker = std::exchange(workers_[index], {});
  const std::string ending = worker.process->reap();
  if (worker.greeted) {
    start_policy_.made_room();
  } else if (!worker.start_failure_counted) {
    const std::string words = quotable(worker.process->stderr_text());
    start_policy_.died(start_failure("it " + ending + (words.empty() ? "" : ": " + words)),
                       Clock::now());
  }
  worker.process.reset();
  scheduler_.set_state(index, Scheduler::State::vacant);

  Job* job = find(worker.suspect);
  if (!job) return;
  if (std::exchange(job->retried, true)) {
    return fail(*job, ErrorCode::crashed,
                "two workers in turn failed on it; the second " +
                    (worker.complaint.empty() ? ending : worker.complaint));
  }
  scheduler_.add(*job);
  place(*job, index);
}

std::string Supervisor::start_failure(const std::string& cause) const {
  return "cannot start " + quotable(launch_.program.string()) + ": " + cause;
}

}  // namespace spool::pdf::detail
