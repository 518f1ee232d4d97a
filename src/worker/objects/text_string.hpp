#pragma once

#include <string>

#include "worker/objects/parser.hpp"

namespace spool::worker::objects {

/// A string, a text stream, a name or a number as valid UTF-8, with LF line ends. Empty for any
/// other object, and for a stream that is damaged or has over 16 MiB.
std::string text_of(Object object);

/// Likewise for rich text, which is XHTML: the words without their markup.
std::string rich_text_of(const Object& object);

}  // namespace spool::worker::objects
