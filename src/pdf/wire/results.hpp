#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include <spool/pdf/document.hpp>
#include <spool/pdf/page.hpp>
#include <spool/pdf/warning.hpp>

#include "protocol/messages.hpp"

// What workers have found and made, once their replies have been checked.

namespace spool::pdf::detail {

/// What the first worker to open a document found. It is constant once a Document refers to it.
struct DocumentFacts {
  std::vector<std::string> password{};  // The one that opened it, if it needed one.
  std::vector<protocol::PageSize> page_sizes{};
  bool encrypted = false;
  std::string pdf_version{};
  std::map<std::string, std::string> metadata{};
  std::vector<Warning> warnings{};
  Outline outline{};
};

using ExportResult = std::variant<Bytes, AttachmentList::Result, ImageList::Result>;

}  // namespace spool::pdf::detail
