#include "protocol/payload.hpp"

#include <algorithm>
#include <atomic>
#include <new>
#include <system_error>
#include <utility>

#include "os/mapping.hpp"
#include "os/memory_file.hpp"

namespace spool::protocol {
namespace {

// Only a count: nothing is ordered by it, and renderers that race may each go one over the limit.
constinit std::atomic<int> mapped_payloads{0};

struct MappedPayload {
  explicit MappedPayload(os::Mapping mapped) : memory(std::move(mapped)) { ++mapped_payloads; }
  ~MappedPayload() { --mapped_payloads; }
  os::Mapping memory;
};

[[noreturn]] void throw_no_room() {
  throw std::system_error(std::make_error_code(std::errc::not_enough_memory));
}

SharedBytes private_copy(std::span<const std::byte> bytes) {
  const std::shared_ptr<std::byte[]> copy(new (std::nothrow) std::byte[bytes.size()]);
  if (!copy) throw_no_room();
  std::ranges::copy(bytes, copy.get());
  return {copy, {copy.get(), bytes.size()}};
}

}  // namespace

OutgoingPayload make_payload(std::initializer_list<std::span<const std::byte>> parts,
                             std::size_t most_inline) {
  OutgoingPayload out;
  for (const auto part : parts) out.payload.size += part.size();
  if (out.payload.size <= most_inline) {
    std::vector<std::byte>& bytes = out.payload.bytes;
    for (const auto part : parts) bytes.insert(bytes.end(), part.begin(), part.end());
    return out;
  }
  out.file = os::make_sealed_file("spool-payload", parts);
  return out;
}

std::optional<SharedBytes> open_payload(Payload payload, os::Fd file) {
  if (payload.bytes.size() == payload.size) {
    if (file) return std::nullopt;
    auto bytes = std::make_shared<const std::vector<std::byte>>(std::move(payload.bytes));
    return SharedBytes{bytes, *bytes};
  }
  if (!file || !os::is_safe_to_map(file.get(), payload.size)) return std::nullopt;
  const auto size = static_cast<std::size_t>(payload.size);
  if (size != payload.size) throw_no_room();
  os::Mapping memory = os::Mapping::read_only(file.get(), size);
  // Without seals, the sender could change the bytes after they have been checked.
  if (!os::has_seals || mapped_payloads >= max_mapped_payloads) return private_copy(memory.bytes());
  const auto mapped = std::make_shared<const MappedPayload>(std::move(memory));
  return SharedBytes{mapped, mapped->memory.bytes()};
}

}  // namespace spool::protocol
