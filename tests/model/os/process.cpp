// os/quotas.hpp, os/lifetime.hpp and os/self.hpp. The modelled process has no environment, and
// never forks, exits or unloads.

#include "model/model.hpp"
#include "os/lifetime.hpp"
#include "os/quotas.hpp"
#include "os/self.hpp"

namespace spool::os {

// spool spins before it sleeps only if there are several.
int affinity_cpus() noexcept { return model::one_of(1, 2); }

std::optional<int> cgroup_cpu_limit(const std::filesystem::path& /*root*/) { return std::nullopt; }

std::optional<std::string> environment_variable(const char* /*name*/) { return std::nullopt; }

void on_fork_in_child(void (* /*hook*/)()) noexcept {}

bool is_exiting() noexcept { return false; }

void on_exit(void (* /*hook*/)()) noexcept {}

void on_unload(void (* /*hook*/)()) noexcept {}

}  // namespace spool::os
