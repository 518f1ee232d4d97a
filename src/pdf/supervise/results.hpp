#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <spool/pdf/document.hpp>
#include <spool/pdf/error.hpp>
#include <spool/pdf/image.hpp>
#include <spool/pdf/source.hpp>

#include "protocol/payload.hpp"

// What is behind the public handles.

namespace spool::pdf::detail {

class Mailbox;

/// What the first worker to open a document found. It is constant once a Document refers to it.
struct DocumentFacts {
  std::vector<std::string> password;  // The one that opened it, if it needed one.
  std::vector<protocol::PageSize> page_sizes;
  bool encrypted = false;
  std::string pdf_version;
  std::map<std::string, std::string> metadata;
  std::vector<Warning> warnings;
};

struct DocumentState : DocumentFacts {
  DocumentState() = default;
  DocumentState(const DocumentState&) = delete;
  DocumentState& operator=(const DocumentState&) = delete;
  /// Has the supervisor close the document.
  ~DocumentState();

  std::shared_ptr<Mailbox> mailbox;
  protocol::DocumentId id = 0;
  std::string name;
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
};

struct Access {
  static const std::shared_ptr<DocumentState>& state(const Document& document) {
    return document.state_;
  }
  static Document document(std::shared_ptr<DocumentState> state) {
    Document document;
    document.state_ = std::move(state);
    return document;
  }
  template <class Result>
  static Result result(PageOutput output) {
    Result result;
    result.output_ = std::make_shared<const PageOutput>(std::move(output));
    return result;
  }
  /// Null once the Source has been moved from.
  static Input* input(Source& source) { return source.input_.get(); }
};

/// An Error that names the option to change, where there is one.
Error failure(ErrorCode code, std::string cause, const DocumentState& document,
              std::optional<int> page);

/// Throws Error (page_out_of_range) unless the document has this page.
void require_page(const DocumentState& document, int page);

}  // namespace spool::pdf::detail
