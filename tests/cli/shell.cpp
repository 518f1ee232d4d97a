#include "cli/shell.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <sstream>
#include <system_error>

#include <nlohmann/json.hpp>

#include "os/atomic_file.hpp"
#include "support/processes.hpp"

namespace spool::test {

JsonLine parse_json_line(const std::string& line) {
  const nlohmann::json flat = nlohmann::json::parse(line).flatten();
  JsonLine fields;
  for (const auto& item : flat.items()) {
    fields[item.key().substr(1)] =
        item.value().is_string() ? item.value().get<std::string>() : item.value().dump();
  }
  return fields;
}

std::vector<JsonLine> Outcome::json() const {
  std::vector<JsonLine> lines;
  std::istringstream text(out);
  for (std::string line; std::getline(text, line);) lines.push_back(parse_json_line(line));
  return lines;
}

std::vector<std::string> Outcome::fields(const std::vector<std::string>& names) const {
  std::vector<std::string> rows;
  for (const JsonLine& line : json()) {
    std::string& row = rows.emplace_back();
    for (const std::string& name : names) {
      if (line.contains(name)) row += (row.empty() ? "" : " ") + line.at(name);
    }
  }
  return rows;
}

void PrintTo(const Outcome& outcome, std::ostream* stream) {
  *stream << "status " << outcome.status << ", stdout "
          << testing::PrintToString(outcome.out.substr(0, 2000)) << ", stderr "
          << testing::PrintToString(outcome.err.substr(0, 2000));
}

Script::Script(const std::string& text, const std::filesystem::path& folder) {
  auto in = make_pipe();
  auto out = make_pipe();
  ::fcntl(out.first.get(), F_SETPIPE_SZ, 4096);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, in.first.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, out.second.get(), STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, (logs_ / "err").c_str(),
                                   O_WRONLY | O_CREAT | O_APPEND, 0600);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  // A group of its own, as a shell gives each job, so that a test can press Ctrl-C on it.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  std::array<std::string, 3> words{
      "bash", "-c",
      "set -o pipefail; unset SPOOL_PASSWORD; export HOME=$PWD PATH='" SPOOL_BIN_DIR "':$PATH\n" +
          text};
  const std::array<char*, 4> arguments{words[0].data(), words[1].data(), words[2].data(), nullptr};
  const int error = ::posix_spawnp(&pid_, "bash", &actions, &attributes, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category(), "bash");
  in_ = std::move(in.second);
  out_ = std::move(out.first);
}

Script::~Script() {
  if (status_) return;
  ::kill(-pid_, SIGKILL);
  wait();
}

void Script::write(const std::string& text) const {
  os::write_all(in_.get(), std::as_bytes(std::span(text)));
}

std::optional<std::string> Script::read_line() const {
  std::string line;
  for (char c = 0; ::read(out_.get(), &c, 1) == 1; line += c) {
    if (c == '\n') return line;
  }
  return std::nullopt;
}

int Script::wait() {
  if (int status = 0; !status_ && ::waitpid(pid_, &status, 0) == pid_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
  }
  return status_.value_or(-1);
}

Outcome Script::finish() {
  in_.reset();
  Outcome outcome;
  std::array<char, 4096> buffer{};
  for (ssize_t count = 0; (count = ::read(out_.get(), buffer.data(), buffer.size())) > 0;) {
    outcome.out.append(buffer.data(), static_cast<std::size_t>(count));
  }
  outcome.status = wait();
  outcome.err = read_file(logs_ / "err");
  return outcome;
}

Outcome CommandTest::succeed(const std::string& script) const {
  Outcome outcome = run("set -e\n" + script);
  EXPECT_THAT(outcome, Exits(0)) << script;
  return outcome;
}

std::vector<std::string> CommandTest::files(const std::string& name) const {
  std::vector<std::string> names = list_files(folder / name);
  std::erase_if(names, [](const std::string& file) { return file.starts_with(".spool-resume"); });
  return names;
}

std::map<std::string, std::string> CommandTest::contents(const std::string& name) const {
  std::map<std::string, std::string> all;
  for (const std::string& file : files(name)) all[file] = read_file(folder / name / file);
  return all;
}

testing::Matcher<Outcome> Exits(int status, const std::string& message) {
  return testing::AllOf(testing::Field("status", &Outcome::status, status),
                        testing::Field("stderr", &Outcome::err, testing::HasSubstr(message)));
}

}  // namespace spool::test
