#include "os/mapping.hpp"

#include "os/windows/win32.hpp"

extern "C" LONG NTAPI NtQuerySection(HANDLE section, int what, void* answer, SIZE_T size,
                                     SIZE_T* used);

namespace spool::os {

std::optional<SectionFacts> section_facts(int fd) noexcept {
  struct {
    void* base;
    ULONG attributes;
    LARGE_INTEGER size;
  } answer{};
  if (NtQuerySection(to_handle(fd), 0, &answer, sizeof answer, nullptr) < 0) return std::nullopt;
  return SectionFacts{answer.attributes, static_cast<std::uint64_t>(answer.size.QuadPart)};
}

// `protection` is a view's access if there is a descriptor, and otherwise `flags` is the kind of
// allocation.
Mapping::Mapping(int fd, std::size_t size, int protection, int flags) {
  void* address = fd >= 0 ? MapViewOfFile(to_handle(fd), static_cast<DWORD>(protection), 0, 0, size)
                          : VirtualAlloc(nullptr, size, static_cast<DWORD>(flags), PAGE_READWRITE);
  if (address == nullptr) throw_memory_error("cannot map memory");
  bytes_ = {static_cast<std::byte*>(address), size};
}

Mapping::~Mapping() {
  MEMORY_BASIC_INFORMATION region{};
  if (bytes_.empty() || VirtualQuery(bytes_.data(), &region, sizeof region) == 0) return;
  region.Type == MEM_PRIVATE ? VirtualFree(bytes_.data(), 0, MEM_RELEASE)
                             : UnmapViewOfFile(bytes_.data());
}

Mapping Mapping::read_only(int fd, std::size_t size) {
  if (section_facts(fd)) return {fd, size, FILE_MAP_READ, 0};
  const Fd section =
      checked_handle(CreateFileMappingW(to_handle(fd), nullptr, PAGE_READONLY, 0, 0, nullptr),
                     "cannot map a file");
  return {section.get(), size, FILE_MAP_READ, 0};
}

Mapping Mapping::shared(int fd, std::size_t size) { return {fd, size, FILE_MAP_WRITE, 0}; }

Mapping Mapping::anonymous(std::size_t size) { return {-1, size, 0, MEM_RESERVE | MEM_COMMIT}; }

// Pages that can be read count towards the limit, so the rest is only reserved.
Mapping Mapping::sparse(std::size_t size, std::size_t first, std::size_t count) {
  Mapping mapping(-1, size, 0, MEM_RESERVE);
  if (VirtualAlloc(&mapping.bytes_[first], count, MEM_COMMIT, PAGE_READWRITE) == nullptr) {
    throw_memory_error("cannot map memory");
  }
  return mapping;
}

}  // namespace spool::os
