#pragma once

#include <chrono>
#include <optional>
#include <string>

#include <spool/pdf/batch.hpp>

#include "cli/console.hpp"

namespace spool::cli {

/// "0.4s", "42s", "3m05s", "2h10m".
std::string duration_text(std::chrono::duration<double> time);

/// Keeps a bar, the pages a second and the time left on the console's status line.
class ProgressBar {
 public:
  explicit ProgressBar(Console& console) : console_(console) {}

  /// `skipped` of the pages done cost no time, and do not count towards the rate.
  void update(const pdf::BatchProgress& progress, int skipped);

 private:
  using Clock = std::chrono::steady_clock;

  Console& console_;
  Clock::time_point started_ = Clock::now();
  std::optional<Clock::time_point> drawn_;
};

}  // namespace spool::cli
