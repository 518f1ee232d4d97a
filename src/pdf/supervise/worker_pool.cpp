#include "pdf/supervise/worker_pool.hpp"

#include <algorithm>
#include <locale>
#include <sstream>
#include <system_error>
#include <utility>
#include <variant>

#include "base/assert.hpp"
#include "os/terminal.hpp"
#include "pdf/wire/replies.hpp"
#include "protocol/codec.hpp"

namespace spool::pdf::detail {
namespace {

using Seconds = std::chrono::duration<double>;

// PDFium keeps every stream that it has touched, and a heap seldom shrinks.
constexpr std::uint64_t max_growth = std::uint64_t{128} << 20U;
// A worker's own limit leaves out its stack and its code, which our measurement may include.
constexpr std::uint64_t memory_allowance = std::uint64_t{32} << 20U;

Clock::time_point after(Clock::time_point start, Seconds span) {
  constexpr Seconds as_good_as_never{1e9};
  return span >= as_good_as_never ? Clock::time_point::max()
                                  : start + std::chrono::ceil<Clock::duration>(span);
}

Seconds page_limit(const RendererOptions& options) {
  return options.timeout.count() > 0 ? options.timeout : Seconds::max();
}

// A page's limit may be too short for a cold start, or too long to wait for a broken worker.
Seconds start_limit(const RendererOptions& options) {
  return std::clamp(page_limit(options), Seconds(5), Seconds(30));
}

// A stop counts as two ticks, which must be a small part of each limit.
Clock::duration tick_length(const RendererOptions& options) {
  Seconds shortest = page_limit(options);
  if (options.cancel_grace.count() > 0) shortest = std::min(shortest, options.cancel_grace);
  return std::chrono::ceil<Clock::duration>(
      std::clamp(shortest / 10, Seconds(0.005), Seconds(0.025)));
}

// Time off the CPU counts for less: it may be a slow disk, which more workers would hide, or a lack
// of cores, which they would make worse.
std::chrono::microseconds work_in(const protocol::Usage& usage) {
  const auto elapsed = static_cast<std::uint32_t>(usage.microseconds);
  return std::chrono::microseconds(std::max(usage.cpu_microseconds, elapsed / 16));
}

std::string explain_spawn_error(const std::error_code& code, const Launch& launch) {
  if (code == std::errc::no_such_file_or_directory) {
    return code.message() + "; set SPOOL_WORKER to the path of spool-worker";
  }
  if (code == std::errc::resource_unavailable_try_again) {
    return code.message() + "; ulimit -u or the container allows no more processes and threads";
  }
  return code.message() + (code == std::errc::not_enough_memory ? system_limit_note(launch) : "");
}

}  // namespace

std::string format_duration(Seconds span) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  if (span < Seconds(1)) {
    text << span.count() * 1000 << "ms";
  } else {
    text << span.count() << "s";
  }
  return text.str();
}

WorkerPool::WorkerPool(Executor& executor, const RendererOptions& options, const Launch& launch,
                       Scheduler& scheduler, Listener& listener)
    : executor_(executor),
      options_(options),
      launch_(launch),
      scheduler_(scheduler),
      listener_(listener),
      workers_(static_cast<std::size_t>(options.workers)),
      packet_buffer_(protocol::max_packet_size),
      clock_(tick_length(options)),
      ticker_(executor, [this] { on_tick(); }) {}

bool WorkerPool::has_any_process() const {
  return std::any_of(workers_.begin(), workers_.end(),
                     [](const Worker& worker) { return worker.process != nullptr; });
}

// A new worker spends tens of milliseconds on starting and on loading fonts, which a short job
// never wins back. So beyond the first few, each must be earned by the pages so far, or by a slow
// one.
bool WorkerPool::deserves_another() {
  constexpr std::size_t first_few = 8;
  constexpr std::chrono::milliseconds price{250};
  std::size_t earned = first_few + static_cast<std::size_t>(work_done_ / price);
  if (earned >= workers_.size()) return true;
  std::size_t started = 0;
  for (std::size_t index = 0; index < workers_.size(); ++index) {
    if (workers_[index].process) ++started;
    if (time_on_request(index) >= 2 * price || scheduler_.is_held(index)) ++earned;
  }
  return started < earned;
}

