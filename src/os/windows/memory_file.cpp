#include "os/memory_file.hpp"

#include <algorithm>
#include <array>

#include "os/atomic_file.hpp"
#include "os/mapping.hpp"
#include "os/windows/path.hpp"

namespace spool::os {
namespace {

// A section cannot grow, and ReadFile cannot read one. Windows keeps a temporary file in memory
// while there is room.
Fd make_temporary_file(const char* name) {
  std::array<wchar_t, MAX_PATH + 1> folder{};
  GetTempPathW(static_cast<DWORD>(folder.size()), folder.data());
  const std::wstring path = system_path(to_utf8(folder.data()) + name + '-' + unique_word());
  return checked_handle(
      CreateFileW(path.c_str(), GENERIC_READ | GENERIC_WRITE, 0, nullptr, CREATE_NEW,
                  FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, nullptr),
      "cannot make a temporary file");
}

}  // namespace

Fd make_memory_file(const char* name, std::uint64_t size) {
  if (size == 0) return make_temporary_file(name);
  HANDLE section =
      CreateFileMappingW(INVALID_HANDLE_VALUE, nullptr, PAGE_READWRITE,
                         static_cast<DWORD>(size >> 32U), static_cast<DWORD>(size), nullptr);
  if (section == nullptr) throw_memory_error("cannot make shared memory");
  return Fd(to_fd(section));
}

Fd make_sealed_file(const char* name, std::initializer_list<std::span<const std::byte>> parts) {
  std::size_t size = 0;
  for (const auto part : parts) size += part.size();
  Fd file = make_memory_file(name, size);
  const Mapping memory = Mapping::shared(file.get(), size);
  auto next = memory.bytes().begin();
  for (const auto part : parts) next = std::copy(part.begin(), part.end(), next);
  return file;
}

void seal_size(int /*fd*/) {}

void seal_contents(int /*fd*/) {}

std::optional<std::uint64_t> sealed_size(int /*fd*/) noexcept { return std::nullopt; }

bool is_safe_to_map(int fd, std::uint64_t size) noexcept {
  const auto section = section_facts(fd);
  // Reading a section that is only reserved, or is a file's, can fault. Its size is in whole pages.
  return section && section->attributes == SEC_COMMIT && section->size - size < 4096;
}

}  // namespace spool::os
