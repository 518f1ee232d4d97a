#include "pdf/supervise/launch.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "os/file.hpp"
#include "os/quotas.hpp"
#include "os/self.hpp"
#include "pdf/supervise/memory_share.hpp"
#include "pdf/wire/requests.hpp"

namespace spool::pdf::detail {
namespace {

std::filesystem::path find_worker(const RendererOptions& options,
                                  const std::filesystem::path& package_worker) {
  if (!options.worker_path.empty()) return options.worker_path;
  if (auto named = os::environment_variable("SPOOL_WORKER"); named && !named->empty())
    return *named;

  const std::filesystem::path name = os::has_handles ? "spool-worker.exe" : "spool-worker";
  for (const std::filesystem::path& file : {os::library_path(), os::executable_path()}) {
    if (file.empty()) continue;
    const std::filesystem::path folder = file.parent_path();
    const std::filesystem::path prefix = folder.parent_path();
    std::vector places{folder / name, prefix / SPOOL_WORKER_SUBDIR / name};
    if (prefix.filename() == "lib") {  // As in lib/x86_64-linux-gnu.
      places.push_back(prefix.parent_path() / SPOOL_WORKER_SUBDIR / name);
    }
    for (const std::filesystem::path& place : places) {
      if (os::size_and_time(place.string())) return place;
    }
  }
  if (package_worker.is_absolute()) return package_worker.lexically_normal();
  // Where it should have been, for the message.
  return os::executable_path().parent_path().parent_path() / SPOOL_WORKER_SUBDIR / name;
}

// A worker reads untrusted files, and an environment often holds secrets.
bool is_withheld(std::string_view entry) {
  constexpr std::array<std::string_view, 10> passed_on{
      "PATH=", "HOME=", "LANG=", "TZ=", "TMPDIR=", "LC_", "LD_", "XDG_", "SPOOL_", "SYSTEMROOT="};
  return entry.starts_with("SPOOL_PASSWORD") ||
         std::none_of(passed_on.begin(), passed_on.end(),
                      [entry](std::string_view prefix) { return entry.starts_with(prefix); });
}

}  // namespace

Launch plan_launch(const RendererOptions& options, const std::filesystem::path& package_worker) {
  Launch launch{.program = os::absolute_path(find_worker(options, package_worker)),
                .environment = os::environment(),
                .start = start_request(options),
                .nice = options.nice};
  std::erase_if(launch.environment, is_withheld);
  if (const auto room = os::cgroup_memory_room()) {
    if (const auto share = memory_share(*room, options.workers, options.max_memory)) {
      launch.start.max_memory = launch.container_share.emplace(static_cast<std::uint64_t>(*share));
    }
  }
  const auto limit = os::inherited_memory_limit();
  if (limit && (launch.start.max_memory == 0 || limit->bytes < launch.start.max_memory)) {
    launch.system_limit = limit;
    // A worker sizes its reservations by this, and they must fit in what it really has.
    launch.start.max_memory = limit->bytes;
  }
  return launch;
}

std::string system_limit_note(const Launch& launch) {
  if (!launch.system_limit) return {};
  return std::string("; ") + launch.system_limit->setting + " allows a process only " +
         std::to_string(launch.system_limit->bytes >> 20U) + " MiB";
}

std::string container_note(const Launch& launch, int workers) {
  if (!launch.container_share) return {};
  const std::string share = std::to_string(*launch.container_share >> 20U) + " MiB";
  if (workers == 1) return "; the container's memory limit leaves it " + share;
  return "; the container's memory limit leaves " + share + " for each of " +
         std::to_string(workers) + " workers; fewer workers would each have more";
}

}  // namespace spool::pdf::detail
