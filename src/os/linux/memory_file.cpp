#include "os/memory_file.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

namespace spool::os {
namespace {

constexpr int size_seals = F_SEAL_SHRINK | F_SEAL_GROW;
constexpr int content_seals = size_seals | F_SEAL_WRITE;

void add_seals(int fd, int seals) {
  if (::fcntl(fd, F_ADD_SEALS, seals) != 0) throw_errno("cannot seal shared memory");
}

}  // namespace

Fd make_memory_file(const char* name, std::uint64_t size) {
  Fd file = checked_fd(::memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING),
                       "cannot make shared memory");
  if (size > 0 && ::ftruncate(file.get(), static_cast<off_t>(size)) != 0) {
    throw_errno("cannot size shared memory");
  }
  return file;
}

Fd make_sealed_file(const char* name, std::initializer_list<std::span<const std::byte>> parts) {
  Fd file = make_memory_file(name);
  for (const auto part : parts) write_all(file.get(), part);
  seal_contents(file.get());
  return file;
}

void seal_size(int fd) { add_seals(fd, size_seals); }

void seal_contents(int fd) { add_seals(fd, content_seals); }

std::optional<std::uint64_t> sealed_size(int fd) noexcept {
  const int seals = ::fcntl(fd, F_GET_SEALS);
  if (seals < 0 || (seals & content_seals) != content_seals) return std::nullopt;
  // A file of huge pages takes seals too, but reading its holes can raise SIGBUS.
  struct statfs system {};
  if (::fstatfs(fd, &system) != 0 || system.f_type != TMPFS_MAGIC) return std::nullopt;
  struct stat status {};
  if (::fstat(fd, &status) != 0) return std::nullopt;
  return static_cast<std::uint64_t>(status.st_size);
}

bool is_safe_to_map(int fd, std::uint64_t size) noexcept { return sealed_size(fd) == size; }

}  // namespace spool::os
