#pragma once

#include <span>
#include <string>
#include <vector>

#include <spool/pdf/options.hpp>

#include "protocol/messages.hpp"

// From the caller's options to a worker's requests. Options that make no sense throw
// std::invalid_argument.

namespace spool::pdf::detail {

protocol::Start start_request(const RendererOptions& options);

// These leave the ids and the page's number to the caller.
protocol::Page render_request(const RenderOptions& options, const RendererOptions& limits);
protocol::Page encode_request(const RenderOptions& options, const EncodeOptions& encoding,
                              const RendererOptions& limits);
protocol::Page text_request(const TextOptions& options);
protocol::Page info_request();

/// As many of the first passwords as go in one Open; at least one if there are any.
std::vector<std::string> passwords_for_one_open(std::span<const std::string> passwords);

}  // namespace spool::pdf::detail
