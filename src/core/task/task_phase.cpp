#include <spool/detail/task_phase.hpp>

#include "base/assert.hpp"

namespace spool::detail {

TaskPhase::Accept TaskPhase::accept(bool cancelled, bool is_dormant) noexcept {
  static_assert(TaskState{waiting} == TaskState::queued &&
                TaskState{running} == TaskState::running);
  SPOOL_ASSERT(read() == fresh);
  write(cancelled ? claimed : is_dormant ? dormant : waiting);
  return cancelled ? Accept::end_as_cancelled : Accept::enqueue;
}

TaskPhase::Start TaskPhase::start() noexcept {
  const std::uint8_t seen = read();
  SPOOL_ASSERT(seen != fresh);
  if (!is_unstarted()) return seen == running ? Start::was_running : Start::too_late;
  write(running);
  return seen == waiting ? Start::was_waiting : Start::was_dormant;
}

TaskPhase::Claim TaskPhase::claim(bool even_if_running) noexcept {
  const std::uint8_t seen = read();
  if (!is_unstarted() && !(seen == running && even_if_running)) return Claim::refused;
  write(seen | claimed);
  return seen == waiting   ? Claim::was_waiting
         : seen == dormant ? Claim::was_dormant
                           : Claim::was_running;
}

void TaskPhase::end(TaskState outcome) noexcept {
  SPOOL_ASSERT(read() == running || (read() & claimed) != 0);
  SPOOL_ASSERT(outcome > TaskState::running);
  write(static_cast<int>(outcome));
}

}  // namespace spool::detail
