#include "worker/pdfium/document.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "worker/pdfium/failure.hpp"
#include "worker/pdfium/strings.hpp"

namespace spool::worker {
namespace {

// PDFium reports a portfolio only to a handler for the whole process, while the document loads.
struct PortfolioWatch : pdfium::UnsupportedInfo {
  PortfolioWatch() {
    report = [](UnsupportedInfo* watch, int feature) {
      if (feature == pdfium::feature_portfolio) static_cast<PortfolioWatch*>(watch)->seen = true;
    };
    pdfium::FSDK_SetUnSpObjProcessHandler(this);
  }
  bool seen = false;
};

int read_for_pdfium(void* reader, unsigned long at, unsigned char* out, unsigned long count) {
  static_cast<FileReader*>(reader)->read(at, {out, count});
  return 1;
}

}  // namespace

using protocol::Code;

Document::Document(os::Fd file, const std::vector<std::string>& passwords)
    : reader_(std::move(file)), access_{reader_.size(), read_for_pdfium, &reader_} {
  if (!has_header()) {
    throw Failure(Code::not_pdf, reader_.size() == 0 ? "not a PDF: the file is empty"
                                                     : "not a PDF: the file has no PDF header");
  }
  for (std::size_t next = 0; !load(); ++next) {
    if (passwords.empty()) throw Failure(Code::password_required, "the file needs a password");
    if (next == passwords.size()) {
      throw Failure(Code::wrong_password,
                    next == 1 ? "the password is wrong" : "none of the passwords fits");
    }
    password_ = passwords[next];
    password_index_ = static_cast<std::int32_t>(next);
  }
  page_count_ = std::min(pdfium::FPDF_GetPageCount(handle()), protocol::max_page_count);
  check_reads();
  if (page_count_ < 1) throw Failure(Code::damaged, "the file is damaged: it has no pages");
}

// As far as PDFium looks: the header may start anywhere up to byte 1024.
bool Document::has_header() {
  constexpr std::string_view header = "%PDF";
  std::string start(std::min(reader_.size(), 1024 + header.size()), '\0');
  reader_.read(0, {reinterpret_cast<std::uint8_t*>(start.data()), start.size()});
  check_reads();
  return start.find(header) != std::string::npos;
}

bool Document::load() {
  static PortfolioWatch portfolio;
  portfolio.seen = false;
  const std::uint64_t read_before = reader_.bytes_read();
  handle_.reset(pdfium::FPDF_LoadCustomDocument(&access_, password_.c_str()));
  check_reads();
  if (!handle_) {
    const unsigned long error = pdfium::FPDF_GetLastError();
    if (error == pdfium::error_password) return false;
    throw Failure(Code::damaged, error == pdfium::error_security
                                     ? "the file is encrypted in a way that PDFium cannot read"
                                     : "the file is damaged, or cut short");
  }
  form_.reset(pdfium::FPDFDOC_InitFormFillEnvironment(handle(), &form_info_));
  const int form_type = pdfium::FPDF_GetFormType(handle());
  warnings_.xfa =
      form_type == pdfium::form_type_xfa_full || form_type == pdfium::form_type_xfa_foreground;
  warnings_.portfolio = portfolio.seen;
  read_until_loaded_ = reader_.bytes_read();
  read_by_load_ = read_until_loaded_ - read_before;
  return true;
}

bool Document::holds_over(std::uint64_t allowance) const noexcept {
  // A damaged file is read whole by each load, which must not become most of the work.
  return reader_.bytes_read() - read_until_loaded_ > std::max(allowance, read_by_load_ / 4);
}

void Document::reload() {
  form_.reset();
  handle_.reset();
  if (!load()) throw Failure(Code::io, "the file changed while it was open");
}

protocol::PageSize Document::page_size(int index) const noexcept {
  pdfium::Size size;
  const auto usable = [](float side) { return std::isfinite(side) && side > 0; };
  if (pdfium::FPDF_GetPageSizeByIndexF(handle(), index, &size) == 0 || !usable(size.width) ||
      !usable(size.height)) {
    return {};
  }
  return {size.width, size.height};
}

std::string Document::info(const char* key) const {
  // All eight values together must leave room in one packet for a small payload.
  constexpr std::size_t max_units = 1000;
  std::u16string units = read_utf16([&](char16_t* out, unsigned long size) {
    return pdfium::FPDF_GetMetaText(handle(), key, out, size);
  });
  units.resize(std::min(units.size(), max_units));
  return to_utf8(std::u32string(units.begin(), units.end()));
}

protocol::Opened Document::describe() const {
  int version = 0;
  if (pdfium::FPDF_GetFileVersion(handle(), &version) == 0 || version < 0 || version > 99) {
    version = 0;
  }
  return {.page_count = page_count_,
          .pdf_version = version,
          .encrypted = pdfium::FPDF_GetSecurityHandlerRevision(handle()) != -1,
          .password_index = password_index_,
          .warnings = warnings_,
          .metadata = {info("Title"), info("Author"), info("Subject"), info("Keywords"),
                       info("Creator"), info("Producer"), info("CreationDate"), info("ModDate")}};
}

}  // namespace spool::worker
