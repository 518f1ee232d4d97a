#include "protocol/payload.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

#include "os/mapping.hpp"
#include "os/memory_file.hpp"

namespace spool::protocol {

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
  if (size != payload.size)
    throw std::system_error(std::make_error_code(std::errc::not_enough_memory));
  os::Mapping memory = os::Mapping::read_only(file.get(), size);
  if (!os::has_seals) {
    // The sender could otherwise change the bytes after they have been checked.
    os::Mapping copy = os::Mapping::anonymous(size);
    std::ranges::copy(memory.bytes(), copy.bytes().begin());
    memory = std::move(copy);
  }
  auto mapping = std::make_shared<const os::Mapping>(std::move(memory));
  return SharedBytes{mapping, mapping->bytes()};
}

}  // namespace spool::protocol
