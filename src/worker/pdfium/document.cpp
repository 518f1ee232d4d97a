#include "worker/pdfium/document.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "base/assert.hpp"
#include "base/quote.hpp"
#include "worker/file/envelope.hpp"
#include "worker/file/failure.hpp"
#include "worker/file/file_structure.hpp"
#include "worker/file/xmp.hpp"
#include "worker/objects/damage.hpp"
#include "worker/objects/parser.hpp"
#include "worker/objects/streams.hpp"
#include "worker/objects/update.hpp"
#include "worker/pdfium/fields.hpp"
#include "worker/pdfium/stand_ins.hpp"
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

// All eight values together must leave room in one packet for a small payload.
constexpr std::size_t longest_metadata = 1000;  // In UTF-16 units, of up to three bytes each.

// PDF 2.0 has its metadata only in XMP.
void fill_gaps_from_xmp(protocol::Metadata& metadata, const objects::Object& catalog) {
  using protocol::Metadata;
  constexpr std::size_t largest_packet = std::size_t{4} << 20U;
  const auto packet = objects::data_of(objects::entry(catalog, "/Metadata"), largest_packet);
  if (!packet) return;
  const Metadata xmp = read_xmp(*packet);
  for (const auto field : {&Metadata::title, &Metadata::author, &Metadata::subject,
                           &Metadata::keywords, &Metadata::creator, &Metadata::producer,
                           &Metadata::creation_date, &Metadata::modification_date}) {
    if ((metadata.*field).empty())
      metadata.*field = base::shortened(xmp.*field, 2 * longest_metadata);
  }
}

}  // namespace

using protocol::Code;

struct Document::Repairs {
  std::optional<objects::Replacement> page_count{};
  std::set<objects::ObjectId> jpegs{};
  int reach = 0;  // In pages. How far around the next page JPEGs are mended too.
};

Document::Document(os::Fd file, const std::vector<std::string>& passwords)
    : reader_(std::move(file)), repairs_(std::make_unique<Repairs>()) {
  open_envelopes(reader_);
  const Ending ending = trim_to_end_marker(reader_);
  check_file_kind(reader_);
  warnings_.set(pdf::Warning::truncated_file, ending == Ending::cut);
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
  rebuilt_ = pdfium::FPDF_DocumentHasValidCrossReferenceTable(handle()) == 0;
  update_start_ = ending_.size();
  read_objects();
  check_reads();
  if (page_count_ < 1) throw Failure(Code::damaged, "the file is damaged: it has no pages");
}

Document::~Document() = default;

void Document::read_objects() {
  const auto open = [&] {
    page_count_ = std::min(pdfium::FPDF_GetPageCount(handle()), protocol::max_page_count);
    parser_ = std::make_unique<objects::Parser>(reader_, password_, page_count_, rebuilt_);
  };
  open();
  repairs_->page_count = objects::mend_page_count(*parser_, page_count_);
  if (repairs_->page_count) {
    next_update_ = make_update();
    reload();
    open();
  }
  damage_ = std::make_unique<objects::DamageCheck>(*parser_);
  // A static XFA form has true pages, and ordinary fields that repeat its data.
  objects::Object placeholder = objects::entry(parser_->catalog(), "/NeedsRendering");
  const objects::Object form = objects::entry(parser_->catalog(), "/AcroForm");
  const int form_type = pdfium::FPDF_GetFormType(handle());
  if ((placeholder.isBool() && placeholder.getBoolValue()) ||
      form_type == pdfium::form_type_xfa_full ||
      (form_type == pdfium::form_type_xfa_foreground &&
       (objects::as_list(objects::entry(form, "/Fields")).empty() ||
        !fields_filled_only_in_xfa(*parser_).empty()))) {
    warnings_.set(pdf::Warning::xfa);
  }
}

std::string Document::make_update() {
  std::vector<objects::Replacement> replacements;
  if (repairs_->page_count) replacements.push_back(*repairs_->page_count);
  for (const objects::ObjectId id : repairs_->jpegs) {
    if (auto jpeg = objects::mend_jpeg(*parser_, id)) replacements.push_back(std::move(*jpeg));
  }
  if (replacements.empty()) return {};
  return objects::make_update(*parser_, replacements,
                              reader_.size() - header_offset(reader_) + update_start_,
                              rebuilt_ ? std::nullopt : last_table_offset(reader_));
}

// A scanner that omits one height omits them all, and a reload for each page would take time that
// grows with the square of their number.
void Document::add_jpegs_around(int index) {
  constexpr int farthest = 512;
  std::int64_t bytes_left = std::int64_t{8} << 20U;  // The update holds a copy of each.
  for (int distance = 1; distance <= repairs_->reach && bytes_left > 0; ++distance) {
    for (const int near_by : {index + distance, index - distance}) {
      if (near_by < 0 || near_by >= page_count_) continue;
      parser_->turn_to(near_by);
      for (const objects::ObjectId id : damage_->check(near_by, {.picture = true}).jpegs_to_mend) {
        if (!repairs_->jpegs.insert(id).second) continue;
        bytes_left -= std::clamp<std::int64_t>(
            objects::integer_of(objects::entry(parser_->object(id), "/Length")), 0, bytes_left);
      }
    }
  }
  repairs_->reach = std::min(2 * repairs_->reach + 1, farthest);
}

