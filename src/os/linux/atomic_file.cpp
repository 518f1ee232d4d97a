#include "os/atomic_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>
#include <utility>

#include "base/assert.hpp"

namespace spool::os {
namespace {

/// Without privileges, a nameless file can be given a name only through /proc.
bool can_name_nameless_files() {
  static const bool mounted = ::access("/proc/self/fd", X_OK) == 0;
  return mounted;
}

}  // namespace

std::string unique_word() {
  thread_local std::random_device device;
  char word[17];
  std::snprintf(word, sizeof word, "%08x%08x", device(), device());
  return word;
}

AtomicFile::AtomicFile(std::string path, Staging staging) : path_(std::move(path)) {
  if (open(staging)) return;
  if (errno == ENOENT) {
    std::filesystem::create_directories(folder());
    if (open(staging)) return;
  }
  throw_errno("open");
}

AtomicFile::~AtomicFile() {
  fd_.reset();  // First, or NFS would keep the file under another name.
  if (!staged_path_.empty()) ::unlink(staged_path_.c_str());
}

SizeAndTime AtomicFile::stamp() const {
  const auto stamp = size_and_time(fd_.get());
  if (!stamp) throw_errno("fstat");
  return *stamp;
}

void AtomicFile::commit() {
  SPOOL_ASSERT(fd_);
  if (staged_path_.empty()) {
    if (link_as(path_)) return fd_.reset();
    if (errno != EEXIST) throw_errno("link");
    // A link never replaces a file; only a rename does.
    std::string staged = hidden_name();
    if (!link_as(staged)) throw_errno("link");
    staged_path_ = std::move(staged);
  }
  // A network file system may report a full disk as late as this.
  if (::close(fd_.release()) != 0 && errno != EINTR) throw_errno("close");
  if (::rename(staged_path_.c_str(), path_.c_str()) != 0) throw_errno("rename");
  staged_path_.clear();
}

std::string AtomicFile::folder() const {
  const std::size_t slash = path_.rfind('/');
  return slash == std::string::npos ? "./" : path_.substr(0, slash + 1);
}

std::string AtomicFile::hidden_name() const {
  return folder() + ".spool-" + unique_word() + ".tmp";
}

bool AtomicFile::open(Staging staging) {
  if (staging == Staging::nameless_if_possible && can_name_nameless_files()) {
    fd_.reset(::open(folder().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
    if (fd_) return true;
  }
  std::string staged = hidden_name();
  fd_.reset(::open(staged.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666));
  if (fd_) staged_path_ = std::move(staged);
  return static_cast<bool>(fd_);
}

bool AtomicFile::link_as(const std::string& name) const {
  const std::string self = "/proc/self/fd/" + std::to_string(fd_.get());
  return ::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

}  // namespace spool::os
