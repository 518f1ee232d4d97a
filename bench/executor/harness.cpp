#include "harness.hpp"

#include <benchmark/benchmark.h>
#include <malloc.h>
#include <sys/resource.h>

#include <algorithm>
#include <ctime>
#include <stdexcept>
#include <thread>

namespace bench {
namespace {

double nanoseconds(Clock::duration duration) {
  return std::chrono::duration<double, std::nano>(duration).count();
}

double process_cpu_nanoseconds() {
  return static_cast<double>(std::clock()) * 1e9 / CLOCKS_PER_SEC;
}

[[gnu::noinline]] void step(std::int64_t count) {
  auto value = static_cast<std::uint64_t>(count);
  for (; count > 0; --count) value = value * value + 1;
  benchmark::DoNotOptimize(value);
}

double heap_in_use() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

}  // namespace

void Run::time(int operations, const std::function<void()>& body) {
  // Lets new threads go to sleep, so that every library starts from the same state.
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  const double cpu_before = process_cpu_nanoseconds();
  const Clock::time_point start = Clock::now();
  body();
  figures["ns"] = nanoseconds(Clock::now() - start) / operations;
  figures["cpu_ns"] = (process_cpu_nanoseconds() - cpu_before) / operations;
}

void Run::delays(std::vector<Clock::duration> samples) {
  std::sort(samples.begin(), samples.end());
  figures["ns"] = nanoseconds(samples[samples.size() / 2]);
  figures["p99_ns"] = nanoseconds(samples[samples.size() * 99 / 100]);
}

void Run::bytes(int objects, const std::function<void()>& body) {
  const double before = heap_in_use();
  body();
  figures["bytes"] = (heap_in_use() - before) / objects;
}

void add_case(const std::string& workload, const std::string& library,
              std::function<void(Run&)> body) {
  const auto repetition = [body = std::move(body)](benchmark::State& state) {
    // Otherwise a case would pay to tidy the heap that the one before it left.
    malloc_trim(0);
    Run run;
    while (state.KeepRunning()) body(run);
    for (const auto& [name, value] : run.figures) state.counters[name] = value;
  };
  benchmark::RegisterBenchmark((workload + "/" + library).c_str(), repetition)
      ->Iterations(1)
      ->Unit(benchmark::kMillisecond);
}

void burn(Clock::duration duration) {
  // A count of steps, and not a time to spin until, which would also pass while pre-empted.
  static const double steps_a_nanosecond = [] {
    constexpr int steps = 100'000;
    Clock::duration best = Clock::duration::max();
    for (int attempt = 0; attempt < 20; ++attempt) {
      const Clock::time_point start = Clock::now();
      step(steps);
      best = std::min(best, Clock::now() - start);
    }
    return steps / nanoseconds(best);
  }();
  step(static_cast<std::int64_t>(nanoseconds(duration) * steps_a_nanosecond));
}

void require(bool condition) {
  if (!condition) throw std::logic_error("a case did not do its work");
}

}  // namespace bench

int main(int argc, char** argv) {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;  // One case watches 10,000 descriptors.
  setrlimit(RLIMIT_NOFILE, &files);
  bench::burn({});  // Calibrates while nothing else runs.

  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
