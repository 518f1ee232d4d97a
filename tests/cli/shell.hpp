#pragma once

#include <gmock/gmock.h>
#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "os/fd.hpp"
#include "support/files.hpp"
#include "support/pdfs.hpp"

namespace spool::test {

/// A line of JSON: each value as JSON text, strings without their quotes, by paths such as
/// "page", "error/code" and "warnings/0".
using JsonLine = std::map<std::string, std::string>;

/// Throws unless it is valid JSON in valid UTF-8.
JsonLine parse_json_line(const std::string& line);

struct Outcome {
  /// As a shell gives it, but negative if a signal ended the process.
  int status = 0;
  std::string out;
  std::string err;

  std::vector<JsonLine> json() const;
  /// For each line of JSON, these fields with blanks between them. A missing one is left out.
  std::vector<std::string> fields(const std::vector<std::string>& names) const;
};

void PrintTo(const Outcome& outcome, std::ostream* stream);

/// A bash script that runs in `folder`, with the spool under test on its PATH. With "exec" in
/// front, pid() is that of the command.
class Script {
 public:
  Script(const std::string& text, const std::filesystem::path& folder);
  Script(const Script&) = delete;
  Script& operator=(const Script&) = delete;
  ~Script();

  pid_t pid() const { return pid_; }
  void write(const std::string& text) const;
  /// Waits for a line of its output. The pipe is small, so the script cannot get far ahead.
  std::optional<std::string> read_line() const;
  void close_output() { out_.reset(); }
  /// Waits for it to end, without reading its output or closing its input.
  int wait();
  /// Closes its input, reads the rest of its output, and waits.
  Outcome finish();

 private:
  ScratchDir logs_;
  os::Fd in_;
  os::Fd out_;
  pid_t pid_ = -1;
  std::optional<int> status_;
};

/// Each test works in a scratch folder, as a user in a shell would.
class CommandTest : public testing::Test {
 protected:
  Outcome run(const std::string& script) const { return Script(script, folder.path()).finish(); }
  /// Expects status 0.
  Outcome succeed(const std::string& script) const;

  void put(const std::string& name, const std::string& contents) const {
    folder.write(name, contents);
  }
  std::string read(const std::string& name) const { return read_file(folder / name); }
  /// Below `name`, without the resume files.
  std::vector<std::string> files(const std::string& name) const;
  std::map<std::string, std::string> contents(const std::string& name) const;

  ScratchDir folder;
};

/// It ended with this status, and said this on standard error.
testing::Matcher<Outcome> Exits(int status, const std::string& message = {});

}  // namespace spool::test
