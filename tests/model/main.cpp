// The model checker's command. See docs/internals/model-checking.md.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <cinttypes>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <filesystem>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "model/checker/memory.hpp"
#include "model/checker/scheduler.hpp"
#include "model/checker/trace.hpp"

namespace spool::model {
namespace {

struct Scenario {
  std::string name;
  void (*body)();
  Plan plan;
};

std::vector<Scenario>& all_scenarios() {
  static std::vector<Scenario> scenarios;
  return scenarios;
}

const char* name_of(Fault fault) {
  constexpr std::array names{"failed check", "data race", "use after free", "leak",
                             "deadlock",     "livelock",  "crash",          "checker's limit"};
  return names.at(static_cast<std::size_t>(fault));
}

/// Makes a crash or a failed assertion a failure of the schedule, which has a seed.
void catch_crashes() {
  static std::array<std::byte, 1 << 18> handler_stack;
  const stack_t stack{
      .ss_sp = handler_stack.data(), .ss_flags = 0, .ss_size = handler_stack.size()};
  ::sigaltstack(&stack, nullptr);
  struct sigaction action {};
  action.sa_flags = SA_ONSTACK | SA_NODEFER;
  action.sa_handler = [](int number) {
    if (scheduler::current != nullptr) fail(Fault::crash, "%s", ::strsignal(number));
    std::signal(number, SIG_DFL);
    std::raise(number);
  };
  for (const int number : {SIGABRT, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP}) {
    ::sigaction(number, &action, nullptr);
  }
}

std::unique_ptr<Strategy> strategy_for(const Plan& plan) {
  if (plan.seeds > 0) return std::make_unique<Random>();
  return std::make_unique<Exhaustive>(plan.bound);
}

bool replay(const Scenario& scenario, std::uint64_t seed) {
  const auto strategy = strategy_for(scenario.plan);
  // An exhaustive search reaches a schedule only through those before it.
  for (std::uint64_t at = scenario.plan.seeds > 0 ? seed : 0; strategy->begin(at); ++at) {
    if (at == seed) trace::start();
    const auto failure = scheduler::run(scenario.body, *strategy);
    if (at < seed) continue;
    trace::print();
    if (failure) std::printf("%s: %s\n", name_of(failure->fault), failure->message.c_str());
    return !failure;
  }
  std::printf("%s has no schedule %" PRIu64 "\n", scenario.name.c_str(), seed);
  return false;
}

struct Search {
  std::string program;
  std::uint64_t first_seed = 0;
  std::uint64_t schedules = 0;

  /// Stops at the first failure.
  bool explore(const Scenario& scenario) {
    const Plan& plan = scenario.plan;
    const auto strategy = strategy_for(plan);
    const std::uint64_t first = plan.seeds > 0 ? first_seed : 0;
    std::uint64_t count = 0;
    std::optional<Failure> failure;
    while (!failure && (plan.seeds == 0 || count < plan.seeds) && strategy->begin(first + count)) {
      failure = scheduler::run(scenario.body, *strategy);
      ++count;
    }
    schedules += count;

    const bool passed = failure ? failure->fault == plan.finds : !plan.finds;
    const std::string how = plan.seeds > 0 ? "random" : "bound " + std::to_string(plan.bound);
    std::printf("%-4s %-64s %-8s %9" PRIu64 " schedules\n", passed ? "ok" : "FAIL",
                scenario.name.c_str(), how.c_str(), count);
    if (!passed && plan.finds) std::printf("  expected: %s\n", name_of(*plan.finds));
    if (!passed && failure) {
      std::printf("  %s: %s\n  replay: %s %s --replay %" PRIu64 "\n", name_of(failure->fault),
                  failure->message.c_str(), program.c_str(), scenario.name.c_str(),
                  first + count - 1);
    }
    return passed;
  }
};

/// Keeps the random scenarios, and shares `total` schedules among them in their usual proportions.
void share_schedules(std::vector<Scenario>& scenarios, std::uint64_t total) {
  std::erase_if(scenarios,
                [](const Scenario& one) { return one.plan.seeds == 0 || one.plan.finds; });
  std::uint64_t usual = 0;
  for (const Scenario& scenario : scenarios) usual += scenario.plan.seeds;
  for (Scenario& scenario : scenarios) {
    scenario.plan.seeds = (scenario.plan.seeds * total + usual - 1) / usual;
  }
}

int run_command(int argc, char** argv) {
  Search search{.program = argv[0]};
  std::string prefix;
  std::optional<std::uint64_t> seed;
  std::uint64_t total = 0;
  CLI::App app("Runs spool's core under many schedules.");
  app.add_option("scenario", prefix, "A scenario's name, or the start of several");
  app.add_option("--replay", seed, "Run one schedule of one scenario, and print its steps");
  app.add_option("--random", total, "Run only random schedules, this many in all");
  app.add_option("--first-seed", search.first_seed, "Where the random schedules start");
  CLI11_PARSE(app, argc, argv);

  std::vector<Scenario> chosen = all_scenarios();
  std::erase_if(chosen, [&](const Scenario& scenario) {
    return seed ? scenario.name != prefix : !scenario.name.starts_with(prefix);
  });
  if (total > 0) share_schedules(chosen, total);
  if (chosen.empty()) {
    std::printf("no scenario matches '%s'\n", prefix.c_str());
    return EXIT_FAILURE;
  }

  // Until a process has had a second thread, std::shared_ptr counts without atomics.
  std::thread([] {}).join();
  memory::adopt_library(reinterpret_cast<const void*>(chosen.front().body));
  catch_crashes();
  if (seed) return replay(chosen.front(), *seed) ? EXIT_SUCCESS : EXIT_FAILURE;

  int failed = 0;
  for (const Scenario& scenario : chosen) failed += search.explore(scenario) ? 0 : 1;
  const double seconds = static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
  std::printf("%" PRIu64
              " schedules in %.1f s of CPU time, %.0f a second; %d of %zu scenarios failed\n",
              search.schedules, seconds, static_cast<double>(search.schedules) / seconds, failed,
              chosen.size());
  return failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace

bool add_scenario(const char* file, const char* name, void (*body)(), Plan plan) noexcept {
  all_scenarios().push_back({std::filesystem::path(file).stem().string() + "/" + name, body, plan});
  return true;
}

}  // namespace spool::model

int main(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  // The statics of the code under test are as the last schedule left them, so no destructor may
  // run.
  std::_Exit(spool::model::run_command(argc, argv));
}
