#include "pdf/supervise/handles.hpp"

#include <string_view>

#include "pdf/supervise/command_queue.hpp"

namespace spool::pdf::detail {
namespace {

std::string_view remedy_for(ErrorCode code) {
  switch (code) {
    case ErrorCode::password_required: return "give its password in the options";
    case ErrorCode::wrong_password: return "give the right one in the options";
    case ErrorCode::too_large:
      return "shrink it with max_side or dpi, or see RendererOptions::max_pixels";
    case ErrorCode::timeout: return "raise the limit with RendererOptions::timeout";
    case ErrorCode::out_of_memory: return "raise the limit with RendererOptions::max_memory";
    default: return {};
  }
}

}  // namespace

DocumentState::~DocumentState() {
  if (commands) commands->push(CloseDocument{id});
}

Error failure(ErrorCode code, std::string cause, const DocumentState& document,
              std::optional<int> page) {
  return {code, std::move(cause), document.name, page, remedy_for(code)};
}

void require_page(const DocumentState& document, int page) {
  const std::size_t count = document.page_sizes.size();
  if (page >= 0 && static_cast<std::size_t>(page) < count) return;
  throw failure(ErrorCode::page_out_of_range,
                "the document has " + std::to_string(count) + (count == 1 ? " page" : " pages"),
                document, page);
}

}  // namespace spool::pdf::detail
