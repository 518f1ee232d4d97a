#include "worker/objects/parser.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdio>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include <qpdf/InputSource.hh>
#include <qpdf/QPDF.hh>
#include <qpdf/QPDFExc.hh>
#include <qpdf/QPDFXRefEntry.hh>
#include <qpdf/QUtil.hh>

#include "worker/file/file_structure.hpp"
#include "worker/objects/page_tree.hpp"
#include "worker/objects/rebuild.hpp"
#include "worker/objects/streams.hpp"

namespace spool::worker::objects {
namespace {

// The file from its header on, since offsets count from there, and then `ending`.
class Source final : public InputSource {
 public:
  Source(FileReader& file, std::string ending)
      : file_(file),
        start_(header_offset(file)),
        in_file_(static_cast<qpdf_offset_t>(file.size() - start_)),
        ending_(std::move(ending)),
        size_(in_file_ + std::ssize(ending_)) {}

  const std::string& getName() const override { return name_; }
  qpdf_offset_t tell() override { return at_; }
  void rewind() override { at_ = 0; }
  void unreadCh(char /*unused*/) override { seek(-1, SEEK_CUR); }

  void seek(qpdf_offset_t offset, int whence) override {
    const qpdf_offset_t from = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? at_ : size_;
    at_ = from + std::clamp(offset, -from, size_ - from);
  }

  std::size_t read(char* out, std::size_t wanted) override {
    const std::size_t count = std::min(wanted, static_cast<std::size_t>(size_ - at_));
    const std::size_t own =
        at_ < in_file_ ? std::min(count, static_cast<std::size_t>(in_file_ - at_)) : 0;
    if (own > 0) {
      file_.read(start_ + static_cast<std::uint64_t>(at_),
                 {reinterpret_cast<std::uint8_t*>(out), own});
    }
    if (own < count) {
      ending_.copy(out + own, count - own, own > 0 ? 0 : static_cast<std::size_t>(at_ - in_file_));
    }
    last_offset = std::exchange(at_, at_ + static_cast<qpdf_offset_t>(count));
    return count;
  }

  qpdf_offset_t findAndSkipNextEOL() override {
    qpdf_offset_t found = size_;
    std::array<char, 128> part{};
    while (const std::size_t count = read(part.data(), part.size())) {
      for (std::size_t i = 0; i < count; ++i) {
        const qpdf_offset_t here = last_offset + static_cast<qpdf_offset_t>(i);
        if (part[i] == '\r' || part[i] == '\n') {
          found = std::min(found, here);
        } else if (found < size_) {
          at_ = here;
          return found;
        }
      }
    }
    return found;
  }

 private:
  FileReader& file_;
  std::string name_ = "input";
  std::uint64_t start_;
  qpdf_offset_t in_file_;
  std::string ending_;
  qpdf_offset_t size_;
  qpdf_offset_t at_ = 0;
};

std::unique_ptr<QPDF> open_with(FileReader& file, std::string ending, const std::string& password) {
  auto pdf = std::make_unique<QPDF>();
  pdf->setSuppressWarnings(true);
  try {
#if QPDF_MAJOR_VERSION >= 11
    const auto source = std::make_shared<Source>(file, std::move(ending));
#else
    const PointerHolder<InputSource> source(new Source(file, std::move(ending)));
#endif
    pdf->processInputSource(source, password.c_str());
  } catch (const std::exception&) {
    pdf.reset();
  }
  return pdf;
}

// qpdf gives all its warnings about syntax one code, also those for slips that do no harm.
bool tells_of_noise(std::string_view warning) {
  constexpr std::array<std::string_view, 5> signs{"unknown token", "unexpected", "too many",
                                                  "expected dictionary key", "parse error"};
  return std::ranges::any_of(
      signs, [&](std::string_view sign) { return warning.find(sign) != warning.npos; });
}

// From "object 12 0". Otherwise 0.
int number_in(std::string_view description) {
  constexpr std::string_view label = "object ";
  int number = 0;
  if (const std::size_t at = description.rfind(label); at != description.npos) {
    description.remove_prefix(at + label.size());
    std::from_chars(description.data(), description.data() + description.size(), number);
  }
  return number;
}

}  // namespace

// All that is forgotten when the file is opened afresh.
struct Parser::Session {
  const std::map<ObjectId, QPDFXRefEntry>& table() {
    if (!copied_table) {
      copied_table.emplace();
      try {
        if (pdf) copied_table = pdf->getXRefTable();
      } catch (const std::exception&) {
        copied_table->clear();
      }
    }
    return *copied_table;
  }

