#include "core/dispatch/mailbox.hpp"

#include <memory>

#include "core/dispatch/frame.hpp"
#include "core/executor/executor_core.hpp"
#include "core/process/report.hpp"
#include "core/task/reply.hpp"
#include "core/task/task_extras.hpp"

namespace spool::detail {
namespace {

const TaskBase* as_reply(const Job* job) noexcept {
  return job != nullptr && job->kind == Job::Kind::reply ? static_cast<const TaskBase*>(job)
                                                         : nullptr;
}

bool is_synchronized(const Job& job) noexcept {
  const TaskBase* task = as_reply(&job);
  return task != nullptr && task->is(TaskBase::synchronized);
}

bool is_selected(const Job& job, const Selection& selection) noexcept {
  if (selection.all) return true;
  const TaskBase* task = as_reply(&job);
  if (task == nullptr) return false;
  if (selection.group == nullptr) return task->core == selection.executor;
  const TaskExtras* options = options_of(*task);
  return options != nullptr && options->group == selection.group;
}

}  // namespace

bool Mailbox::push(Job& job, Wakeups& wakeups) noexcept {
  const bool synchronized = is_synchronized(job);  // Once pushed, the job may be gone.
  const Inbox::Pushed pushed = inbox_.push(job);
  if (pushed == Inbox::Pushed::refused) return false;
  race_point();
  if (synchronized) synchronized_arrived_.store(true);
  // A wait that wants queued replies empties the inbox before it sleeps.
  if (synchronized || pushed == Inbox::Pushed::first) owner_.notify(wakeups);
  return true;
}

Mailbox::Round Mailbox::run(Selection& selection) noexcept {
  Round round;
  collect();
  const std::uint64_t end = next_stamp_;
  while (Job* job = take_next(selection, end)) {
    ++round.taken;
    if (deliver(*job, true)) ++round.ran;
  }
  if (queued_.empty() && let_go_.empty() && holding_.empty()) has_collected_.store(false);
  return round;
}

void Mailbox::let_workers_go() noexcept {
  if (synchronized_arrived_.load()) collect();
  while (Job* job = holding_.pop_front()) {
    let_go_.push_back(*job);
    release_worker(static_cast<TaskBase&>(*job));
  }
}

int Mailbox::count_replies_of(const ExecutorCore& executor) noexcept {
  collect();
  int count = 0;
  for (const List<Job>* list : {&queued_, &let_go_, &holding_}) {
    list->for_each(
        [&](const Job& job) { count += is_selected(job, {.executor = &executor}) ? 1 : 0; });
  }
  return count;
}

void Mailbox::close() noexcept {
  collect(true);
  Selection all{.all = true};
  while (Job* job = take_next(all, next_stamp_)) deliver(*job, false);
  has_collected_.store(false);
}

void Mailbox::collect(bool and_close) noexcept {
  if (synchronized_arrived_.load()) synchronized_arrived_.store(false);
  race_point();
  if (inbox_.empty() && !and_close) return;
  has_collected_.store(true);
  // A long batch is out of the cache, so one that all goes to one list is walked only once.
  List<Job> batch;
  bool any_synchronized = false;
  inbox_.take_all(and_close, [&, stamp = next_stamp_++](Job& job) {
    job.stamp = stamp;
    any_synchronized |= is_synchronized(job);
    batch.push_front(job);
  });
  if (!any_synchronized) return queued_.append(batch);
  while (Job* job = batch.pop_front()) {
    job->stamp = next_stamp_++;
    (is_synchronized(*job) ? holding_ : queued_).push_back(*job);
  }
}

Job* Mailbox::take_next(Selection& selection, std::uint64_t before_stamp) noexcept {
  List<Job>* list = let_go_.empty() ? &holding_ : &let_go_;
  Job* job = list->front();
  if (Job* queued = first_queued(selection);
      queued != nullptr && (job == nullptr || queued->stamp < job->stamp)) {
    list = &queued_;
    job = queued;
  }
  if (job == nullptr || job->stamp >= before_stamp) return nullptr;
  list->remove(*job);
  if (list == &queued_) selection.removals_seen = ++removals_;
  return job;
}

Job* Mailbox::first_queued(Selection& selection) noexcept {
  if (!selection.takes_queued()) return nullptr;
  // A reply that pumped may have taken the job where the search stopped.
  if (std::exchange(selection.removals_seen, removals_) != removals_) {
    selection.last_skipped = nullptr;
  }
  Job* job = selection.last_skipped != nullptr ? List<Job>::after(*selection.last_skipped)
                                               : queued_.front();
  for (; job != nullptr && !is_selected(*job, selection); job = List<Job>::after(*job)) {
    selection.last_skipped = job;
  }
  return job;
}

bool Mailbox::deliver(Job& job, bool run) noexcept {
  if (job.kind == Job::Kind::function) {
    const Frame frame(Frame::Kind::reply);
    const std::unique_ptr<PostedFunction> posted(static_cast<PostedFunction*>(&job));
    try {
      if (run) posted->function();
    } catch (...) {
      report_error(std::current_exception(), "a function posted to a dispatcher");
    }
    return run;
  }
  auto& task = static_cast<TaskBase&>(job);
  ExecutorCore& core = *task.core;
  const bool ran = finish_reply(task, run);
  if (const TaskBase* next = as_reply(queued_.front()); next != nullptr && next->core == &core) {
    core.reply_done_with_more_pending();
  } else {
    core.reply_done();
  }
  return ran;
}

}  // namespace spool::detail