Clock::duration WorkerPool::time_on_request(std::size_t index) {
  const Scheduler::Assignment* asked = scheduler_.current(index);
  const std::optional<Clock::time_point>& ready = workers_[index].ready;
  return asked && ready ? now() - std::max(asked->since, *ready) : Clock::duration();
}

bool WorkerPool::ensure_started(std::size_t index) {
  Worker& worker = workers_[index];
  SPOOL_ASSERT(!worker.process == (scheduler_.state(index) == Scheduler::State::vacant));
  if (worker.process) return true;
  if (!start_policy_.may_start(Clock::now())) return false;
  try {
    worker.process = std::make_unique<WorkerProcess>(executor_, launch_, own_desktop_,
                                                     [this, index] { on_event(index); });
  } catch (const std::system_error& error) {
    using enum std::errc;
    const std::error_code code = error.code();
    const std::string reason = start_failure(explain_spawn_error(code, launch_));
    if (code == too_many_files_open || code == too_many_files_open_in_system ||
        code == resource_unavailable_try_again || code == not_enough_memory) {
      start_policy_.ran_short(reason, Clock::now());
    } else {
      start_policy_.refused(reason, Clock::now());
    }
    return false;
  }
  worker.spawned = now();
  scheduler_.set_state(index, Scheduler::State::serving);
  return true;
}

void WorkerPool::send(std::size_t index, const protocol::Request& request, int file) {
  SPOOL_ASSERT(workers_[index].is_alive());
  send_notices();
  workers_[index].process->send(request, file);
}

void WorkerPool::send_notices() {
  for (const Scheduler::Notice& notice : scheduler_.take_notices()) {
    SPOOL_ASSERT(workers_[notice.worker].is_alive());
    WorkerProcess& process = *workers_[notice.worker].process;
    if (notice.kind == Scheduler::Notice::Kind::cancel_request) {
      process.cancel(notice.id);
    } else {
      process.send(protocol::Close{notice.id});
    }
  }
}

void WorkerPool::kill(std::size_t index) {
  SPOOL_ASSERT(workers_[index].is_alive());
  scheduler_.requeue_all(index);
  workers_[index].killed = true;
  workers_[index].process->kill();
}

bool WorkerPool::reap() {
  bool reaped = false;
  for (std::size_t index = 0; index < workers_.size(); ++index) {
    const Worker& worker = workers_[index];
    if (scheduler_.state(index) != Scheduler::State::leaving) continue;
    if (!worker.killed && !scheduler_.current(index)) kill(index);
    if (worker.killed && worker.process->has_exited()) {
      on_exit(index);
      reaped = true;
    }
  }
  return reaped;
}

// One timer serves all workers. It ticks while any is starting or has a request, and an earlier
// arming is kept, which spares a system call for each page.
void WorkerPool::watch_limits() {
  const Clock::time_point real_now = Clock::now();
  const Clock::time_point running_now = clock_.read(real_now);
  Clock::time_point due = next_tick_;
  for (std::size_t index = 0; index < workers_.size(); ++index) {
    const Worker& worker = workers_[index];
    if (!worker.is_alive() || (worker.ready && !scheduler_.current(index))) continue;
    due = std::min(due, real_now + std::min(clock_.tick(), deadline(index) - running_now));
  }
  if (due == next_tick_) return;
  next_tick_ = due;
  ticker_.arm(due);
}

void WorkerPool::shut_down() {
  ticker_.close();
  // They all die at once, before any destructor waits for one.
  for (const Worker& worker : workers_) {
    if (worker.process) worker.process->kill();
  }
  workers_.clear();
}

// Replies come first: a worker that answered before it died is not to blame for that item.
void WorkerPool::on_event(std::size_t index) {
  const Worker& worker = workers_[index];
  SPOOL_ASSERT(worker.process);
  read_replies(index);
  if (!worker.killed && worker.process->has_exited()) kill_for(index, WorkerFault::Kind::crashed);
  listener_.on_progress();
}

