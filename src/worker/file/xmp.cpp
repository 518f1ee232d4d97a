#include "worker/file/xmp.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "worker/file/xml.hpp"
#include "worker/layout/unicode.hpp"

namespace spool::worker {
namespace {

using protocol::Metadata;
using XmpField = std::string Metadata::*;

// Each name is its namespace and its local part, joined.
constexpr std::string_view rdf_root = "http://www.w3.org/1999/02/22-rdf-syntax-ns#RDF";
constexpr std::array<std::pair<std::string_view, XmpField>, 8> xmp_fields{{
    {"http://purl.org/dc/elements/1.1/title", &Metadata::title},
    {"http://purl.org/dc/elements/1.1/creator", &Metadata::author},
    {"http://purl.org/dc/elements/1.1/description", &Metadata::subject},
    {"http://ns.adobe.com/pdf/1.3/Keywords", &Metadata::keywords},
    {"http://ns.adobe.com/xap/1.0/CreatorTool", &Metadata::creator},
    {"http://ns.adobe.com/pdf/1.3/Producer", &Metadata::producer},
    {"http://ns.adobe.com/xap/1.0/CreateDate", &Metadata::creation_date},
    {"http://ns.adobe.com/xap/1.0/ModifyDate", &Metadata::modification_date},
}};

// From 2024-03-09T14:05:00+01:00 to D:20240309140500+01'00'.
std::string as_pdf_date(std::string_view date) {
  if (date.empty() || date.starts_with("D:")) return std::string(date);
  const std::size_t zone = std::min(date.find_first_of("Z+-", date.find('T')), date.size());
  std::string out = "D:";
  for (const char c : date.substr(0, std::min(zone, date.find('.')))) {
    if (c >= '0' && c <= '9') out += c;
  }
  for (const char c : date.substr(zone)) out += c == ':' ? '\'' : c;
  return date.find(':', zone) == date.npos ? out : out + '\'';
}

// XMP needs little of XML: no DTD, and in practice one meaning for each prefix.
class XmpReader {
 public:
  explicit XmpReader(std::string_view packet) : rest_(packet) {}

  Metadata read() {
    while (!rest_.empty()) {
      const std::string_view text = take_until(rest_, "<");
      if (field_ != nullptr) value_ += without_entities(text);
      if (rest_.starts_with("!--")) {
        take_until(rest_, "-->");
      } else if (constexpr std::string_view data = "![CDATA["; rest_.starts_with(data)) {
        rest_.remove_prefix(data.size());
        value_ += take_until(rest_, "]]>");
      } else if (rest_.starts_with('?') || rest_.starts_with('!')) {
        take_until(rest_, ">");
      } else if (rest_.starts_with('/')) {
        take_until(rest_, ">");
        close();
      } else {
        open();
      }
    }
    found_.creation_date = as_pdf_date(found_.creation_date);
    found_.modification_date = as_pdf_date(found_.modification_date);
    return std::move(found_);
  }

 private:
  // Levels under rdf:RDF. Deeper descriptions are of other things, such as placed pictures.
  static constexpr int description_level = 2;
  static constexpr int property_level = 3;

  bool is(std::string_view name, std::string_view full_name) const {
    const std::size_t colon = name.find(':');
    const auto space = spaces_.find(name.substr(0, colon == name.npos ? 0 : colon));
    return space != spaces_.end() && full_name.starts_with(space->second) &&
           full_name.substr(space->second.size()) == name.substr(colon + 1);
  }

  XmpField field_named(std::string_view name) const {
    for (const auto& [full_name, field] : xmp_fields) {
      if (is(name, full_name)) return field;
    }
    return nullptr;
  }

  void open() {
    const std::string_view name = rest_.substr(0, rest_.find_first_of(" \t\r\n/>"));
    rest_.remove_prefix(name.size());
    std::vector<std::pair<std::string_view, std::string_view>> attributes;
    for (std::size_t quote = 0;
         (quote = rest_.find_first_of("\"'>")) != rest_.npos && rest_[quote] != '>';) {
      std::string_view key = rest_.substr(0, quote);
      key = without_space(key.substr(0, key.find('=')));
      const std::string_view mark = rest_.substr(quote, 1);
      rest_.remove_prefix(quote + 1);
      const std::string_view value = attributes.emplace_back(key, take_until(rest_, mark)).second;
      if (take_until(key, ":") == "xmlns") spaces_[key] = value;
    }
    const bool empty = take_until(rest_, ">").ends_with('/');
    if (level_ > 0 || is(name, rdf_root)) ++level_;
    if (level_ == property_level) field_ = field_named(name);
    value_.clear();
    preferred_ = false;
    for (const auto& [key, value] : attributes) {
      if (key == "xml:lang" && value == "x-default") preferred_ = true;
      if (level_ == description_level) store(field_named(key), without_entities(value));
    }
    if (empty) close();
  }

  void close() {
    store(field_, value_);
    value_.clear();
    if (level_ == property_level) field_ = nullptr;
    if (level_ > 0) --level_;
  }

  void store(XmpField field, std::string_view value) {
    value = without_space(value);
    if (field == nullptr || value.empty() || !base::valid_utf8(value)) return;
    std::string& stored = found_.*field;
    if (stored.empty() || (preferred_ && field != &Metadata::author)) {
      stored = value;
    } else if (field == &Metadata::author) {
      stored.append("; ").append(value);
    }
  }

  std::string_view rest_;
  std::map<std::string_view, std::string_view> spaces_;  // By prefix.
  int level_ = 0;
  XmpField field_ = nullptr;
  std::string value_;
  bool preferred_ = false;  // Whether the value is in the default language.
  Metadata found_;
};

}  // namespace

Metadata read_xmp(std::string_view packet) {
  const bool big_endian = packet.starts_with("\xFE\xFF") || packet.starts_with('\0');
  if (!big_endian && !packet.starts_with("\xFF\xFE") && packet.substr(0, 2).find('\0') != 1) {
    return XmpReader(packet).read();
  }
  std::u32string units;
  for (std::size_t at = 0; at + 1 < packet.size(); at += 2) {
    const char32_t first = static_cast<unsigned char>(packet[at]);
    const char32_t second = static_cast<unsigned char>(packet[at + 1]);
    units += static_cast<char32_t>(big_endian ? first << 8U | second : second << 8U | first);
  }
  return XmpReader(layout::to_utf8(units)).read();
}

}  // namespace spool::worker
