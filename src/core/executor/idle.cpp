// Waiting for an executor to be idle, and shutting it down.

#include <vector>

#include "core/access.hpp"
#include "core/callback/callback_object.hpp"
#include "core/cancel/canceller.hpp"
#include "core/dispatch/frame.hpp"
#include "core/executor/executor_core.hpp"
#include "core/task/task_control.hpp"

namespace spool::detail {

/// How far the executor is from idle, as one thread sees it.
struct ExecutorCore::Progress {
  int unfinished = 0;   // Less what waits for this thread's cancel callback to return.
  int replies = 0;      // Less own_replies.
  int own_replies = 0;  // Those that this thread has but may not run now.
  std::uint32_t replies_done = 0;
  bool idle = false;
};

void ExecutorCore::notify_nearly_idle(Section& section) noexcept {
  idle_audience_.notify(section);
  if (closed() && idle()) crew_.wake_all(section);
}

void ExecutorCore::note_awaited_canceller(Worker& worker, const ThreadState* canceller) noexcept {
  Section section(lock_);
  worker.awaited_canceller = canceller;
  awaiting_cancellers_ += canceller != nullptr ? 1 : -1;
  notify_progress(section);
}

ExecutorCore::Progress ExecutorCore::progress(const Blocker& blocker) noexcept {
  const Section section(lock_);
  const std::uint32_t done = replies_done_.load();
  Progress seen{.unfinished = unfinished(),
                .replies = static_cast<int>(replies_sent_ - done),
                .replies_done = done};
  seen.idle = seen.unfinished == 0 && seen.replies == 0;
  if (awaiting_cancellers_ > 0) {
    for (const Worker& worker : crew_.workers()) {
      if (worker.awaited_canceller == &blocker.thread()) seen.unfinished -= worker.running;
    }
  }
  if (blocker.muted() && seen.unfinished == 0 && seen.replies > 0) {
    seen.own_replies = blocker.thread().mailbox.count_replies_of(*this);
    seen.replies -= seen.own_replies;
  }
  return seen;
}

ExecutorCore::Drained ExecutorCore::drain(const Deadline& deadline, bool leave_own_replies) {
  Blocker blocker({.executor = this});
  Progress seen = progress(blocker);
  if (seen.idle) return Drained::fully;
  Canceller::finish_enclosing();

  const Audience::Seat seat(idle_audience_, lock_, blocker.thread().parker);
  const auto only_replies_left = [&] { return (seen = progress(blocker)).unfinished == 0; };
  const auto done = [&] {
    return only_replies_left() && seen.replies == 0 && (leave_own_replies || seen.own_replies == 0);
  };
  // Until only replies are left, a stall is for the worker that it holds to report.
  for (bool reported = false; blocker.until(only_replies_left, deadline);) {
    const std::uint32_t done_before = seen.replies_done;
    const Time stall_at = reported ? os::never : later(now(), options_.stall_after.count());
    if (seen.idle || blocker.until(done, deadline, stall_at)) {
      return seen.idle              ? Drained::fully
             : seen.own_replies > 0 ? Drained::but_for_own_replies
                                    : Drained::but_for_own_callback;
    }
    if (deadline.has_passed()) break;
    if (seen.unfinished == 0 && seen.replies_done == done_before) {
      report_stalled_drain();
      reported = true;
    }
  }
  return Drained::not_in_time;
}

bool ExecutorCore::wait_idle(const Deadline& deadline) {
  refuse_from_inside("wait_idle()");
  const Drained drained = drain(deadline, deadline.is_never());
  if (drained == Drained::but_for_own_replies) {
    throw DeadlockError("spool: deadlock: wait_idle() on executor '" + options_.name +
                        "' needs replies to run on " + describe_thread(os::thread_id()) +
                        ", which is inside another reply; wait after that reply has returned");
  }
  return drained != Drained::not_in_time;
}

bool ExecutorCore::is_inside() const noexcept {
  const ThreadState* thread = ThreadState::current_if_any();
  return (thread != nullptr && thread->worker != nullptr && &thread->worker->core == this) ||
         Frame::find([this](const Frame& frame) { return frame.core == this; }) != nullptr;
}

void ExecutorCore::refuse_from_inside(std::string_view call) const {
  if (!is_inside()) return;
  std::string caller = "a task or callback";
  const Frame* frame = Frame::find([this](const Frame& each) { return each.core == this; });
  if (frame != nullptr && frame->kind != Frame::Kind::callback && frame->subject != nullptr) {
    caller = (frame->kind == Frame::Kind::reply ? "the reply of " : "") +
             describe_task(name_of(*static_cast<const TaskBase*>(frame->subject)));
  }
  throw DeadlockError("spool: deadlock: " + std::string(call) + " on executor '" + options_.name +
                      "' from " + caller + " on " + describe_thread(os::thread_id()) +
                      " would wait for itself; call it from outside the executor, or wait for the "
                      "tasks themselves");
}

void ExecutorCore::close(Pending pending) {
  RunQueue::Posts posts;
  int post_count = 0;
  List<TaskBase> claimed;
  Firings dropped;
  std::vector<Ref<CallbackObject>> objects;
  std::vector<TaskHandle> started;
  {
    Section section(lock_);
    closed_.store(true);
    if (pending == Pending::cancel && !std::exchange(cancelling_, true)) {
      const auto take = [&](TaskBase& task) {
        if (claim(task, section)) claimed.push_back(task);
      };
      queue_.sweep(posts, [&](Job& job) {
        if (job.kind == Job::Kind::task) take(static_cast<TaskBase&>(job));
        if (job.kind != Job::Kind::callback) return;
        objects.push_back(Ref<CallbackObject>::share(&static_cast<CallbackObject&>(job)));
        objects.back()->drop_queued(dropped, section);
      });
      remote_tasks_.for_each(take);
      for (const PostQueue& lane : posts)
        post_count += static_cast<int>(lane.pushed() - lane.popped());
      waiting_ -= post_count;
      for (const Worker& worker : crew_.workers()) {
        for (TaskBase* task : worker.tasks) started.push_back(TaskAccess::share<TaskHandle>(*task));
      }
    }
    ++ending_;  // Stands for the posted functions and the signals to give back.
    notify_room(section);
  }

  give_back(dropped);
  for (const auto& object : objects) object->retire_if_done();
  while (TaskBase* task = claimed.pop_front()) end_cancelled(*task);
  for (const Frame frame(Frame::Kind::task, nullptr, this); PostQueue & lane : posts) {
    while (!lane.empty()) lane.pop();
  }
  {
    Section section(lock_);
    cancelled_ += post_count;
    --ending_;
    notify_progress(section);
  }

  if (pending != Pending::cancel) return;
  Canceller canceller;
  const Cancellation cancellation = cancelled_now(CancelReason::shutdown);
  for (const TaskHandle& task : started) request_cancel(task, cancellation, canceller);
  const CancelToken posted = shutdown_token();
  canceller.add(*Access::state(posted), cancellation);
  canceller.run();
}

void ExecutorCore::shutdown(Pending pending) {
  refuse_from_inside("shutdown()");
  close(pending);
  // Otherwise the workers exit by themselves, once this thread has done what is left.
  if (drain({}, true) == Drained::fully) join();
}

void ExecutorCore::abandon() noexcept {
  is_inside() ? close(Pending::run) : shutdown(Pending::run);
}

void ExecutorCore::join() {
  std::vector<os::Thread> threads;
  {
    // A worker may still be in a reply of another executor, which may need this thread to pump.
    Blocker blocker;
    const Audience::Seat seat(idle_audience_, lock_, blocker.thread().parker);
    blocker.until([&] {
      const Section section(lock_);
      if (at_work_ == 0) threads = crew_.take_threads();
      return at_work_ == 0;
    });
  }
  for (os::Thread& thread : threads) thread.join();
}

}  // namespace spool::detail
