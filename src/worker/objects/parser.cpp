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

#include "image/damage/codecs.hpp"
#include "worker/file/failure.hpp"
#include "worker/file/file_structure.hpp"
#include "worker/file/tokens.hpp"
#include "worker/objects/page_tree.hpp"
#include "worker/objects/rebuild.hpp"
#include "worker/objects/streams.hpp"

namespace spool::worker::objects {
namespace {

using SharedText = std::shared_ptr<const std::string>;

// The file from its header on, since offsets count from there, and then `ending`.
class Source final : public InputSource {
 public:
  Source(FileReader& file, SharedText ending)
      : file_(file),
        start_(header_offset(file)),
        in_file_(static_cast<qpdf_offset_t>(file.size() - start_)),
        ending_(std::move(ending)),
        size_(in_file_ + (ending_ ? std::ssize(*ending_) : 0)) {}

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
      ending_->copy(out + own, count - own, own > 0 ? 0 : static_cast<std::size_t>(at_ - in_file_));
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
  SharedText ending_;
  qpdf_offset_t size_;
  qpdf_offset_t at_ = 0;
};

std::unique_ptr<QPDF> open_with(FileReader& file, SharedText ending, const std::string& password) {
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

// Zero bytes count as white space, so neither parser notices that they have replaced something.
bool has_hole_outside_strings(std::string_view text) {
  constexpr std::size_t shortest_hole = 32;  // In zero bytes. No writer indents with them.
  if (text.find('\0') == text.npos) return false;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t string = std::min(text.find('(', at), text.size());
    const std::string_view part = text.substr(at, string + 1 - at);
    if (image::has_hole({reinterpret_cast<const std::uint8_t*>(part.data()), part.size()},
                        shortest_hole)) {
      return true;
    }
    at = end_of_string(text, string);
  }
  return false;
}

// The types of entries in a cross-reference table.
constexpr int at_an_offset = 1;
constexpr int in_an_object_stream = 2;

}  // namespace

// All that is forgotten when the file is opened afresh.
struct Parser::Session {
  QPDFXRefEntry place_of(ObjectId id) const {
    const auto found = table.find(id);
    return found == table.end() ? QPDFXRefEntry() : found->second;
  }

