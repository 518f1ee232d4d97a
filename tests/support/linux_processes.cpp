#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>

#include "support/processes.hpp"

namespace spool::test {
namespace {

std::string proc_path(pid_t pid, const char* name) {
  return "/proc/" + std::to_string(pid) + "/" + name;
}

// The fields of proc(5)'s stat file that follow the command's name; none if the process has gone.
enum StatField : std::size_t { state_field = 0, parent_field = 1, user_field = 11, system_field };

std::vector<std::string> stat_fields(pid_t pid) {
  std::ifstream in(proc_path(pid, "stat"));
  std::string line;
  if (!std::getline(in, line)) return {};
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  return {std::istream_iterator<std::string>(fields), {}};
}

}  // namespace

std::vector<pid_t> children_of(pid_t parent) {
  std::vector<pid_t> children;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const std::string name = entry.path().filename().string();
    if (name.find_first_not_of("0123456789") != std::string::npos) continue;
    const pid_t pid = std::stoi(name);
    const std::vector<std::string> fields = stat_fields(pid);
    if (!fields.empty() && std::stoi(fields[parent_field]) == parent) children.push_back(pid);
  }
  return children;
}

bool is_running(pid_t pid) {
  const std::vector<std::string> fields = stat_fields(pid);
  return !fields.empty() && fields[state_field] != "Z" && fields[state_field] != "X";
}

std::chrono::milliseconds cpu_time(pid_t pid) {
  const std::vector<std::string> fields = stat_fields(pid);
  if (fields.empty()) return {};
  const long ticks = std::stol(fields[user_field]) + std::stol(fields[system_field]);
  return std::chrono::milliseconds(ticks * 1000 / ::sysconf(_SC_CLK_TCK));
}

std::int64_t memory_figure(pid_t pid, const std::string& name) {
  std::ifstream in(proc_path(pid, "status"));
  for (std::string line; std::getline(in, line);) {
    if (line.starts_with(name + ":")) return std::stoll(line.substr(name.size() + 1)) * 1024;
  }
  return 0;
}

int open_descriptors(pid_t pid) {
  return static_cast<int>(
      std::distance(std::filesystem::directory_iterator(proc_path(pid, "fd")), {}));
}

void kill_process(pid_t pid) { ::kill(pid, SIGKILL); }

std::pair<os::Fd, os::Fd> make_pipe() {
  int ends[2];
  if (::pipe2(ends, O_CLOEXEC) != 0) os::throw_errno("cannot make a pipe");
  return {os::Fd(ends[0]), os::Fd(ends[1])};
}

}  // namespace spool::test
