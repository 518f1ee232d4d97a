#include "worker/forms/revision.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <qpdf/QPDFCryptoProvider.hh>
#include <qpdf/QUtil.hh>

#include "worker/file/file_structure.hpp"
#include "worker/file/tokens.hpp"
#include "worker/objects/update.hpp"

namespace spool::worker::forms {
namespace {

using objects::entry;

void put_entry(objects::Object dictionary, const std::string& key, objects::Object value) {
  value.isNull() ? dictionary.removeKey(key) : dictionary.replaceKey(key, value);
}

std::string hexadecimal_string(const std::string& bytes) {
  return "<" + QUtil::hex_encode(bytes) + ">";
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

}  // namespace

Revision::Revision(objects::Parser& parser, FileReader& file)
    : parser_(parser), file_(file), encryption_(parser), next_number_(parser.next_number()) {}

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
  return written_.at(objects::ObjectId(std::stoi(reference.getOperatorValue()), 0)).value;
}

void Revision::write_value(std::string& out, Object value, objects::ObjectId id) const {
  const auto write_member = [&](Object member) {
    out += ' ';
    if (member.isIndirect()) {
      out += member.unparse();
    } else {
      write_value(out, member, id);
    }
  };
  if (value.isString()) {
    const std::string plain = value.getStringValue();
    const std::string stored = encryption_.of_string(plain, id);
    out += stored == plain ? value.unparseResolved() : hexadecimal_string(stored);
  } else if (value.isArray()) {
    out += '[';
    for (const Object& item : value.getArrayAsVector()) write_member(item);
    out += ']';
  } else if (value.isDictionary()) {
    // A signature's own bytes are never encrypted.
    const bool is_signature =
        objects::name_of(entry(value, "/Type")) == "/Sig" && value.hasKey("/ByteRange");
    out += "<<";
    for (auto& [key, member] : value.getDictAsMap()) {
      out += Object::newName(key).unparse();
      if (is_signature && key == "/Contents" && member.isString()) {
        out += hexadecimal_string(member.getStringValue());
      } else {
        write_member(member);
      }
    }
    out += ">>";
  } else {
    out += value.unparseResolved();
  }
}

std::string Revision::body_of(const Content& content, objects::ObjectId id) const {
  std::string body;
  write_value(body, content.value, id);
  if (!content.data) return body;
  const std::string data = encryption_.of_stream(*content.data, id);
  body.insert(2, "/Length " + std::to_string(data.size()));
  return body.append("\nstream\n").append(data).append("\nendstream");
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
  changed.reserve(written_.size());
  for (const auto& [id, content] : written_) changed.push_back({id, body_of(content, id)});

  std::string trailer;
  for (const char* key : {"/Root", "/Info", "/Encrypt"}) {
    Object value = entry(parser_.trailer(), key);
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
    const std::string start = read_part(file_, header + *previous, 256);
    as_stream = Tokenizer(start).next().type == Token::Type::number;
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
