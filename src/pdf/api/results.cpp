#include "pdf/supervise/results.hpp"

#include <utility>

#include "pdf/supervise/mailbox.hpp"

namespace spool::pdf {
namespace {

const detail::DocumentState& or_blank(const std::shared_ptr<detail::DocumentState>& state) {
  static const detail::DocumentState blank;
  return state ? *state : blank;
}

std::string_view remedy_for(ErrorCode code) {
  switch (code) {
    case ErrorCode::password_required: return "give one in OpenOptions::passwords";
    case ErrorCode::wrong_password: return "check OpenOptions::passwords";
    case ErrorCode::too_large:
      return "shrink it with RenderOptions::max_side or dpi, or see RendererOptions::max_pixels";
    case ErrorCode::timeout: return "raise the limit with RendererOptions::timeout";
    case ErrorCode::out_of_memory: return "raise the limit with RendererOptions::max_memory";
    default: return {};
  }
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

int Image::stride() const noexcept { return width() * 4; }

const std::uint8_t* Image::data() const noexcept {
  return reinterpret_cast<const std::uint8_t*>(output().image.bytes.data());
}

bool Image::has_alpha() const noexcept { return output().has_alpha; }

std::span<const std::byte> EncodedImage::bytes() const noexcept { return output().image.bytes; }

const std::string& EncodedImage::text() const noexcept { return output().text; }

const std::string& PageText::text() const noexcept { return output().text; }

namespace detail {

DocumentState::~DocumentState() {
  if (mailbox) mailbox->post(DocumentDropped{id});
}

const PageOutput& PageResult::output() const noexcept {
  static const PageOutput blank;
  return output_ ? *output_ : blank;
}

const std::vector<Warning>& PageResult::warnings() const noexcept { return output().warnings; }

std::chrono::nanoseconds PageResult::elapsed() const noexcept { return output().elapsed; }

int RasterResult::width() const noexcept { return output().width; }

int RasterResult::height() const noexcept { return output().height; }

double RasterResult::dpi() const noexcept { return output().dpi; }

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

}  // namespace detail
}  // namespace spool::pdf
