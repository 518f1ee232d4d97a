#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <spool/pdf/options.hpp>

#include "os/child_process.hpp"
#include "protocol/messages.hpp"

namespace spool::pdf::detail {

/// How to start a worker. It is settled when the Renderer is made, so that a later change of
/// folder or environment does not matter.
struct Launch {
  std::filesystem::path program{};
  std::vector<std::string> environment{};
  protocol::Start start{};
  int nice = 0;
  /// The system's limit, if workers reach it before RendererOptions::max_memory.
  std::optional<os::MemoryLimit> system_limit{};
  /// In bytes: what takes the place of max_memory, if a container has less room.
  std::optional<std::uint64_t> container_share{};
};

/// The program is the option's, or $SPOOL_WORKER, or the first that exists of those beside this
/// library, beside the executable, and at `package_worker`.
Launch plan_launch(const RendererOptions& options, const std::filesystem::path& package_worker);

/// The end of a message about a worker that may have lacked memory, such as "; ulimit -v allows a
/// process only 146 MiB". Empty if there is no system_limit.
std::string system_limit_note(const Launch& launch);

/// The same for container_share.
std::string container_note(const Launch& launch, int workers);

}  // namespace spool::pdf::detail
