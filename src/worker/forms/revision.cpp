#include "worker/forms/revision.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <memory>
#include <utility>

#include <qpdf/Pl_Buffer.hh>
#include <qpdf/Pl_Flate.hh>
#include <qpdf/QPDFCryptoProvider.hh>
#include <qpdf/QUtil.hh>

#include "worker/file/failure.hpp"
#include "worker/file/file_structure.hpp"
#include "worker/file/tokens.hpp"
#include "worker/objects/streams.hpp"

namespace spool::worker::forms {
namespace {

using objects::entry;

void put_entry(objects::Object dictionary, const std::string& key, objects::Object value) {
  value.isNull() ? dictionary.removeKey(key) : dictionary.replaceKey(key, value);
}

std::string hexadecimal_string(const std::string& bytes) {
  return "<" + QUtil::hex_encode(bytes) + ">";
}

objects::ObjectId id_of_new(objects::Object reference) {
  return objects::ObjectId(std::stoi(reference.getOperatorValue()), 0);
}

std::string with_stream(std::string dictionary, std::string_view data) {
  dictionary.insert(2, "/Length " + std::to_string(data.size()));
  dictionary.append("\nstream\n").append(data).append("\nendstream");
  return dictionary;
}

std::string deflated(std::string data) {
  Pl_Buffer sink("objects");
  Pl_Flate deflater("objects", &sink, Pl_Flate::a_deflate);
  deflater.write(reinterpret_cast<unsigned char*>(data.data()), data.size());
  deflater.finish();
  const std::unique_ptr<Buffer> bytes(sink.getBuffer());
  return {reinterpret_cast<const char*>(bytes->getBuffer()), bytes->getSize()};
}

// The first half names the document for good, and the second this version of it.
std::string next_identifier(objects::Object old, std::span<const objects::Replacement> changed) {
  if (!old.isArray() || old.getArrayNItems() == 0 || !old.getArrayItem(0).isString()) return {};
  const auto crypto = QPDFCryptoProvider::getImpl();
  crypto->MD5_init();
  const auto add = [&](const std::string& bytes) {
    crypto->MD5_update(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  };
  add(old.unparseResolved());
  for (const objects::Replacement& one : changed) add(one.body);
  crypto->MD5_finalize();
  QPDFCryptoImpl::MD5_Digest digest{};
  crypto->MD5_digest(digest);
  return "/ID[" + hexadecimal_string(old.getArrayItem(0).getStringValue()) +
         hexadecimal_string({std::begin(digest), std::end(digest)}) + "]";
}

// Where the keyword "stream" follows an object's dictionary, or npos. A name or a string may hold
// those letters too.
std::size_t stream_keyword_in(std::string_view object) {
  Tokenizer tokenizer(object);
  for (Token token; (token = tokenizer.next()).type != Token::Type::end;) {
    if (token.type != Token::Type::word) continue;
    if (token.value == "endobj") break;
    if (token.value.starts_with("stream"))
      return static_cast<std::size_t>(token.value.data() - object.data());
  }
  return std::string_view::npos;
}

// qpdf makes a string or a null of a malformed number, which viewers forgive. So an object with
// such a fault is copied as it lies.
class StoredObjects {
 public:
  StoredObjects(objects::Parser& parser, FileReader& file) : parser_(parser), file_(file) {}

  // What is between "obj" and "endobj". Empty if the object is packed, or lacks one of these.
  std::string body_of(objects::ObjectId id) {
    if (starts_.empty()) {
      places_ = parser_.places();
      for (const auto& [number, place] : places_) starts_.insert(place.offset);
      starts_.insert(file_.size() - header_offset(file_));
    }
    const auto found = places_.find(id.getObj());
    if (found == places_.end()) return {};
    const objects::Place& place = found->second;
    const auto next = starts_.upper_bound(place.offset);
    if (place.stream != 0 || place.generation != id.getGen() || next == starts_.end()) return {};
    const std::string text = read_part(file_, header_offset(file_) + place.offset,
                                       static_cast<std::size_t>(*next - place.offset));
    if (Tokenizer(text).next().value != std::to_string(id.getObj())) return {};
    const std::size_t start = text.find("obj") + 3;
    std::size_t end = text.find("endobj", start);
    if (const std::size_t data = stream_keyword_in(text); data != text.npos)
      end = text.find("endobj", text.find("endstream", data));
    return end == text.npos || end < start ? std::string() : text.substr(start, end - start);
  }

 private:
  objects::Parser& parser_;
  FileReader& file_;
  objects::Places places_;
  std::set<std::uint64_t> starts_;
};

std::vector<objects::ObjectId> references_in(std::string_view body) {
  std::vector<objects::ObjectId> found;
  int number = 0;
  int generation = 0;
  for_each_token(body.substr(0, stream_keyword_in(body)), [&](const Token& token) {
    const std::string_view word = token.value;
    if (token.type == Token::Type::word && word == "R" && number > 0) {
      found.emplace_back(number, generation);
    }
    number = std::exchange(generation, 0);
    if (token.type == Token::Type::number) {
      std::from_chars(word.data(), word.data() + word.size(), generation);
    }
  });
  return found;
}

// The trailer of a rebuilt table has only /Root. The file's own lies at one of its ends.
objects::Object trailer_entry(objects::Parser& parser, FileReader& file, std::string_view key) {
  objects::Object value = entry(parser.trailer(), std::string(key));
  if (key != "/Info" || !value.isNull() || !parser.has_lost_its_table()) return value;
  constexpr std::uint64_t reach = 2048;  // In bytes.
  for (const std::uint64_t start : {file.size() - std::min(file.size(), reach), std::uint64_t{0}}) {
    const std::string part = read_part(file, start, reach);
    const std::size_t at = part.rfind("/Info ");
    if (at == part.npos) continue;
    const std::string_view rest = std::string_view(part).substr(at);
    Tokenizer tokenizer(rest);
    for (int before = 0; before < 3; ++before) tokenizer.next();  // The key and two numbers.
    if (tokenizer.next().value != "R") continue;  // An output intent has an /Info too.
    const std::vector<objects::ObjectId> ids = references_in(rest);
    if (!ids.empty() && parser.object(ids[0]).isDictionary()) return parser.object(ids[0]);
  }
  return value;
}

// The standard wants a file's first table to list every number. A few stray large ones would make
// that huge.
void list_free_numbers(objects::Places& places, int last, std::size_t objects) {
  constexpr std::size_t always_listed = 10'000;  // Numbers, of 20 bytes each.
  constexpr std::size_t most_per_object = 10;
  constexpr int never_reused = 65535;  // A generation.
  if (std::cmp_greater(last, always_listed + most_per_object * objects)) return;
  for (int number = 0; number <= last; ++number) {
    places.try_emplace(number, objects::Place{.generation = never_reused});
  }
}

}  // namespace

Revision::Revision(objects::Parser& parser, FileReader& file)
    : parser_(parser),
      file_(file),
      encryption_(parser),
      first_number_(parser.next_number()),
      next_number_(first_number_) {}

Revision::~Revision() {
  std::for_each(changes_.rbegin(), changes_.rend(), [](const Change& change) {
    put_entry(change.dictionary, change.key, change.old_value);
  });
}

void Revision::set(Object dictionary, const std::string& key, Object value) {
  if (!dictionary.isDictionary()) return;
  Object old = dictionary.getKey(key);
  if (old.isNull() ? value.isNull() : old.isScalar() && old.unparse() == value.unparse()) return;
  changes_.push_back({dictionary, key, old});
  put_entry(dictionary, key, value);
  rewrite(dictionary);
}

void Revision::set_within(const Object& holder, const std::string& inner, const std::string& key,
                          const Object& value) {
  Object dictionary = entry(holder, inner);
  const std::size_t before = changes_.size();
  set(dictionary, key, value);
  if (changes_.size() > before && !dictionary.isIndirect()) rewrite(holder);
}

void Revision::rewrite(const Object& holder) {
  if (holder.getObjectID() != 0) written_.try_emplace(holder.getObjGen(), Content{holder});
}

void Revision::leave_out(const Object& object) {
  if (object.getObjectID() != 0) left_out_.insert(object.getObjGen());
}

Revision::Object Revision::add(const Object& dictionary) {
  written_.try_emplace(objects::ObjectId(next_number_, 0), Content{dictionary});
  // An object with a number would stay in the parser. An operator is written as it stands.
  return Object::newOperator(std::to_string(next_number_++) + " 0 R");
}

Revision::Object Revision::add_stream(const Object& dictionary, std::string data) {
  Object reference = add(dictionary);
  written_.at(objects::ObjectId(next_number_ - 1, 0)).data = std::move(data);
  return reference;
}

Revision::Object Revision::resolved(Object reference) const {
  if (!reference.isOperator()) return reference;
  return written_.at(id_of_new(reference)).value;
}

void Revision::write_member(std::string& out, Object member, objects::ObjectId id,
                            Agenda& agenda) const {
  out += ' ';
  if (!member.isIndirect()) return write_value(out, member, id, agenda);
  if (left_out_.contains(member.getObjGen())) {
    out += "null";
    return;
  }
  if (agenda.has_old_objects) agenda.add(member.getObjGen());
  out += member.unparse();
}

void Revision::write_value(std::string& out, Object value, objects::ObjectId id,
                           Agenda& agenda) const {
  // The structure tree's mention of a widget goes with it.
  const auto is_void = [&](const Object& member) {
    return agenda.has_old_objects && left_out_.contains(entry(member, "/Obj").getObjGen());
  };
  if (value.isString()) {
    const std::string plain = value.getStringValue();
    const std::string stored = id.getObj() == 0 ? plain : encryption_.of_string(plain, id);
    out += stored == plain ? value.unparseResolved() : hexadecimal_string(stored);
  } else if (value.isArray()) {
    out += '[';
    for (const Object& item : value.getArrayAsVector()) {
      if (!is_void(item)) write_member(out, item, id, agenda);
    }
    out += ']';
  } else if (value.isDictionary()) {
    // A signature's own bytes are never encrypted.
    const bool is_signature =
        objects::name_of(entry(value, "/Type")) == "/Sig" && value.hasKey("/ByteRange");
    out += "<<";
    for (auto& [key, member] : value.getDictAsMap()) {
      if (is_void(member)) continue;
      out += Object::newName(key).unparse();
      if (is_signature && key == "/Contents" && member.isString()) {
        out += hexadecimal_string(member.getStringValue());
      } else {
        write_member(out, member, id, agenda);
      }
    }
    out += ">>";
  } else {
    // Only new references have a space. Any other operator is a stray word of the file.
    if (value.isOperator() && value.getOperatorValue().ends_with(" R"))
      agenda.add(id_of_new(value));
    out += value.unparseResolved();
  }
}

std::string Revision::body_of(const Content& content, objects::ObjectId id, Agenda& agenda) const {
  std::string body;
  Object value = content.value;
  if (value.isStream()) {
    std::map<std::string, Object> keys = value.getDict().getDictAsMap();
    keys.erase("/Length");
    write_value(body, Object::newDictionary(keys), id, agenda);
    return with_stream(std::move(body), stored_data_of(value));
  }
  write_value(body, value, id, agenda);
  if (!content.data) return body;
  return with_stream(std::move(body), encryption_.of_stream(*content.data, id));
}

// A stream may have a cipher of its own, or none. So it is copied as it lies, unless its stated
// length is wrong.
std::string Revision::stored_data_of(Object stream) const {
  const std::int64_t length = objects::integer_of(entry(stream, "/Length"));
  const std::uint64_t start =
      header_offset(file_) + static_cast<std::uint64_t>(stream.getParsedOffset());
  if (stream.getParsedOffset() > 0 && length >= 0 && start < file_.size() &&
      std::cmp_less(length, file_.size() - start)) {
    constexpr std::size_t longest_ending = 16;  // In bytes.
    const auto size = static_cast<std::size_t>(length);
    const std::string ending = read_part(file_, start + size, longest_ending);
    if (Tokenizer(ending).next().value == "endstream") return read_part(file_, start, size);
  }
  const std::optional<std::string> data = objects::raw_data_of(stream, file_.size());
  if (!data) throw Failure(protocol::Code::damaged, "the file is too damaged to change");
  return encryption_.of_stream(*data, stream.getObjGen());
}

// Moves the objects into a new object stream.
void Revision::pack(std::vector<objects::Replacement>& loose,
                    std::vector<objects::Replacement>& written, objects::Places& places) {
  if (loose.empty()) return;
  const objects::ObjectId id(next_number_++, 0);
  std::string index;
  std::string bodies;
  int count = 0;
  for (const objects::Replacement& one : loose) {
    index += std::to_string(one.id.getObj()) + ' ' + std::to_string(bodies.size()) + ' ';
    bodies.append(one.body).append("\n");
    places[one.id.getObj()] = {.stream = id.getObj(), .index = count++};
  }
  written.push_back(
      {id, with_stream("<</Type/ObjStm/Filter/FlateDecode/N " + std::to_string(count) + "/First " +
                           std::to_string(index.size()) + ">>",
                       encryption_.of_stream(deflated(index + bodies), id))});
  loose.clear();
}

bool Revision::ends_with_table_stream() const {
  const std::optional<std::uint64_t> table = last_table_offset(file_);
  const std::uint64_t header = header_offset(file_);
  if (!table || *table >= file_.size() - header) return false;
  const std::string start = read_part(file_, header + *table, 256);
  return Tokenizer(start).next().type == Token::Type::number;
}

std::string Revision::write_afresh(const std::function<void()>& check_cancel) {
  constexpr std::size_t most_packed = 200;  // Objects. A reader unpacks them all to reach one.
  Agenda agenda{.has_old_objects = true};
  std::string trailer;
  const auto add_to_trailer = [&](const char* key) {
    Object value = trailer_entry(parser_, file_, key);
    if (!value.isNull()) write_member(trailer.append(key), value, {}, agenda);
  };
  const bool packs = ends_with_table_stream() && !parser_.has_lost_its_table();
  std::vector<objects::Replacement> written;
  std::vector<objects::Replacement> loose;
  objects::Table table;
  std::size_t at = 0;
  // The cipher's dictionary, and all that it refers to, are read before there is a key.
  for (add_to_trailer("/Encrypt"); at < agenda.left.size(); ++at) {
    const objects::ObjectId id = agenda.left[at];
    written.push_back({id, body_of({parser_.object(id)}, {}, agenda)});
  }
  add_to_trailer("/Root");
  add_to_trailer("/Info");
  StoredObjects stored(parser_, file_);
  for (const std::size_t catalog = at; at < agenda.left.size(); ++at) {
    check_cancel();
    const objects::ObjectId id = agenda.left[at];
    const auto changed = written_.find(id);
    Content content = changed == written_.end() ? Content{parser_.object(id)} : changed->second;
    const bool is_misread =
        changed == written_.end() && (content.value.isNull() || parser_.is_garbled(id));
    if (std::string body = is_misread ? stored.body_of(id) : ""; !body.empty()) {
      for (const objects::ObjectId other : references_in(body)) {
        if (other.getObj() < first_number_ && !left_out_.contains(other)) agenda.add(other);
      }
      written.push_back({id, std::move(body)});
      continue;
    }
    if (content.value.isNull() && parser_.is_lost(content.value)) continue;  // It stays lost.
    // Some readers look for the catalog outside object streams.
    const bool is_packed =
        packs && id.getGen() == 0 && at != catalog && !content.data && !content.value.isStream();
    std::string body = body_of(content, is_packed ? objects::ObjectId() : id, agenda);
    (is_packed ? loose : written).push_back({id, std::move(body)});
    if (loose.size() == most_packed) pack(loose, written, table.older);
  }
  pack(loose, written, table.older);
  file_.check();
  parser_.count_as_read(agenda.left.size());
  trailer += next_identifier(entry(parser_.trailer(), "/ID"), written);
  int last = packs ? next_number_ : 0;
  for (const objects::Replacement& one : written) last = std::max(last, one.id.getObj());
  if (packs) {
    table.stream = next_number_;
  } else {
    trailer += "/Size " + std::to_string(last + 1);
  }
  list_free_numbers(table.older, last, agenda.left.size());
  // Bytes over 127 tell programs that the file is not text.
  const std::string header =
      read_part(file_, header_offset(file_), sizeof "%PDF-1.7" - 1) + "\n%\xB5\xB6\xB7\xB8";
  std::string pdf = objects::write_update(written, header.size(), trailer, std::move(table));
  written.clear();
  pdf.insert(0, header);
  return pdf;
}

std::string Revision::write() {
  const std::string update = changes_.empty() ? "" : write_update();
  std::string pdf(file_.size() + update.size(), '\0');
  file_.read(0, {reinterpret_cast<std::uint8_t*>(pdf.data()), pdf.size() - update.size()});
  file_.check();
  std::ranges::copy(update, pdf.end() - std::ssize(update));
  return pdf;
}

std::string Revision::write_update() {
  std::vector<objects::Replacement> changed;
  Agenda agenda;  // New objects come in as they are referred to.
  for (const auto& [id, content] : written_) {
    if (id.getObj() < first_number_ && !left_out_.contains(id)) agenda.add(id);
  }
  for (std::size_t at = 0; at < agenda.left.size(); ++at) {
    const objects::ObjectId id = agenda.left[at];
    changed.push_back({id, body_of(written_.at(id), id, agenda)});
  }

  std::string trailer;
  for (const char* key : {"/Root", "/Info", "/Encrypt"}) {
    Object value = trailer_entry(parser_, file_, key);
    if (!value.isNull()) trailer.append(key).append(" ").append(value.unparse());
  }
  trailer += next_identifier(entry(parser_.trailer(), "/ID"), changed);

  const std::uint64_t header = header_offset(file_);
  const std::optional<std::uint64_t> previous = last_table_offset(file_);
  const bool is_cut = trim_to_end_marker(file_) == Ending::cut;
  const std::uint64_t end = file_.size() - header;
  objects::Table table;
  bool as_stream = false;
  if (is_cut || !previous || *previous >= end || parser_.has_lost_its_table()) {
    table.older = parser_.places();
    as_stream = std::ranges::any_of(table.older, [](auto& row) { return row.second.stream != 0; });
    if (!table.older.empty())
      next_number_ = std::max(next_number_, table.older.rbegin()->first + 1);
  } else {
    trailer += "/Prev " + std::to_string(*previous);
    // Acrobat takes no table of one kind after one of the other.
    as_stream = ends_with_table_stream();
  }
  if (as_stream) {
    table.stream = next_number_;
  } else {
    trailer += "/Size " + std::to_string(next_number_);
  }
  const std::string closing(is_cut ? end_of_cut_stream : "");
  return closing + objects::write_update(changed, end + closing.size(), trailer, std::move(table));
}

}  // namespace spool::worker::forms
