#include "cli/progress.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace spool::cli {
namespace {

std::string progress_figures(const pdf::BatchProgress& progress, double rate) {
  const std::chrono::duration<double> left((progress.pages_expected - progress.pages_done) / rate);
  const char* const about = progress.exact ? "" : "~";
  return fmt::format("{}/{}{} pages  {:.1f} pages/s  {}{} left", progress.pages_done, about,
                     progress.pages_expected, rate, about, duration_text(left));
}

}  // namespace

std::string duration_text(std::chrono::duration<double> time) {
  const auto seconds = std::llround(time.count());
  if (seconds < 10) return fmt::format("{:.1f}s", time.count());
  if (seconds < 60) return fmt::format("{}s", seconds);
  if (seconds < 3600) return fmt::format("{}m{:02}s", seconds / 60, seconds % 60);
  return fmt::format("{}h{:02}m", seconds / 3600, seconds % 3600 / 60);
}

void ProgressBar::update(const pdf::BatchProgress& progress, int skipped) {
  const Clock::time_point now = Clock::now();
  if (progress.pages_expected == 0) return;
  if (drawn_ && now - *drawn_ < std::chrono::milliseconds(100)) return;

  std::string line = fmt::format("{}/{} pages", progress.pages_done, progress.pages_expected);
  if (const int made = progress.pages_done - skipped; made > 0) {
    line = progress_figures(progress, made / std::chrono::duration<double>(now - started_).count());
  }
  // Until the first page is done there is no rate, and that news should not be held back.
  if (progress.pages_done > 0) drawn_ = now;

  // The last column stays free: writing to it makes some terminals wrap.
  const int columns = Console::columns() - 1;
  if (const int width = std::min(30, columns - static_cast<int>(line.size()) - 3); width >= 10) {
    const auto filled = static_cast<std::size_t>(std::int64_t{width} * progress.pages_done /
                                                 progress.pages_expected);
    line = fmt::format("[{:-<{}}] {}", std::string(filled, '#'), width, line);
  }
  console_.show_status(line.substr(0, static_cast<std::size_t>(columns)));
}

}  // namespace spool::cli
