#pragma once

#include <chrono>
#include <string>

#include <spool/pdf/batch.hpp>

#include "cli/io/console.hpp"

namespace spool::cli {

/// Shows the pages done, the rate, the time left, the failures, and any page that is slow.
class ProgressDisplay {
 public:
  enum class Style {
    bar,   ///< On the console's status line.
    lines  ///< A message now and then, for a log.
  };

  ProgressDisplay(Console& console, Style style) : console_(console), style_(style) {}

  void count(const pdf::PageReport& report);
  void update(const pdf::BatchProgress& progress);

 private:
  using Clock = std::chrono::steady_clock;

  std::string figures(const pdf::BatchProgress& progress, Clock::duration elapsed) const;
  void draw_bar(const pdf::BatchProgress& progress, std::string line) const;

  Console& console_;
  Style style_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point next_update_ = started_;
  int skipped_ = 0;
  int failed_ = 0;
  bool has_shown_rate_ = false;
};

}  // namespace spool::cli
