#include "protocol/payload.hpp"

#include "os/mapping.hpp"
#include "os/memory_file.hpp"

namespace spool::protocol {

OutgoingPayload make_payload(std::initializer_list<std::span<const std::byte>> parts) {
  OutgoingPayload out;
  for (const auto part : parts) out.payload.size += part.size();
  if (out.payload.size <= max_inline_payload) {
    std::vector<std::byte>& bytes = out.payload.bytes;
    for (const auto part : parts) bytes.insert(bytes.end(), part.begin(), part.end());
    return out;
  }
  out.file = os::make_memory_file("spool-payload");
  for (const auto part : parts) os::write_all(out.file.get(), part);
  os::seal_contents(out.file.get());
  return out;
}

std::optional<SharedBytes> open_payload(Payload payload, os::Fd file) {
  if (payload.bytes.size() == payload.size) {
    if (file) return std::nullopt;
    auto bytes = std::make_shared<const std::vector<std::byte>>(std::move(payload.bytes));
    return SharedBytes{bytes, *bytes};
  }
  if (!file || os::sealed_size(file.get()) != payload.size) return std::nullopt;
  auto mapping =
      std::make_shared<const os::Mapping>(os::Mapping::read_only(file.get(), payload.size));
  return SharedBytes{mapping, mapping->bytes()};
}

}  // namespace spool::protocol
