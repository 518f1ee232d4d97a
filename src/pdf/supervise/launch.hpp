#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <spool/pdf/options.hpp>

#include "protocol/messages.hpp"

namespace spool::pdf::detail {

/// How to start a worker. It is settled when the Renderer is made, so that a later change of
/// folder or environment does not matter.
struct Launch {
  std::filesystem::path program{};
  std::vector<std::string> environment{};
  protocol::Start start{};
  int nice = 0;
};

/// The program is the option's, or $SPOOL_WORKER, or the first that exists of those beside this
/// library, beside the executable, and at `package_worker`.
Launch plan_launch(const RendererOptions& options, const std::filesystem::path& package_worker);

}  // namespace spool::pdf::detail
