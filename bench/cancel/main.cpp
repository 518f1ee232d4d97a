// How soon a cancelled page ends and gives back its worker, and what a page costs the parent.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <deque>
#include <random>
#include <thread>
#include <vector>

#include <spool/pdf.hpp>

#include "support/pdfs.hpp"

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;
namespace pdf = spool::pdf;
namespace pdfs = spool::test::pdfs;

void print_row(const char* label, std::vector<Milliseconds> samples) {
  std::sort(samples.begin(), samples.end());
  std::printf("  %-24s median %8.3f ms   worst %8.3f ms\n", label,
              samples[samples.size() / 2].count(), samples.back().count());
}

// The worker counts as free when it has finished another page: a tiny one of another document.
void measure_cancel(const char* title, const std::string& bytes, int rounds) {
  pdf::Renderer renderer({.workers = 1});
  const pdf::Document slow = renderer.open_bytes(bytes).get();
  const pdf::Document blank = renderer.open_bytes(pdfs::text({""})).get();
  std::minstd_rand random(1);
  std::vector<Milliseconds> to_ended;
  std::vector<Milliseconds> to_free;

  for (int round = 0; round < rounds; ++round) {
    const auto page = renderer.render(slow, 1);
    // Past the loading of the page, and at any point between two pauses.
    std::this_thread::sleep_for(500ms + std::chrono::microseconds(random() % 50'000));
    const auto cancelled = Clock::now();
    page.cancel();
    page.wait();
    to_ended.emplace_back(Clock::now() - cancelled);
    renderer.render(blank, 0, {.width = 1}).get();
    to_free.emplace_back(Clock::now() - cancelled);
  }
  std::printf("%s, %d rounds\n", title, rounds);
  print_row("cancel to task ended", to_ended);
  print_row("cancel to worker free", to_free);
}

void measure_overhead() {
  constexpr int pages = 1000;
  pdf::Renderer renderer;
  const pdf::Document document = renderer.open_bytes(pdfs::many(pages)).get();
  const std::clock_t before = std::clock();
  std::deque<spool::Task<pdf::EncodedImage>> window;
  for (int page = 0; page < pages || !window.empty(); ++page) {
    if (page < pages) window.push_back(renderer.encode(document, page));
    if (page < pages && std::ssize(window) < 4L * renderer.options().workers) continue;
    window.front().get();
    window.pop_front();
  }
  const double seconds = static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC;
  std::printf("The parent's CPU time for a PNG page: %.0f us\n", seconds * 1e6 / pages);
}

}  // namespace

int main() {
  measure_cancel("A page that can pause (slow-steps)", pdfs::slow_steps(), 30);
  measure_cancel("A page that cannot (slow-middle), so its worker is killed", pdfs::slow_middle(),
                 10);
  measure_overhead();
}
