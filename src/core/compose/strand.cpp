#include <spool/strand.hpp>

#include "core/base/access.hpp"
#include "core/compose/strand_state.hpp"

namespace spool {
namespace detail {

void StrandState::post(Callback<>&& function, Lane its_lane) {
  {
    Section section(executor->lock);
    if (executor->admits_post()) [[likely]] {
      jobs_.push(std::move(function), 0);
      ++executor->counts.waiting;
      return activate(its_lane, section, true);
    }
  }
  executor->refuse();
}

void StrandState::push(Runnable& step, Lane its_lane, Wakeups& wakeups, bool wake) noexcept {
  step.lane = 0;
  jobs_.push(step);
  activate(its_lane, wakeups, wake);
  executor->note_step(wakeups);
}

void StrandState::activate(Lane least, Wakeups& wakeups, bool wake) noexcept {
  if (state_ != State::idle) return raise_to(least);
  retain();
  state_ = State::queued;
  lane = least;
  wake ? executor->enqueue(*this, wakeups) : executor->queue.push(*this);
}

void StrandState::raise_to(Lane least) noexcept {
  if (least <= lane) return;
  if (state_ == State::queued) executor->queue.remove(*this);
  lane = least;
  if (state_ == State::queued) executor->queue.push(*this);
}

// The step's place holds another reference.
void StrandState::remove(Runnable& step) noexcept {
  jobs_.remove(step);
  if (!jobs_.empty() || state_ != State::queued) return;
  executor->queue.remove(*this);
  state_ = State::idle;
  release();
}

bool StrandState::run_if_queued(Worker& worker, Section& section) noexcept {
  if (state_ != State::queued) return false;
  executor->queue.remove(*this);
  run(worker, section);
  return true;
}

void StrandState::run(Worker& worker, Section& section) noexcept {
  SPOOL_ASSERT(state_ == State::queued);
  ExecutorCore& core = worker.core;
  state_ = State::running;
  const HeldStrand held{.strand = this, .backlog = jobs_, .outer = worker.strands};
  worker.strands = &held;
  Callback<> function;
  if (Job* step = jobs_.pop(function)) {
    ++core.counts.steps;
    static_cast<Runnable&>(*step).run(worker, section);
  } else if (core.cancelling) {
    drop_post(function, section);
  } else {
    worker.run_post(function, section);
  }
  worker.strands = held.outer;
  if (jobs_.empty()) {
    state_ = State::idle;
    return release();  // It runs no user code, and this worker keeps the executor alive.
  }
  state_ = State::queued;
  worker.is_between_jobs() ? core.queue.push(*this) : core.enqueue(*this, section);
  core.note_step(section);
}

void StrandState::drop_post(Callback<>& function, Section& section) noexcept {
  section.outside([&] { function.reset(); });
  --executor->counts.waiting;
  executor->counts.add_outcome(TaskState::cancelled);
  executor->notify_progress(section);
}

}  // namespace detail

Strand::Strand(const Executor& executor)
    : state_(detail::Ref<detail::StrandState>::make(detail::Place(executor).executor)) {}

void Strand::enqueue(detail::Callback<>&& body, Priority priority) const {
  use(state_).post(std::move(body), detail::lane_for(priority));
}

CancelToken Strand::shutdown_token() const { return state_->executor->shutdown_source().token(); }

}  // namespace spool