// The loop ends, because each packet either answers a request or gets the worker killed.
void WorkerPool::read_replies(std::size_t index) {
  using Status = os::Channel::Status;
  const Worker& worker = workers_[index];
  try {
    while (!worker.killed) {
      os::Channel::Packet packet = worker.process->receive(packet_buffer_);
      if (packet.status == Status::would_block) return;
      if (packet.status == Status::closed) return kill_for(index, WorkerFault::Kind::crashed);
      if (packet.status == Status::no_room) {
        throw std::system_error(std::make_error_code(std::errc::too_many_files_open));
      }
      auto reply = protocol::decode_reply(packet.bytes);
      if (!reply) throw BadReply("sent a message that this version of spool cannot read");
      on_reply(index, std::move(*reply), std::move(packet.fd));
    }
  } catch (const BadReply& error) {
    if (!worker.ready) return fail_start(index, std::string("it ") + error.what());
    kill_for(index, WorkerFault::Kind::crashed, error.what());
  } catch (const std::system_error& error) {
    std::string cause = "cannot receive the result: " + error.code().message();
    if (error.code() == std::errc::not_enough_memory) cause += system_limit_note(launch_);
    if (!worker.ready) return fail_start(index, cause);
    kill_for(index, WorkerFault::Kind::cannot_receive, std::move(cause));
  }
}

void WorkerPool::on_reply(std::size_t index, protocol::Reply reply, os::Fd file) {
  Worker& worker = workers_[index];
  const auto* hello = std::get_if<protocol::Hello>(&reply);
  const auto* opened = std::get_if<protocol::Opened>(&reply);
  const auto* page = std::get_if<protocol::PageDone>(&reply);
  const auto* failed = std::get_if<protocol::Failed>(&reply);
  const auto* exported = std::get_if<protocol::Exported>(&reply);
  if (file && (hello || failed)) throw BadReply("sent a stray descriptor");
  if (hello && !worker.ready) return on_hello(index, *hello);

  const Scheduler::Assignment* asked = scheduler_.current(index);
  const auto suits = [&] {
    if (asked->open != 0) return opened != nullptr;
    if (!asked->item) return page || exported;  // It is thrown away unread.
    return asked->item->is_export ? exported != nullptr : page != nullptr;
  };
  const auto [id, usage] = protocol::heading_of(reply);
  if (!worker.ready || !asked || id != (asked->open != 0 ? asked->open : asked->page) ||
      !(failed || suits())) {
    throw BadReply("spoke out of turn");
  }

  work_done_ += work_in(usage);
  const bool of_page = asked->open == 0;
  const bool exiting = failed && failed->exiting;
  if (asked->item) {
    listener_.on_reply(index, std::move(reply), std::move(file));
  } else {
    scheduler_.answered(index, now());
  }

  if (worker.killed) return;
  if (exiting) return kill(index);
  worker.has_drawn = worker.has_drawn || of_page;
  if (page || exported) replace_if_grown(index, usage.resident_bytes);
}

void WorkerPool::on_hello(std::size_t index, const protocol::Hello& hello) {
  if (!hello.error.empty()) {
    return fail_start(index, quotable(hello.error) + system_limit_note(launch_));
  }
  const std::string gap = quotable(hello.sandbox_gap);
  if (!gap.empty() && options_.sandbox == Sandbox::require) return fail_start(index, gap);

  workers_[index].ready = now();
  start_policy_.started();
  worker_info_ = {.path = launch_.program,
                  .pdfium_version = quotable(hello.pdfium_version),
                  .sandboxed = options_.sandbox != Sandbox::off && gap.empty()};

  if (gap.empty() || std::exchange(gave_notice_, true)) return;
  if (!options_.on_notice) {
    os::print_error_line("spool: " + gap);
    return;
  }
  // It is a task of its own, so that an exception from it goes to the error handler. It holds a
  // copy of the function, because the pool may be gone before it runs.
  executor_.post([on_notice = options_.on_notice, gap] { on_notice(gap); });
}

