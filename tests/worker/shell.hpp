#pragma once

#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

namespace spool::test {

struct Finished {
  int status = 0;
  std::string output{};  ///< Both streams.
};

/// Runs a program with exactly these arguments.
inline Finished run_program(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) {
    line += '\'';
    for (const char c : word) line += c == '\'' ? std::string("'\\''") : std::string(1, c);
    line += "' ";
  }
  FILE* pipe = ::popen((line + "2>&1").c_str(), "re");
  if (pipe == nullptr) throw std::runtime_error("cannot run " + line);
  Finished finished;
  for (int c = 0; (c = std::fgetc(pipe)) != EOF;) finished.output += static_cast<char>(c);
  finished.status = ::pclose(pipe);
  return finished;
}

}  // namespace spool::test
