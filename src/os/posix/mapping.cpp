#include "os/mapping.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "os/fd.hpp"

namespace spool::os {

Mapping::Mapping(int fd, std::size_t size, int protection, int flags) {
  void* address = ::mmap(nullptr, size, protection, flags, fd, 0);
  if (address == MAP_FAILED) throw_errno("cannot map memory");
  bytes_ = {static_cast<std::byte*>(address), size};
}

Mapping::~Mapping() {
  if (!bytes_.empty()) ::munmap(bytes_.data(), bytes_.size());
}

// Private, because kernels before 6.7 refuse any shared mapping of a file sealed against writes.
// A page that is never written stays the file's own.
Mapping Mapping::read_only(int fd, std::size_t size) { return {fd, size, PROT_READ, MAP_PRIVATE}; }

Mapping Mapping::shared(int fd, std::size_t size) {
  return {fd, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE};
}

Mapping Mapping::anonymous(std::size_t size) {
  Mapping mapping(-1, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS);
  ::madvise(mapping.bytes_.data(), size, MADV_HUGEPAGE);  // Only advice, so it may fail.
  return mapping;
}

Mapping Mapping::sparse(std::size_t size, std::size_t first, std::size_t count) {
  Mapping mapping(-1, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS);
  const std::size_t slack = first % static_cast<std::size_t>(::getpagesize());
  if (::mprotect(&mapping.bytes_[first - slack], count + slack, PROT_READ | PROT_WRITE) != 0) {
    throw_errno("cannot map memory");
  }
  return mapping;
}

}  // namespace spool::os
