#pragma once

#include <string_view>

#include "protocol/messages.hpp"

namespace spool::worker {

/// What any bytes say as an XMP packet in UTF-8, in the form of the Info dictionary: several
/// authors are joined by "; ", and dates start with "D:". A value that is no UTF-8 is left out.
protocol::Metadata read_xmp(std::string_view packet);

}  // namespace spool::worker
