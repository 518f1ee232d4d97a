#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include <spool/pdf/error.hpp>

#include "os/fd.hpp"
#include "pdf/wire/results.hpp"
#include "protocol/messages.hpp"

// From a worker's replies to results. The decoder has checked that each field is in its range;
// these check that a reply suits its request, and throw BadReply if it does not.

namespace spool::pdf::detail {

/// what() completes "the worker ...".
class BadReply : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// For the Open that asked for page sizes, with these passwords.
void describe_document(DocumentFacts& document, protocol::Opened reply, os::Fd file,
                       std::span<const std::string> passwords);

/// For any later Open of the same document.
void check_reopened(const DocumentFacts& document, const protocol::Opened& reply);

/// Throws std::system_error if the image cannot be mapped.
PageOutput page_output(const DocumentFacts& document, const protocol::Page& asked,
                       protocol::PageDone reply, os::Fd file);

/// Throws std::system_error if the bytes cannot be mapped.
ExportResult export_result(const DocumentFacts& document, const Export& wanted,
                           protocol::Exported reply, os::Fd file);

/// For a request that was not cancelled.
ErrorCode error_code(const protocol::Failed& reply, bool of_open, bool of_fill = false);

/// Makes a worker's text safe to put in a message: one short line with no control characters.
std::string quotable(std::string_view text);

}  // namespace spool::pdf::detail
