// Simulates a large machine: how many workers at 20 ms a page could each thread of the parent
// serve? Usage: bench_scale FOLDER [WORKERS [PAGES]]. It writes 20,000 pages below there, from
// documents of so many pages, and removes each at once.

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include <spool/pdf.hpp>

namespace {

namespace fs = std::filesystem;

struct ThreadTime {
  std::string name;
  double nanoseconds = 0;
};

std::map<std::string, ThreadTime> cpu_times() {
  std::map<std::string, ThreadTime> times;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc/self/task")) {
    const fs::path& thread = entry.path();
    ThreadTime& time = times[thread.filename()];
    std::getline(std::ifstream(thread / "comm"), time.name);
    std::ifstream(thread / "schedstat") >> time.nanoseconds;
  }
  return times;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) throw std::runtime_error("usage: bench_scale FOLDER [WORKERS [PAGES]]");
  const int workers = argc > 2 ? std::stoi(argv[2]) : 256;
  constexpr int all_pages = 20'000;
  const int pages = argc > 3 ? std::stoi(argv[3]) : all_pages;
  if (pages < 1) throw std::runtime_error("a document needs a page");
  constexpr int first_measured = 4'000;  // By then all workers have started.
  constexpr int measured = 15'000;

  const fs::path folder = fs::path(argv[1]) / "bench_scale";
  if (!fs::create_directories(folder)) throw std::runtime_error(folder.string() + " exists");
  std::vector<fs::path> inputs;
  for (int first = 0; first < all_pages; first += pages) {
    inputs.push_back(folder / (std::to_string(first) + ".pdf"));
    std::ofstream(inputs.back()) << std::string(static_cast<std::size_t>(pages), ' ');
  }

  spool::Executor pool({.workers = 1, .name = "replies"});
  spool::Executor cleaner({.workers = 1, .name = "cleaner"});
  spool::pdf::Renderer renderer(pool, {.workers = workers, .worker_path = SPOOL_STAND_IN});
  std::map<std::string, ThreadTime> before;
  std::map<std::string, ThreadTime> after;
  int done = 0;
  const auto on_page = [&](const spool::pdf::PageReport& report) {
    if (report.error) throw spool::pdf::Error(*report.error);
    cleaner.post([file = report.output] { fs::remove(file); });
    if (++done == first_measured) before = cpu_times();
    if (done == first_measured + measured) after = cpu_times();
  };
  spool::pdf::render_batch(renderer, {.inputs = inputs, .output = folder / "out"}, on_page);
  cleaner.wait_idle();
  fs::remove_all(folder);

  std::puts(
      "| Thread | CPU microseconds for each page | Workers that it could serve |\n| --- | ---: | "
      "---: |");
  for (const auto& [id, time] : after) {
    const double cost = (time.nanoseconds - before[id].nanoseconds) / measured / 1000;
    if (cost < 1 || time.name.starts_with("cleaner")) continue;
    std::printf("| %s | %.0f | %.0f |\n", time.name.c_str(), cost, 20'000 / cost);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
