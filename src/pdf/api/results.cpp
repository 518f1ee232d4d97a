#include <stdexcept>
#include <string>

#include <spool/pdf/document.hpp>
#include <spool/pdf/page.hpp>

#include "pdf/supervise/handles.hpp"
#include "pdf/wire/ink_picture.hpp"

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

std::span<const std::byte> Page::bytes() const {
  return output().ink ? output().ink->pixels() : output().picture;
}

void Page::copy_pixels(void* top_row, std::ptrdiff_t stride, PixelFormat format) const {
  const detail::PageOutput& page = output();
  if (page.is_file || (!page.ink && page.picture.empty())) {
    throw std::invalid_argument("the page has no pixels; ask for its picture, and for no format");
  }
  if (format < PixelFormat::bgra || format > PixelFormat::gray) {
    throw std::invalid_argument("there is no such format of pixels");
  }
  if (page.has_alpha && bytes_per_pixel(format) < 4) {
    throw std::invalid_argument("the page is transparent, so it needs a format with alpha");
  }
  if (top_row == nullptr) throw std::invalid_argument("top_row is null");
  const auto width = static_cast<std::size_t>(page.width);
  const auto row_size = static_cast<std::ptrdiff_t>(width * bytes_per_pixel(format));
  if (-row_size < stride && stride < row_size) {
    throw std::invalid_argument("the stride is " + std::to_string(stride) + ", and a row has " +
                                std::to_string(row_size) + " bytes");
  }
  auto* const out = static_cast<std::uint8_t*>(top_row);
  if (page.ink && page.ink->expand(out, stride, format)) return;
  const std::uint8_t* const pixels = data();
  const protocol::SpanWriter write = protocol::span_writers().front();
  for (std::ptrdiff_t y = 0; y < page.height; ++y) {
    write(protocol::RunKind::bgra, pixels + y * this->stride(), width, format, out + y * stride);
  }
}

const detail::PageOutput& Page::output() const noexcept {
  static const detail::PageOutput blank;
  return output_ ? *output_ : blank;
}

}  // namespace spool::pdf