  std::unique_ptr<QPDF> pdf;  // Null if qpdf refuses the file.
  int pages_read = 0;
  int last_page = -1;
  bool repaired = false;
  bool warned = false;
  std::set<int> garbled;
  std::map<int, bool> damaged_object_streams;
  std::optional<std::map<ObjectId, QPDFXRefEntry>> copied_table;
};

Parser::Parser(FileReader& file, std::string password, int page_count, bool rebuilt)
    : file_(file),
      password_(std::move(password)),
      page_count_(page_count),
      rebuilt_(rebuilt),
      pages_(std::make_unique<PageTree>(*this)) {
  open();
}

Parser::~Parser() = default;

void Parser::open() {
  session_ = std::make_unique<Session>();
  const auto rebuild = [&] {
    return open_without_table(
        file_, [&](std::string ending) { return open_with(file_, std::move(ending), password_); });
  };
  // qpdf's own repair misses what is in object streams, but reads encrypted files.
  if (rebuilt_) session_->pdf = rebuild();
  session_->repaired = session_->pdf != nullptr;
  if (!session_->pdf) session_->pdf = open_with(file_, {}, password_);
  if (!rebuilt_ && !entry(catalog(), "/Pages").isDictionary()) {
    session_->repaired = true;
    if (auto pdf = rebuild()) session_->pdf = std::move(pdf);
  }
}

Object Parser::trailer() { return session_->pdf ? session_->pdf->getTrailer() : Object::newNull(); }

Object Parser::catalog() { return entry(trailer(), "/Root"); }

Object Parser::object(ObjectId id) {
  if (!session_->pdf || id.getObj() <= 0) return Object::newNull();
  return session_->pdf->getObjectByID(id.getObj(), id.getGen());
}

Object Parser::page(int index) {
  return index >= 0 && index < page_count_ ? pages_->page(index) : Object::newNull();
}

void Parser::turn_to(int index) {
  // qpdf keeps some 10 kB for a page. Opening takes time in proportion to the whole file, so a
  // pass over the pages does it only a few times.
  const int most_pages = std::max(500, page_count_ / 16);
  const auto make_room = [&](int pages) {
    if (session_->pdf && session_->pages_read >= most_pages) open();
    session_->pages_read += pages;
  };
  while (pages_->size() <= index && !pages_->is_complete()) {
    const int step = std::min(index + 1 - pages_->size(), most_pages);
    make_room(step);
    pages_->reach(pages_->size() + step - 1);
  }
  if (index != session_->last_page) make_room(1);
  session_->last_page = index;
  read_warnings();  // They pile up.
}

float Parser::user_unit(int index) {
  if (index >= pages_->size()) turn_to(index);
  return pages_->user_unit(index);
}

void Parser::read_warnings() {
  if (!session_->pdf || !session_->pdf->anyWarnings()) return;
  session_->warned = true;
  for (const QPDFExc& warning : session_->pdf->getWarnings()) {
    const std::string& message = warning.getMessageDetail();
    if (message.find("reconstruct") != message.npos) session_->repaired = true;
    if (tells_of_noise(message)) session_->garbled.insert(number_in(warning.getObject()));
  }
}

bool Parser::repaired() {
  read_warnings();
  return session_->repaired;
}

bool Parser::is_lost(Object value) {
  if (!value.isNull()) return false;
  if (value.isIndirect()) {
    read_warnings();
    // Otherwise the file says "null" in so many words.
    return session_->warned || !session_->table().contains(value.getObjGen());
  }
#if QPDF_MAJOR_VERSION * 100 + QPDF_MINOR_VERSION >= 1110
  // These versions drop a dangling reference, and share one object among all written nulls.
  static const Object written = Object::parse("[null]").getArrayItem(0);
  return !value.isSameObjectAs(written);
#else
  return false;
#endif
}

bool Parser::is_damaged_object_stream(int number) {
  const auto [found, is_new] = session_->damaged_object_streams.try_emplace(number);
  if (is_new)
    found->second = decode(object(ObjectId(number, 0)), 0).state == Decoded::State::damaged;
  return found->second;
}

bool Parser::is_garbled(ObjectId id) {
  read_warnings();
  if (!session_->warned || id.getObj() == 0) return false;
  if (session_->garbled.contains(id.getObj())) return true;
  const auto found = session_->table().find(id);
  return found != session_->table().end() && found->second.getType() == 2 &&
         is_damaged_object_stream(found->second.getObjStreamNumber());
}

bool Parser::is_displaced(int index) {
  if (!page(index).isDictionary()) {
    // PDFium takes what it can from a damaged object stream, and qpdf nothing.
    return std::ranges::any_of(session_->table(), [&](const auto& place) {
      return place.second.getType() == 2 &&
             is_damaged_object_stream(place.second.getObjStreamNumber());
    });
  }
  // PDFium counts a lost branch as one page, however many it had.
  if (!pages_->follows_a_loss(index)) return false;
  pages_->reach(page_count_ - 1);
  return pages_->size() < page_count_;
}

Object entry(Object object, const std::string& key) {
  if (object.isStream()) object = object.getDict();
  return object.isDictionary() ? object.getKey(key) : Object::newNull();
}

Object inherited_entry(Object object, const std::string& key) {
  constexpr int deepest = 64;  // The parents may form a loop.
  for (int depth = 0; depth < deepest && object.isDictionary(); ++depth) {
    if (Object found = entry(object, key); !found.isNull()) return found;
    object = entry(object, "/Parent");
  }
  return Object::newNull();
}

std::string name_of(Object object) { return object.isName() ? object.getName() : std::string(); }

std::int64_t integer_of(Object object) { return object.isInteger() ? object.getIntValue() : 0; }

bool is_parser_error(const std::exception& error) {
  return dynamic_cast<const QPDFExc*>(&error) != nullptr;
}

std::string in_pdf_doc_encoding(const std::string& text) {
  std::string encoded;
  return QUtil::utf8_to_pdf_doc(text, encoded) ? encoded : text;
}

}  // namespace spool::worker::objects
