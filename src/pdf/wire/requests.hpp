#pragma once

#include <span>
#include <string>
#include <vector>

#include <spool/pdf/options.hpp>

#include "protocol/messages.hpp"
#include "protocol/payload.hpp"

// From the caller's options to a worker's requests.

namespace spool::pdf::detail {

/// The options must be in their ranges. Throws OptionError.
protocol::Start start_request(const RendererOptions& options);

/// As many of the first passwords as go in one Open; at least one if there are any.
std::vector<std::string> passwords_for_one_open(std::span<const std::string> passwords);

/// For protocol::Export::what. Throws std::system_error.
protocol::OutgoingPayload payload_for(const Export& wanted);

}  // namespace spool::pdf::detail