// Growth counts, and not size, because a new worker would need as much for the same pages.
void WorkerPool::replace_if_grown(std::size_t index, std::uint64_t memory) {
  Worker& worker = workers_[index];
  worker.least_memory = std::min(worker.least_memory, memory);
  const std::uint64_t limit = launch_.start.max_memory;
  if (memory - worker.least_memory > (limit > 0 ? std::min(max_growth, limit / 4) : max_growth)) {
    scheduler_.set_state(index, Scheduler::State::leaving);
  }
}

void WorkerPool::on_tick() {
  next_tick_ = Clock::time_point::max();
  for (std::size_t index = 0; index < workers_.size(); ++index) {
    const Worker& worker = workers_[index];
    const auto is_late = [&] { return worker.is_alive() && now() >= deadline(index); };
    // Its answer may be waiting to be read.
    if (is_late()) read_replies(index);
    if (!is_late()) {
      if (is_over_memory_limit(index)) kill_for(index, WorkerFault::Kind::over_memory_limit);
    } else if (worker.ready) {
      kill_for(index, WorkerFault::Kind::timed_out);
    } else {
      fail_start(index, "it did not answer within " + format_duration(start_limit(options_)));
    }
  }
  listener_.on_progress();
}

Clock::time_point WorkerPool::deadline(std::size_t index) const {
  const Worker& worker = workers_[index];
  if (!worker.ready) return after(worker.spawned, start_limit(options_));
  const Scheduler::Assignment* asked = scheduler_.current(index);
  if (!asked) return Clock::time_point::max();

  Seconds limit = page_limit(options_);
  if (!asked->item) {
    limit = std::min(limit, options_.cancel_grace);
    // However short the grace, a worker needs a moment to skip a request that it never began.
    if (!asked->interrupted) limit = std::max(limit, RendererOptions().cancel_grace);
  }
  return after(std::max(asked->since, *worker.ready), limit);
}

// A worker limits its own memory, but some kernels, such as gVisor, accept that limit and ignore
// it. A request that is quicker than a tick is not measured, since it cannot take much.
bool WorkerPool::is_over_memory_limit(std::size_t index) {
  const std::uint64_t limit = launch_.start.max_memory;
  return limit > 0 && time_on_request(index) >= clock_.tick() &&
         workers_[index].process->private_memory() > limit + memory_allowance;
}

void WorkerPool::kill_for(std::size_t index, WorkerFault::Kind kind, std::string detail) {
  const Scheduler::Assignment* asked = scheduler_.current(index);
  if (!workers_[index].ready || !asked || !asked->item) return kill(index);
  WorkItem& item = *asked->item;
  WorkerFault fault{.kind = kind,
                    .detail = std::move(detail),
                    .while_opening = asked->open != 0,
                    .elapsed = time_on_request(index)};
  kill(index);
  listener_.on_fault(index, item, std::move(fault));
}

void WorkerPool::fail_start(std::size_t index, const std::string& cause) {
  SPOOL_ASSERT(!workers_[index].ready);
  start_policy_.refused(start_failure(cause), Clock::now());
  workers_[index].start_failure_counted = true;
  kill(index);
}

void WorkerPool::on_exit(std::size_t index) {
  Worker worker = std::exchange(workers_[index], {});
  SPOOL_ASSERT(worker.killed && !scheduler_.current(index));
  const std::string ending = worker.process->reap();
  if (worker.ready) {
    start_policy_.made_room();
  } else if (worker.process->failed_on_own_desktop()) {
    // USER32 can refuse a desktop, as in a service. The next worker tells what it then lacks.
    own_desktop_ = false;
  } else if (!worker.start_failure_counted) {
    // The dynamic loader says there why a program cannot run.
    const std::string output = quotable(worker.process->error_output());
    start_policy_.died(start_failure("it " + ending + (output.empty() ? "" : ": " + output) +
                                     system_limit_note(launch_)),
                       Clock::now());
  }
  worker.process.reset();
  scheduler_.set_state(index, Scheduler::State::vacant);
  listener_.on_reaped(index, ending);
}

std::string WorkerPool::start_failure(const std::string& cause) const {
  return "cannot start " + quotable(launch_.program.string()) + ": " + cause;
}

}  // namespace spool::pdf::detail
