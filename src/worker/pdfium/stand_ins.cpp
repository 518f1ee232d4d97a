#include "worker/pdfium/stand_ins.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include "base/assert.hpp"
#include "worker/fonts/font_families.hpp"
#include "worker/pdfium/calls.hpp"

namespace spool::worker {
namespace {

// PDFium asks for the family without its style, and renames some families.
bool is_request_for(std::string_view request, const FontUse& use) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 3> renamed{
      {{"helvetica", "arial"},
       {"liberationsansnarrow", "narrow"},
       {"liberationsansnarrow", "condensed"}}};
  const std::string family = plain_font_name(request.substr(0, request.find('-')));
  const auto is_in_name = [&](std::string_view part) {
    return !part.empty() && use.name.find(part) != std::string::npos;
  };
  return is_in_name(family) || std::ranges::any_of(renamed, [&](const auto& names) {
           return family == names.first && is_in_name(names.second);
         });
}

// A request does not tell the members of a family apart, so one font must serve them all.
FontUse use_of_family(std::string_view family, const std::vector<FontUse>& uses) {
  FontUse all;
  for (const FontUse& use : uses) {
    if (!is_request_for(family, use)) continue;
    all.letters.insert(use.letters.begin(), use.letters.end());
    all.lost += use.lost;
    all.needs_the_font = all.needs_the_font || use.needs_the_font;
  }
  return all;
}

constexpr unsigned whole_file = 0;  // As a table's tag.

// PDFium reads a collection anew for each font that it stands in for, which is 20 MB for Noto CJK.
// It keeps a single font by its name. In a folder's collection it knows no face's size, and takes
// the first face, so that passes for a single font. GDI knows the size, and is left alone.
unsigned long read_installed(pdfium::FontInfo* builtin, void* handle, unsigned table,
                             unsigned char* out, unsigned long room) {
  constexpr unsigned whole_collection = 0x74746366;  // "ttcf"
  if (builtin->read_data(builtin, handle, whole_file, nullptr, 0) == 0) {
    if (table == whole_collection) return 0;
    if (table == whole_file) table = whole_collection;
  }
  return builtin->read_data(builtin, handle, table, out, room);
}

class FontSearch : public pdfium::FontInfo {
 public:
  FontSearch(pdfium::FontInfo* builtin, std::vector<std::string> folders);

  const InstalledFont* better_stand_in(const FontUse& use, const FontStyle& style) {
    if (use.lost == 0 || use.needs_the_font) return nullptr;
    const InstalledFont* font = installed.best_for(use.letters, style);
    return font != nullptr && font->count_missing(use.letters) < use.lost ? font : nullptr;
  }

  InstalledFonts installed;
  std::vector<FontUse> uses;
  std::shared_ptr<StandInChoices> choices;

 private:
  static FontSearch& self(FontInfo* info) { return *static_cast<FontSearch*>(info); }

  const InstalledFont* for_page(std::string_view family, const FontStyle& style) {
    const InstalledFont* font = better_stand_in(use_of_family(family, uses), style);
    if (choices) choices->made.emplace(family, style, font);
    return font;
  }

  const InstalledFont* east_asian(std::string_view name, int charset, FontStyle style) {
    for (std::string& family : east_asian_families(name, charset, style.serif)) {
      style.family = std::move(family);
      if (const InstalledFont* font = installed.of_family(style)) return font;
    }
    return nullptr;
  }

  void* handle_for(const InstalledFont& font) {
    given_.insert(&font);
    return const_cast<InstalledFont*>(&font);
  }

  /// Null for a handle from PDFium's own search.
  const InstalledFont* font_of(void* handle) const {
    return given_.contains(handle) ? static_cast<const InstalledFont*>(handle) : nullptr;
  }

  pdfium::FontInfo* builtin_;
  std::set<const void*> given_;
};

FontSearch::FontSearch(pdfium::FontInfo* builtin, std::vector<std::string> folders)
    : installed(std::move(folders)), builtin_(builtin) {
  list_fonts = [](FontInfo* info, void* mapper) {
    self(info).builtin_->list_fonts(self(info).builtin_, mapper);
  };
  find_by_name = [](FontInfo* info, const char* name) {
    return self(info).builtin_->find_by_name(self(info).builtin_, name);
  };
  find_closest = [](FontInfo* info, int weight, int italic, int charset, int pitch,
                    const char* family, int* exact) {
    FontSearch& search = self(info);
    const FontStyle style{.bold = weight >= 600,
                          .italic = italic != 0,
                          .serif = (pitch & pdfium::pitch_roman) != 0,
                          .fixed_pitch = (pitch & pdfium::pitch_fixed) != 0,
                          .family = family_key(family)};
    const InstalledFont* font = search.for_page(family, style);
    if (font == nullptr) font = search.east_asian(family, charset, style);
    if (font != nullptr) return search.handle_for(*font);
    return search.builtin_->find_closest(search.builtin_, weight, italic, charset, pitch, family,
                                         exact);
  };
  read_data = [](FontInfo* info, void* handle, unsigned table, unsigned char* out,
                 unsigned long room) -> unsigned long {
    const InstalledFont* font = self(info).font_of(handle);
    if (font == nullptr) return read_installed(self(info).builtin_, handle, table, out, room);
    if (table != whole_file) return 0;
    if (room >= font->size()) font->copy_to({out, room});
    return static_cast<unsigned long>(font->size());
  };
  // PDFium keeps one copy of a font for each name. It takes the size to be that of the name alone,
  // although its own search counts the NUL as well.
  read_name = [](FontInfo* info, void* handle, char* out, unsigned long room) -> unsigned long {
    const InstalledFont* font = self(info).font_of(handle);
    std::array<char, 256> builtin_name{};
    if (font == nullptr) {
      self(info).builtin_->read_name(self(info).builtin_, handle, builtin_name.data(),
                                     builtin_name.size());
    }
    const std::string name = font != nullptr ? font->file().string() : builtin_name.data();
    const auto size = static_cast<unsigned long>(name.size());
    if (room <= size) return size + 1;
    std::copy_n(name.c_str(), size + 1, out);
    return size;
  };
}

std::optional<FontSearch> the_search;

FontSearch& font_search() {
  SPOOL_ASSERT(the_search);
  return *the_search;
}

}  // namespace

void install_font_search(std::vector<std::string> folders) {
  SPOOL_ASSERT(!the_search);
  pdfium::FontInfo* builtin = pdfium::FPDF_GetDefaultSystemFontInfo();
  the_search.emplace(builtin, std::move(folders));
  if (builtin != nullptr) pdfium::FPDF_SetSystemFontInfo(&*the_search);
}

bool has_better_stand_in(const FontUse& use) {
  return font_search().better_stand_in(use, {}) != nullptr;
}

void choose_stand_ins_for(std::vector<FontUse> uses, std::shared_ptr<StandInChoices> choices) {
  font_search().uses = std::move(uses);
  font_search().choices = std::move(choices);
}

bool would_choose_alike(const std::vector<FontUse>& uses, bool may_use_others,
                        const StandInChoices& choices) {
  return std::ranges::all_of(choices.made, [&](const auto& choice) {
    const auto& [family, style, font] = choice;
    const FontUse use = use_of_family(family, uses);
    return (use.letters.empty() && !may_use_others) ||
           font_search().better_stand_in(use, style) == font;
  });
}

const InstalledFont* installed_font_for(const Letters& letters, const FontStyle& style) {
  return font_search().installed.best_for(letters, style);
}

}  // namespace spool::worker
