#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>

#include "os/fd.hpp"
#include "protocol/messages.hpp"

namespace spool::protocol {

/// Larger payloads travel in a memory file.
inline constexpr std::size_t max_inline_payload = std::size_t{32} * 1024;

/// Linux gives a process 65,530 mappings. While this many payloads hold one, others are copied.
inline constexpr int max_mapped_payloads = 1024;

struct OutgoingPayload {
  Payload payload{};
  os::Fd file{};  ///< If there is one, it goes with the packet.
};

/// Joins the parts into one payload. Throws std::system_error.
OutgoingPayload make_payload(std::initializer_list<std::span<const std::byte>> parts,
                             std::size_t most_inline = max_inline_payload);

/// Bytes that nobody can change, aligned for any number. They hold no descriptor.
struct SharedBytes {
  std::shared_ptr<const void> owner{};
  std::span<const std::byte> bytes{};
};

/// The bytes of a decoded payload, given the descriptor that came with it, if any. Gives nothing
/// if the two disagree or the file is not sealed. Check the size first: this maps that much, and
/// throws std::system_error if it cannot.
std::optional<SharedBytes> open_payload(Payload payload, os::Fd file);

}  // namespace spool::protocol
