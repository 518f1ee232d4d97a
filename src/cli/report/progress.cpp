#include "cli/report/progress.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <fmt/format.h>

#include "base/quote.hpp"
#include "cli/io/words.hpp"
#include "cli/report/messages.hpp"

namespace spool::cli {
namespace {

bool has_slow_page(const pdf::BatchProgress& progress) {
  return progress.oldest_age >= std::chrono::seconds(1);
}

std::string slow_page_text(const pdf::BatchProgress& progress) {
  return fmt::format("{} on {}", duration_text(progress.oldest_age),
                     subject_of(progress.oldest_file.string(), progress.oldest_page));
}

}  // namespace

void ProgressDisplay::count(const pdf::PageReport& report) {
  if (report.status == pdf::PageStatus::skipped) ++skipped_;
  if (report.status == pdf::PageStatus::failed) ++failed_;
}

void ProgressDisplay::update(const pdf::BatchProgress& progress) {
  using namespace std::chrono_literals;
  if (progress.pages_expected == 0 && failed_ == 0 && !has_slow_page(progress)) return;
  const Clock::time_point now = Clock::now();
  // The first finished page gives the first rate, which the bar shows without delay.
  const bool first_rate = progress.pages_done > skipped_ && !std::exchange(has_shown_rate_, true);
  if (now < next_update_ && !(first_rate && style_ == Style::bar)) return;

  std::string line = figures(progress, now - started_);
  if (style_ == Style::bar) {
    next_update_ = now + 100ms;
    draw_bar(progress, std::move(line));
  } else {
    // Lines come often at first, so that a short run has some, and then every ten seconds.
    next_update_ = now + std::clamp<Clock::duration>((now - started_) / 2, 1s, 10s);
    if (has_slow_page(progress)) line += "  " + slow_page_text(progress);
    console_.say(line);
  }
}

std::string ProgressDisplay::figures(const pdf::BatchProgress& progress,
                                     Clock::duration elapsed) const {
  const char* const about = progress.exact ? "" : "~";
  std::string line =
      fmt::format("{}/{}{} pages", progress.pages_done, about, progress.pages_expected);
  if (failed_ > 0) line += fmt::format("  {} failed", failed_);
  // Skipped pages cost no time, so they do not count towards the rate.
  if (const int made = progress.pages_done - skipped_; made > 0) {
    const double rate = made / std::chrono::duration<double>(elapsed).count();
    const std::chrono::duration<double> left((progress.pages_expected - progress.pages_done) /
                                             rate);
    line += fmt::format("  {:.1f} pages/s  {}{} left", rate, about, duration_text(left));
  }
  return line;
}

// A character never takes more columns than it has bytes, so widths are counted in bytes.
void ProgressDisplay::draw_bar(const pdf::BatchProgress& progress, std::string line) const {
  // The last column stays free: writing to it makes some terminals wrap.
  const int columns = Console::columns() - 1;
  const auto room = [&] { return columns - static_cast<int>(line.size()) - 3; };
  constexpr int narrowest = 10;
  if (has_slow_page(progress) && room() >= narrowest) {
    line += "  " +
            base::shortened(printable(slow_page_text(progress)), static_cast<std::size_t>(room()));
  }
  if (const int width = std::min(30, room()); width >= narrowest) {
    const auto filled = static_cast<std::size_t>(std::int64_t{width} * progress.pages_done /
                                                 std::max(1, progress.pages_expected));
    line = fmt::format("[{:-<{}}] {}", std::string(filled, '#'), width, line);
  }
  console_.show_status(line.substr(0, static_cast<std::size_t>(columns)));
}

}  // namespace spool::cli
