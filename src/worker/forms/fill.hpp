#pragma once

#include <functional>
#include <string>

#include <spool/pdf/exports.hpp>

namespace spool::worker {

class Document;

/// A new PDF, with these values in its form. It leaves the document as it was, and throws Failure:
/// `invalid_value` for what the form refuses. `check_cancel` throws if the request is cancelled.
std::string fill_form(Document& document, const pdf::FilledCopy& wanted,
                      const std::function<void()>& check_cancel);

}  // namespace spool::worker
