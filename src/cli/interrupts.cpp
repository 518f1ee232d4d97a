#include "cli/interrupts.hpp"

#include <chrono>
#include <cstdlib>
#include <optional>

namespace spool::cli {

Interrupts::Interrupts(Executor& executor)
    : forced_exit_(executor, [this] { std::_Exit(exit_status_); }),
      wait_(executor, [this](WaitResult) { on_signal(); }) {
  wait_.arm(detail::ready(signals_.fd()));
}

void Interrupts::on_signal() {
  const std::optional<int> status = signals_.take_exit_status();
  if (!status) {
    wait_.arm(detail::ready(signals_.fd()));
    return;
  }
  exit_status_ = *status;
  forced_exit_.arm(std::chrono::milliseconds(600));
  source_.cancel(CancelReason::user, "interrupted");
}

}  // namespace spool::cli
