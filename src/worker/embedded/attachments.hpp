#pragma once

#include <functional>
#include <vector>

#include <spool/pdf/exports.hpp>

#include "image/buffer.hpp"

// Both throw Failure.

namespace spool::worker {
class Document;
}

namespace spool::worker::embedded {

/// It decodes each, since a stated size may be missing or false. `check_cancel` may throw.
std::vector<pdf::Attachment> list_attachments(Document& document,
                                              const std::function<void()>& check_cancel);

image::Buffer read_attachment(Document& document, const pdf::Attachment& attachment);

}  // namespace spool::worker::embedded
