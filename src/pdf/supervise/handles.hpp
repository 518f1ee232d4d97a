#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <spool/event.hpp>
#include <spool/pdf/document.hpp>
#include <spool/pdf/error.hpp>
#include <spool/pdf/page.hpp>
#include <spool/pdf/source.hpp>

#include "pdf/wire/results.hpp"

// What is behind the public handles.

namespace spool::pdf::detail {

class CommandQueue;

struct DocumentState : DocumentFacts {
  DocumentState() = default;
  DocumentState(const DocumentState&) = delete;
  DocumentState& operator=(const DocumentState&) = delete;
  /// Has the supervisor close the document.
  ~DocumentState();

  std::shared_ptr<CommandQueue> commands;
  protocol::DocumentId id = 0;
  std::string name;
  /// Set whenever an operation on the document is over, whose failure then counts as seen. A batch
  /// wakes by this, since a reply would wake a thread of the executor first.
  std::optional<Event> watcher;
};

/// Reaches the private members of the public types.
struct Access {
  static const std::shared_ptr<DocumentState>& state(const Document& document) {
    return document.state_;
  }
  static Document document(std::shared_ptr<DocumentState> state) {
    Document document;
    document.state_ = std::move(state);
    return document;
  }
  static Page page(PageOutput output) {
    Page page;
    page.output_ = std::make_shared<const PageOutput>(std::move(output));
    return page;
  }
  static const PageOutput& output(const Page& page) { return page.output(); }
  static void set_elapsed(Error& error, std::chrono::nanoseconds elapsed) {
    error.elapsed_ = elapsed;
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
