#include "worker/text/font_sources.hpp"

#include <algorithm>
#include <cstddef>
#include <vector>

#include "worker/file/tokens.hpp"
#include "worker/objects/font_encoding.hpp"
#include "worker/objects/streams.hpp"

namespace spool::worker {
namespace {

using objects::entry;

constexpr std::size_t most_paired_bytes = std::size_t{64} << 20U;

// An operator for which PDFium makes a text object or a form object.
struct TextOrForm {
  objects::Object font;
  objects::Object form;  // Null for text.
  std::vector<std::string> shown;
};

bool is_form_xobject(const objects::Object& xobject) {
  return objects::name_of(entry(xobject, "/Subtype")) == "/Form";
}

std::vector<TextOrForm> list_texts_and_forms(std::string_view content, const objects::Object& fonts,
                                             const objects::Object& xobjects,
                                             objects::Object font) {
  std::vector<TextOrForm> found;
  std::vector<objects::Object> saved;
  std::string name;
  std::vector<std::string> shown;
  for_each_token(content, [&](const Token& token) {
    const std::string_view value = token.value;
    if (token.type == Token::Type::name) name = value;
    if (token.type == Token::Type::string && !value.empty()) shown.emplace_back(value);
    if (token.type != Token::Type::word) return;
    if (value == "Tj" || value == "TJ" || value == "'" || value == "\"") {
      if (!shown.empty()) found.push_back({font, objects::Object::newNull(), shown});
    } else if (value == "Tf") {
      font = entry(fonts, name);
    } else if (value == "Do" && is_form_xobject(entry(xobjects, name))) {
      found.push_back({font, entry(xobjects, name), {}});
    } else if (value == "q") {
      saved.push_back(font);
    } else if (value == "Q" && !saved.empty()) {
      font = saved.back();
      saved.pop_back();
    }
    shown.clear();
  });
  return found;
}

template <class Holder, class Index>
std::vector<pdfium::Object*> texts_and_forms_in(Holder* holder, int count,
                                                pdfium::Object* (*child)(Holder*, Index)) {
  std::vector<pdfium::Object*> found;
  for (int at = 0; at < count; ++at) {
    pdfium::Object* object = child(holder, static_cast<Index>(at));
    const int type = pdfium::FPDFPageObj_GetType(object);
    if (type == pdfium::object_text || type == pdfium::object_form) found.push_back(object);
  }
  return found;
}

std::vector<objects::Object> items_or_self(objects::Object object) {
  return object.isArray() ? object.getArrayAsVector() : std::vector{object};
}

}  // namespace

FontSources::FontSources(const LoadedPage& page, bool nested)
    : handle_(page.handle()),
      page_(page.owner().parser().page(page.index())),
      page_resources_(objects::inherited_entry(page_, "/Resources")) {
  list_fonts(page_resources_, nested);
  if (!nested) return;
  for (const objects::Object& annotation : items_or_self(entry(page_, "/Annots"))) {
    list_appearance(entry(entry(annotation, "/AP"), "/N"), 0);
  }
}

bool FontSources::is_first_visit(const objects::Object& object) {
  return object.getObjectID() == 0 ||
         visited_.emplace(object.getObjectID(), object.getGeneration()).second;
}

void FontSources::list_fonts(const objects::Object& holder, bool nested) {
  for (const std::string_view kind : {"/Font", "/XObject"}) {
    if (kind == "/XObject" && !nested) return;
    objects::Object table = entry(holder, std::string(kind));
    if (!table.isDictionary() || !is_first_visit(table)) continue;
    for (auto [key, value] : table.ditems()) {
      if (--entries_left_ < 0) return;
      if (!is_first_visit(value)) continue;
      if (value.isDictionary()) list_font(value);
      if (value.isStream()) list_fonts(entry(value, "/Resources"), nested);
    }
  }
}

// PDFium drops the tag from the name of a subset, if the font is simple and its program loads.
void FontSources::list_font(const objects::Object& font) {
  constexpr std::size_t tag_size = 7;  // As in "ABCDEF+".
  const std::string name = objects::base_font_name(font);
  by_name_.emplace(name, font);
  if (name.size() > tag_size && name[tag_size - 1] == '+' &&
      objects::name_of(entry(font, "/Subtype")) != "/Type0") {
    by_name_.emplace(name.substr(tag_size), font);
  }
}

// An appearance is a form, or a dictionary with one for each state.
void FontSources::list_appearance(objects::Object appearance, int depth) {
  if (appearance.isStream()) list_fonts(entry(appearance, "/Resources"), true);
  if (!appearance.isDictionary() || depth > 0) return;
  for (auto [state, form] : appearance.ditems()) {
    if (--entries_left_ < 0) return;
    list_appearance(form, 1);
  }
}

objects::Object FontSources::dictionary_of(const PageFont& font) {
  if (entries_left_ >= 0 && by_name_.count(font.name) == 1) return by_name_.find(font.name)->second;
  pair_page();
  const auto found = by_handle_.find(font.handle);
  return found != by_handle_.end() ? found->second : objects::Object::newNull();
}

bool FontSources::may_be(const PageFont& font, bool (*test)(const objects::Object&)) const {
  const auto [first, last] = by_name_.equal_range(font.name);
  return std::any_of(first, last, [&](const auto& named) { return test(named.second); });
}

std::vector<std::string> FontSources::strings_of(pdfium::Object* text) {
  pair_page();
  const auto found = strings_.find(text);
  return found != strings_.end() ? found->second : std::vector<std::string>();
}

void FontSources::pair_page() {
  if (std::exchange(paired_, true)) return;
  std::string content;
  for (const objects::Object& part : items_or_self(entry(page_, "/Contents"))) {
    if (content.size() >= most_paired_bytes) return;
    content += objects::data_of(part, most_paired_bytes - content.size()).value_or("") + ' ';
  }
  pair_content(texts_and_forms_in(handle_, pdfium::FPDFPage_CountObjects(handle_),
                                  pdfium::FPDFPage_GetObject),
               content, page_resources_, objects::Object::newNull());
}

// It reads no more than PDFium has, whose parser also bounds the depth.
void FontSources::pair_content(const std::vector<pdfium::Object*>& children,
                               std::string_view content, const objects::Object& resources,
                               const objects::Object& first_font) {
  const auto table = [&](const char* kind) {
    objects::Object own = entry(resources, kind);
    return own.isDictionary() ? own : entry(page_resources_, kind);
  };
  std::vector<TextOrForm> sources =
      list_texts_and_forms(content, table("/Font"), table("/XObject"), first_font);
  const auto is_text = [](pdfium::Object* child) {
    return pdfium::FPDFPageObj_GetType(child) == pdfium::object_text;
  };
  // The two parsers may differ about damaged content.
  if (children.size() != sources.size()) return;
  for (std::size_t at = 0; at < children.size(); ++at) {
    if (is_text(children[at]) != sources[at].form.isNull()) return;
  }
  for (std::size_t at = 0; at < children.size(); ++at) {
    pdfium::Object* child = children[at];
    TextOrForm& source = sources[at];
    if (is_text(child)) {
      by_handle_.emplace(pdfium::FPDFTextObj_GetFont(child), source.font);
      strings_.emplace(child, std::move(source.shown));
      continue;
    }
    const auto inner = texts_and_forms_in(child, pdfium::FPDFFormObj_CountObjects(child),
                                          pdfium::FPDFFormObj_GetObject);
    if (inner.empty()) continue;
    objects::Object own = entry(source.form, "/Resources");
    pair_content(inner, objects::data_of(source.form, most_paired_bytes).value_or(""),
                 own.isDictionary() ? own : resources, source.font);
  }
}

}  // namespace spool::worker
