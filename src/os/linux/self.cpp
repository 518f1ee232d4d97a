#include "os/self.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace spool::os {
namespace {

// Internal, so that its address is this library's whatever else the process has loaded.
const char library_landmark = 0;

}  // namespace

std::filesystem::path executable_path() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored);
}

std::filesystem::path library_path() {
  Dl_info symbol{};
  void* entry = nullptr;
  if (::dladdr1(&library_landmark, &symbol, &entry, RTLD_DL_LINKMAP) == 0) return {};
  std::error_code ignored;
  // The program's own entry has an empty name.
  return std::filesystem::canonical(static_cast<const link_map*>(entry)->l_name, ignored);
}

std::vector<std::string> environment() {
  std::vector<std::string> entries;
  for (char** entry = environ; entry && *entry; ++entry) entries.emplace_back(*entry);
  return entries;
}

std::optional<std::string> environment_variable(const char* name) {
  const char* const value = ::secure_getenv(name);
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

std::vector<std::string> program_arguments(int argc, char** argv) {
  return {argv + std::min(argc, 1), argv + argc};
}

std::vector<std::string> system_font_folders() {
  return {"/usr/share/fonts", "/usr/share/X11/fonts/Type1", "/usr/share/X11/fonts/TTF",
          "/usr/local/share/fonts"};
}

}  // namespace spool::os
