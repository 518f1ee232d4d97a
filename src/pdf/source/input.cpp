#include "pdf/source/input.hpp"

#include <system_error>
#include <utility>

#include <spool/pdf/error.hpp>

#include "base/assert.hpp"
#include "os/file.hpp"
#include "os/input_file.hpp"
#include "os/memory_file.hpp"

namespace spool::pdf::detail {
namespace {

Error file_changed() {
  return {ErrorCode::io, "the file was changed or removed after it was opened"};
}

Error unreadable(const std::system_error& error) {
  return {ErrorCode::io, "cannot read it: " + error.code().message()};
}

os::Mapping map_whole_file(int file, std::uint64_t size) {
  if (!std::in_range<std::size_t>(size)) {
    throw std::system_error(std::make_error_code(std::errc::not_enough_memory));
  }
  return os::Mapping::read_only(file, static_cast<std::size_t>(size));
}

os::Fd sealed_copy(std::span<const std::byte> bytes) {
  os::Fd copy = os::make_memory_file("spool-document");
  os::write_all(copy.get(), bytes);
  os::seal_contents(copy.get());
  return copy;
}

}  // namespace

Input Input::at(const std::filesystem::path& path) {
  Input input;
  input.name_ = path.string();
  // If it fails the path is empty, and so not found. A NUL would name some other file.
  input.path_ = input.name_.find('\0') == std::string::npos ? os::absolute_path(path)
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
  if (state_ == State::changed) throw file_changed();
  try {
    if (!file_) obtain_descriptor();
    if (state_ == State::unexamined) examine();
    return file_.get();
  } catch (const std::system_error& error) {
    file_.reset();
    if (error.code() != std::errc::no_such_file_or_directory &&
        error.code() != std::errc::not_a_directory) {
      throw unreadable(error);
    }
    throw state_ == State::shared ? file_changed() : Error(ErrorCode::not_found, "no such file");
  }
}

void Input::verify() {
  SPOOL_ASSERT(state_ != State::unexamined && state_ != State::stream);
  if (state_ == State::sealed) return;
  if (!file_) {
    descriptor();  // This verifies what it obtains.
    return;
  }
  try {
    require_unchanged();
  } catch (const std::system_error& error) {
    throw unreadable(error);
  }
}

Input::Release Input::release_descriptor(bool in_use) {
  if (!file_) return Release::released;
  if (state_ != State::sealed && state_ != State::shared) return Release::kept;
  const bool shared = state_ == State::shared;
  try {
    if (shared && path_) {
      const auto at_path = os::stamp_at(*path_);
      if (at_path && at_path->is_same_file(version_->stamp())) {
        file_.reset();
        return Release::released;
      }
    }
    if (shared && in_use) return Release::kept;
    if (shared) {
      hash_of_mapping_ = hash_of_contents(file_.get());
      require_unchanged();
    }
    // A mapping keeps the bytes, even of a removed file, and costs no descriptor.
    mapping_ = map_whole_file(file_.get(), os::stamp_of(file_.get()).size);
  } catch (const Error&) {
    return Release::released;  // It has changed, which its next user will be told.
  } catch (const std::system_error&) {
    return Release::kept;
  }
  path_.reset();
  file_.reset();
  return shared ? Release::detached : Release::released;
}

void Input::obtain_descriptor() {
  if (path_) {
    file_ = os::open_for_reading(*path_);
    if (state_ == State::shared) require_unchanged();
  } else if (!mapping_.bytes().empty()) {
    os::Fd copy = copy_of_mapping();
    if (state_ == State::shared && hash_of_contents(copy.get()) != hash_of_mapping_) {
      report_change();
    }
    adopt_sealed(std::move(copy));
  } else {
    adopt_sealed(sealed_copy(bytes_));
  }
}

void Input::examine() {
  const os::FileStamp::Kind kind = os::stamp_of(file_.get()).kind;
  if (kind == os::FileStamp::Kind::folder) {
    file_.reset();
    throw Error(ErrorCode::io, "it is a folder");
  }
  if (kind == os::FileStamp::Kind::stream) {
    state_ = State::stream;
    return;
  }
  if (os::sealed_size(file_.get())) return adopt_sealed(std::move(file_));
  version_.emplace(file_.get());
  state_ = State::shared;
  if (os::is_read_only(file_.get())) return;

  // A worker must not be able to write to the caller's file, so it gets a copy.
  if (const std::uint64_t size = version_->stamp().size; size > 0) {
    mapping_ = map_whole_file(file_.get(), size);
  }
  os::Fd copy = copy_of_mapping();
  require_unchanged();
  adopt_sealed(std::move(copy));
}

void Input::require_unchanged() {
  SPOOL_ASSERT(state_ == State::shared && file_);
  if (!version_->matches(file_.get())) report_change();
}

void Input::report_change() {
  state_ = State::changed;
  version_.reset();
  file_.reset();
  mapping_ = {};
  throw file_changed();
}

// Only the kernel reads the mapping, so a file that was cut short gives an error and not SIGBUS.
os::Fd Input::copy_of_mapping() {
  try {
    return sealed_copy(mapping_.bytes());
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::bad_address) report_change();
    throw;
  }
}

void Input::adopt_sealed(os::Fd copy) {
  state_ = State::sealed;
  file_ = std::move(copy);
  version_.reset();
  path_.reset();
  mapping_ = {};
  bytes_ = std::vector<std::byte>();
}

}  // namespace spool::pdf::detail
