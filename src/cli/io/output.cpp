#include "cli/io/output.hpp"

#include "base/quote.hpp"
#include "os/file.hpp"
#include "os/terminal.hpp"

namespace spool::cli {

Output::Output(const std::string& path)
    : name_(path == "-" ? "standard output" : base::shortened(path)) {
  try {
    if (path != "-") file_ = os::open_for_writing(path);
  } catch (const std::system_error& error) {
    fail(error.code());
  }
  terminal_ = os::is_terminal(fd());
}

void Output::write(std::span<const std::byte> bytes) const {
  try {
    if (!terminal_) return os::write_all(fd(), bytes);
    os::write_text(fd(), {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  } catch (const std::system_error& error) {
    fail(error.code());
  }
}

int Output::fd() const { return file_ ? file_.get() : os::standard_output; }

void Output::fail(std::error_code why) const { throw OutputError(why, "cannot write to " + name_); }

}  // namespace spool::cli