  std::unique_ptr<InputSource> source;
  std::unique_ptr<QPDF> pdf;  // Null if qpdf refuses the file.
  // As PDFium has it. qpdf rebuilds its own as soon as any entry proves wrong.
  std::map<ObjectId, QPDFXRefEntry> table;
  int pages_read = 0;
  std::size_t others_read = 0;
  int last_page = -1;
  std::set<int> garbled;
  bool table_is_lost = false;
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
  const bool is_first = !session_;
  session_.reset();
  const auto open_ended = [&](std::string ending) {
    return open_with(file_, std::make_shared<const std::string>(std::move(ending)), password_);
  };
  std::unique_ptr<QPDF> pdf;
  // qpdf's own repair misses what is in object streams, but reads encrypted files.
  if (rebuilt_) pdf = open_without_table(file_, open_ended);
  if (is_first && !rebuilt_) {
    if (std::string ending = unpack_large_object_streams(file_, open_ended); !ending.empty()) {
      unpacked_ = std::make_shared<const std::string>(std::move(ending));
    }
  }
  // PDFium takes a password in several encodings, and does not tell which one fits.
  for (const std::string& password : QUtil::possible_repaired_encodings(password_)) {
    if (pdf) break;
    pdf = open_with(file_, unpacked_, password);
    if (pdf) password_ = password;
  }
  session_ = std::make_unique<Session>();
  session_->source = std::make_unique<Source>(file_, unpacked_);
  session_->pdf = std::move(pdf);
  // If the table is wrong about these, PDFium has rebuilt it too, though it does not say so.
  if (!entry(catalog(), "/Pages").isDictionary() && !rebuilt_) {
    if (auto rebuilt = open_without_table(file_, open_ended)) session_->pdf = std::move(rebuilt);
    session_->table_is_lost = true;
  }
  if (session_->pdf) session_->table = session_->pdf->getXRefTable();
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
  const std::size_t most_others = std::max<std::size_t>(20'000, session_->table.size() / 16);
  const auto make_room = [&](int pages) {
    const bool full = session_->pages_read >= most_pages || session_->others_read >= most_others;
    if (session_->pdf && full) open();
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

void Parser::count_as_read(std::size_t objects) { session_->others_read += objects; }

float Parser::user_unit(int index) {
  if (index >= pages_->size()) turn_to(index);
  return pages_->user_unit(index);
}

void Parser::read_warnings() {
  if (!session_->pdf || !session_->pdf->anyWarnings()) return;
  for (const QPDFExc& warning : session_->pdf->getWarnings()) {
    if (tells_of_noise(warning.getMessageDetail())) {
      session_->garbled.insert(number_in(warning.getObject()));
    }
    if (warning.getMessageDetail().find("reconstruct") != std::string::npos) {
      session_->table_is_lost = true;
    }
  }
}

std::optional<std::string> Parser::text_at(ObjectId id, std::int64_t offset) {
  constexpr std::size_t longest = std::size_t{64} << 10U;  // In bytes. Few objects have more.
  std::string text;
  session_->source->seek(offset, SEEK_SET);
  for (std::size_t wanted = 512; wanted <= longest; wanted *= 2) {
    const std::size_t had = text.size();
    text.resize(wanted);
    text.resize(had + session_->source->read(&text[had], wanted - had));
    const std::size_t end = std::min(text.find("endobj"), text.find("stream"));
    if (end != text.npos) text.resize(end);
    if (text.size() < wanted) break;
  }
  const std::size_t keyword = text.find("obj");
  Tokenizer tokenizer(text);
  const std::string_view number = tokenizer.next().value;
  int found = 0;
  std::from_chars(number.data(), number.data() + number.size(), found);
  if (keyword == text.npos || found != id.getObj()) return std::nullopt;
  return text.erase(0, keyword + 3);
}

std::string Parser::glance_at(ObjectId id) {
  const QPDFXRefEntry place = session_->place_of(id);
  if (place.getType() != at_an_offset) return {};
  std::string text = text_at(id, place.getOffset()).value_or("");
  return has_hole_outside_strings(text) ? std::string() : text;
}

bool Parser::is_lost(Object value) {
  if (!value.isNull()) return false;
  if (value.isIndirect()) {
    // The file may say "null" in so many words.
    const ObjectId id = value.getObjGen();
    if (session_->place_of(id).getType() == in_an_object_stream) return is_garbled(id);
    return Tokenizer(glance_at(id)).next().value != "null";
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
  const auto [found, is_new] = damaged_object_streams_.try_emplace(number, true);
  if (const ObjectId id(number, 0); is_new && session_->place_of(id).getType() == at_an_offset) {
    found->second = decode(object(id), 0).state == Decoded::State::damaged || is_garbled(id);
  }
  return found->second;
}

bool Parser::is_garbled(ObjectId id) {
  if (id.getObj() == 0) return false;
  read_warnings();
  if (session_->garbled.contains(id.getObj())) return true;
  const QPDFXRefEntry place = session_->place_of(id);
  if (place.getType() == in_an_object_stream) {
    return is_damaged_object_stream(place.getObjStreamNumber());
  }
  if (place.getType() != at_an_offset) return false;
  const std::optional<std::string> text = text_at(id, place.getOffset());
  return text ? has_hole_outside_strings(*text) : !rebuilt_;
}

bool Parser::is_displaced(int index) {
  if (!page(index).isDictionary()) {
    // PDFium takes what it can from a damaged object or object stream, and qpdf nothing.
    if (is_garbled(pages_->id_of(index))) return true;
    if (!has_damaged_object_stream_) {
      has_damaged_object_stream_ = std::ranges::any_of(session_->table, [&](const auto& place) {
        return place.second.getType() == in_an_object_stream &&
               is_damaged_object_stream(place.second.getObjStreamNumber());
      });
    }
    return *has_damaged_object_stream_;
  }
  // PDFium counts a lost branch as one page, however many it had.
  if (!pages_->follows_a_loss(index)) return false;
  pages_->reach(page_count_ - 1);
  return pages_->size() < page_count_;
}

int Parser::next_number() {
  constexpr std::int64_t largest_size = 1 << 22;  // PDFium reads no object with a higher number.
  const std::int64_t size = integer_of(entry(trailer(), "/Size"));
  int last = session_->table.empty() ? 0 : session_->table.rbegin()->first.getObj();
  // A reference to a lost object would lead to a new one with its number. Finding those takes
  // reading all objects, at about a kilobyte each.
  constexpr std::size_t most_read = 100'000;
  if (session_->pdf && session_->table.size() <= most_read) {
    const std::size_t referred_to = session_->pdf->getObjectCount();
    if (referred_to < largest_size / 2) last = std::max(last, static_cast<int>(referred_to));
  }
  if (has_lost_its_table()) {
    if (const Places found = places(); !found.empty()) last = std::max(last, found.rbegin()->first);
  }
  if (last >= largest_size) throw Failure(protocol::Code::damaged, "the file has too many objects");
  return std::max(last + 1, size > 0 && size < largest_size ? static_cast<int>(size) : 0);
}

bool Parser::has_lost_its_table() {
  read_warnings();
  // What has been unpacked lies beyond the file, and was found through its table.
  return !unpacked_ && (rebuilt_ || session_->table_is_lost);
}

Places Parser::places() {
  Places places;
  if (!session_->pdf) return places;
  const std::uint64_t end = file_.size() - header_offset(file_);
  for (const auto& [id, place] : session_->pdf->getXRefTable()) {
    if (place.getType() == in_an_object_stream) {
      places[id.getObj()] = {0, 0, place.getObjStreamNumber(), place.getObjStreamIndex()};
    } else if (place.getType() == at_an_offset && std::cmp_less(place.getOffset(), end)) {
      places[id.getObj()] = {static_cast<std::uint64_t>(place.getOffset()), id.getGen()};
    }
  }
  return places;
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

std::vector<Object> as_list(Object object) {
  if (object.isArray()) return object.getArrayAsVector();
  return object.isNull() ? std::vector<Object>{} : std::vector{object};
}

std::int64_t integer_of(Object object) { return object.isInteger() ? object.getIntValue() : 0; }

bool is_parser_error(const std::exception& error) {
  return dynamic_cast<const QPDFExc*>(&error) != nullptr;
}

std::string in_pdf_doc_encoding(const std::string& text) {
  std::string encoded;
  return QUtil::utf8_to_pdf_doc(text, encoded) ? encoded : text;
}

}  // namespace spool::worker::objects
