#include "worker/pdfium/document.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>

#include "base/assert.hpp"
#include "image/damage.hpp"
#include "worker/file/failure.hpp"
#include "worker/objects/parser.hpp"
#include "worker/pdfium/file_structure.hpp"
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

// Encryption before AES-256 takes a password in PDFDocEncoding. PDFium converts one only to
// Latin-1, which lacks these characters. A password that it cannot hold is returned unchanged.
std::string in_pdf_doc_encoding(const std::string& password) {
  constexpr std::u32string_view from_0x18 = U"˘ˇˆ˙˝˛˚˜";
  constexpr std::u32string_view from_0x80 = U"•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\uFFFD€";
  std::string encoded;
  for (std::string_view rest = password; !rest.empty();) {
    std::size_t length = 0;
    for (char32_t code = 1; code <= 0xFF && length == 0; ++code) {
      char32_t character = code;
      if (code - 0x18 < from_0x18.size()) character = from_0x18[code - 0x18];
      if (code - 0x80 < from_0x80.size()) character = from_0x80[code - 0x80];
      const std::string utf8 = to_utf8({&character, 1});
      if (!rest.starts_with(utf8)) continue;
      encoded += static_cast<char>(code);
      length = utf8.size();
    }
    if (length == 0) return password;
    rest.remove_prefix(length);
  }
  return encoded;
}

}  // namespace

using protocol::Code;

Document::Document(os::Fd file, const std::vector<std::string>& passwords)
    : reader_(std::move(file)) {
  check_file_kind(reader_);
  if (has_tables_out_of_reach(reader_)) ending_ = "\nstartxref\n0\n";
  bool loaded = load();
  for (std::size_t next = 0; !loaded; ++next) {
    if (passwords.empty()) throw Failure(Code::password_required, "the file needs a password");
    if (next == passwords.size()) {
      throw Failure(Code::wrong_password,
                    next == 1 ? "the password is wrong" : "none of the passwords fits");
    }
    loaded = load_with(passwords[next]);
    password_index_ = static_cast<std::int32_t>(next);
  }
  page_count_ = std::min(pdfium::FPDF_GetPageCount(handle()), protocol::max_page_count);
  check_reads();
  if (page_count_ < 1) throw Failure(Code::damaged, "the file is damaged: it has no pages");
}

Document::~Document() = default;

objects::Parser& Document::parser() {
  if (!parser_) parser_ = std::make_unique<objects::Parser>(reader_, password_, page_count_);
  return *parser_;
}

int Document::read_for_pdfium(void* document, unsigned long at, unsigned char* out,
                              unsigned long count) {
  Document& self = *static_cast<Document*>(document);
  const std::uint64_t file_size = self.reader_.size();
  const std::span<std::uint8_t> wanted(out, count);
  const std::size_t in_file = at < file_size ? std::min<std::uint64_t>(count, file_size - at) : 0;
  self.reader_.read(at, wanted.first(in_file));
  if (in_file < count) {
    if (at + count > file_size + self.ending_.size()) return 0;
    self.ending_.copy(reinterpret_cast<char*>(out + in_file), count - in_file,
                      at + in_file - file_size);
  }
  // PDFium reads each stream in one piece. Mending a JPEG here keeps its colour space and masks,
  // which PDFium's call for replacing an image would drop.
  if (in_file > 2 && out[0] == 0xFF && out[1] == 0xD8) {
    image::mend_jpeg_height(wanted, height_of_image_at(self.reader_, at));
  }
  return 1;
}

unsigned long Document::try_to_load() {
  const std::uint64_t size = reader_.size() + ending_.size();
  if (!std::in_range<unsigned long>(size)) {
    throw Failure(Code::too_large, "on Windows, PDFium cannot read a file of 4 GiB or more");
  }
  access_ = {static_cast<unsigned long>(size), read_for_pdfium, this};
  handle_.reset(pdfium::FPDF_LoadCustomDocument(&access_, password_.c_str()));
  check_reads();
  return handle_ ? 0 : pdfium::FPDF_GetLastError();
}

bool Document::load_with(const std::string& password) {
  password_ = password;
  if (load()) return true;
  password_ = in_pdf_doc_encoding(password);
  return password_ != password && load();
}

bool Document::load() {
  SPOOL_ASSERT(!handle_ && !form_);
  static PortfolioWatch portfolio;
  portfolio.seen = false;
  const std::uint64_t read_before = reader_.bytes_read();
  unsigned long error = try_to_load();
  if (error == pdfium::error_format && ending_.empty()) {
    ending_ = make_trailer(reader_);
    warnings_.set(pdf::Warning::truncated_file);
    if (!ending_.empty()) error = try_to_load();
  }
  if (!handle_) {
    if (error == pdfium::error_password) return false;
    throw Failure(Code::damaged, error == pdfium::error_security
                                     ? "the file is encrypted in a way that PDFium cannot read"
                                     : "the file is damaged, or cut short");
  }
  form_.reset(pdfium::FPDFDOC_InitFormFillEnvironment(handle(), &form_info_));
  const int form_type = pdfium::FPDF_GetFormType(handle());
  warnings_.set(pdf::Warning::xfa, form_type == pdfium::form_type_xfa_full ||
                                       form_type == pdfium::form_type_xfa_foreground);
  warnings_.set(pdf::Warning::portfolio, portfolio.seen);
  if (is_truncated(reader_, pdfium::FPDF_DocumentHasValidCrossReferenceTable(handle()) == 0)) {
    warnings_.set(pdf::Warning::truncated_file);
  }
  read_until_loaded_ = reader_.bytes_read();
  read_by_load_ = read_until_loaded_ - read_before;
  return true;
}

bool Document::needs_reload(std::uint64_t allowance) const noexcept {
  if (has_own_stand_ins_) return true;
  // A damaged file is read whole by each load, which must not become most of the work.
  return reader_.bytes_read() - read_until_loaded_ > std::max(allowance, read_by_load_ / 4);
}

void Document::reload() {
  has_own_stand_ins_ = false;
  parser_.reset();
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
