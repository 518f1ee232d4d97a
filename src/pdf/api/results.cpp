#include <spool/pdf/document.hpp>
#include <spool/pdf/page.hpp>

#include "pdf/supervise/handles.hpp"

namespace spool::pdf {
namespace {

const detail::DocumentState& or_blank(const std::shared_ptr<detail::DocumentState>& state) {
  static const detail::DocumentState blank;
  return state ? *state : blank;
}

}  // namespace

const std::string& Document::name() const noexcept { return or_blank(state_).name; }

int Document::page_count() const noexcept {
  return static_cast<int>(or_blank(state_).page_sizes.size());
}

PageSize Document::page_size(int page) const {
  detail::require_page(or_blank(state_), page);
  const protocol::PageSize size = state_->page_sizes[static_cast<std::size_t>(page)];
  return {size.width, size.height};
}

bool Document::encrypted() const noexcept { return or_blank(state_).encrypted; }

const std::string& Document::pdf_version() const noexcept { return or_blank(state_).pdf_version; }

const std::map<std::string, std::string>& Document::metadata() const noexcept {
  return or_blank(state_).metadata;
}

const std::vector<Warning>& Document::warnings() const noexcept {
  return or_blank(state_).warnings;
}

const Outline& Document::outline() const noexcept { return or_blank(state_).outline; }

const detail::PageOutput& Page::output() const noexcept {
  static const detail::PageOutput blank;
  return output_ ? *output_ : blank;
}

}  // namespace spool::pdf
