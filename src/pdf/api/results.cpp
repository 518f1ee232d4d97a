#include <spool/pdf/document.hpp>
#include <spool/pdf/image.hpp>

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

int Image::stride() const noexcept { return width() * 4; }

const std::uint8_t* Image::data() const noexcept {
  return reinterpret_cast<const std::uint8_t*>(output().image.bytes.data());
}

bool Image::has_alpha() const noexcept { return output().has_alpha; }

std::span<const std::byte> EncodedImage::bytes() const noexcept { return output().image.bytes; }

const std::string& EncodedImage::text() const noexcept { return output().text; }

const std::vector<Word>& EncodedImage::words() const noexcept { return output().words; }

const std::optional<PageFacts>& EncodedImage::facts() const noexcept { return output().facts; }

const std::string& PageText::text() const noexcept { return output().text; }

const std::vector<Word>& PageText::words() const noexcept { return output().words; }

PageFacts PageText::facts() const noexcept { return output().facts.value_or(PageFacts()); }

namespace detail {

const PageOutput& PageResult::output() const noexcept {
  static const PageOutput blank;
  return output_ ? *output_ : blank;
}

const std::vector<Warning>& PageResult::warnings() const noexcept { return output().warnings; }

std::chrono::nanoseconds PageResult::elapsed() const noexcept { return output().elapsed; }

int RasterResult::width() const noexcept { return output().width; }

int RasterResult::height() const noexcept { return output().height; }

double RasterResult::dpi() const noexcept { return output().dpi; }

}  // namespace detail
}  // namespace spool::pdf