bool Document::is_damaged(int index, const objects::Needs& needs) {
  objects::Damage damage = damage_->check(index, needs);
  if (!std::ranges::includes(repairs_->jpegs, damage.jpegs_to_mend, std::less())) {
    repairs_->jpegs = std::move(damage.jpegs_to_mend);
    add_jpegs_around(index);
    std::string update = make_update();
    if (ending_.compare(update_start_, ending_.npos, update) != 0) next_update_ = std::move(update);
  }
  return damage.found;
}

int Document::read_for_pdfium(void* document, unsigned long at, unsigned char* out,
                              unsigned long count) {
  Document& self = *static_cast<Document*>(document);
  const std::uint64_t file_size = self.reader_.size();
  const std::span<std::uint8_t> wanted(out, count);
  const std::size_t in_file = at < file_size ? std::min<std::uint64_t>(count, file_size - at) : 0;
  self.bytes_read_ += count;
  if (in_file > 0) self.reader_.read(at, wanted.first(in_file));
  if (in_file < count) {
    if (at + count > file_size + self.ending_.size()) return 0;
    self.ending_.copy(reinterpret_cast<char*>(out + in_file), count - in_file,
                      at + in_file - file_size);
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
  // Encryption before AES-256 takes it in PDFDocEncoding, and PDFium converts only to Latin-1.
  password_ = objects::in_pdf_doc_encoding(password);
  return password_ != password && load();
}

bool Document::load() {
  SPOOL_ASSERT(!handle_ && !form_);
  static PortfolioWatch portfolio;
  portfolio.seen = false;
  const std::uint64_t read_before = bytes_read_;
  unsigned long error = try_to_load();
  if (error == pdfium::error_format && ending_.empty()) {
    objects::Parser parser(reader_, password_, 0, true);
    ending_ = objects::make_trailer(parser);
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
  warnings_.set(pdf::Warning::portfolio, portfolio.seen);
  read_until_loaded_ = bytes_read_;
  read_by_load_ = read_until_loaded_ - read_before;
  return true;
}

void Document::turn_to(std::list<Copy>::iterator copy) {
  other_copies_.push_front({std::move(handle_), std::move(form_), std::move(own_stand_ins_)});
  if (copy == other_copies_.end()) return;
  handle_ = std::move(copy->handle);
  form_ = std::move(copy->form);
  own_stand_ins_ = std::move(copy->own_stand_ins);
  other_copies_.erase(copy);
}

void Document::use_pdfiums_stand_ins() {
  if (!own_stand_ins_) return;
  turn_to(std::ranges::find_if(other_copies_, [](const Copy& c) { return !c.own_stand_ins; }));
}

void Document::use_own_stand_ins(const std::function<bool(const StandInChoices&)>& fit) {
  constexpr std::size_t most_copies = 8;  // Each holds a cross-reference table.
  use_pdfiums_stand_ins();
  turn_to(
      std::ranges::find_if(other_copies_, [&](const Copy& c) { return fit(*c.own_stand_ins); }));
  if (handle_) return;
  if (other_copies_.size() == most_copies) other_copies_.pop_back();
  own_stand_ins_ = std::make_shared<StandInChoices>();
  const std::uint64_t counted_from = read_until_loaded_;
  if (!load()) throw Failure(Code::io, "the file changed while it was open");
  read_until_loaded_ = counted_from + read_by_load_;
}

bool Document::needs_reload(std::uint64_t allowance) const noexcept {
  if (has_new_repairs()) return true;
  // A damaged file is read whole by each load, which must not become most of the work.
  return bytes_read_ - read_until_loaded_ > std::max(allowance, read_by_load_ / 4);
}

void Document::reload() {
  own_stand_ins_.reset();
  other_copies_.clear();
  code_maps_.clear();
  form_.reset();
  handle_.reset();
  if (next_update_) ending_.replace(update_start_, ending_.npos, *next_update_);
  next_update_.reset();
  if (!load()) throw Failure(Code::io, "the file changed while it was open");
}

float Document::user_unit(int index) { return parser_->user_unit(index); }

protocol::PageSize Document::page_size(int index) {
  pdfium::Size size;
  const auto usable = [](float side) { return std::isfinite(side) && side > 0; };
  if (pdfium::FPDF_GetPageSizeByIndexF(handle(), index, &size) == 0) return {};
  const float unit = user_unit(index);
  const protocol::PageSize points{size.width * unit, size.height * unit};
  return usable(points.width) && usable(points.height) ? points : protocol::PageSize{};
}

std::string Document::info(const char* key) const {
  std::u16string units = read_utf16([&](char16_t* out, unsigned long size) {
    return pdfium::FPDF_GetMetaText(handle(), key, out, size);
  });
  units.resize(std::min(units.size(), longest_metadata));
  return to_utf8(std::u32string(units.begin(), units.end()));
}

protocol::Opened Document::describe() {
  int version = 0;
  if (pdfium::FPDF_GetFileVersion(handle(), &version) == 0 || version < 0 || version > 99) {
    version = 0;
  }
  protocol::Metadata metadata{info("Title"),        info("Author"),  info("Subject"),
                              info("Keywords"),     info("Creator"), info("Producer"),
                              info("CreationDate"), info("ModDate")};
  fill_gaps_from_xmp(metadata, parser_->catalog());
  return {.page_count = page_count_,
          .pdf_version = version,
          .encrypted = pdfium::FPDF_GetSecurityHandlerRevision(handle()) != -1,
          .password_index = password_index_,
          .warnings = warnings_,
          .metadata = std::move(metadata)};
}

}  // namespace spool::worker
