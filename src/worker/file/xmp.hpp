#pragma once

#include <string_view>

#include "protocol/messages.hpp"

namespace spool::worker {

/// What any bytes say as an XMP packet in UTF-8 or UTF-16, in the form of the Info dictionary:
/// authors are joined by "; ", and dates start with "D:". A value that is no text is left out.
protocol::Metadata read_xmp(std::string_view packet);

}  // namespace spool::worker
