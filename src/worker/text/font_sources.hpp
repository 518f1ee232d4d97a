#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "worker/objects/parser.hpp"
#include "worker/pdfium/fonts.hpp"
#include "worker/pdfium/page.hpp"

namespace spool::worker {

/// Finds what a page's fonts and text objects were made from, which PDFium does not tell. A font
/// is known by its name if no other has that. Otherwise the page's content is read again, and its
/// operators are paired with PDFium's objects.
class FontSources {
 public:
  /// `nested` is whether the fonts of forms and annotations may be asked for too.
  FontSources(const LoadedPage& page, bool nested);

  /// Null if it cannot be found.
  objects::Object dictionary_of(const PageFont& font);
  /// Whether a font of that name passes the test. This never reads the content.
  bool may_be(const PageFont& font, bool (*test)(const objects::Object&)) const;
  /// The strings that a text object shows. Empty if they cannot be found.
  std::vector<std::string> strings_of(pdfium::Object* text);

 private:
  bool is_first_visit(const objects::Object& object);
  void list_fonts(const objects::Object& holder, bool nested);
  void list_font(const objects::Object& font);
  void list_appearance(objects::Object appearance, int depth);
  void pair_page();
  void pair_content(const std::vector<pdfium::Object*>& children, std::string_view content,
                    const objects::Object& resources, const objects::Object& first_font);

  pdfium::Page* handle_;
  objects::Object page_;
  objects::Object page_resources_;
  std::set<std::pair<int, int>> visited_;
  /// Resources that 3,000 pages share may be too many to list for each.
  int entries_left_ = 1024;
  std::multimap<std::string, objects::Object> by_name_;
  bool paired_ = false;
  std::unordered_map<pdfium::Font*, objects::Object> by_handle_;
  std::unordered_map<pdfium::Object*, std::vector<std::string>> strings_;
};

}  // namespace spool::worker
