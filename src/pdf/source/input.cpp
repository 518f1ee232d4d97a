#include "pdf/source/input.hpp"

#include <system_error>
#include <utility>

#include <spool/pdf/error.hpp>
#include <spool/pdf/source.hpp>

#include "os/memory_file.hpp"

namespace spool::pdf {

Source::Source(std::unique_ptr<detail::Input> input) noexcept : input_(input.release()) {}

void Source::Delete::operator()(detail::Input* input) const noexcept { delete input; }

Source Source::from_path(const std::filesystem::path& path) {
  return Source(std::make_unique<detail::Input>(detail::Input::at(path)));
}

Source Source::from_bytes(std::span<const std::byte> bytes) {
  return Source(
      std::make_unique<detail::Input>(detail::Input::of_bytes({bytes.begin(), bytes.end()})));
}

Source Source::descriptor(int fd) {
  return Source(std::make_unique<detail::Input>(detail::Input::of_descriptor(os::duplicate(fd))));
}

namespace detail {

Input Input::at(const std::filesystem::path& path) {
  Input input;
  input.name_ = path.string();
  // If it fails the path is empty, and so not found. A NUL would name some other file.
  std::error_code ignored;
  input.path_ = input.name_.find('\0') == std::string::npos
                    ? std::filesystem::absolute(path, ignored)
                    : std::filesystem::path();
  return input;
}

Input Input::of_bytes(std::vector<std::byte> bytes) {
  Input input;
  input.name_ = "(bytes)";
  input.bytes_ = std::move(bytes);
  return input;
}

Input Input::of_descriptor(os::Fd file) {
  Input input;
  input.name_ = "(descriptor)";
  input.file_ = std::move(file);
  return input;
}

int Input::descriptor() {
  const auto changed = [] {
    return Error(ErrorCode::io, "the file was changed or removed after it was opened");
  };
  try {
    if (!file_) obtain_descriptor();
    const os::FileStamp stamp = os::stamp_of(file_.get());
    if (stamp.kind == os::FileStamp::Kind::folder) throw Error(ErrorCode::io, "it is a folder");
    if (stamp_ && !is_stream() && stamp != *stamp_) {
      if (path_) file_.reset();
      throw changed();
    }
    const bool first_sight = !std::exchange(stamp_, stamp).has_value();
    // A worker must not be able to write to the caller's file.
    if (first_sight && !is_stream() && !os::is_read_only(file_.get()) &&
        !os::sealed_size(file_.get())) {
      const auto whole =
          stamp.size > 0 ? os::Mapping::read_only(file_.get(), stamp.size) : os::Mapping();
      move_to_memory_file(whole.bytes());
    }
    return file_.get();
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::no_such_file_or_directory ||
        error.code() == std::errc::not_a_directory) {
      throw stamp_ ? changed() : Error(ErrorCode::not_found, "no such file");
    }
    throw Error(ErrorCode::io, "cannot read it: " + error.code().message());
  }
}

void Input::rest() noexcept {
  if (!file_ || !stamp_ || is_stream()) return;
  if (path_ && os::stamp_at(*path_) == stamp_) return file_.reset();
  try {
    // A changed file must still be found so by descriptor().
    if (os::stamp_of(file_.get()) != *stamp_) {
      if (path_) file_.reset();
      return;
    }
    // A mapping keeps the bytes, even of a removed file, and costs no descriptor.
    mapping_ = os::Mapping::read_only(file_.get(), stamp_->size);
    path_.reset();
    file_.reset();
  } catch (const std::system_error&) {
    // Then the descriptor has to stay.
  }
}

void Input::obtain_descriptor() {
  if (path_) {
    file_ = os::open_for_reading(*path_);
  } else if (mapping_.bytes().empty()) {
    move_to_memory_file(bytes_);
  } else {
    move_to_memory_file(mapping_.bytes());
  }
}

// Only the kernel reads the mapping, so a file that was cut short gives an error and not SIGBUS.
void Input::move_to_memory_file(std::span<const std::byte> bytes) {
  os::Fd copy = os::make_memory_file("spool-document");
  os::write_all(copy.get(), bytes);
  os::seal_contents(copy.get());
  stamp_ = os::stamp_of(copy.get());
  file_ = std::move(copy);
  bytes_ = std::vector<std::byte>();
  mapping_ = {};
}

}  // namespace detail
}  // namespace spool::pdf
