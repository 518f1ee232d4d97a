#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <spool/pdf/facts.hpp>
#include <spool/pdf/warning.hpp>

#include "protocol/messages.hpp"
#include "protocol/payload.hpp"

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

struct PageOutput {
  protocol::SharedBytes image{};
  std::string text{};
  int width = 0;
  int height = 0;
  double dpi = 0;
  bool has_alpha = false;
  std::vector<Warning> warnings{};
  std::chrono::nanoseconds elapsed{};
  std::vector<Word> words{};
  std::optional<PageFacts> facts{};
  PageInfo info{};
};

}  // namespace spool::pdf::detail
