#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "protocol/messages.hpp"

namespace spool::protocol {

/// Both throw std::length_error for a message that does not fit in max_packet_size.
std::vector<std::byte> encode(const Request& request);
std::vector<std::byte> encode(const Reply& reply);

/// Both take any bytes, and give nothing unless those are exactly one message of this version,
/// with every field in its range. Whether a reply suits its request is for the caller to check.
std::optional<Request> decode_request(std::span<const std::byte> packet);
std::optional<Reply> decode_reply(std::span<const std::byte> packet);

/// The request that a reply answers, and what that cost. Both are 0 for a Hello.
struct Heading {
  RequestId id = 0;
  Usage usage{};
};
Heading heading_of(const Reply& reply);

/// Opened::page_sizes. The decoder gives nothing unless there are `page_count` usable or 0 sizes.
std::vector<std::byte> encode_page_sizes(std::span<const PageSize> sizes);
std::optional<std::vector<PageSize>> decode_page_sizes(std::span<const std::byte> bytes,
                                                       std::int32_t page_count);

/// What may be too large for a packet, and so travels in a payload. The decoders take any bytes,
/// and give nothing unless every field is in its range.
std::vector<std::byte> encode_details(const Outline& outline);
std::vector<std::byte> encode_details(const pdf::PageContent& content);
std::vector<std::byte> encode_details(const pdf::detail::Export& what);
std::vector<std::byte> encode_details(const std::vector<pdf::Attachment>& list);
std::vector<std::byte> encode_details(const std::vector<pdf::EmbeddedImage>& list);
std::optional<Outline> decode_outline(std::span<const std::byte> bytes);
std::optional<pdf::PageContent> decode_content(std::span<const std::byte> bytes);
std::optional<pdf::detail::Export> decode_export(std::span<const std::byte> bytes);
std::optional<std::vector<pdf::Attachment>> decode_attachments(std::span<const std::byte> bytes);
std::optional<std::vector<pdf::EmbeddedImage>> decode_images(std::span<const std::byte> bytes);

}  // namespace spool::protocol
