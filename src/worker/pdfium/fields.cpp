#include "worker/pdfium/fields.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <string_view>
#include <vector>

#include "worker/file/xml.hpp"
#include "worker/objects/parser.hpp"
#include "worker/objects/streams.hpp"
#include "worker/objects/text_string.hpp"
#include "worker/pdfium/strings.hpp"

namespace spool::worker {
namespace {

constexpr const char* kept_appearance_key = "SpoolKeptAppearance";

bool shows_one_value(pdfium::Form* form, pdfium::Annotation* widget) {
  const int type = pdfium::FPDFAnnot_GetFormFieldType(form, widget);
  return type == pdfium::field_combo_box ||
         (type == pdfium::field_text &&
          (pdfium::FPDFAnnot_GetFormFieldFlags(form, widget) & pdfium::field_flag_password) == 0);
}

// The value comes after the mark, and the background and the border before it. It may be text, an
// image or outlines.
bool draws_no_value(std::u16string operators) {
  if (const std::size_t mark = operators.find(u"BMC"); mark != operators.npos) {
    if (operators.find(u"BT") > mark && operators.find(u"Do") > mark) operators.erase(0, mark);
  }
  std::ranges::replace_if(
      operators, [](char16_t c) { return c < u' '; }, u' ');
  if (const std::size_t empty = operators.find(u"() Tj"); empty != operators.npos) {
    operators.erase(empty, 5);
  }
  return std::ranges::none_of(
      std::array{u"Tj", u"TJ", u"'", u"\"", u"Do", u"BI", u" l ", u" c ", u" f"},
      [&](const char16_t* name) { return operators.find(name) != operators.npos; });
}

struct XfaName {
  int unmatched = 0;  // Its elements that have text, less its fields that have a value.
  std::vector<std::string> empty_fields{};
};
using XfaNames = std::map<std::string, XfaName, std::less<>>;

// /XFA is one stream, or a list of names and their parts.
XfaNames names_in_xfa_data(const objects::Object& xfa) {
  constexpr std::size_t longest = std::size_t{16} << 20U;  // In bytes.
  const std::vector<objects::Object> parts = objects::as_list(xfa);
  objects::Object packet = xfa;
  for (std::size_t at = 0; at + 1 < parts.size(); at += 2) {
    if (objects::Object name = parts[at]; name.isString() && name.getStringValue() == "datasets") {
      packet = parts[at + 1];
    }
  }
  const std::string xml = packet.isStream() ? objects::data_of(packet, longest).value_or("") : "";
  std::string_view rest = xml;
  take_until(rest, "<xfa:datasets");
  take_until(rest, "<xfa:data");
  rest = take_until(rest, "</xfa:data");
  take_until(rest, "<");
  XfaNames names;
  while (!rest.empty()) {
    const std::string_view tag = take_until(rest, ">");
    const std::string_view text = without_space(take_until(rest, "<"));
    // A zero is the default of a number, which its format mostly hides.
    if (tag.starts_with('/') || text.find_first_not_of("0.") == text.npos) continue;
    ++names[std::string(tag.substr(0, tag.find_first_of(" \t\r\n")))].unmatched;
  }
  return names;
}

void match_xfa_names(const objects::Object& fields, const std::string& parent, XfaNames& names,
                     std::set<objects::ObjectId>& seen, int depth) {
  constexpr int deepest = 64;
  constexpr std::size_t longest_name = 4096;  // In bytes. Kids repeat their parents' names.
  const auto is_new = [&](const objects::Object& one) {
    return one.getObjectID() == 0 || seen.insert(one.getObjGen()).second;
  };
  if (depth == deepest || parent.size() > longest_name || !is_new(fields)) return;
  for (const objects::Object& node : objects::as_list(fields)) {
    if (!is_new(node)) continue;
    const std::string part = objects::text_of(objects::entry(node, "/T"));
    std::string name = parent;
    name.append(parent.empty() || part.empty() ? "" : ".").append(part);
    match_xfa_names(objects::entry(node, "/Kids"), name, names, seen, depth + 1);
    const auto known = names.find(std::string_view(part).substr(0, part.find('[')));
    const std::string type = objects::name_of(objects::inherited_entry(node, "/FT"));
    if (known == names.end() || (type != "/Tx" && type != "/Ch")) continue;
    objects::Object value = objects::entry(node, "/V");
    if (value.isNull() || (value.isString() && objects::text_of(value).empty())) {
      known->second.empty_fields.push_back(name);
    } else {
      --known->second.unmatched;
    }
  }
}

}  // namespace

std::set<std::string> fields_filled_only_in_xfa(objects::Parser& parser) {
  const objects::Object form = objects::entry(parser.catalog(), "/AcroForm");
  XfaNames names = names_in_xfa_data(objects::entry(form, "/XFA"));
  std::set<objects::ObjectId> seen;
  if (!names.empty()) match_xfa_names(objects::entry(form, "/Fields"), "", names, seen, 0);
  std::set<std::string> found;
  for (const auto& [part, name] : names) {
    if (name.unmatched > 0) found.insert(name.empty_fields.begin(), name.empty_fields.end());
  }
  return found;
}

std::u16string value_of_field(pdfium::Form* form, pdfium::Annotation* widget) {
  return read_utf16([&](char16_t* out, unsigned long size) {
    return pdfium::FPDFAnnot_GetFormFieldValue(form, widget, out, size);
  });
}

bool needs_appearances(Document& document) {
  objects::Object afresh =
      objects::entry(objects::entry(document.parser().catalog(), "/AcroForm"), "/NeedAppearances");
  return afresh.isBool() && afresh.getBoolValue();
}

void load_fields(Document& document, pdfium::Page* page, pdfium::Form* form) {
  const int count = form == nullptr ? 0 : pdfium::FPDFPage_GetAnnotCount(page);
  for (int at = 0; at < count; ++at) {
    const pdfium::Owned<pdfium::Annotation> widget(pdfium::FPDFPage_GetAnnot(page, at));
    if (pdfium::FPDFAnnot_GetSubtype(widget.get()) != pdfium::annotation_widget ||
        !shows_one_value(form, widget.get()) ||
        std::ranges::none_of(value_of_field(form, widget.get()), is_in_shaped_script) ||
        draws_no_value(appearance_of(widget.get())) || !needs_appearances(document)) {
      continue;
    }
    pdfium::FPDFAnnot_SetStringValue(widget.get(), kept_appearance_key, u"");
    // The form filler passes over other kinds, and PDFium draws them as they are.
    pdfium::FPDFAnnot_SetStringValue(widget.get(), "Subtype", u"Stamp");
  }
  pdfium::FORM_OnAfterLoadPage(page, form);
}

bool has_kept_appearance(pdfium::Annotation* widget) {
  return pdfium::FPDFAnnot_HasKey(widget, kept_appearance_key) != 0;
}

bool leaves_out_its_value(pdfium::Form* form, pdfium::Annotation* widget) {
  return shows_one_value(form, widget) &&
         value_of_field(form, widget).find_first_not_of(u" \r\n") != std::u16string::npos &&
         draws_no_value(appearance_of(widget));
}

std::u16string appearance_of(pdfium::Annotation* annotation) {
  const auto read = [&](char16_t* out, unsigned long size) {
    return pdfium::FPDFAnnot_GetAP(annotation, pdfium::appearance_normal, out, size);
  };
  std::u16string operators(read(nullptr, 0) / sizeof(char16_t), u'\0');
  read(operators.data(), static_cast<unsigned long>(operators.size() * sizeof(char16_t)));
  return operators;
}

}  // namespace spool::worker
